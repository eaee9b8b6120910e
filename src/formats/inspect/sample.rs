//! A sample as a thread.

use std::collections::BTreeMap;

use super::events::record_events;
use super::records::{Error, Sample};
use crate::formats::fields::{Obj, first_non_empty};
use crate::formats::recorder::{Recorder, SpanRef, Total};
use crate::formats::score::{Keys, Score};
use crate::model::{Billing, Cause, Kind};

/// What is kept of a sample until its header says which of its scores counts.
pub struct Scored {
    pub root: SpanRef,
    pub id: String,
    pub epoch: u32,
    /// Each scorer's value: a word, a number, or a JSON object.
    pub scores: BTreeMap<String, String>,
}

pub fn record_sample(sample: &Sample, recorder: &mut Recorder) -> Scored {
    let root = recorder.session(&thread_id(sample));
    let mut span = recorder.span(root);
    span.relabel("sample");
    span.add_prompt(&sample.with_attachments(sample.input.text()));

    record_events(sample, root, recorder);
    record_totals(sample, root, recorder);
    record_limit(sample, root, recorder);
    if sample.error.is_present() {
        let error: Obj<Error> = sample.error.parse();
        recorder.span(root).fail_with_text("", &error.message);
    }

    let mut scores = BTreeMap::new();
    for (scorer, score) in sample.scores.iter() {
        let value = score.value.text();
        let explanation = sample.with_attachments(score.explanation.as_str().into());
        let parsed = Score::parse(&value, &Keys::default());
        recorder
            .thread(root)
            .add_scored_check(scorer, None, &parsed, &explanation);
        scores.insert(scorer.to_string(), value.into_owned());
    }
    Scored {
        root,
        id: sample.id.to_string(),
        epoch: sample.epoch.ordinal(),
        scores,
    }
}

fn thread_id(sample: &Sample) -> String {
    if !sample.uuid.is_empty() {
        return sample.uuid.to_string();
    }
    let first_time = sample.events.first().map_or("", |event| &event.timestamp);
    let start = first_non_empty([&sample.started_at, first_time]);
    format!("{}-{}-{start}", sample.id, sample.epoch.ordinal())
}

/// The totals are of the last attempt alone.
fn record_totals(sample: &Sample, root: SpanRef, recorder: &mut Recorder) {
    let from = match sample.events.first() {
        Some(first) if !sample.error_retries.is_empty() => first.timestamp.time(),
        _ => 0,
    };
    for (model, usage) in sample.model_usage.iter() {
        recorder.span(root).state_total(&Total {
            model: model.to_string(),
            usage: usage.reported(),
            billing: Billing::estimated(usage.total_cost.billed()),
            from,
            ..Total::default()
        });
    }
}

/// A sample that reaches a limit is stopped, and then scored as any other.
fn record_limit(sample: &Sample, root: SpanRef, recorder: &mut Recorder) {
    let limit = &sample.limit;
    let cause = match &*limit.kind {
        "" | "operator" => return,
        "time" | "working" => Cause::OutOfTime,
        _ => Cause::Limit,
    };
    let time = sample.events.last().map_or(0, |last| last.timestamp.time());
    let span = recorder.open(root, Kind::Other, "limit", "limit", time);
    let mut span = recorder.span(span);
    span.close_untimed();
    span.mark_aside();
    span.fail(&format!("{}_limit", limit.kind), &limit.limit);
    span.set_cause(cause);
}
