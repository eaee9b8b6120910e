//! The model requests of a step, from the chunks of their answers.
//!
//! The log has no event for the start of a request. One is due when its step starts or its retry
//! does, and becomes a span with the first sign of an answer. If none was due, it goes under the
//! `parent` that these methods are given.

use super::event::Event;
use super::records::{Chunk, Data, Origin};
use crate::formats::fields::{Num, Str, first_non_empty};
use crate::formats::recorder::{Model, Recorder, SpanRef};
use crate::model::Role;
use crate::model::units::MILLISECOND;

#[derive(Default)]
pub struct Requests {
    model: String,
    provider: String,
    due: Option<Due>,
    /// The request that chunks are arriving for.
    streaming: Option<SpanRef>,
    /// The step's latest request.
    latest: Option<SpanRef>,
    attempts: u16,
}

struct Due {
    step: SpanRef,
    since: u64,
}

impl Requests {
    pub fn route_to(&mut self, route: &Origin) {
        route.model.as_str().clone_into(&mut self.model);
        route.provider.as_str().clone_into(&mut self.provider);
    }

    /// Forgets all but the route.
    pub fn forget(&mut self) {
        self.due = None;
        self.streaming = None;
        self.latest = None;
        self.attempts = 0;
    }

    pub fn start_step(&mut self, step: SpanRef, time: u64) {
        self.expect(step, time);
        self.latest = None;
        self.attempts = 0;
    }

    pub fn expect(&mut self, step: SpanRef, since: u64) {
        self.due = Some(Due { step, since });
    }

    pub fn is_due(&self) -> bool {
        self.due.is_some()
    }

    /// After an overflow, the step asks again with no retry event.
    pub fn after_compaction(&mut self, step: Option<SpanRef>, time: u64, recorder: &mut Recorder) {
        let latest = self.latest;
        let has_failed = latest.is_some_and(|latest| recorder.span(latest).has_failed());
        let asks_again = self.due.take().is_some() || has_failed;
        if asks_again && let Some(step) = step {
            self.expect(step, time);
        }
    }

    /// The request that is being answered, which is opened if there is none.
    pub fn streaming(&mut self, parent: SpanRef, time: u64, recorder: &mut Recorder) -> SpanRef {
        if let Some(streaming) = self.streaming {
            return streaming;
        }
        let due = self.due.take().unwrap_or(Due {
            step: parent,
            since: time,
        });
        self.attempts = self.attempts.saturating_add(1);
        let id = format!("{}-attempt-{}", recorder.span(due.step).id(), self.attempts);
        let model = Model {
            name: &self.model,
            provider: &self.provider,
        };
        let request = recorder.model_call(due.step, &id, model, due.since);
        recorder.call(request).set_attempt(self.attempts);
        self.latest = Some(request);
        self.streaming = Some(request);
        request
    }

    /// Ends a request whose stream stopped with no `finish` chunk.
    pub fn break_off(&mut self, code: &str, message: &str, time: u64, recorder: &mut Recorder) {
        if let Some(request) = self.streaming.take() {
            let mut span = recorder.span(request);
            span.close(time);
            span.fail(code, message);
        }
    }

    pub fn interrupt(&mut self, time: u64, recorder: &mut Recorder) {
        self.break_off("interrupted", "", time, recorder);
    }

    pub fn chunk(&mut self, chunk: &Chunk, parent: SpanRef, time: u64, recorder: &mut Recorder) {
        let request = self.streaming(parent, time, recorder);
        match &*chunk.kind {
            "usage" => recorder.call(request).set_usage(chunk.usage.reported()),
            "finish" => {
                finish(request, chunk, time, recorder);
                self.streaming = None;
            }
            _ => {
                let delta = first_non_empty([&chunk.text, &chunk.arguments_delta, &chunk.name]);
                if !delta.is_empty() {
                    recorder.call(request).note_token(time);
                }
            }
        }
    }

    /// A row that packs a run of chunks.
    pub fn packed_row(&mut self, event: &Event, parent: SpanRef, recorder: &mut Recorder) {
        let row = event.data;
        if let Some(time) = first_token(&row.texts, &row.name, &row.dt, event.time) {
            let request = self.streaming(parent, time, recorder);
            recorder.call(request).note_token(time);
        }
    }

    /// From format 2 on, a message or attempt holds its own stream. Before that, it follows its
    /// chunks.
    pub fn answer(&mut self, data: &Data, parent: SpanRef, time: u64, recorder: &mut Recorder) {
        let follows_chunks = data.stream.is_empty() && self.due.is_none();
        let request = match self.latest {
            Some(latest) if follows_chunks => latest,
            _ => self.streaming(parent, time, recorder),
        };
        self.read_stream(data, parent, recorder);

        let has_message = data.message.is_present || !data.content.is_empty();
        if data.interrupted.is_true() || !has_message {
            self.interrupt(time, recorder);
        } else if let Some(streaming) = self.streaming.take() {
            recorder.span(streaming).close(time);
        }

        let mut call = recorder.call(request);
        call.answered_by(&data.message.source.model);
        call.set_usage(data.usage.reported().or(call.usage()));
        for content in [&data.message.content, &data.content] {
            for piece in content.spoken(Role::Assistant) {
                recorder.span(request).add_piece(&piece);
            }
        }
    }

    fn read_stream(&mut self, data: &Data, parent: SpanRef, recorder: &mut Recorder) {
        for item in data.stream.iter() {
            let Some(request) = self.streaming else {
                return;
            };
            let time = item.time.time(MILLISECOND);
            if item.chunk.is_present {
                self.chunk(&item.chunk, parent, time, recorder);
            } else if let Some(time) = first_token(&item.texts, &item.name, &item.dt, time) {
                recorder.call(request).note_token(time);
            }
        }
    }
}

fn finish(request: SpanRef, chunk: &Chunk, time: u64, recorder: &mut Recorder) {
    let reason = chunk.reason.kind.as_str();
    let failure = &chunk.reason.failure;
    let mut call = recorder.call(request);
    call.set_finish_reason(reason);
    call.set_http_status(failure.status.ordinal() as u16);

    let mut span = recorder.span(request);
    if matches!(reason, "error" | "aborted") {
        let code = first_non_empty([&failure.code, reason]);
        span.fail_with_text(code, &failure.message);
    }
    span.close(time);
}

/// When the first delta of a packed run that says anything came. `gaps` are between neighbours.
fn first_token(deltas: &[Str], tool_name: &str, gaps: &[Num], start: u64) -> Option<u64> {
    let index = deltas
        .iter()
        .position(|delta| !delta.is_empty() || !tool_name.is_empty())?;
    let mut time = start;
    for gap in gaps.iter().take(index) {
        time = time.saturating_add(gap.time(MILLISECOND));
    }
    Some(time)
}
