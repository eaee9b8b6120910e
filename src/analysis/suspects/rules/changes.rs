//! The rules against the model for what it changed, or did not.

use crate::analysis::blame::Culprit;
use crate::analysis::quote::quoted;
use crate::analysis::suspects::arguments::Arguments;
use crate::analysis::suspects::call::ToolCall;
use crate::analysis::suspects::case::{Case, Clue, failure_evidence};
use crate::analysis::suspects::operation::Effect;
use crate::model::Set;

const OTHER_ARGUMENTS: &str = "was called with other arguments";
const NEVER_CALLED: &str = "was called, which no passing run did";
const ALWAYS_FAILS: &str = "was called in a way that fails";

/// The model changed something in a way that no passing run did.
pub fn new_change<'a>(case: &Case, call: &'a ToolCall) -> Option<Clue<'a>> {
    if !call.changes_state() || !is_new(case, call) {
        return None;
    }
    if !case.passing.can_compare_arguments(call) {
        return new_call(case, call);
    }
    let arguments = call.arguments.as_ref()?;

    let title = call.title();
    let reason = format!("The model called {title}, a change that no passing run made.");
    let Some(nearest) = case.passing.nearest_change(call) else {
        let evidence = format!("No passing run called {}.", call.quoted_verb());
        return Some(call_clue(call, reason, evidence, NEVER_CALLED));
    };
    let evidence = differences(arguments, nearest);
    Some(call_clue(call, reason, evidence, OTHER_ARGUMENTS))
}

/// The model ran a command that no passing run did, and whose text was not kept. It may have only
/// looked around.
pub fn unknown_command<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    let mut calls = case.run.tool_calls.iter();
    let call = calls.find(|call| call.effect == Effect::Unknown && is_new(case, call))?;
    new_call(case, call)
}

/// Whether the call worked, and is unlike all that the passing runs did.
fn is_new(case: &Case, call: &ToolCall) -> bool {
    let passing = case.passing;
    !call.failed()
        && !passing.matches_by_signature(call)
        && !passing.transcripts.iter().any(|run| run.has_done(call))
}

/// What the hashes alone tell of a new call: not how it differs, nor whether that matters.
fn new_call<'a>(case: &Case, call: &'a ToolCall) -> Option<Clue<'a>> {
    if !case.passing.same_calls(call).is_empty() {
        return None;
    }
    let title = call.title();
    let tool = quoted(&call.span.label);
    if case.passing.calls_like(call).next().is_none() {
        let reason = format!("The model called {title}, which no passing run did.");
        let evidence = format!("No passing run called {tool}.");
        return Some(call_clue(call, reason, evidence, NEVER_CALLED));
    }
    let reason = format!("The model called {title} with arguments that no passing run used.");
    let evidence = "The arguments' hashes differ; too little text was kept to say how.".into();
    Some(call_clue(call, reason, evidence, OTHER_ARGUMENTS))
}

fn differences(arguments: &Arguments, nearest: &Arguments) -> String {
    let mut sentences = Vec::new();
    let only_here = arguments.values_not_in(nearest);
    if !only_here.is_empty() {
        let values = quoted(&only_here.join(", "));
        sentences.push(format!("This call has {values}."));
    }
    let only_there = nearest.values_not_in(arguments);
    if !only_there.is_empty() {
        let values = quoted(&only_there.join(", "));
        sentences.push(format!("The nearest passing call has {values}."));
    }
    sentences.join(" ")
}

/// Every passing run made a change that this one never did.
pub fn omission<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    let last_reply = case.run.replies.last()?;
    let mut calls = case.passing.tool_calls();
    let missing = calls.find(|call| is_needed(case, call) && !case.run.has_done(call))?;

    let title = missing.title();
    let mut own_calls = case.run.calls_like(missing);
    let is_told_by_text =
        case.passing.can_compare_arguments(missing) && own_calls.all(|own| own.arguments.is_some());
    let (reason, evidence) = if is_told_by_text {
        let reason = format!("The run ended without {title}.");
        (reason, "Every passing run made that change.")
    } else {
        let reason =
            format!("The run ended without a call of {title} that every passing run made.");
        (reason, "No call that worked here has the same hash.")
    };
    Some(Clue {
        span: &last_reply.span,
        side: Culprit::Model,
        reason,
        evidence: evidence.into(),
        pattern: format!("{} was never called as needed", missing.quoted_verb()),
    })
}

fn is_needed(case: &Case, call: &ToolCall) -> bool {
    let mut runs = case.passing.transcripts.iter();
    call.changes_state() && runs.all(|run| run.has_done(call))
}

/// The model tried to change something, and that tool never worked for it afterwards.
pub fn failed_change<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    let call = first_lasting_failure(&case.run.tool_calls)?;
    let title = call.title();
    let reason = format!("The model called {title}, which failed, and never got it to work.");
    let evidence = failure_evidence(call);
    Some(call_clue(call, reason, evidence, ALWAYS_FAILS))
}

fn first_lasting_failure(calls: &[ToolCall]) -> Option<&ToolCall> {
    let mut first = None;
    let mut worked_later = Set::default();
    for call in calls.iter().rev() {
        if call.failed() {
            if call.changes_state() && !worked_later.contains(&call.verb) {
                first = Some(call);
            }
        } else if call.effect == Effect::Unknown {
            // It may have had any verb, and so have made up for any failure before it.
            break;
        } else {
            worked_later.insert(&call.verb);
        }
    }
    first
}

/// `pattern` is what follows the call's verb.
fn call_clue<'a>(call: &'a ToolCall, reason: String, evidence: String, pattern: &str) -> Clue<'a> {
    Clue {
        span: &call.span,
        side: Culprit::Model,
        reason,
        evidence,
        pattern: format!("{} {pattern}", call.quoted_verb()),
    }
}
