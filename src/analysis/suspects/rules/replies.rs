//! The rules against the model for what it said.

use crate::analysis::blame::Culprit;
use crate::analysis::quote::{quoted, quoted_error};
use crate::analysis::suspects::case::{Case, Clue};
use crate::analysis::suspects::excerpt::words;
use crate::model::units::plural;

const SIGNS_OF_REFUSAL: [&str; 8] = [
    "cannot",
    "can't",
    "can’t",
    "unable to",
    "not able to",
    "not possible",
    "无法",
    "不能",
];

/// The run ended on a request that failed.
pub fn broken_request<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    let last = case.run.replies.last()?;
    if !last.span.failed() {
        return None;
    }
    Some(Clue {
        span: &last.span,
        side: Culprit::Model,
        reason: "The last request to the model failed.".into(),
        evidence: format!("It gave {}.", quoted_error(&last.span)),
        pattern: "the last model request failed".into(),
    })
}

/// The last reply in which the model says that it will not go on.
pub fn refusal<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    let mut replies = case.run.replies.iter();
    let reply = replies.rfind(|reply| is_refusal(&reply.message.text))?;
    let reason = "Here the model said that it could not do something.";
    Some(Clue::in_reply(reply, reason, "the model gave up"))
}

fn is_refusal(text: &str) -> bool {
    SIGNS_OF_REFUSAL.iter().any(|sign| text.contains(sign))
}

/// The first reply with a number that no passing run gave, and that the user did not go on to
/// confirm.
pub fn unfounded_number<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    for reply in &case.run.replies {
        let Some(number) = numbers(&reply.message.text).find(|number| is_unfounded(case, number))
        else {
            continue;
        };
        let number = quoted(&number);
        let reason = format!("This reply gives the number {number}, which no passing run gave.");
        let pattern = "a reply gave a number that no passing run gave";
        return Some(Clue::in_reply(reply, &reason, pattern));
    }
    None
}

fn is_unfounded(case: &Case, number: &str) -> bool {
    case.passing.said.lacks(number) && case.asked.lacks(number)
}

/// The numbers in a text, but for those that count the items of a list.
fn numbers(text: &str) -> impl Iterator<Item = String> {
    let lines = text.lines().map(without_list_number);
    lines.flat_map(words).filter(|word| is_number(word))
}

fn without_list_number(line: &str) -> &str {
    match line.split_once(". ") {
        Some((start, item)) if is_number(start.trim_matches([' ', '#', '*'])) => item,
        _ => line,
    }
}

/// The first test keeps out `inf` and `nan`.
fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit()) && word.parse::<f64>().is_ok()
}

/// With nothing else to go on, the answer itself.
pub fn final_answer<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    let last = case.run.replies.last()?;
    let runs = plural(case.passing.transcripts.len(), "passing run");
    let reason = format!("The final answer may be wrong; it is held against {runs}.");
    Some(Clue::in_reply(last, &reason, "the final answer differs"))
}
