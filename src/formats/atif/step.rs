//! A step of the agent: an answer, the tool calls in it, and their results.

use super::records::{Outcome, Step};
use crate::formats::recorder::{Model, Recorder, SpanRef, Subagent, inferred_start};
use crate::model::{Kind, Reported, Role};

const MOST_CALLS: u64 = 1000;

pub struct AgentStep<'s> {
    pub step: &'s Step<'s>,
    pub turn: SpanRef,
    pub id: &'s str,
    pub model: Model<'s>,
    /// The latest time of the steps before it.
    pub previous_time: u64,
    pub time: u64,
}

impl AgentStep<'_> {
    pub fn record(&self, recorder: &mut Recorder) {
        let answer = self.open_answer(recorder);
        let mut span = recorder.span(answer);
        span.add_text(Role::Reasoning, &self.step.reasoning_content);
        span.add_text(Role::Assistant, &self.step.message.text());
        span.close(self.time);
        span.mark_times_inferred();

        let tools = self.record_tool_calls(recorder);
        for (index, result) in self.step.observation.results.iter().enumerate() {
            let tool = self.answered_tool(index, result, &tools);
            let owner = tool.unwrap_or(answer);
            let text = result.content.text();
            recorder.span(owner).add_result(&text);
            let flags = [&result.extra, &self.step.extra].map(|extra| &extra.tool_result_is_error);
            if tool.is_some() && flags.iter().any(|flag| flag.is_true()) {
                recorder.span(owner).fail("", &text);
            } else if flags.iter().any(|flag| !flag.is_empty()) {
                recorder.span(owner).mark_worked();
            }
            link_subagents(result, owner, recorder);
        }
    }

    fn open_answer(&self, recorder: &mut Recorder) -> SpanRef {
        let start = inferred_start(self.previous_time, self.time);
        let calls = self.step.llm_call_count.whole().unwrap_or(1);
        if calls == 0 {
            return recorder.open(self.turn, Kind::Other, self.id, "reply", start);
        }

        // A step that stands for several calls has only their sum, which goes on the last.
        let no_tokens = Reported {
            input: Some(0).into(),
            output: Some(0).into(),
            ..Reported::default()
        };
        for _ in 1..calls.min(MOST_CALLS) {
            let id = format!("{}-call", self.id);
            let earlier = recorder.model_call(self.turn, &id, self.model, start);
            recorder.call(earlier).set_usage(no_tokens);
            recorder.span(earlier).close_untimed();
        }

        let last = recorder.model_call(self.turn, self.id, self.model, start);
        let metrics = &self.step.metrics;
        let mut call = recorder.call(last);
        call.set_usage(metrics.reported());
        call.add_billing(metrics.billing());
        last
    }

    fn record_tool_calls(&self, recorder: &mut Recorder) -> Vec<SpanRef> {
        let mut tools = Vec::with_capacity(self.step.tool_calls.len());
        for call in self.step.tool_calls.iter() {
            let tool = recorder.tool_call(
                self.turn,
                &call.tool_call_id,
                &call.function_name,
                &call.arguments.text(),
                self.time,
            );
            recorder.span(tool).close_untimed();
            recorder.span(tool).mark_outcome_unknown();
            tools.push(tool);
        }
        tools
    }

    /// A result that names no call answers the one in its position or, if there is not one result
    /// for each call, the last.
    fn answered_tool(&self, index: usize, result: &Outcome, tools: &[SpanRef]) -> Option<SpanRef> {
        let mut calls = self.step.tool_calls.iter();
        if let Some(named) = calls.position(|call| call.tool_call_id == result.source_call_id) {
            return Some(tools[named]);
        }
        if self.step.observation.results.len() == tools.len() {
            return Some(tools[index]);
        }
        tools.last().copied()
    }
}

pub fn link_subagents(result: &Outcome, launcher: SpanRef, recorder: &mut Recorder) {
    for reference in result.subagent_trajectory_ref.iter() {
        if !reference.trajectory_id.is_empty() {
            let subagent = Subagent::Alias(&reference.trajectory_id);
            recorder.span(launcher).launch(subagent);
        }
        link_file(&reference.trajectory_path, launcher, recorder);
    }
}

/// Claims the trajectory in a file beside this one, whatever folder the path gives.
pub fn link_file(path: &str, launcher: SpanRef, recorder: &mut Recorder) {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    if !name.is_empty() {
        recorder.span(launcher).launch(Subagent::File(name));
    }
}
