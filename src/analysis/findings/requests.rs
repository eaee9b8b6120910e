//! The rules for requests to a model that went wrong.

use std::collections::BTreeMap;

use super::finding::{Finding, Rule};
use crate::analysis::quote::{quoted, quoted_error};
use crate::analysis::retries::{error_code, retries};
use crate::model::units::{duration, plural};
use crate::model::{Cause, Kind, Run, Span};
use crate::redact::Text;

/// The error codes of a request that the user cancelled.
const CANCELLED: [&str; 3] = ["interrupted", "aborted", "ABORTED"];
/// The finish reasons with which providers say that an answer reached its limit.
const LENGTH_REASONS: [&str; 5] = [
    "length",
    "max_tokens",
    "max-tokens",
    "max_output_tokens",
    "model_length",
];
const MOST_CODES_SHOWN: usize = 6;

pub fn authentication_failed(run: &Run) -> Option<Finding> {
    let refused = model_calls(run)
        .take_while(|span| span.failed() || span.usage().is_none())
        .find(|span| cause(span) == Some(Cause::Authentication))?;
    let error = quoted_error(refused);
    let evidence =
        format!("The provider refused the credentials before any work was done: {error}.");
    Some(Finding::new(Rule::AuthenticationFailed, refused, evidence))
}

pub fn broken_stream(run: &Run) -> Option<Finding> {
    let mut broken = model_calls(run).filter(|span| is_broken_stream(span));
    let first = broken.next()?;
    let streams = plural(1 + broken.count(), "stream");
    let error = quoted_error(first);
    let evidence = format!("{streams} ended without a finish reason: {error}.");
    Some(Finding::new(Rule::BrokenStream, first, evidence))
}

fn is_broken_stream(span: &Span) -> bool {
    let Some(failure) = &span.failure else {
        return false;
    };
    if CANCELLED.contains(&&*failure.code) {
        return false;
    }
    let had_begun = span
        .call
        .as_ref()
        .is_some_and(|call| call.first_token.is_some() && call.usage().is_none());
    had_begun || cause(span) == Some(Cause::BrokenStream)
}

pub fn length_cut(run: &Run) -> Option<Finding> {
    let mut cut = model_calls(run).filter(|span| was_cut_by_length(span));
    let first = cut.next()?;
    let answers = plural(1 + cut.count(), "answer");
    let after = match first.usage() {
        Some(usage) => format!(", the first after {}", plural(usage.output, "token")),
        None => String::new(),
    };
    let evidence = format!("{answers} stopped at the length limit{after}.");
    Some(Finding::new(Rule::LengthCut, first, evidence))
}

pub fn was_cut_by_length(span: &Span) -> bool {
    let Some(call) = &span.call else {
        return false;
    };
    LENGTH_REASONS
        .iter()
        .any(|reason| call.finish_reason.eq_ignore_ascii_case(reason))
}

pub fn retried_requests(run: &Run) -> Option<Finding> {
    let retries = retries(run);
    let first = &run.spans[retries.first()?.row];

    let mut counts = BTreeMap::<Text, usize>::new();
    for retry in &retries {
        *counts.entry(error_code(&run.spans[retry.row])).or_default() += 1;
    }
    let mut codes = Vec::new();
    for (code, count) in counts.iter().take(MOST_CODES_SHOWN) {
        codes.push(format!("{} ×{count}", quoted(code)));
    }

    let known_losses = retries.iter().filter_map(|retry| retry.lost);
    let costing = match known_losses.reduce(u64::saturating_add) {
        Some(lost) => format!(", costing {}", duration(lost)),
        None => String::new(),
    };
    let count = plural(retries.len(), "retry");
    let evidence = format!("{count} ({}){costing}.", codes.join(", "));
    Some(Finding::new(Rule::Retries, first, evidence))
}

fn model_calls(run: &Run) -> impl Iterator<Item = &Span> {
    run.of_kind(Kind::Model).map(|(_, span)| span)
}

/// Why a call failed, if it did and that is known.
fn cause(span: &Span) -> Option<Cause> {
    let failure = span.failure.as_ref()?;
    if span.http_status == 401 {
        return Some(Cause::Authentication);
    }
    failure.cause
}
