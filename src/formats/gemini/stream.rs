//! What `gemini -o stream-json` prints. It shows no requests, and has usage only in its last line.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::formats::dialogue::{Dialogue, Outcome, Times};
use crate::formats::fields::{Num, Obj, Raw, Str, first_non_empty};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, Total};
use crate::input::json::Json;
use crate::model::units::SECOND;
use crate::model::{Reported, Role};

pub const STREAM: RecordsFormat = RecordsFormat {
    name: "Gemini CLI stream",
    recognise: |shape| shape.text("type") == "init" && shape.has("session_id"),
    read,
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: Str<'a>,
    timestamp: Str<'a>,
    session_id: Str<'a>,
    model: Str<'a>,
    role: Str<'a>,
    content: Str<'a>,
    message: Str<'a>,
    tool_id: Str<'a>,
    tool_name: Str<'a>,
    parameters: Raw<'a>,
    status: Str<'a>,
    output: Str<'a>,
    error: Obj<Failure<'a>>,
    stats: Obj<Stats>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Failure<'a> {
    #[serde(rename = "type")]
    kind: Str<'a>,
    message: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats {
    total_tokens: Num,
    input_tokens: Num,
    output_tokens: Num,
    cached: Num,
    models: Obj<BTreeMap<String, Obj<Stats>>>,
}

impl Stats {
    /// The output leaves out the thoughts, which only the total has.
    fn reported(&self) -> Reported {
        let reported = Reported {
            input: self.input_tokens.count(),
            cache_read: self.cached.count(),
            output: self.output_tokens.count(),
            ..Reported::default()
        };
        let counted = reported.input.or_zero() + reported.output.or_zero();
        let thoughts = self.total_tokens.count().or_zero().saturating_sub(counted);
        Reported {
            reasoning: Some(thoughts).into(),
            ..reported
        }
        .with_reasoning_added()
    }
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    json.allows_other_lines = true;
    let mut process: Option<Process> = None;
    json.records(|record| {
        let event: Event = record.parse()?;
        if event.kind == "init" {
            if let Some(earlier) = process.replace(Process::new(&event, recorder)) {
                earlier.finish(recorder);
            }
        } else if let Some(process) = &mut process {
            process.event(&event, recorder);
        }
        Ok(())
    });
    if let Some(process) = process {
        process.finish(recorder);
    }
}

/// One run of the program, which may go on with an earlier session.
struct Process {
    dialogue: Dialogue,
    session: String,
    start: u64,
    model: String,
    /// The pieces of the reply that is being written, joined so that no secret is split.
    reply: String,
    reply_time: u64,
    has_stats: bool,
}

impl Process {
    fn new(init: &Event, recorder: &mut Recorder) -> Self {
        let root = recorder.session(&init.session_id);
        recorder.thread(root).set_edition(0);
        Self {
            dialogue: Dialogue::new(root),
            session: init.session_id.to_string(),
            start: init.timestamp.time(),
            model: init.model.to_string(),
            reply: String::new(),
            reply_time: 0,
            has_stats: false,
        }
    }

    fn event(&mut self, event: &Event, recorder: &mut Recorder) {
        let time = event.timestamp.time();
        if event.kind == "message" && event.role == "assistant" {
            self.reply.push_str(&event.content);
            self.reply_time = time;
            return;
        }
        self.end_reply(recorder);

        let dialogue = &mut self.dialogue;
        match &*event.kind {
            "message" => dialogue.prompt(&time.to_string(), &event.content, time, recorder),
            "tool_use" => {
                let arguments = event.parameters.json();
                dialogue.tool(&event.tool_id, &event.tool_name, arguments, time, recorder);
            }
            "tool_result" => tool_result(event, dialogue, recorder),
            "error" => dialogue.note(Role::Context, &event.message),
            "result" => self.result(event, recorder),
            _ => {}
        }
    }

    fn end_reply(&mut self, recorder: &mut Recorder) {
        if self.reply.is_empty() {
            return;
        }
        let id = format!("reply-{}", self.reply_time);
        let times = Times::until(self.reply_time);
        let reply = self.dialogue.reply(&id, times, recorder);
        let text = std::mem::take(&mut self.reply);
        recorder.span(reply).add_text(Role::Assistant, &text);
    }

    fn result(&mut self, event: &Event, recorder: &mut Recorder) {
        if event.status != "success" {
            let error = &event.error;
            self.dialogue.fail(&error.kind, &error.message, recorder);
        }
        let stats = &event.stats;
        self.has_stats = stats.total_tokens.count().or_zero() > 0;
        let mut by_model: Vec<_> = stats.models.iter().collect();
        if by_model.is_empty() && self.has_stats {
            by_model.push((&self.model, stats));
        }

        // They outlast the stream, to make up for what the session's file lacks.
        let mut apart = recorder.sibling();
        let root = apart.session(&self.session);
        for (model, stats) in by_model {
            apart.span(root).state_total(&Total {
                id: event.timestamp.to_string(),
                model: model.clone(),
                usage: stats.reported(),
                from: self.start.saturating_sub(SECOND),
                until: Some(event.timestamp.time() + 1),
                ..Total::default()
            });
        }
        recorder.absorb(apart.finish());
    }

    fn finish(mut self, recorder: &mut Recorder) {
        self.end_reply(recorder);
        self.dialogue.finish(recorder);
        if !self.has_stats {
            recorder.span(self.dialogue.root()).note_unlogged_calls();
        }
    }
}

fn tool_result(event: &Event, dialogue: &mut Dialogue, recorder: &mut Recorder) {
    let tool = dialogue.open_tool(&event.tool_id);
    let is_command = tool.is_some_and(|tool| recorder.span(tool).label() == "run_shell_command");
    let outcome = match &*event.status {
        // The stream has no exit codes.
        "success" if is_command => Outcome::Unknown,
        "success" => Outcome::Worked,
        _ => Outcome::Failed,
    };
    let text = first_non_empty([&event.output, &event.error.message]);
    let time = event.timestamp.time();
    dialogue.result(&event.tool_id, text, outcome, time, recorder);
}
