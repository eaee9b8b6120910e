//! A sample's events as spans: solvers and scorers, model calls and tool calls.

use std::collections::VecDeque;

use super::records::{Attempt, Error, Event, Sample};
use crate::formats::fields::{Num, Obj, first_non_empty};
use crate::formats::recorder::{Model, Piece, Pool, Recorder, SpanRef};
use crate::model::{Billing, Kind, Map, Role};

const MOST_RETRIES: u32 = 1000;

pub fn record_events(sample: &Sample, root: SpanRef, recorder: &mut Recorder) {
    let messages = sample.events_data.messages.iter();
    let pool = Pool::new(messages.map(|message| sample.pieces(message, Role::User)));
    let mut transcript = Transcript {
        sample,
        root,
        spans: Map::default(),
        waiting_tools: VecDeque::new(),
        pool,
    };
    for attempt in sample.error_retries.iter() {
        transcript.failed_attempt(attempt, recorder);
    }
    for (index, event) in sample.events.iter().enumerate() {
        transcript.event(event, index, recorder);
    }
}

struct Transcript<'s> {
    sample: &'s Sample<'s>,
    root: SpanRef,
    spans: Map<&'s str, SpanRef>,
    /// A tool has both a span and an event. These spans wait for theirs.
    waiting_tools: VecDeque<WaitingTool<'s>>,
    /// The messages that `input_refs` point to.
    pool: Pool<'s>,
}

struct WaitingTool<'s> {
    name: &'s str,
    span: SpanRef,
}

impl<'s> Transcript<'s> {
    fn event(&mut self, event: &'s Event, index: usize, recorder: &mut Recorder) {
        match &*event.event {
            "span_begin" => self.begin_span(event, recorder),
            "span_end" => {
                if let Some(&span) = self.spans.get(event.id.as_str()) {
                    recorder.span(span).close(event.timestamp.time());
                }
            }
            "tool" => self.tool_call(event, recorder),
            "model" => {
                let made_up = format!("event-{index}");
                self.model_call(event, first_non_empty([&event.uuid, &made_up]), recorder);
            }
            "score" => self.score(event, recorder),
            _ => {}
        }
    }

    /// Its calls were paid for, but are no steps of the attempt that was scored.
    fn failed_attempt(&mut self, attempt: &'s Attempt, recorder: &mut Recorder) {
        let sample = self.root;
        let start = attempt
            .events
            .first()
            .map_or(0, |first| first.timestamp.time());
        self.root = recorder.open(sample, Kind::Group, "attempt", "earlier attempt", start);
        let mut span = recorder.span(self.root);
        span.mark_aside();
        span.add_text(Role::Error, &attempt.message);
        span.mark_finished();
        span.mark_times_inferred();
        span.note_unlogged_calls();
        for (index, event) in attempt.events.iter().enumerate() {
            self.event(event, index, recorder);
        }
        self.root = sample;
    }

    fn span_or_root(&self, id: &str) -> SpanRef {
        self.spans.get(id).copied().unwrap_or(self.root)
    }

    fn begin_span(&mut self, event: &'s Event, recorder: &mut Recorder) {
        let parent = self.span_or_root(&event.parent_id);
        let kind = match &*event.kind {
            "tool" => Kind::Tool,
            "agent" | "handoff" => Kind::Agent,
            _ => Kind::Group,
        };
        let span = recorder.open(parent, kind, &event.id, &event.name, event.timestamp.time());
        if recorder.span(parent).is_aside() || event.kind.starts_with("scorer") {
            recorder.span(span).mark_aside();
        }
        self.spans.insert(&event.id, span);
        if kind == Kind::Tool {
            let name = &event.name;
            self.waiting_tools.push_back(WaitingTool { name, span });
        }
    }

    fn tool_call(&mut self, event: &Event, recorder: &mut Recorder) {
        let tool = match self.take_waiting_tool(&event.function) {
            Some(span) => span,
            None => {
                let parent = self.span_or_root(&event.span_id);
                let start = event.timestamp.time();
                recorder.open(parent, Kind::Tool, &event.id, &event.function, start)
            }
        };
        let arguments = self.sample.with_attachments(event.arguments.json().into());
        let result = self.sample.with_attachments(event.result.text());
        let error: Obj<Error> = event.error.parse();

        let mut span = recorder.span(tool);
        span.add_arguments(&arguments);
        span.add_result(first_non_empty([&result, &error.message]));
        span.close(event.completed.time());
        if error.is_present {
            let code = match &*error.kind {
                "unknown" => "",
                known => known,
            };
            span.fail(code, &error.message);
        }
    }

    fn take_waiting_tool(&mut self, name: &str) -> Option<SpanRef> {
        let waiting = &mut self.waiting_tools;
        let index = waiting.iter().position(|tool| tool.name == name)?;
        Some(waiting.remove(index)?.span)
    }

    fn score(&self, event: &Event, recorder: &mut Recorder) {
        let score = &event.score;
        let explanation = self
            .sample
            .with_attachments(score.explanation.as_str().into());
        let text = format!("{}\n\n{explanation}", score.value.text());
        let scorer = self.span_or_root(&event.span_id);
        recorder.span(scorer).add_text(Role::Result, &text);
    }

    fn model_call(&mut self, event: &Event, id: &str, recorder: &mut Recorder) {
        // A retried request has no event, only a count on the one that followed it.
        for retry in 1..=event.retries.ordinal().min(MOST_RETRIES) {
            let failed = self.open_call(event, &format!("{id}-retry-{retry}"), recorder);
            let mut span = recorder.span(failed);
            span.fail("", "");
            span.close_untimed();
        }

        let call = self.open_call(event, id, recorder);
        record_outcome(event, call, recorder);
        let mut span = recorder.span(call);
        if !event.completed.is_empty() || span.has_failed() {
            span.close(event.completed.time());
        }
        let pooled: Vec<_> = event
            .input_refs
            .iter()
            .map(|range| bound(range, 0)..bound(range, 1))
            .collect();
        let own = event
            .input
            .iter()
            .flat_map(|message| self.sample.pieces(message, Role::User));
        let own: Vec<Piece> = own.collect();
        span.add_pooled_history(&mut self.pool, &pooled, &own);
        if let Some(choice) = event.output.choices.first() {
            for piece in self.sample.pieces(&choice.message, Role::Assistant) {
                span.add_answer(&piece);
            }
        }
    }

    fn open_call(&self, event: &Event, id: &str, recorder: &mut Recorder) -> SpanRef {
        let parent = self.span_or_root(&event.span_id);
        let model = Model::named(&event.model);
        let call = recorder.model_call(parent, id, model, event.timestamp.time());
        if recorder.span(parent).is_aside() || event.origin == "scorer" {
            recorder.span(call).mark_aside();
        }
        call
    }
}

fn bound(range: &[Num], side: usize) -> usize {
    range.get(side).map_or(0, |bound| bound.ordinal() as usize)
}

fn record_outcome(event: &Event, call: SpanRef, recorder: &mut Recorder) {
    if event.cache == "read" {
        recorder.call(call).turn_into_cached_answer();
    } else if event.error.is_present() {
        recorder.span(call).fail_with_text("", &event.error.text());
    } else {
        let mut call = recorder.call(call);
        call.answered_by(&event.output.model);
        call.set_usage(event.output.usage.reported());
        call.add_billing(Billing::estimated(event.output.usage.total_cost.billed()));
        if let Some(choice) = event.output.choices.first() {
            call.set_finish_reason(&choice.stop_reason);
        }
    }
}
