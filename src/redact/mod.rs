//! The only maker of publishable text.
//!
//! `search` finds secrets by the rules in `credentials` and `named`, and the [`Redactor`] puts a
//! mark in place of each. Later stages accept only the [`Text`] and [`Id`] that it makes.

mod content;
mod credentials;
mod id;
mod line;
mod named;
mod redactor;
mod search;
mod text;
mod vocabulary;

use std::ops::Range;

pub use content::Content;
pub use id::Id;
pub use line::{one_line, shorten};
pub use redactor::{Hidden, Redactor};
pub use text::Text;

/// Attributes are stored as `key FIELD value RECORD`, so that their names take part in redaction.
pub const FIELD: char = '\x1f';
pub const RECORD: char = '\x1e';

/// What stands in place of a secret is this, its kind, and `]`.
const MARK_OPENING: &str = "[redacted:";

struct Secret {
    range: Range<usize>,
    kind: &'static str,
}

/// Looks at the trigger found at this range of the text.
type Check = fn(&str, Range<usize>) -> Option<Secret>;

/// The length of the leading run of bytes that pass `test`.
fn run(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes()
        .position(|byte| !test(byte))
        .unwrap_or(text.len())
}

/// Whether a word can start after `before`. JSON in a string spells a line break `\n`, and a URL a space `%20`.
fn is_word_start(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// A stand-in for a secret, as in code and documentation: `$TOKEN`, `{key}`, `<your key>`, `****`.
fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.starts_with(['{', '('])
            || name
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || b"_:".contains(&byte))
    };
    let start = value
        .get(..value.len().min(10))
        .unwrap_or_default()
        .to_ascii_lowercase();
    value.strip_prefix('$').is_some_and(is_variable)
        || value.starts_with(['{', '<']) && value.ends_with(['}', '>'])
        || [
            "{{",
            "%s",
            "%(",
            "[redacted",
            "your_",
            "your-",
            "your ",
            "<your",
            "xxxx",
        ]
        .iter()
        .any(|mark| start.starts_with(mark))
        || value.ends_with("...")
        || !value.chars().any(char::is_alphanumeric)
}
