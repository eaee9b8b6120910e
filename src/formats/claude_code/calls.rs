//! An agent's model calls, and which of them each line of a response belongs to.
//!
//! The message's id is not enough to tell, since some relays give every response the same one. But
//! the size of the prompt is the same only on the lines of one response, so a call is known by
//! both. A relay that learns that size at the end of the stream writes 0 until then.

use super::records::Line;
use super::replays::Replays;
use super::turns::Turns;
use crate::formats::fields::first_non_empty;
use crate::formats::lookup::ById;
use crate::formats::recorder::{Model, Recorder, SpanRef, inferred_start};
use crate::model::{Map, RequestId};

#[derive(Default)]
pub struct Calls {
    /// When the next request could start.
    pub ready: u64,
    /// That of the latest response. A failed request names none.
    model: String,
    by_request: Map<RequestId, SpanRef>,
    latest_by_message_id: ById<SpanRef>,
    failed_attempts: Replays,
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
        message.model.as_str().clone_into(&mut self.model);
        let call = self.call_for(line, time, turns, recorder);
        recorder.span(call).extend(time);
        turns.extend(time, recorder);
        recorder.call(call).add_snapshot(
            message.usage.reported(),
            line.cost_usd.billed(),
            &message.stop_reason,
        );
        call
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
        &self,
        line: &Line,
        id: &str,
        time: u64,
        turns: &mut Turns,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let parent = turns.parent(line, time, recorder);
        let start = inferred_start(self.ready, time);
        let call = recorder.model_call(parent, id, Model::named(&self.model), start);
        let mut span = recorder.span(call);
        span.close(time);
        span.mark_times_inferred();
        if line.forked_from.is_present {
            span.mark_from_fork();
        }
        call
    }
}

fn lacks_prompt_size(call: SpanRef, recorder: &mut Recorder) -> bool {
    let reported = recorder.call(call).usage();
    reported.usage().is_none_or(|usage| usage.input() == 0)
}
