//! `codex exec --json`: items and each turn's running total, with no times, model, prompt or turn
//! id.

use serde::Deserialize;

use super::item::Item;
use super::records::{Error, Usage};
use super::thread::{Thread, TurnEnd};
use crate::formats::fields::{Obj, Str, first_non_empty, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, SpanRef};
use crate::formats::shape::Shape;
use crate::hash::hash;
use crate::input::json::Json;
use crate::model::WarningKind;

const NO_TIME: u64 = 0;

pub const EXEC: RecordsFormat = RecordsFormat {
    name: "Codex exec",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    matches!(
        shape.text("type"),
        "thread.started" | "turn.started" | "turn.completed" | "item.completed"
    )
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut reader = Reader::default();
    json.records(|record| {
        let text = record.raw()?;
        let line: Line = serde_json::from_str(text)?;
        reader.line(&line, text, recorder);
        Ok(())
    });
    reader.record_turn(recorder);
}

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
    held_lines: Vec<String>,
    content_hash: u64,
}

impl Reader {
    fn line(&mut self, line: &Line, text: &str, recorder: &mut Recorder) {
        if line.kind == "thread.started" {
            self.record_turn(recorder);
            self.thread_id = line.thread_id.to_string();
            return;
        }
        self.content_hash = hash((
            self.content_hash,
            &line.kind,
            &line.item.id,
            &line.message,
            line.usage.reported(),
        ));
        self.held_lines.push(text.to_owned());
        if line.kind == "turn.completed" || line.kind == "turn.failed" {
            self.record_turn(recorder);
        }
    }

    fn record_turn(&mut self, recorder: &mut Recorder) {
        if self.held_lines.is_empty() {
            return;
        }
        let content_hash = std::mem::take(&mut self.content_hash);
        let id = format!("{:016x}", hash((&self.thread_id, content_hash)));
        let mut thread = Thread::new(first_non_empty([&self.thread_id, &id]), recorder);
        recorder.thread(thread.root).mark_cumulative();
        // A rollout of the same thread says more, and replaces this.
        recorder.thread(thread.root).set_edition(0);

        let turn = thread.start_turn(&id, NO_TIME, recorder);
        let mut has_usage = false;
        for text in self.held_lines.drain(..) {
            let mut line: Line = parse_or_default(&text);
            line.item.fields.id = Str(format!("{id}-{}", line.item.id).into());
            has_usage |= line.kind == "turn.completed";
            record_line(line, &mut thread, turn, recorder);
        }
        if !has_usage {
            recorder.thread(turn).warn(WarningKind::PartialUsage, "");
        }
    }
}

fn record_line(line: Line, thread: &mut Thread, turn: SpanRef, recorder: &mut Recorder) {
    // With no usage between them, a tool call is the only sign that one answer is over.
    if line.item.tool_name().is_some()
        && let Some(reply) = thread.response.take()
    {
        recorder.span(reply).mark_finished();
    }
    match &*line.kind {
        "item.started" => thread.item_started(&line.item, NO_TIME, recorder),
        "item.completed" => thread.item_completed(&line.item, NO_TIME, NO_TIME, recorder),
        "error" => thread.failed_request(&Error::with_message(line.message), NO_TIME, recorder),
        "turn.completed" => {
            recorder.call(turn).set_usage(line.usage.reported());
            thread.end_turn(TurnEnd::Completed, NO_TIME, recorder);
        }
        "turn.failed" => thread.end_turn(TurnEnd::Failed(&line.error), NO_TIME, recorder),
        "turn.started" | "item.updated" => {}
        other => recorder
            .thread(turn)
            .warn(WarningKind::UnknownRecord, other),
    }
}
