//! A session file: one JSON document up to 0.36, and a line for each change after that.

use super::history::{Entry, History};
use super::records::{Message, ToolCall};
use crate::formats::dialogue::{Dialogue, Outcome, Times};
use crate::formats::fields::parse_or_default;
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Model, Recorder, Subagent};
use crate::input::json::Json;
use crate::model::{RequestId, Role};

pub const SESSION: RecordsFormat = RecordsFormat {
    name: "Gemini CLI",
    recognise: |shape| shape.has("sessionId") && shape.has("projectHash"),
    read,
};

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut history = History::default();
    json.records(|record| {
        let line = record.raw()?;
        if history.is_of_other_session(line) {
            record_session(&std::mem::take(&mut history), recorder);
        }
        history.add_line(line);
        Ok(())
    });
    record_session(&history, recorder);
}

fn record_session(history: &History, recorder: &mut Recorder) {
    let root = recorder.session(&history.session);
    recorder.thread(root).set_edition(1);
    recorder.thread(root).mark_preferred();
    recorder.set_folder(&history.folder);
    let mut dialogue = Dialogue::new(root);
    if history.is_subagent {
        dialogue = Dialogue::of_subagent(root);
        // Its folder is named after its parent, which names it only when it is done.
        let parent = recorder.folder_name();
        if parent.len() == history.session.len() {
            recorder.thread(root).set_parent(parent);
        }
    }
    let mut dialogue = dialogue.created_at(history.start);

    for entry in &history.entries {
        match entry {
            Entry::Message { json, .. } => {
                record_message(&parse_or_default(json), &mut dialogue, recorder);
            }
            Entry::Rewind => {
                dialogue.interrupt(recorder);
                // The request that was broken off leaves no record.
                recorder.span(root).note_unlogged_calls();
            }
            Entry::Replay => {}
        }
    }
    dialogue.finish(recorder);
}

fn record_message(message: &Message, dialogue: &mut Dialogue, recorder: &mut Recorder) {
    let text = message.text();
    let time = message.timestamp.time();
    match &*message.kind {
        "gemini" if text.starts_with("[The previous response was interrupted") => {
            dialogue.interrupt(recorder);
        }
        "gemini" => record_answer(message, &text, dialogue, recorder),
        "user" if text.starts_with("<session_context>") => {
            recorder.set_folder(first_workspace(&text).unwrap_or_default());
            dialogue.note(Role::Context, &text);
        }
        "user" if message.is_snapshot() => {
            dialogue.unlogged_compaction(&message.id, &text, Times::until(time), recorder);
        }
        "user" if message.holds_tool_results() => {}
        "user" => dialogue.prompt(&message.id, &text, time, recorder),
        "error" => dialogue.fail("", &text, recorder),
        _ => dialogue.note(Role::Context, &text),
    }
}

fn first_workspace(context: &str) -> Option<&str> {
    let (_, list) = context.split_once("**Workspace Directories:**")?;
    list.trim_start().lines().next()?.strip_prefix("- ")
}

fn record_answer(message: &Message, text: &str, dialogue: &mut Dialogue, recorder: &mut Recorder) {
    let times = Times::until(message.timestamp.time());
    let answer = if message.tokens.is_present {
        let call = dialogue.answer(&message.id, Model::named(&message.model), times, recorder);
        recorder.call(call).set_usage(message.tokens.reported());
        call
    } else {
        dialogue.reply(&message.id, times, recorder)
    };
    let mut span = recorder.span(answer);
    span.identify(RequestId::of(("gemini", &message.id, &message.timestamp)));
    for thought in message.thoughts.iter() {
        let words = format!("{}\n{}", thought.subject, thought.description);
        span.add_text(Role::Reasoning, words.trim());
    }
    span.add_text(Role::Assistant, text);

    for call in message.tool_calls.iter() {
        let tool = dialogue.tool(&call.id, &call.name, call.args.json(), 0, recorder);
        if !call.agent_id.is_empty() {
            recorder.span(tool).launch(Subagent::Thread(&call.agent_id));
        }
    }
    for call in message.tool_calls.iter() {
        record_result(call, dialogue, recorder);
    }
}

fn record_result(call: &ToolCall, dialogue: &mut Dialogue, recorder: &mut Recorder) {
    let text = call.result_text();
    let outcome = match &*call.status {
        "success" if call.name == "run_shell_command" => Outcome::of(false, exit_code(&text)),
        "success" => Outcome::Worked,
        "error" | "cancelled" => Outcome::Failed,
        _ => return,
    };
    dialogue.result(&call.id, &text, outcome, call.timestamp.time(), recorder);
}

/// A command that fails has the status `success`, and only this line tells.
fn exit_code(output: &str) -> Option<i32> {
    const LAST_LINES: usize = 6;
    let mut lines = output.lines().rev().take(LAST_LINES);
    let code = lines.find_map(|line| line.strip_prefix("Exit Code: "))?;
    code.trim().parse().ok()
}
