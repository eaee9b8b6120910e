//! An agent's model calls, and which of them each line of a response belongs to.
//!
//! The message's id is not enough to tell, since some relays give every response the same one. But
//! the size of the prompt is the same only on the lines of one response, so a call is known by
//! both. A relay that learns that size at the end of the stream writes 0 until then.

use super::records::Line;
use super::replays::Replays;
use super::turns::Turns;
use crate::formats::anthropic_usage::Usage;
use crate::formats::fields::first_non_empty;
use crate::formats::lookup::ById;
use crate::formats::recorder::{Model, Recorder, SpanRef, inferred_start};
use crate::model::{Billing, Map, RequestId};

#[derive(Default)]
pub struct Calls {
    /// When the next request could start.
    pub ready: u64,
    /// That of the latest response. A failed request names none.
    model: String,
    by_request: Map<RequestId, SpanRef>,
    latest_by_message_id: ById<SpanRef>,
    failed_attempts: Replays,
    /// The latest `api-request`, until something answers it.
    request: Option<Request>,
    /// The latest response, with the provider's id for its request.
    latest: Option<(SpanRef, String)>,
    further_requests: ById<SpanRef>,
    /// The latest advisor's call.
    pub advisor: Option<SpanRef>,
}

struct Request {
    id: String,
    source: String,
    start: u64,
}

impl Calls {
    /// Takes in the time and the usage on one line of a response, and returns its call.
    pub fn response(
        &mut self,
        line: &Line,
        time: u64,
        turns: &mut Turns,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let message = &line.message;
        self.expect_model(&message.model);
        let call = self.call_for(line, time, turns, recorder);
        recorder.span(call).extend(time);
        turns.extend(time, recorder);
        let billing = Billing::estimated(line.cost_usd.billed());
        recorder.call(call).add_billing(billing);
        self.add_usage(call, &message.usage, &message.stop_reason, recorder);
        if self
            .latest
            .as_ref()
            .is_none_or(|(latest, _)| *latest != call)
        {
            self.latest = Some((call, line.request_id.to_string()));
        }
        call
    }

    /// Takes in one of the counts that were written of a response.
    pub fn add_usage(
        &mut self,
        call: SpanRef,
        usage: &Usage,
        stop_reason: &str,
        recorder: &mut Recorder,
    ) {
        let mut handle = recorder.call(call);
        handle.add_snapshot(usage.reported(), stop_reason);
        handle.add_billing(usage.billing());

        for (index, label, further) in usage.further_requests() {
            let model = Model::named(first_non_empty([&further.model, &self.model]));
            let id = format!("{}-{label}-{index}", recorder.span(call).id());
            let entry = self.further_requests.entry(&id);
            let extra = *entry.or_insert_with(|| recorder.call_beside(call, &id, label, model));
            recorder.call(extra).set_usage(further.reported());
            recorder
                .call(extra)
                .add_billing(usage.billing().terms_for(0));
            if label == "advisor" {
                self.advisor = Some(extra);
            }
        }
    }

    pub fn by_message_id(&self, id: &str) -> Option<SpanRef> {
        self.latest_by_message_id.get(id).copied()
    }

    /// The latest response and its request's id, unless something has failed since.
    pub fn latest(&self) -> Option<(SpanRef, &str)> {
        self.latest.as_ref().map(|(call, id)| (*call, id.as_str()))
    }

    pub fn expect_model(&mut self, model: &str) {
        if !model.is_empty() {
            model.clone_into(&mut self.model);
        }
    }

    /// Takes in an `api-request`. An earlier one that got no answer has failed.
    pub fn request(&mut self, line: &Line, time: u64, turns: &mut Turns, recorder: &mut Recorder) {
        let is_repeat = |earlier: &Request| earlier.source == *line.query_source;
        if self.request.as_ref().is_some_and(is_repeat) {
            self.refuse("", line, turns, recorder);
        }
        self.expect_model(&line.params.model);
        self.request = Some(Request {
            id: line.id.to_string(),
            source: line.query_source.to_string(),
            start: time,
        });
    }

    /// Makes a failed call of the request that is waiting, if one is. The log has no end for it.
    pub fn refuse(&mut self, why: &str, line: &Line, turns: &mut Turns, recorder: &mut Recorder) {
        let Some(request) = self.request.take() else {
            return;
        };
        let parent = turns.parent(line, request.start, recorder);
        let model = Model::named(&self.model);
        let call = recorder.model_call(parent, &request.id, model, request.start);
        let mut span = recorder.span(call);
        span.identify(RequestId::of(&request.id));
        span.fail("", why);
        span.close_untimed();
    }

    /// The user has interrupted the request that is waiting, or its process has ended.
    pub fn forget_request(&mut self) {
        self.request = None;
    }

    /// The call for a line that reports an error, unless the line is a replay.
    pub fn failed(
        &mut self,
        line: &Line,
        time: u64,
        turns: &mut Turns,
        recorder: &mut Recorder,
    ) -> Option<SpanRef> {
        let attempt = line.retry_attempt.ordinal();
        if self.failed_attempts.is_replay(line, attempt) {
            return None;
        }
        let id = format!("error-{}", line.uuid);
        let call = self.open(line, &id, time, turns, recorder);
        let request = RequestId::of(first_non_empty([&line.uuid, &line.timestamp]));
        recorder.span(call).identify(request);
        self.ready = time;
        self.latest = None;
        Some(call)
    }

    fn call_for(
        &mut self,
        line: &Line,
        time: u64,
        turns: &mut Turns,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let id = first_non_empty([&line.message.id, &line.uuid]);
        let prompt_size = line.message.usage.prompt_size();
        let request = RequestId::of((id, prompt_size));
        let known = if prompt_size == 0 {
            self.latest_by_message_id.get(id)
        } else {
            self.by_request.get(&request)
        };
        if let Some(&call) = known {
            return call;
        }

        let call = match self.latest_by_message_id.get(id) {
            Some(&latest) if lacks_prompt_size(latest, recorder) => latest,
            _ => self.open(line, id, time, turns, recorder),
        };
        recorder.span(call).identify(request);
        if line.request_id.is_empty() {
            recorder.thread(call).mark_relayed();
        }
        self.by_request.insert(request, call);
        self.latest_by_message_id.insert(id, call);
        call
    }

    fn open(
        &mut self,
        line: &Line,
        id: &str,
        time: u64,
        turns: &mut Turns,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let parent = turns.parent(line, time, recorder);
        let is_own =
            |request: &mut Request| line.request_ref.is_empty() || request.id == *line.request_ref;
        let request = self.request.take_if(is_own);
        let ready = request.as_ref().map_or(self.ready, |request| request.start);
        let start = inferred_start(ready, time);
        let call = recorder.model_call(parent, id, Model::named(&self.model), start);

        let mut span = recorder.span(call);
        span.close(time);
        if line.is_untimed {
            span.mark_untimed();
        } else if request.is_none() {
            span.mark_times_inferred();
        }
        // A fork copies an answer without its request.
        let is_copy = request.is_none() && !line.request_ref.is_empty();
        if is_copy || line.forked_from.is_present {
            span.mark_from_fork();
        }
        call
    }
}

fn lacks_prompt_size(call: SpanRef, recorder: &mut Recorder) -> bool {
    let reported = recorder.call(call).usage();
    reported.usage().is_none_or(|usage| usage.input() == 0)
}
