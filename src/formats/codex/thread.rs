//! One thread's spans as its events arrive. A time of 0 means that the log has none for the event.

use super::records::{Error, time_in_id};
use crate::formats::lookup::ById;
use crate::formats::recorder::{Model, Recorder, SpanRef, inferred_start};
use crate::model::{Billing, Kind, Reported, RequestId, Role, ServiceTier, Set};

pub struct Thread {
    pub root: SpanRef,
    pub model: String,
    pub provider: String,
    pub tier: ServiceTier,
    pub turn: Option<SpanRef>,
    pub turns: ById<SpanRef>,
    pub tools: ById<SpanRef>,
    /// Tools whose item had their result, which a rollout then repeats as the call's output.
    pub tools_with_result: Set<SpanRef>,
    /// When the next request could start: Codex does not log it.
    pub ready: u64,
    /// An answer whose usage has not arrived. Only usage, or an error, makes it a model call.
    pub response: Option<SpanRef>,
    /// An open compaction or `exec` script, which holds what happens meanwhile.
    pub container: Option<SpanRef>,
    /// The first model call of the newest turn.
    pub first_call: Option<SpanRef>,
    responses_in_turn: u32,
    tools_in_turn: Vec<SpanRef>,
    last_request_failed: bool,
}

#[derive(Clone, Copy)]
pub enum TurnEnd<'e> {
    Completed,
    Interrupted,
    Failed(&'e Error<'e>),
}

impl Thread {
    pub fn new(id: &str, recorder: &mut Recorder) -> Self {
        Self {
            root: recorder.session(id),
            model: String::new(),
            provider: String::new(),
            tier: ServiceTier::Standard,
            turn: None,
            turns: ById::default(),
            tools: ById::default(),
            tools_with_result: Set::default(),
            ready: 0,
            response: None,
            container: None,
            first_call: None,
            responses_in_turn: 0,
            tools_in_turn: Vec::new(),
            last_request_failed: false,
        }
    }

    pub fn start_turn(&mut self, id: &str, time: u64, recorder: &mut Recorder) -> SpanRef {
        let turn = match self.turns.get(id) {
            Some(&known) => known,
            None => self.open_turn(id, time, recorder),
        };
        self.turn = Some(turn);
        self.ready = time;
        self.response = None;
        self.container = None;
        self.responses_in_turn = 0;
        self.tools_in_turn.clear();
        self.last_request_failed = false;
        turn
    }

    fn open_turn(&mut self, id: &str, time: u64, recorder: &mut Recorder) -> SpanRef {
        let start = if time == 0 {
            time_in_id(id).unwrap_or(0)
        } else {
            time
        };
        let turn = recorder.open(self.root, Kind::Turn, id, "turn", start);
        self.turns.insert(id, turn);
        self.first_call = None;
        turn
    }

    /// The turn that is at work at this time. A log may begin in the middle of one.
    pub fn current_turn(&mut self, time: u64, recorder: &mut Recorder) -> SpanRef {
        let turn = match self.turn {
            Some(turn) => turn,
            None => {
                let id = format!("{}-{time}", recorder.span(self.root).id());
                self.start_turn(&id, time, recorder)
            }
        };
        recorder.span(turn).extend(time);
        turn
    }

    pub fn end_turn(&mut self, end: TurnEnd, time: u64, recorder: &mut Recorder) {
        let turn = self.current_turn(0, recorder);
        if let TurnEnd::Failed(error) = end {
            // A stream has already reported this error; a rollout has not.
            if !self.last_request_failed {
                self.failed_request(error, time, recorder);
            }
            recorder.span(turn).fail(&error.code(), error.text());
        }
        self.close_leftovers(end, time, recorder);

        let mut span = recorder.span(turn);
        span.set_interrupted(matches!(end, TurnEnd::Interrupted));
        span.close(time);
    }

    fn close_leftovers(&mut self, end: TurnEnd, time: u64, recorder: &mut Recorder) {
        let was_cut_short = !matches!(end, TurnEnd::Completed);
        let tools = self.tools_in_turn.drain(..);
        let response = self.response.take();
        let container = self.container.take();
        for leftover in tools.chain(response).chain(container) {
            let mut span = recorder.span(leftover);
            if !span.is_open() {
                continue;
            }
            if was_cut_short && span.kind() == Kind::Tool {
                span.fail("interrupted", "");
            }
            span.close(time);
        }
    }

    /// Opens a span in the current turn.
    pub fn open(
        &mut self,
        kind: Kind,
        id: &str,
        label: &str,
        time: u64,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let turn = self.current_turn(time, recorder);
        let parent = self.container.unwrap_or(turn);
        let span = recorder.open(parent, kind, id, label, time);
        if time == 0 {
            let turn_start = recorder.span(turn).start();
            recorder.span(span).place_at(turn_start);
        }
        span
    }

    pub fn add_prompt(&mut self, text: &str, time: u64, recorder: &mut Recorder) {
        let turn = self.current_turn(time, recorder);
        recorder.span(turn).add_prompt(text);
        self.ready = time;
    }

    /// Notes that an answer is arriving at this time, and returns it.
    pub fn respond(&mut self, time: u64, recorder: &mut Recorder) -> SpanRef {
        let response = match self.response {
            Some(response) => response,
            None => self.open_response(time, recorder),
        };
        recorder.span(response).extend(time);
        response
    }

    fn open_response(&mut self, time: u64, recorder: &mut Recorder) -> SpanRef {
        self.responses_in_turn += 1;
        let turn = self.current_turn(time, recorder);
        let id = format!("{}-{}", recorder.span(turn).id(), self.responses_in_turn);
        let start = inferred_start(self.ready, time);
        let response = self.open(Kind::Other, &id, "reply", start, recorder);
        recorder.span(response).mark_times_inferred();
        self.response = Some(response);
        response
    }

    pub fn add_to_answer(&mut self, role: Role, text: &str, time: u64, recorder: &mut Recorder) {
        let response = self.respond(time, recorder);
        recorder.span(response).add_text(role, text);
    }

    /// Makes the answer a model call with this usage.
    pub fn model_call(
        &mut self,
        request: RequestId,
        usage: Reported,
        time: u64,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let call = self.confirm_response(time, recorder);
        recorder.span(call).identify(request);
        recorder.call(call).set_usage(usage);
        recorder.call(call).add_billing(Billing::in_tier(self.tier));
        call
    }

    /// The same, for a request that shows only as a change in the thread's running total.
    pub fn counted_call(
        &mut self,
        total: Reported,
        last: Reported,
        time: u64,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let request = RequestId::of((recorder.thread(self.root).key(), total, last));
        self.model_call(request, last, time, recorder)
    }

    pub fn failed_request(&mut self, error: &Error, time: u64, recorder: &mut Recorder) {
        self.respond(time, recorder);
        let call = self.confirm_response(time, recorder);
        let mut span = recorder.span(call);
        span.fail_with_text(&error.code(), error.text());
        self.last_request_failed = true;
    }

    /// The call ends at `time`, unless its own items have told when.
    fn confirm_response(&mut self, time: u64, recorder: &mut Recorder) -> SpanRef {
        let call = match self.response {
            Some(response) => response,
            None => self.respond(time, recorder),
        };
        recorder.call(call).confirm(Model {
            name: &self.model,
            provider: &self.provider,
        });
        self.first_call.get_or_insert(call);
        self.response = None;
        self.last_request_failed = false;
        self.ready = self.ready.max(time);
        call
    }

    pub fn open_tool(
        &mut self,
        id: &str,
        name: &str,
        arguments: &str,
        time: u64,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let tool = self.open(Kind::Tool, id, name, time, recorder);
        recorder.span(tool).add_arguments(arguments);
        self.tools.insert(id, tool);
        self.tools_in_turn.push(tool);
        tool
    }
}
