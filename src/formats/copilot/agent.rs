//! The events of the main agent or of a subagent. One request can have three: its end in a stream,
//! its usage, and its message.

use super::records::{Data, Event};
use crate::formats::dialogue::{Dialogue, Outcome, Times};
use crate::formats::fields::first_non_empty;
use crate::formats::lookup::ById;
use crate::formats::recorder::{Model, Recorder, SpanRef};
use crate::model::units::MILLISECOND;
use crate::model::{Reported, RequestId, Role};

pub struct Agent {
    pub dialogue: Dialogue,
    pub model: String,
    /// When the request in hand began.
    request_start: u64,
    /// Its call, if that has been made and its message is still to come.
    awaiting_message: Option<SpanRef>,
    by_api_id: ById<SpanRef>,
    /// Why the attempt in hand is failing, which only a stream tells.
    failure: Failure,
    /// The latest request failed, and has its call.
    has_failed_call: bool,
}

#[derive(Default)]
struct Failure {
    status: String,
    message: String,
}

impl Agent {
    pub fn new(dialogue: Dialogue, model: &str) -> Self {
        Self {
            dialogue,
            model: model.to_owned(),
            request_start: 0,
            awaiting_message: None,
            by_api_id: ById::default(),
            failure: Failure::default(),
            has_failed_call: false,
        }
    }

    pub fn use_model(&mut self, model: &str) {
        if !model.is_empty() {
            model.clone_into(&mut self.model);
        }
    }

    pub fn event(&mut self, event: &Event, recorder: &mut Recorder) {
        let data = &event.data;
        let time = event.timestamp.time();
        match &*event.kind {
            "user.message" => self
                .dialogue
                .prompt(&event.id, &data.content, time, recorder),
            "system.message" => self.dialogue.note(Role::System, &data.content),
            "session.model_change" => self.use_model(&data.new_model),
            "assistant.turn_start" | "model.call_start" => {
                self.use_model(&data.model);
                self.request_start = time;
                self.awaiting_message = None;
                self.has_failed_call = false;
            }
            "model.call_failure" => {
                self.failure.status = data.status_code.to_string();
                self.failure.message = data.error_message.to_string();
            }
            "model.call_finished" => self.call_finished(event, recorder),
            "session.usage_record" => self.usage(event, recorder),
            "assistant.message" => self.message(event, recorder),
            "tool.execution_start" => {
                let id = &data.tool_call_id;
                let arguments = data.arguments.text();
                self.dialogue
                    .tool(id, &data.tool_name, &arguments, time, recorder);
            }
            "tool.execution_complete" => self.result(data, time, recorder),
            "session.compaction_complete" => self.compaction(event, recorder),
            "session.error" => self.error(event, recorder),
            "abort" => {
                self.dialogue.cut_off_tools(time, recorder);
                self.dialogue.interrupt(recorder);
                if self.request_start > 0 {
                    recorder.span(self.dialogue.root()).note_unlogged_calls();
                }
            }
            _ => {}
        }
    }

    /// The call of the request that ends with this event. A fork's copy has the same event id.
    fn call(
        &mut self,
        event: &Event,
        api_id: &str,
        times: Times,
        recorder: &mut Recorder,
    ) -> SpanRef {
        if let Some(&call) = self.by_api_id.get(api_id) {
            return call;
        }
        let id = first_non_empty([api_id, &event.id]);
        let model = Model::named(&self.model);
        let call = self.dialogue.answer(id, model, times, recorder);
        recorder.span(call).identify(identity(event));
        if !api_id.is_empty() {
            self.by_api_id.insert(api_id, call);
        }
        call
    }

    fn times_until(&mut self, event: &Event) -> Times {
        let end = event.timestamp.time();
        match std::mem::take(&mut self.request_start) {
            0 => Times::until(end),
            start => Times::between(start, end),
        }
    }

    fn call_finished(&mut self, event: &Event, recorder: &mut Recorder) {
        let times = self.times_until(event);
        let call = self.call(event, "", times, recorder);
        let Failure { status, message } = std::mem::take(&mut self.failure);
        self.has_failed_call = event.data.outcome != "success";
        if self.has_failed_call {
            recorder.span(call).fail_with_text(&status, &message);
        } else {
            self.awaiting_message = Some(call);
        }
    }

    fn usage(&mut self, event: &Event, recorder: &mut Recorder) {
        let usage = &event.data.usage;
        self.use_model(&usage.model);
        let length = usage.duration.duration(MILLISECOND);
        let times = Times::lasting(length, event.timestamp.time());
        // A relay may give every request the same id.
        if let Some(&earlier) = self.by_api_id.get(&usage.api_call_id)
            && recorder.call(earlier).usage().input.get().is_some()
        {
            self.by_api_id.remove(&usage.api_call_id);
        }
        let call = self.call(event, &usage.api_call_id, times, recorder);
        self.awaiting_message = Some(call);
        self.request_start = 0;

        let start = recorder.span(call).start();
        let mut handle = recorder.call(call);
        handle.set_usage(usage.reported());
        handle.set_finish_reason(&usage.finish_reason);
        if let Some(wait) = usage.time_to_first_token_ms.duration(MILLISECOND) {
            handle.set_first_token(start + wait);
        }
    }

    fn message(&mut self, event: &Event, recorder: &mut Recorder) {
        let data = &event.data;
        self.use_model(&data.model);
        let call = match self.awaiting_message.take() {
            Some(call) => call,
            None => {
                let times = self.times_until(event);
                self.call(event, &data.api_call_id, times, recorder)
            }
        };
        let mut handle = recorder.call(call);
        handle.set_usage(handle.usage().or(Reported {
            output: data.output_tokens.count(),
            ..Reported::default()
        }));
        let mut span = recorder.span(call);
        // Of a request's events, only this one is in both the stream and the session's file.
        span.identify(identity(event));
        span.add_text(Role::Reasoning, &data.reasoning_text);
        span.add_text(Role::Assistant, &data.content);
    }

    fn result(&mut self, data: &Data, time: u64, recorder: &mut Recorder) {
        let text = first_non_empty([&data.result.content, &data.error.message]);
        let logged_code = data.shell_execution.exit_code.exit_code();
        let outcome = Outcome::of(!data.success.is_true(), logged_code.or(exit_code(text)));
        let id = &data.tool_call_id;
        self.dialogue.result(id, text, outcome, time, recorder);
    }

    fn compaction(&mut self, event: &Event, recorder: &mut Recorder) {
        let usage = &event.data.compaction_tokens_used;
        let summary = &event.data.summary_content;
        let end = event.timestamp.time();
        let times = match usage.duration.duration(MILLISECOND) {
            None => Times::at(end),
            length => Times::lasting(length, end),
        };
        let dialogue = &mut self.dialogue;
        if !usage.is_present {
            dialogue.unlogged_compaction(&event.id, summary, times, recorder);
            return;
        }
        let model = Model::named(first_non_empty([&usage.model, &self.model]));
        let call = dialogue.side_call(&event.id, "compaction", model, times, recorder);
        recorder.call(call).set_usage(usage.reported());
        recorder.span(call).identify(identity(event));
        recorder.span(call).add_text(Role::Assistant, summary);
    }

    fn error(&mut self, event: &Event, recorder: &mut Recorder) {
        let data = &event.data;
        if data.error_type != "query" && data.status_code.is_empty() {
            self.dialogue.note(Role::Context, &data.message);
        } else if !self.has_failed_call {
            let times = self.times_until(event);
            let call = self.call(event, "", times, recorder);
            let mut span = recorder.span(call);
            span.fail_with_text(&data.status_code, &data.message);
        }
    }
}

fn identity(event: &Event) -> RequestId {
    RequestId::of(("copilot", &event.id, &event.timestamp))
}

/// From a last line such as `<shellId: 0 completed with exit code 1>`.
fn exit_code(result: &str) -> Option<i32> {
    let last_line = result.trim_end().lines().next_back()?;
    let remark = last_line.strip_prefix('<')?.strip_suffix('>')?;
    let (_, code) = remark.rsplit_once("with exit code ")?;
    code.parse().ok()
}
