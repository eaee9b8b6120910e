//! The rules against a tool: the passing runs made the same call, and got something else.

use std::collections::BTreeSet;

use crate::analysis::blame::Culprit;
use crate::analysis::quote::quoted;
use crate::analysis::suspects::arguments::Arguments;
use crate::analysis::suspects::call::ToolCall;
use crate::analysis::suspects::case::{Case, Clue, failure_evidence};
use crate::analysis::suspects::excerpt::words;
use crate::model::Set;
use crate::model::units::plural;

/// A few counts and timings with more or fewer digits change a size by up to this much.
const NOISE_BYTES: u32 = 8;
const DATE_WORDS: &str =
    "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun";

/// A call that worked in the passing runs fails here, for good.
pub fn new_error<'a>(case: &Case, failed: &'a ToolCall) -> Option<Clue<'a>> {
    if failed.recovered {
        return None;
    }
    let same = case.passing.same_calls(failed);
    let always_worked = same.iter().all(|other| !other.failed() || other.recovered);
    if same.is_empty() || !always_worked {
        return None;
    }
    Some(Clue {
        span: &failed.span,
        side: Culprit::Tool,
        reason: format!(
            "{} failed here, and worked in the passing runs.",
            failed.title()
        ),
        evidence: failure_evidence(failed),
        pattern: format!("{} failed", failed.quoted_verb()),
    })
}

/// A call that the passing runs made too returns words that none of them saw.
pub fn new_words<'a>(case: &Case, call: &'a ToolCall) -> Option<Clue<'a>> {
    let same = case.passing.same_calls(call);
    if same.is_empty() || !same.iter().all(|other| can_compare_results(call, other)) {
        return None;
    }
    let seen = &case.passing.seen;
    let own: Set<String> = call.arguments.iter().flat_map(Arguments::words).collect();
    for line in call.result.text.lines() {
        let mut unseen = words(line).filter(|word| is_plain(word) && !seen.has(word));
        let Some(word) = unseen.find(|word| !own.contains(word)) else {
            continue;
        };
        let what = if seen.lacks(&word) {
            "text that no passing run got"
        } else {
            "text that it did not return in the passing runs"
        };
        let evidence = format!("It begins at {}.", quoted(line));
        return Some(result_clue(call, what, evidence));
    }
    None
}

/// Dates and words with digits, mostly ids and measurements, differ in healthy runs too.
fn is_plain(word: &str) -> bool {
    word.chars().all(char::is_alphabetic) && !DATE_WORDS.split(' ').any(|date| date == word)
}

/// The same where the results were not kept whole: new words show as a new size.
pub fn new_size<'a>(case: &Case, call: &'a ToolCall) -> Option<Clue<'a>> {
    let same = case.passing.same_calls(call);
    let cut = same
        .iter()
        .find(|other| !can_compare_results(call, other))?;
    if case.passing.always_varies(call) || !same.iter().all(|other| has_other_size(call, other)) {
        return None;
    }
    Some(other_result(call, cut))
}

fn has_other_size(call: &ToolCall, passing: &ToolCall) -> bool {
    let here = call.span.output;
    let there = passing.span.output;
    // The size counts the paths and times that the hash masks.
    here.masked_hash != there.masked_hash && here.bytes.abs_diff(there.bytes) > NOISE_BYTES
}

/// A call that the passing runs made too comes back empty, or with other whole numbers.
/// Where the results were not kept whole, any other hash counts.
pub fn changed_result<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    for call in &case.run.tool_calls {
        // A shell's numbers are sizes, counts and ids of processes.
        let is_comparable = case.can_compare_result(call) && !call.is_shell;
        if !is_comparable || call.failed() || case.passing.always_varies(call) {
            continue;
        }
        let same = case.passing.same_calls(call);
        if !same.is_empty() && same.iter().all(|other| has_changed(call, other)) {
            return Some(other_result(call, same[0]));
        }
    }
    None
}

fn has_changed(call: &ToolCall, passing: &ToolCall) -> bool {
    if !can_compare_results(call, passing) {
        return call.span.output.masked_hash != passing.span.output.masked_hash;
    }
    let has_become_empty = call.result.text.is_empty() && !passing.result.text.is_empty();
    has_become_empty || !whole_numbers(call).is_subset(&whole_numbers(passing))
}

fn can_compare_results(call: &ToolCall, passing: &ToolCall) -> bool {
    call.result.is_whole && passing.result.is_whole
}

fn whole_numbers(call: &ToolCall) -> BTreeSet<String> {
    let words = call.result.words();
    words.filter(|word| word.parse::<u32>().is_ok()).collect()
}

fn other_result<'a>(call: &'a ToolCall, passing: &ToolCall) -> Clue<'a> {
    let evidence = if can_compare_results(call, passing) {
        let here = quoted(&call.result.text);
        let there = quoted(&passing.result.text);
        format!("It gave {here}; they got {there}.")
    } else {
        let here = plural(call.span.output.bytes as u64, "byte");
        let there = plural(passing.span.output.bytes as u64, "byte");
        format!("The results' hashes differ. It gave {here}; they got {there}.")
    };
    result_clue(call, "something other than in the passing runs", evidence)
}

fn result_clue<'a>(call: &'a ToolCall, what: &str, evidence: String) -> Clue<'a> {
    Clue {
        span: &call.span,
        side: Culprit::Tool,
        reason: format!("{} returned {what}.", call.title()),
        evidence,
        pattern: format!("{} returned something new", call.quoted_verb()),
    }
}
