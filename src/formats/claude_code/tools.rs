//! An agent's tool calls, their results, and the subagents that they start.

use super::records::{Line, TaskInput};
use super::replays::Replays;
use super::turns::Turns;
use crate::formats::fields::Obj;
use crate::formats::lookup::{ById, Seen};
use crate::formats::messages::Block;
use crate::formats::recorder::{Recorder, SpanRef, Subagent};
use crate::model::Kind;

/// All that these do is wait for the user.
const QUESTIONS: [&str; 2] = ["AskUserQuestion", "ExitPlanMode"];

#[derive(Default)]
pub struct Tools {
    /// A relay may give the same id to a tool call of each response, so a call is known by its
    /// response and its id.
    calls: Seen,
    /// What a result with this id answers.
    latest_by_id: ById<SpanRef>,
    results: Replays,
    subagents_in_progress: Seen,
    /// When each call got to work.
    starts: ById<u64>,
}

impl Tools {
    /// Takes in a `tool_use` block of this response.
    pub fn call(
        &mut self,
        line: &Line,
        block: &Block,
        response: SpanRef,
        time: u64,
        turns: &mut Turns,
        recorder: &mut Recorder,
    ) {
        if !self.calls.is_new((response, &block.id)) {
            return;
        }
        let parent = turns.parent(line, time, recorder);
        let tool = recorder.tool_call(parent, &block.id, &block.name, block.input.json(), time);
        self.latest_by_id.insert(&block.id, tool);

        let request = recorder.span(response).request();
        let mut span = recorder.span(tool);
        if let Some(request) = request {
            span.identify(request.tool_call(&block.id));
        }
        if line.forked_from.is_present {
            span.mark_from_fork();
        }
        if line.is_untimed {
            span.mark_untimed();
        }
        if block.name == "Task" || block.name == "Agent" {
            let input: Obj<TaskInput> = block.input.parse();
            span.launch(Subagent::Alias(input.prompt.trim()));
        }
    }

    pub fn started(&mut self, id: &str, time: u64) {
        self.starts.insert(id, time);
    }

    /// A `progress` line names the subagent that a call has started, again and again.
    pub fn progress(&mut self, line: &Line, recorder: &mut Recorder) {
        let subagent = &line.data.agent_id;
        if let Some(&tool) = self.latest_by_id.get(&line.parent_tool_use_id)
            && !subagent.is_empty()
            && self.subagents_in_progress.is_new(subagent)
        {
            recorder.span(tool).launch(Subagent::Alias(subagent));
        }
    }

    /// Takes in a `tool_result` block.
    pub fn result(
        &mut self,
        line: &Line,
        block: &Block,
        time: u64,
        turns: &mut Turns,
        recorder: &mut Recorder,
    ) {
        let id = &block.tool_use_id;
        let tool = match self.latest_by_id.get(id) {
            Some(&tool) => tool,
            None => self.open_lone_result(line, id, time, turns, recorder),
        };
        let mut span = recorder.span(tool);
        // Compaction replays old results, whose ids a newer call may have taken.
        let is_for_older_call = self.results.is_replay(line, id) && time < span.start();
        if is_for_older_call || !span.is_open() {
            return;
        }

        let text = block.content.text();
        let was_declined = block.is_error.is_true() && text.starts_with("The user doesn't want to");
        span.close(time);
        span.add_result(&text);
        if block.is_error.is_true() {
            if let Some(code) = exit_code(&text) {
                span.exit(code);
            }
            let code = if was_declined { "declined" } else { "" };
            span.fail(code, &text);
        }
        let subagent = &line.tool_use_result.agent_id;
        if !subagent.is_empty() {
            span.launch(Subagent::Alias(subagent));
        }

        let started = self.starts.remove(id);
        if was_declined || QUESTIONS.contains(&span.label()) {
            recorder.permission_wait(tool, time);
        } else if let Some(started) = started
            && line.permission_decision.source.starts_with("user")
        {
            recorder.permission_wait(tool, started);
        }
        turns.extend(time, recorder);
    }

    /// The call may be in another file, if the session was split. Only with it does the result
    /// count as a tool call.
    fn open_lone_result(
        &mut self,
        line: &Line,
        id: &str,
        time: u64,
        turns: &mut Turns,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let parent = turns.parent(line, time, recorder);
        let result = recorder.open(parent, Kind::Other, id, "tool result", time);
        recorder.span(result).mark_lone_result();
        self.latest_by_id.insert(id, result);
        result
    }
}

fn exit_code(result: &str) -> Option<i32> {
    let rest = result.strip_prefix("Exit code ")?;
    rest.lines().next()?.trim().parse().ok()
}
