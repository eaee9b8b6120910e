//! Values that are secret because of their name: in environment dumps, JSON, YAML, headers, query
//! strings and flags.
//!
//! The hard part is leaving code readable: `token = next_token()` and `password: string` hide
//! nothing. So a trigger has to pass four steps:
//!
//! 1. [`assignment`]: the name around it is given a value.
//! 2. [`classify`]: the name is that of a secret.
//! 3. [`quoted`] or [`unquoted`]: the value has an end, and is not code or prose.
//! 4. [`plausible`]: the value could be such a secret.

mod assignment;
mod plausible;
mod quoted;
mod unquoted;

use std::ops::Range;

use super::scan::{Check, FIELD, RECORD, Secret, is_word_start, length_while};
use super::vocabulary::{Name, Syntax, classify};
use assignment::Assignment;
use quoted::Quoted;

/// Pieces that every secret name contains, whatever its letter case.
const TRIGGERS: &[&str] = &[
    "oken",
    "OKEN",
    "ecret",
    "ECRET",
    "pass",
    "Pass",
    "PASS",
    "pwd",
    "Pwd",
    "PWD",
    "key",
    "Key",
    "KEY",
    "auth",
    "Auth",
    "AUTH",
    "ookie",
    "OOKIE",
    "redential",
    "REDENTIAL",
    "sig=",
    "ignature=",
    "密码",
    "密钥",
    "令牌",
];

/// The characters that can stand between a name and its value.
const AFTER_NAME: [char; 15] = [
    '=', ':', '"', '\'', '\\', ' ', '\t', '\n', '\r', '>', '`', '*', '：', '是', FIELD,
];
/// How far a name may reach on each side of its trigger.
const LONGEST_NAME: usize = 80;

pub fn triggers() -> impl Iterator<Item = (&'static str, Check)> {
    TRIGGERS
        .iter()
        .map(|&trigger| (trigger, named_value as Check))
}

fn named_value(text: &str, hit: Range<usize>) -> Option<Secret> {
    // Traces are full of token counts.
    let from_trigger = &text[hit.start..];
    if from_trigger.starts_with("okens") || from_trigger.starts_with("oken_count") {
        return None;
    }

    // Most triggers are words in prose, and the next character already tells.
    let end = name_end(text, &hit);
    if !text[end..].starts_with(AFTER_NAME) {
        return None;
    }

    let start = name_start(text, &hit);
    let assignment = Assignment::read(&text[..start], &text[start..end], &text[end..])?;
    let name = classify(assignment.name, assignment.syntax)?;
    if name == Name::Doubtful && assignment.syntax == Syntax::Beside {
        return None;
    }

    let range = value_range(text, &assignment, name)?;
    if !plausible::is_secret(&text[range.clone()], name, assignment.name) {
        return None;
    }
    Some(Secret {
        range,
        kind: name.kind(),
    })
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

fn name_start(text: &str, hit: &Range<usize>) -> usize {
    let before = text[..hit.start].bytes().rev().take(LONGEST_NAME);
    let start = hit.start - before.take_while(|&byte| is_name_byte(byte)).count();

    // The `n` of a line break that JSON spells `\n` is no part of the name.
    let starts_in_escape =
        start < hit.start && text[..start].ends_with('\\') && is_word_start(&text[..=start]);
    if starts_in_escape { start + 1 } else { start }
}

fn name_end(text: &str, hit: &Range<usize>) -> usize {
    let trigger = text[hit.clone()].trim_end_matches('=');
    let trigger_end = hit.start + trigger.len();
    let limit = text.floor_char_boundary(trigger_end + LONGEST_NAME);
    trigger_end + length_while(&text[trigger_end..limit], is_name_byte)
}

/// Where in the text the assignment's value is, without its quotes.
fn value_range(text: &str, assignment: &Assignment, name: Name) -> Option<Range<usize>> {
    let mut rest = assignment.rest;
    let length = if assignment.syntax == Syntax::Attribute {
        rest.find(RECORD).unwrap_or(rest.len())
    } else if let Some(quoted) = Quoted::open(rest) {
        rest = quoted.rest;
        quoted.length()
    } else {
        unquoted::length(assignment, name)?
    };
    let start = text.len() - rest.len();
    Some(start..start + length)
}
