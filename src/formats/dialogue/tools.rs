//! A dialogue's tool calls, each paired with its result.

use super::turns::Dialogue;
use crate::formats::messages::{Block, Content};
use crate::formats::recorder::{Recorder, SpanRef};
use crate::model::Role;

/// How a tool call ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Worked,
    Failed,
    Exited(i32),
    /// The log has no flag.
    Unknown,
}

impl Outcome {
    /// Many agents flag a command as having worked whatever its exit code.
    pub fn of(is_error: bool, exit_code: Option<i32>) -> Self {
        match exit_code {
            Some(code) if code != 0 || !is_error => Self::Exited(code),
            _ if is_error => Self::Failed,
            _ => Self::Worked,
        }
    }
}

impl Dialogue {
    /// A tool call of the latest answer. With no `start` it begins when that is over.
    pub fn tool(
        &mut self,
        id: &str,
        name: &str,
        arguments: &str,
        start: u64,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let inferred = if start == 0 {
            self.latest_time()
        } else {
            start
        };
        let turn = self.turn(id, start, recorder);
        let tool = recorder.tool_call(turn, id, name, arguments, inferred);
        self.place(tool, recorder);
        if start == 0 {
            recorder.span(tool).mark_times_inferred();
        }
        if let Some(request) = self.request_of_answer(recorder) {
            recorder.span(tool).identify(request.tool_call(id));
        }
        self.open_tools.entry(id).or_default().push(tool);
        self.is_at_rest = false;
        tool
    }

    /// A shell command that the answer has in its text.
    pub fn command(&mut self, id: &str, command: &str, recorder: &mut Recorder) -> SpanRef {
        let arguments = serde_json::json!({ "command": command }).to_string();
        self.tool(id, "bash", &arguments, 0, recorder)
    }

    /// The tool calls among the blocks of the latest answer.
    pub fn tools_in(&mut self, content: &Content, recorder: &mut Recorder) {
        for block in content.blocks.iter().filter(|block| block.is_tool_call()) {
            self.tool_of(block, recorder);
        }
    }

    pub fn tool_of(&mut self, block: &Block, recorder: &mut Recorder) -> SpanRef {
        let call = block.tool_call();
        self.tool(&block.id, &call.label, &call.text, 0, recorder)
    }

    /// The latest call with this id that has no result.
    pub fn open_tool(&self, id: &str) -> Option<SpanRef> {
        self.open_tools.get(id)?.last().copied()
    }

    /// Ends that call. A result that answers no call is kept as a note.
    pub fn result(
        &mut self,
        id: &str,
        text: &str,
        outcome: Outcome,
        end: u64,
        recorder: &mut Recorder,
    ) {
        let Some(tool) = self.open_tools.get_mut(id).and_then(Vec::pop) else {
            self.note(Role::Context, text);
            return;
        };
        self.close(tool, end, recorder);
        let mut span = recorder.span(tool);
        span.add_result(text);
        match outcome {
            Outcome::Worked => {}
            Outcome::Failed => span.fail("", text),
            Outcome::Exited(0) => span.exit(0),
            Outcome::Exited(code) => {
                span.exit(code);
                span.fail("", text);
            }
            Outcome::Unknown => span.mark_outcome_unknown(),
        }
    }

    /// Fails the calls that have no result, as of this time if it is known.
    pub fn cut_off_tools(&mut self, end: u64, recorder: &mut Recorder) {
        self.fail_open_tools("cut off", "The log has no result.", end, recorder);
    }

    pub fn fail_open_tools(
        &mut self,
        code: &str,
        message: &str,
        end: u64,
        recorder: &mut Recorder,
    ) {
        for tool in self.open_tools.take_values().flatten() {
            if end == 0 {
                recorder.span(tool).close_untimed();
            } else {
                self.close(tool, end, recorder);
            }
            recorder.span(tool).fail(code, message);
        }
    }

    /// For a log that may leave out results: nothing is said of the calls that have none.
    pub fn leave_tools_unanswered(&mut self, recorder: &mut Recorder) {
        for tool in self.open_tools.take_values().flatten() {
            recorder.span(tool).close_untimed();
            recorder.span(tool).mark_outcome_unknown();
        }
    }
}
