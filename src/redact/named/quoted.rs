//! Where a value in quotes ends, however many times it was written into a JSON string.

use crate::redact::scan::length_while;

const LONGEST_LIST: usize = 4096;

/// A string that has been opened.
pub struct Quoted<'a> {
    /// The opening quote, with the backslashes that JSON in a string puts before it.
    quote: &'a str,
    /// From after the quote to the end of the text.
    pub rest: &'a str,
    /// The string is the first of a list: `["…", "…"]`.
    starts_list: bool,
}

impl<'a> Quoted<'a> {
    pub fn open(text: &'a str) -> Option<Self> {
        let starts_list = text.starts_with('[');
        let text = text.strip_prefix('[').unwrap_or(text);
        let backslashes = length_while(text, |byte| byte == b'\\');
        if !text[backslashes..].starts_with(['"', '\'', '`']) {
            return None;
        }

        let (quote, rest) = text.split_at(backslashes + 1);
        Some(Self {
            quote,
            rest,
            starts_list,
        })
    }

    /// How much of `rest` is the value: one string, or all the strings of a list.
    pub fn length(&self) -> usize {
        let first = self.string_length();
        if self.starts_list
            && let Some(all) = self.list_length()
        {
            return first.max(all);
        }
        first
    }

    /// Up to the closing quote, else to the end of the line.
    fn string_length(&self) -> usize {
        let bytes = self.rest.as_bytes();
        let own_backslashes = self.quote.len() - 1;
        let mark = self.quote.as_bytes()[own_backslashes];

        for at in memchr::memchr2_iter(mark, b'\n', bytes) {
            let before = bytes[..at].iter().rev();
            let backslashes = before.take_while(|&&byte| byte == b'\\').count();
            // Each level of quoting doubles the backslashes, so only some counts close this level.
            let closes = backslashes % (2 * self.quote.len()) <= own_backslashes;
            if closes || bytes[at] == b'\n' {
                return at - backslashes.min(own_backslashes);
            }
        }
        bytes.len()
    }

    /// Up to the last quote before the closing bracket.
    fn list_length(&self) -> Option<usize> {
        let nearby = &self.rest[..self.rest.floor_char_boundary(LONGEST_LIST)];
        let (list, _) = nearby.split_once(']')?;
        list.rfind(self.quote)
    }
}
