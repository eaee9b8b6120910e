//! The rules against the model for what it changed, or did not, where passing runs did otherwise.

use crate::analysis::blame::Culprit;
use crate::analysis::quote::quoted;
use crate::analysis::suspects::arguments::Arguments;
use crate::analysis::suspects::call::ToolCall;
use crate::analysis::suspects::case::{Case, Clue};
use crate::analysis::suspects::transcript::Transcript;
use crate::analysis::suspects::verbs;
use crate::analysis::suspects::writes::is_scratch;

const OTHER_ARGUMENTS: &str = "was called with other arguments";
const NEVER_CALLED: &str = "was called, which no passing run did";

/// The model changed something in a way that no passing run did.
pub fn new_change<'a>(case: &Case, call: &'a ToolCall) -> Option<Clue<'a>> {
    if !call.is_comparable_change() || !is_new(case, call) {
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
    call.is_comparable_change() && runs.all(|run| run.has_done(call))
}

/// The model edited a file that no passing run did, and none of those that they all did.
pub fn wrong_file<'a>(case: &Case, call: &'a ToolCall) -> Option<Clue<'a>> {
    let passing = case.passing.transcripts;
    if !is_edit_of_source(call) || passing.iter().any(|run| has_edited(run, call)) {
        return None;
    }
    let mut needed =
        passing.first()?.tool_calls.iter().filter(|edit| {
            is_edit_of_source(edit) && passing.iter().all(|run| has_edited(run, edit))
        });
    let example = needed.clone().next()?;
    if needed.any(|edit| has_edited(case.run, edit)) {
        return None;
    }
    let reason = format!(
        "The model called {}, on a file that no passing run edited.",
        call.title()
    );
    let evidence = format!(
        "It never edited the file that they all did, as in {}.",
        example.title()
    );
    Some(call_clue(
        call,
        reason,
        evidence,
        "was called on another file",
    ))
}

/// A new file can have any name.
fn is_edit_of_source(call: &ToolCall) -> bool {
    let mut writes = call.work.writes.iter();
    let is_new_or_scratch = writes.any(|write| write.is_whole || is_scratch(&write.path));
    let may_be_new = call.arguments.is_none() && verbs::writes_whole_files(&call.span.label);
    call.is_edit() && !call.failed() && !is_new_or_scratch && !may_be_new
}

/// By the path or, where that was not kept, by the hash of the tool and its path.
fn has_edited(run: &Transcript, edit: &ToolCall) -> bool {
    run.tool_calls.iter().any(|own| {
        let mut writes = own.work.writes.iter();
        let has_same_path = writes.any(|write| {
            edit.work
                .writes
                .iter()
                .any(|other| write.is_to_same_file(other))
        });
        has_same_path || (own.is_edit() && own.span.signature == edit.span.signature)
    })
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
