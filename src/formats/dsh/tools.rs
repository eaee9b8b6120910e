//! The tool calls of a turn, and those that a script makes inside one.

use super::event::Event;
use super::records::{Data, Delegation, Error};
use crate::formats::fields::{Obj, parse_or_default};
use crate::formats::lookup::ById;
use crate::formats::recorder::{Recorder, SpanRef, Subagent};

#[derive(Default)]
pub struct Tools {
    running: ById<SpanRef>,
}

impl Tools {
    pub fn call(&mut self, event: &Event, step: SpanRef, recorder: &mut Recorder) {
        let data = event.data;
        let parent = self.script_of(data).unwrap_or(step);
        let id = format!("{}{}", event.id_prefix, data.tool_call_id());
        let arguments = data.arguments.text();
        let tool = recorder.tool_call(parent, &id, &data.name, &arguments, event.time);
        if data.name.starts_with("subagent") {
            let delegation: Obj<Delegation> = parse_or_default(&arguments);
            let subagent = Subagent::Alias(&delegation.description);
            recorder.span(tool).launch(subagent);
        }
        self.running.insert(data.tool_call_id(), tool);
    }

    pub fn running(&self, id: &str) -> Option<SpanRef> {
        self.running.get(id).copied()
    }

    /// The running call that made this one.
    fn script_of(&self, data: &Data) -> Option<SpanRef> {
        if data.parent_call_id.is_empty() {
            return None;
        }
        self.running(&data.parent_call_id)
    }

    pub fn result(&mut self, event: &Event, step: Option<SpanRef>, recorder: &mut Recorder) {
        let id = event.data.tool_call_id();
        // Crash repair writes a result for a call that never started. A result outside any step is
        // for a call of the parent's, whose end a fork can begin with.
        if let Some(step) = step
            && !self.running.contains(id)
        {
            self.call(event, step, recorder);
        }
        if let Some(tool) = self.running.remove(id) {
            finish(tool, event.data, event.time, recorder);
        }
    }
}

fn finish(tool: SpanRef, data: &Data, time: u64, recorder: &mut Recorder) {
    let content = if data.message.is_present {
        &data.message.content
    } else {
        &data.content
    };
    let text = content.text();
    let mut span = recorder.span(tool);
    span.add_result(&text);
    span.close(time);
    if let Some(code) = exit_code(&text) {
        span.exit(code);
    }

    let is_flagged = data.is_error.is_true()
        || data.message.is_error.is_true()
        || content.blocks.iter().any(|block| block.is_error.is_true());
    if is_flagged || span.has_failed() {
        let error: Obj<Error> = data.error.parse();
        span.fail(&error.code, &text);
    }
}

/// A command that fails is not flagged; only the end of its text says so.
fn exit_code(result: &str) -> Option<i32> {
    let result = result.trim_end().strip_suffix(']')?;
    let (_, code) = result.rsplit_once("[exit code: ")?;
    code.parse().ok()
}
