//! What is left of an error once all that is particular to its run is taken out. Runs with the same
//! gist most likely have the same cause.

use super::quote::quoted;
use crate::model::{Check, Span};

const MOST_WORDS: usize = 8;

const MISSING_FILE: [&str; 5] = [
    "does not exist",
    "should exist",
    "no such file",
    "filenotfounderror",
    "file not found",
];

/// `None` if the span's failure has neither a code nor a message.
pub fn of_failure(span: &Span) -> Option<String> {
    let failure = span.failure.as_ref()?;
    // These codes stand for any error at all.
    let is_telling = !matches!(&*failure.code, "" | "RuntimeError" | "Exception" | "Error");
    if is_telling || failure.message.is_empty() {
        return Some(failure.code.to_string()).filter(|code| !code.is_empty());
    }
    if let Some((number, _)) = failure
        .message
        .strip_prefix("curl: (")
        .and_then(|rest| rest.split_once(')'))
    {
        return Some(format!("curl: ({number})"));
    }
    Some(opening_words(&failure.message))
}

/// The first few, without those that look like a path, a number or the name of a thing.
fn opening_words(message: &str) -> String {
    let mut rest = message.split_whitespace();
    let mut words = Vec::new();
    for word in rest.by_ref().take(MOST_WORDS) {
        let is_particular = word.contains(|c: char| c.is_ascii_digit() || "/_{".contains(c));
        words.push(if is_particular { "…" } else { word });
    }
    if rest.next().is_some() {
        words.push("…");
    }
    words.dedup();
    words.join(" ")
}

/// A clause, or nothing if the check says no more than that it failed. A test has a name of its
/// own in each task, and a scorer the same in all.
pub fn of_check(check: &Check, is_test: bool) -> String {
    let line = check.first_line();
    let names_file = line.contains(['/', '.']) || line.to_lowercase().contains("file");
    if misses_file(check) && names_file {
        return "a check did not find a file".into();
    }
    match exception_type(line) {
        Some("AssertionError") => "an assertion of a check failed".into(),
        Some("ModuleNotFoundError") => format!("a check failed with {}", quoted(line)),
        Some(name) => format!("a check failed with {}", quoted(name)),
        None if line.starts_with("assert ") => "an assertion of a check failed".into(),
        None if is_test && !line.is_empty() => {
            format!("a check failed: {}", quoted(&opening_words(line)))
        }
        None => String::new(),
    }
}

pub fn misses_file(check: &Check) -> bool {
    let line = check.first_line().to_lowercase();
    MISSING_FILE.iter().any(|words| line.contains(words))
}

fn exception_type(line: &str) -> Option<&str> {
    let name = line.split(':').next()?;
    let is_name = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    let endings = ["Error", "Exception", "Expired", "Timeout"];
    (is_name && endings.iter().any(|ending| name.ends_with(ending))).then_some(name)
}
