//! How a span ended, and what it says of its run's task and verdict.

use super::attributes::Attributes;
use super::dialects::Fact;
use super::facts::Facts;
use super::raw_span::RawSpan;
use crate::formats::fields::first_non_empty;
use crate::formats::recorder::{Recorder, SpanRef, Verdict};
use crate::formats::score::{Keys, Score};
use crate::input::results::verdict;

pub fn record_failure(at: SpanRef, raw: &RawSpan, facts: &Facts, recorder: &mut Recorder) {
    let mut span = recorder.span(at);
    let status = first_non_empty([&raw.status.code, facts.get(Fact::StatusCode)]);
    if is_error(status) || facts.get(Fact::ErrorTag) == "true" {
        let code = first_non_empty([
            facts.get(Fact::ErrorType),
            raw.event_attribute("exception", "exception.type"),
        ]);
        let message = first_non_empty([
            &raw.status.message,
            raw.event_attribute("exception", "exception.message"),
            facts.get(Fact::StatusMessage),
        ]);
        span.fail_with_text(code, message);
    }
    if let Some(code) = facts.number(Fact::ExitCode).exit_code() {
        span.exit(code);
    }
}

/// `2`, `ERROR` or `STATUS_CODE_ERROR`.
fn is_error(status: &str) -> bool {
    let ending = status.as_bytes().last_chunk::<5>();
    status == "2" || ending.is_some_and(|ending| ending.eq_ignore_ascii_case(b"error"))
}

/// From the attributes that the config names, else from each evaluation that the span records.
pub fn record_verdict(at: SpanRef, raw: &RawSpan, resource: &Attributes, recorder: &mut Recorder) {
    let keys = recorder.verdicts();
    let task = own_or_inherited(&keys.task, raw, resource);
    let stated = Check {
        label: own_or_inherited(&keys.passed, raw, resource),
        score: own_or_inherited(&keys.score, raw, resource),
    };
    if !task.is_empty() || !stated.is_empty() {
        stated.record(task, at, recorder);
    }

    let events = raw.events.iter();
    let evaluations = events.filter(|event| event.name() == "gen_ai.evaluation.result");
    for attributes in evaluations
        .map(|event| &event.attributes)
        .chain([&raw.attributes])
    {
        let evaluation = Check {
            label: attributes.get("gen_ai.evaluation.score.label"),
            score: attributes.get("gen_ai.evaluation.score.value"),
        };
        if evaluation.is_empty() {
            continue;
        }
        if stated.is_empty() {
            evaluation.record("", at, recorder);
        }
        recorder.thread(at).add_scored_check(
            first_non_empty([attributes.get("gen_ai.evaluation.name"), "evaluation"]),
            verdict(evaluation.label),
            &Score::parse(evaluation.score, &Keys::default()),
            attributes.get("gen_ai.evaluation.explanation"),
        );
    }
}

fn own_or_inherited<'s>(key: &str, raw: &'s RawSpan, resource: &'s Attributes) -> &'s str {
    first_non_empty([raw.attributes.get(key), resource.get(key)])
}

struct Check<'s> {
    label: &'s str,
    score: &'s str,
}

impl Check<'_> {
    fn is_empty(&self) -> bool {
        self.label.is_empty() && self.score.is_empty()
    }

    fn record(&self, task: &str, at: SpanRef, recorder: &mut Recorder) {
        let is_from_root = recorder.span(at).is_root();
        recorder.thread(at).add_verdict(&Verdict {
            task,
            passed: verdict(self.label),
            score: &Score::parse(self.score, &Keys::default()),
            is_from_root,
        });
    }
}
