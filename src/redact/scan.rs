//! What the rules that look for secrets have in common: what they find, and how they read the text
//! around a trigger.

use std::ops::Range;

/// Attributes are stored as `key FIELD value RECORD`, so that their names take part in redaction.
pub const FIELD: char = '\x1f';
pub const RECORD: char = '\x1e';

/// What stands in place of a secret is this, its kind, and `]`.
pub const MARK_OPENING: &str = "[redacted:";

/// How placeholders start, in any letter case.
const PLACEHOLDER_STARTS: &[&str] = &[
    "{{",
    "%s",
    "%(",
    "[redacted",
    "your_",
    "your-",
    "your ",
    "<your",
    "xxxx",
];
/// How many bytes of a value are compared with those.
const START_BYTES: usize = 10;

pub struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
}

/// Looks at the trigger found at this range of the text.
pub type Check = fn(&str, Range<usize>) -> Option<Secret>;

/// How many bytes at the start of the text pass `test`.
pub fn length_while(text: &str, test: impl Fn(u8) -> bool) -> usize {
    let first_other = text.bytes().position(|byte| !test(byte));
    first_other.unwrap_or(text.len())
}

/// Whether a word can start after `before`.
pub fn is_word_start(before: &str) -> bool {
    match before.as_bytes() {
        [] => true,
        // JSON in a string spells a line break `\n`, and a no-break space `\u00a0`.
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] => true,
        // A URL spells a space `%20`.
        [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// A stand-in for a secret, as in code and documentation: `$TOKEN`, `{key}`, `<your key>`, `****`.
pub fn is_placeholder(value: &str) -> bool {
    is_shell_variable(value)
        || is_in_brackets(value)
        || starts_as_placeholder(value)
        || value.ends_with("...")
        || !value.contains(char::is_alphanumeric)
}

/// `$TOKEN`, `$env:TOKEN`, `${TOKEN}` or `$(cat token)`.
fn is_shell_variable(value: &str) -> bool {
    let Some(name) = value.strip_prefix('$') else {
        return false;
    };
    if name.starts_with(['{', '(']) {
        return true;
    }
    name.bytes()
        .all(|byte| byte.is_ascii_alphabetic() || b"_:".contains(&byte))
}

fn is_in_brackets(value: &str) -> bool {
    value.starts_with(['{', '<']) && value.ends_with(['}', '>'])
}

fn starts_as_placeholder(value: &str) -> bool {
    let Some(start) = value.get(..value.len().min(START_BYTES)) else {
        return false;
    };
    let start = start.to_ascii_lowercase();
    PLACEHOLDER_STARTS
        .iter()
        .any(|known| start.starts_with(known))
}
