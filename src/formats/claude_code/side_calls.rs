//! `calls.jsonl.record`: requests outside the conversation, such as the one that writes a
//! compaction's summary. Each becomes a thread of its own, to hang under what it was for.

use super::records::Line;
use crate::formats::fields::first_non_empty;
use crate::formats::recorder::{Model, Recorder, inferred_start};
use crate::model::RequestId;

/// What the file has for the name of its agent.
pub const AGENT: &str = "model-calls";

#[derive(Default)]
pub struct SideCalls {
    /// Those of the latest request.
    model: String,
    start: u64,
}

impl SideCalls {
    pub fn line(&mut self, line: &Line, recorder: &mut Recorder) {
        let attachment = &line.attachment;
        let time = line.timestamp.time();
        if attachment.sent.is_present {
            self.model = attachment.sent.model.to_string();
            self.start = time;
        }
        let answer = &attachment.came;
        if !answer.is_present {
            return;
        }

        let id = first_non_empty([&answer.request_id, &line.uuid, &line.timestamp]);
        let root = recorder.session(&format!("{}-{id}", line.session_id));
        recorder.span(root).relabel("side call");
        let mut thread = recorder.thread(root);
        thread.set_parent(&line.session_id);
        if attachment.source == "compact" {
            thread.add_alias("compaction");
        }

        let start = inferred_start(self.start, time);
        let call = recorder.model_call(root, id, Model::named(&self.model), start);
        recorder.call(call).set_usage(answer.usage.reported());
        recorder.call(call).add_billing(answer.usage.billing());
        let mut span = recorder.span(call);
        span.identify(RequestId::of(id));
        span.mark_aside();
        span.close(time);
    }
}
