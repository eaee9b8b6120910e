//! Values that are secret because of their name: in environment dumps, JSON, YAML, headers, query
//! strings, flags and code.
//!
//! 1. [`vocabulary`]: a name is telling, or only a hint.
//! 2. [`assignment`]: it is given a value.
//! 3. [`value`]: a telling name hides that, whatever its characters, unless it is a placeholder, a
//!    path, a sentence or plainly [`code`]. A hint hides only a value that looks generated.

mod assignment;
mod code;
mod prose;
mod structured;
mod syntax;
mod value;
mod vocabulary;

use std::ops::Range;

use super::places;
use super::scan::{FIELD, MARK_OPENING, Secret, head, last_word, tail, take_while};
use super::search::Rule;
use assignment::Assignment;
use vocabulary::Name;

/// Pieces of the names in the vocabulary, in the letter cases that they come in.
#[rustfmt::skip]
const TRIGGERS: &[&str] = &[
    "oken", "OKEN", "ecret", "ECRET", "pass", "Pass", "PASS", "pwd", "Pwd", "PWD", "_pw", "-pw",
    ".pw", "dpw", "tpw", "bPw", "pw=", "pw:", "pw\"", "pw\\", "_PW", "PW=", "PSW", "psk", "PSK",
    "key", "Key", "KEY", "auth", "Auth", "AUTH", "ookie", "OOKIE", "SESSI", "redential",
    "REDENTIAL", "creds", "CREDS", "salt", "SALT", "pepper", "PEPPER", "_PAT", "_pat=", "HEADERS",
    "sig=", "ignature=", "appid=", "comb-team", "SecureString", "sensitive", "密码", "密钥", "令牌",
];

/// The characters that can stand between a name and its value.
#[rustfmt::skip]
const AFTER_NAME: &[char] = &[
    '=', ':', '"', '\'', '\\', ' ', '\t', '\n', '\r', '<', '>', '`', '*', '?', ']', '：', '是',
    '(', '[', FIELD,
];
/// How far a name may reach on each side of its trigger.
const LONGEST_NAME: usize = 80;

pub fn triggers() -> impl Iterator<Item = (&'static str, Rule)> {
    let rule = Rule::InString {
        word: name_around,
        check: find_value,
    };
    TRIGGERS.iter().map(move |&trigger| (trigger, rule))
}

/// Most triggers are parts of other words, or of token counts.
fn name_around(text: &str, hit: Range<usize>) -> Option<Range<usize>> {
    if text[hit.start..].starts_with("okens") {
        return None;
    }
    let trigger = text[hit.clone()].trim_end_matches(['=', ':', '"']);
    let after = head(&text[hit.start + trigger.len()..], LONGEST_NAME);
    let end = hit.start + trigger.len() + take_while(after, is_name_byte).len();
    if !text[end..].starts_with(AFTER_NAME) && end < text.len() {
        return None;
    }

    let before = tail(&text[..hit.start], LONGEST_NAME);
    let mut start = hit.start - last_word(before, is_name_byte).len();
    let is_after_diff_mark = text[start..].starts_with('-') && !text[start..].starts_with("--");
    if is_after_diff_mark && start < hit.start {
        start += 1;
    }
    if text[..start].ends_with(MARK_OPENING) {
        return None;
    }
    Name::at(text, &(start..end)).map(|_| start..end)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

fn find_value(text: &str, word: Range<usize>, secrets: &mut Vec<Secret>) {
    if &text[word.clone()] == "Secret" {
        places::secret_data(text, &word, secrets);
    }
    if let Some(name) = Name::at(text, &word)
        && let Some(assignment) = Assignment::read(name)
        && let Some(value) = value::secret_of(&assignment)
    {
        secrets.push(Secret::by_place(text, value, name.kind.mark()));
    }
}
