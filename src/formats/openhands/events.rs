//! A conversation's events, each answer with the usage of its request.

use super::metrics::{Request, Requests};
use super::records::Event;
use crate::formats::dialogue::{Dialogue, Outcome, Times};
use crate::formats::fields::{Obj, first_non_empty};
use crate::formats::recorder::{Model, Recorder, SpanRef, Subagent};
use crate::model::units::SECOND;
use crate::model::{Billing, RequestId, Role};

/// Every time zone is a whole number of these from UTC.
const QUARTER_HOUR: i64 = 15 * 60 * SECOND as i64;

pub struct Events<'m> {
    pub dialogue: Dialogue,
    requests: Requests<'m>,
    /// How far the events' clock is ahead of UTC.
    zone: i64,
    model: &'m str,
    /// The latest answer's, while more of its tool calls may follow.
    response_id: String,
}

impl<'m> Events<'m> {
    pub fn new(dialogue: Dialogue, requests: Requests<'m>) -> Self {
        Self {
            dialogue,
            requests,
            zone: 0,
            model: "",
            response_id: String::new(),
        }
    }

    pub fn record(&mut self, events: &[Obj<Event>], recorder: &mut Recorder) {
        let mut zones = events.iter().filter_map(|event| self.zone_of(event));
        self.zone = zones.next().unwrap_or(0);
        for event in events {
            self.event(event, recorder);
        }
        for request in self.requests.claim_rest() {
            let model = Model::named(request.model);
            let times = Times::lasting(request.latency, request.end);
            let call = self
                .dialogue
                .side_call(request.id, "side call", model, times, recorder);
            bill(call, &request, recorder);
        }
        for total in self.requests.totals() {
            recorder.span(self.dialogue.root()).state_total(&total);
        }
        self.dialogue.finish(recorder);
    }

    /// The metrics have the Unix time of the response that an event was made of.
    fn zone_of(&self, event: &Event) -> Option<i64> {
        let unix = self.requests.get(&event.llm_response_id)?.end;
        let local = event.timestamp.time();
        if unix == 0 || local == 0 {
            return None;
        }
        let quarters = (local as i64 - unix as i64) as f64 / QUARTER_HOUR as f64;
        (quarters.abs() < 100.0).then(|| quarters.round() as i64 * QUARTER_HOUR)
    }

    fn time(&self, event: &Event) -> u64 {
        match event.timestamp.time() {
            0 => 0,
            local => local.saturating_add_signed(-self.zone),
        }
    }

    fn event(&mut self, event: &Event, recorder: &mut Recorder) {
        let time = self.time(event);
        let message = &event.llm_message;
        let dialogue = &mut self.dialogue;
        match (&*event.kind, &*event.source) {
            ("SystemPromptEvent", _) => dialogue.note(Role::System, &event.system_prompt.text()),
            ("MessageEvent", "user") => {
                dialogue.prompt(&event.id, &message.content.text(), time, recorder);
            }
            ("MessageEvent", "agent") => self.answer(event, recorder),
            ("MessageEvent", _) => dialogue.note(Role::Context, &message.content.text()),
            ("ActionEvent", _) => self.action(event, recorder),
            ("ObservationEvent", _) => {
                let result = &event.observation;
                let outcome = Outcome::of(result.is_error.is_true(), result.exit_code.exit_code());
                let text = result.content.text();
                dialogue.result(&event.tool_call_id, &text, outcome, time, recorder);
            }
            ("AgentErrorEvent" | "UserRejectObservation", _) => {
                let text = first_non_empty([&event.error, &event.rejection_reason]);
                dialogue.result(&event.tool_call_id, text, Outcome::Failed, time, recorder);
            }
            ("Condensation", _) => self.condensation(event, recorder),
            ("ConversationErrorEvent", _) => self.error(event, recorder),
            ("PauseEvent", _) => dialogue.interrupt(recorder),
            _ => {}
        }
    }

    fn answer(&mut self, event: &Event, recorder: &mut Recorder) {
        let request = self
            .requests
            .claim(&event.llm_response_id)
            .unwrap_or_default();
        self.model = first_non_empty([request.model, self.model]);
        let id = first_non_empty([&event.llm_response_id, &event.id]);
        let times = Times::lasting(request.latency, self.time(event));
        let call = self
            .dialogue
            .answer(id, Model::named(self.model), times, recorder);
        bill(call, &request, recorder);

        let message = &event.llm_message;
        let mut span = recorder.span(call);
        span.add_text(Role::Reasoning, &event.reasoning_content);
        span.add_text(Role::Reasoning, &message.reasoning_content);
        span.add_text(Role::Assistant, &event.thought.text());
        span.add_text(Role::Assistant, &message.content.text());
        event
            .llm_response_id
            .as_str()
            .clone_into(&mut self.response_id);
    }

    fn action(&mut self, event: &Event, recorder: &mut Recorder) {
        if event.llm_response_id.is_empty() || *event.llm_response_id != self.response_id {
            self.answer(event, recorder);
        }
        let id = &event.tool_call_id;
        let arguments = event.tool_call.arguments.text();
        let time = self.time(event);
        let tool = self
            .dialogue
            .tool(id, &event.tool_name, &arguments, time, recorder);
        if !event.action.prompt.is_empty() {
            recorder
                .span(tool)
                .launch(Subagent::Alias(&event.action.prompt));
        }
    }

    fn condensation(&mut self, event: &Event, recorder: &mut Recorder) {
        let Some(request) = self.requests.claim(&event.llm_response_id) else {
            self.dialogue.note(Role::Context, &event.summary);
            return;
        };
        let model = Model::named(request.model);
        let times = Times::lasting(request.latency, self.time(event));
        let call = self
            .dialogue
            .side_call(request.id, "compaction", model, times, recorder);
        bill(call, &request, recorder);
        recorder
            .span(call)
            .add_text(Role::Assistant, &event.summary);
    }

    fn error(&mut self, event: &Event, recorder: &mut Recorder) {
        if event.code.starts_with("LLM") {
            let times = Times::until(self.time(event));
            let model = Model::named(self.model);
            let call = self.dialogue.answer(&event.id, model, times, recorder);
            recorder
                .span(call)
                .fail_with_text(&event.code, &event.detail);
        } else {
            self.dialogue.fail(&event.code, &event.detail, recorder);
        }
    }
}

fn bill(call: SpanRef, request: &Request, recorder: &mut Recorder) {
    let mut handle = recorder.call(call);
    handle.set_usage(request.usage);
    handle.add_billing(Billing::estimated(request.estimated_usd));
    if !request.id.is_empty() {
        let identity = RequestId::of(("openhands", request.id, request.usage, request.end));
        recorder.span(call).identify(identity);
    }
}
