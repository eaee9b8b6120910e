//! What code and documentation put where a secret would be.

use super::randomness::{is_jumbled, syllables};
use super::scan::{MARK_OPENING, is_one_of};

/// Types, absent values, and the outcomes of tests.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "string", "str", "text", "bytes", "boolean", "bool", "number", "integer", "int", "object",
    "any", "optional", "required", "null", "none", "nil", "true", "false", "yes", "undefined",
    "unknown", "empty", "unset", "missing", "invalid", "hidden", "redacted", "placeholder", "todo",
    "include", "same-origin", "read", "write", "pass", "passed", "fail", "failed", "error",
    "skipped", "success", "timeout", "present", "configured", "changed", "updated", "incorrect",
    "expired", "enabled", "disabled", "hash", "hashed", "i16", "u16", "u32", "u64", "i32", "i64",
];

/// How a variable of a shell or a template opens and closes.
const BRACKETS: [(&str, char); 6] = [
    ("${", '}'),
    ("$(", ')'),
    ("%(", ')'),
    ("{", '}'),
    ("<", '>'),
    ("[", ']'),
];

/// `$TOKEN`, `{key}`, `<your key>`, `****`, `string`. `line` goes on from the value's start.
pub fn is_placeholder(value: &str, line: &str) -> bool {
    if value.starts_with(MARK_OPENING) || !value.replace("%s", "").contains(char::is_alphanumeric) {
        return true;
    }
    let is_like_one = is_keyword(value)
        || is_pattern(value)
        || is_measure(value)
        || is_variable(value)
        || opens_brackets(line)
        || is_template(value)
        || is_an_instruction(value);
    is_like_one && !is_jumbled(value)
}

/// Also the first of several: `required|min:8`.
fn is_keyword(value: &str) -> bool {
    let first = value.split('|').next().unwrap_or(value);
    is_one_of(first.trim_start_matches('_'), KEYWORDS)
}

/// What `grep` and `sed` look for after a name.
fn is_pattern(value: &str) -> bool {
    [".*", "(.*", "[^", "([^", "\\S"]
        .iter()
        .any(|start| value.starts_with(start))
}

/// A package's version, or the time that a test took.
fn is_measure(value: &str) -> bool {
    let numbers = value.trim_start_matches(['^', '~']).split('.');
    let is_version =
        numbers.clone().count() == 3 && numbers.clone().all(|n| n.parse::<u8>().is_ok());
    let time = value.strip_suffix("ms").or(value.strip_suffix('s'));
    is_version || time.is_some_and(|time| time.len() <= 5 && time.parse::<f32>().is_ok())
}

/// `$TOKEN`, `$env:TOKEN`, `$1`, `%TOKEN%` or `%s`.
fn is_variable(value: &str) -> bool {
    let Some(name) = value.strip_prefix(['$', '%']) else {
        return false;
    };
    let name = name.trim_end_matches('%');
    let has_one_case = name == name.to_uppercase() || name.contains('_');
    let is_in_name =
        |c: char| c.is_alphabetic() || "_:".contains(c) || (has_one_case && c.is_numeric());
    name.chars().all(is_in_name)
}

fn opens_brackets(line: &str) -> bool {
    BRACKETS.iter().any(|&(opening, closing)| {
        let inside = line
            .strip_prefix(opening)
            .and_then(|rest| rest.split_once(closing));
        inside.is_some_and(|(_, after)| !after.starts_with(char::is_alphanumeric))
    })
}

/// Text with a variable in it: `sk-{key}`.
fn is_template(value: &str) -> bool {
    let inside = value
        .split_once('{')
        .and_then(|(_, rest)| rest.split_once('}'));
    inside.is_some_and(|(name, _)| {
        name.len() >= 3 && name.chars().all(|c| c.is_alphabetic() || "_.".contains(c))
    })
}

/// `your-key-here`, `xxxx`, `sk-...`
fn is_an_instruction(value: &str) -> bool {
    let is_blank = |syllable: &str| {
        is_one_of(syllable, &["your", "yourkey"])
            || (syllable.len() >= 3 && syllable.chars().all(|c| c == 'x' || c == 'X'))
    };
    let has_digits = value.matches(char::is_numeric).count() >= 2;
    let has_blank = syllables(value).take(2).any(is_blank) && !has_digits;
    value.ends_with("...") || value.contains("***") || has_blank
}
