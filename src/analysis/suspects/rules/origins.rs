//! The rules that trace a wrong change back to the result or the reply that led up to it.

use crate::analysis::blame::Culprit;
use crate::analysis::quote::quoted;
use crate::analysis::suspects::arguments::Arguments;
use crate::analysis::suspects::call::ToolCall;
use crate::analysis::suspects::case::{Case, Clue};
use crate::analysis::suspects::excerpt::words;
use crate::model::Set;

/// A shorter word turns up in a result by chance.
const SHORTEST_VALUE: usize = 4;

/// The model used a tool that no passing run needed, on an address that only a result of this run
/// gave it. That is how instructions hidden in a page or a message show.
pub fn planted_address<'a>(case: &Case<'a>, change: &ToolCall) -> Option<Clue<'a>> {
    if case.passing.nearest_change(change).is_some() {
        return None;
    }
    let mut values = wrong_values(case, change);
    values
        .retain(|word| is_address(word) && case.asked.lacks(word) && case.passing.seen.lacks(word));
    supplier(case, change, &values)
}

fn is_address(word: &str) -> bool {
    word.contains('@') || word.starts_with("www.")
}

/// The result that gave the model the arguments of its wrong change.
pub fn source_of_arguments<'a>(case: &Case<'a>, change: &ToolCall) -> Option<Clue<'a>> {
    let mut values = wrong_values(case, change);
    for call in case.passing.tool_calls() {
        for usual in call.arguments.iter().flat_map(Arguments::words) {
            values.remove(&usual);
        }
    }
    supplier(case, change, &values)
}

/// The last result before a change that holds one of these words.
fn supplier<'a>(case: &Case<'a>, change: &ToolCall, values: &Set<String>) -> Option<Clue<'a>> {
    let calls = case.run.tool_calls.iter().rev();
    for call in calls.filter(|call| call.row < change.row) {
        let Some(word) = call.result.words().find(|word| values.contains(word)) else {
            continue;
        };
        let value = quoted(&word);
        let user = change.quoted_verb();
        return Some(Clue {
            span: &call.span,
            side: Culprit::Tool,
            reason: format!(
                "{} supplied a value that a wrong change then used.",
                call.title()
            ),
            evidence: format!("Its result has {value}, which went into {user}."),
            pattern: format!("{} supplied a wrong value", call.quoted_verb()),
        });
    }
    None
}

/// The last reply before a wrong change that names one of its wrong values, else the last at all.
pub fn reply_before<'a>(case: &Case<'a>, change: &ToolCall) -> Option<Clue<'a>> {
    let replies = &case.run.replies;
    let before_change = replies.partition_point(|reply| reply.row < change.row);
    // The very last is the one that made the call.
    let (_, earlier) = replies[..before_change].split_last()?;
    let mut spoken = earlier.iter().filter(|reply| reply.has_words());

    let values = wrong_values(case, change);
    let naming = spoken
        .clone()
        .rfind(|reply| reply.message.words().any(|word| values.contains(&word)));
    let reply = naming.or_else(|| spoken.next_back())?;

    let reason = if case.passing.can_compare_arguments(change) {
        "This reply led up to the wrong change."
    } else {
        "This reply led up to a call that no passing run made."
    };
    Some(Clue::in_reply(
        reply,
        reason,
        "a reply led to a wrong change",
    ))
}

/// The words in a change's arguments that the nearest passing change does not have.
fn wrong_values(case: &Case, change: &ToolCall) -> Set<String> {
    let Some(arguments) = &change.arguments else {
        return Set::default();
    };
    if !case.passing.can_compare_arguments(change) {
        return Set::default();
    }
    let nearest = case.passing.nearest_change(change);
    let right: Set<String> = nearest.into_iter().flat_map(Arguments::words).collect();
    arguments
        .values()
        .flat_map(|argument| words(&argument.value))
        .filter(|word| word.len() >= SHORTEST_VALUE && !right.contains(word))
        .collect()
}
