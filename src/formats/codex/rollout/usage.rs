//! Finds the requests of a rollout. Newer files have a usage record for each; without those, a
//! request shows only as a change in the running total.

use super::records::{Line, TokenCount};
use crate::formats::codex::thread::Thread;
use crate::formats::fields::first_non_empty;
use crate::formats::recorder::{Recorder, SpanRef};
use crate::model::{Reported, RequestId, Set};

pub struct Requests {
    is_fork: bool,
    recorded: Set<RequestId>,
    turn_has_records: bool,
    last_total: Option<Reported>,
}

impl Requests {
    pub fn new(is_fork: bool) -> Self {
        Self {
            is_fork,
            recorded: Set::default(),
            turn_has_records: false,
            last_total: None,
        }
    }

    pub fn start_turn(&mut self) {
        self.turn_has_records = false;
    }

    /// The call of a usage record, unless that is a repeat.
    pub fn usage_record(
        &mut self,
        line: &Line,
        time: u64,
        thread: &mut Thread,
        recorder: &mut Recorder,
    ) -> Option<SpanRef> {
        self.turn_has_records = true;
        let record = &line.payload;
        let request = RequestId::of(first_non_empty([&record.response_id, &line.timestamp]));
        if !self.recorded.insert(request) {
            return None;
        }
        thread.respond(time, recorder);
        let call = thread.model_call(request, record.usage.reported(), time, recorder);
        recorder.call(call).answered_by(&record.model);
        Some(call)
    }

    /// Notes a running total, and tells whether it stands for a request that has no record.
    pub fn is_unrecorded_request(&mut self, count: &TokenCount, thread: &Thread) -> bool {
        let total = count.total_token_usage.reported();
        let last = &count.last_token_usage;
        let is_new = match self.last_total.replace(total) {
            Some(before) => before != total,
            // A file that continues another may open by repeating that one's last count.
            None => thread.response.is_some() || (total == last.reported() && !self.is_fork),
        };
        is_new && last.is_of_a_request() && !self.turn_has_records
    }
}
