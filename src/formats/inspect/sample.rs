//! A sample as a thread.

use std::collections::BTreeMap;

use super::events::record_events;
use super::records::{Error, Sample};
use crate::formats::fields::{Obj, first_non_empty};
use crate::formats::recorder::{Recorder, SpanRef};
use crate::model::Kind;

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
    if !sample.events.iter().any(|event| event.event == "model") {
        record_totals(sample, root, recorder);
    }
    if sample.error.is_present() {
        let error: Obj<Error> = sample.error.parse();
        recorder.span(root).fail_with_text("", &error.message);
    }

    let mut scores = BTreeMap::new();
    for (scorer, score) in sample.scores.iter() {
        scores.insert(scorer.to_string(), score.value.text().into_owned());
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

/// Each model's usage, for a sample that was logged without its calls.
fn record_totals(sample: &Sample, root: SpanRef, recorder: &mut Recorder) {
    for (model, usage) in sample.model_usage.iter() {
        let total = recorder.open(root, Kind::Other, model, model, sample.started_at.time());
        recorder.call(total).set_usage(usage.reported());
        recorder.span(total).close(sample.completed_at.time());
    }
}
