//! `codex exec --json`: items and each turn's running total, with no times, model, prompt or turn id.

use serde::Deserialize;

use super::item::Item;
use super::{Error, Thread, Usage};
use crate::formats::Format;
use crate::formats::fields::{Obj, Str, parse};
use crate::formats::recorder::Recorder;
use crate::input::json::Json;
use crate::model::{WarningKind, hash};

pub const FORMAT: Format = Format {
    name: "Codex exec",
    recognise: |shape| {
        matches!(
            shape.text("type"),
            "thread.started" | "turn.started" | "turn.completed" | "item.completed"
        )
    },
    read,
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: Str<'a>,
    thread_id: Str<'a>,
    item: Obj<Item<'a>>,
    usage: Obj<Usage>,
    message: Str<'a>,
    error: Obj<Error<'a>>,
}

/// A turn's lines are held until it ends, because only its content can give it an id.
#[derive(Default)]
struct Reader {
    thread_id: String,
    lines: Vec<String>,
    identity: u64,
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut reader = Reader::default();
    json.records(|record| {
        let text = record.raw()?;
        let line: Line = serde_json::from_str(text)?;
        if line.kind.0 == "thread.started" {
            reader.turn(recorder);
            reader.thread_id = line.thread_id.to_string();
            return Ok(());
        }
        reader.identity = hash((
            reader.identity,
            &line.kind,
            &line.item.id,
            &line.message,
            line.usage.reported(),
        ));
        reader.lines.push(text.to_owned());
        if matches!(&*line.kind, "turn.completed" | "turn.failed") {
            reader.turn(recorder);
        }
        Ok(())
    });
    reader.turn(recorder);
}

impl Reader {
    fn turn(&mut self, recorder: &mut Recorder) {
        if self.lines.is_empty() {
            return;
        }
        let id = format!(
            "{:016x}",
            hash((&self.thread_id, std::mem::take(&mut self.identity)))
        );
        let mut thread = Thread::new(
            if self.thread_id.is_empty() {
                &id
            } else {
                &self.thread_id
            },
            recorder,
        );
        let head = recorder.head(thread.root);
        (head.is_cumulative, head.edition) = (true, Some(0));
        let turn = thread.start_turn(&id, 0, recorder);
        for text in self.lines.drain(..) {
            let mut line: Line = parse(&text);
            line.item.fields.id = Str(format!("{id}-{}", line.item.id).into());
            let is_tool = line.item.tool_name().is_some();
            // With no usage between them, a tool call is the only sign that one answer is over.
            if let Some(reply) = thread.response.take_if(|_| is_tool) {
                recorder.close(reply, 0);
            }
            match &*line.kind {
                "item.started" => thread.item(&line.item, 0, None, recorder),
                "item.completed" => thread.item(&line.item, 0, Some(0), recorder),
                "error" => thread.failed_request(
                    &Error {
                        message: line.message,
                        ..Error::default()
                    },
                    0,
                    recorder,
                ),
                "turn.completed" => {
                    recorder[turn].call_mut().reported = line.usage.reported();
                    thread.end_turn(None, false, 0, recorder);
                }
                "turn.failed" => thread.end_turn(Some(&line.error), false, 0, recorder),
                "turn.started" | "item.updated" => {}
                other => recorder.warn(turn, WarningKind::UnknownRecord, other),
            }
        }
        if recorder[turn].call.is_none() {
            recorder.warn(turn, WarningKind::PartialUsage, "");
        }
    }
}
