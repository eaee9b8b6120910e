//! The rule that traces a wrong change back to the result that led the model to it.

use crate::analysis::blame::Culprit;
use crate::analysis::quote::quoted;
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

/// The words in a change's arguments.
fn wrong_values(case: &Case, change: &ToolCall) -> Set<String> {
    let Some(arguments) = &change.arguments else {
        return Set::default();
    };
    if !case.passing.can_compare_arguments(change) {
        return Set::default();
    }
    arguments
        .values()
        .flat_map(|argument| words(&argument.value))
        .filter(|word| word.len() >= SHORTEST_VALUE)
        .collect()
}
