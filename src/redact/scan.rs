//! What the rules that look for secrets have in common: what they find, and how they read the text
//! around a trigger. None reads further than a fixed distance unless it hides what it has read,
//! which keeps the work linear.

use std::ops::Range;

/// Attributes are stored as `key FIELD value RECORD`, so that their names take part in redaction.
pub const FIELD: char = '\x1f';
pub const RECORD: char = '\x1e';

/// What stands in place of a secret is this, its kind, and `]`.
pub const MARK_OPENING: &str = "[redacted:";

pub const QUOTES: [char; 3] = ['"', '\'', '`'];
pub const SPACES: [char; 2] = [' ', '\t'];
pub const LINE_ENDS: [char; 3] = ['\n', '\r', RECORD];

/// How far a rule looks along a line.
const REACH: usize = 400;

pub struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
    /// It would be found in any other place too.
    pub has_shape: bool,
}

impl Secret {
    /// `part` is a slice of `text`.
    pub fn by_shape(text: &str, part: &str, kind: &'static str) -> Self {
        Self {
            has_shape: true,
            ..Self::by_place(text, part, kind)
        }
    }

    pub fn by_place(text: &str, part: &str, kind: &'static str) -> Self {
        let start = offset(text, part);
        Self {
            range: start..start + part.len(),
            kind,
            has_shape: false,
        }
    }
}

/// Where a slice of a text starts in it.
pub fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Looks at the trigger found at this range of the text.
pub type Check = fn(&str, Range<usize>) -> Option<Secret>;

/// The start of the text, as far as its bytes pass `test`. That has to be the same for all bytes
/// beyond ASCII.
pub fn take_while(text: &str, test: impl Fn(u8) -> bool) -> &str {
    let first_other = text.bytes().position(|byte| !test(byte));
    &text[..first_other.unwrap_or(text.len())]
}

/// The same from the end.
pub fn take_back_while(text: &str, test: impl Fn(u8) -> bool) -> &str {
    let last_other = text.bytes().rposition(|byte| !test(byte));
    &text[last_other.map_or(0, |position| position + 1)..]
}

/// The same, without the `n` of a line break that JSON spells `\n`.
pub fn last_word(text: &str, test: impl Fn(u8) -> bool) -> &str {
    let word = take_back_while(text, test);
    let is_escaped = text[..text.len() - word.len()].ends_with('\\');
    match word.strip_prefix(['n', 'r', 't']) {
        Some(rest) if is_escaped => rest,
        _ => word,
    }
}

pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The text up to the end of its first line, however far that is.
pub fn whole_line(text: &str) -> &str {
    let end = memchr::memchr3(b'\n', b'\r', RECORD as u8, text.as_bytes());
    &text[..end.unwrap_or(text.len())]
}

/// The same, as far as a rule looks.
pub fn rest_of_line(text: &str) -> &str {
    whole_line(head(text, REACH))
}

/// The text from the start of its last line, as far as a rule looks.
pub fn line_so_far(text: &str) -> &str {
    let nearby = tail(text, REACH);
    nearby.rsplit(LINE_ENDS).next().unwrap_or(nearby)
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

pub fn is_one_of(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}
