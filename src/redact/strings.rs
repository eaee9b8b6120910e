//! Finds the quoted string that a place is in, and undoes its escapes.
//!
//! Arguments are JSON, which holds commands, which hold more JSON. The rules look at each string
//! as a text of its own, so none of them has to know how quotes and line breaks are spelled in it.

use std::iter::repeat_n;
use std::ops::Range;

use memchr::{memchr3, memrchr2};

use super::scan::{RECORD, is_word_start, whole_line};

/// Goes through a text once, so the places have to be asked for in order. No string spans lines.
pub struct Strings<'t> {
    text: &'t str,
    /// No string is open here.
    next: usize,
    last: Range<usize>,
}

impl<'t> Strings<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            next: 0,
            last: 0..0,
        }
    }

    /// What stands between the quotes around a word.
    pub fn around(&mut self, word: &Range<usize>) -> Option<Range<usize>> {
        let bytes = self.text.as_bytes();
        let skipped = bytes.get(self.next..word.start).unwrap_or_default();
        if let Some(line_end) = memrchr2(b'\n', RECORD as u8, skipped) {
            self.next += line_end + 1;
        }

        let mut outside_from = self.next.min(word.start);
        while !self.last.contains(&word.start) && self.next <= word.end {
            let at = self.next;
            self.next += 1;
            let string = match bytes[at..] {
                // What is left of a string whose start was cut off.
                [b'\\', b'n' | b'"', ..] => Some(outside_from..self.line_end(at)),
                [b'\\', ..] => {
                    self.next += 1;
                    None
                }
                [b'"', ..] if at < word.start => self.string_from(at),
                [b'\'' | b'`', ..] if at < word.start && self.may_open_quote(at) => {
                    self.string_from(at)
                }
                _ => None,
            };
            if let Some(string) = string {
                self.next = string.end + 1;
                outside_from = self.next;
                self.last = string;
            }
            self.next = self.next.min(bytes.len() + 1);
        }
        self.last.contains(&word.start).then(|| self.last.clone())
    }

    /// An apostrophe follows a letter. So does the quote of Python's `b'…'`.
    fn may_open_quote(&self, at: usize) -> bool {
        let before = &self.text[..at];
        is_word_start(before.strip_suffix(['b', 'f', 'r']).unwrap_or(before))
    }

    fn line_end(&self, from: usize) -> usize {
        from + whole_line(&self.text[from..]).len()
    }

    /// A quote that does not close on its line opens nothing.
    fn string_from(&self, quote: usize) -> Option<Range<usize>> {
        let start = quote + 1;
        let length = closing_quote(&self.text[start..], self.text.as_bytes()[quote])?;
        Some(start..start + length)
    }
}

/// Where the string that `rest` is in ends, if that is on this line.
pub fn closing_quote(rest: &str, quote: u8) -> Option<usize> {
    let bytes = rest.as_bytes();
    let mut at = 0;
    loop {
        at += memchr3(quote, b'\\', b'\n', bytes.get(at..)?)?;
        match bytes[at..] {
            [b'\n', ..] | [b'\\', b'\n', ..] => return None,
            [b'\\', ..] => at += 2,
            _ => break,
        }
    }
    let is_in_one_attribute = !rest[..at].contains(RECORD);
    is_in_one_attribute.then_some(at)
}

/// A string's content with its escapes undone.
pub struct Unescaped {
    pub text: String,
    /// Where in `text` each byte was dropped.
    dropped: Vec<usize>,
}

impl Unescaped {
    pub fn of(escaped: &str) -> Self {
        let mut text = String::with_capacity(escaped.len());
        let mut dropped = Vec::new();
        let mut rest = escaped;
        while let Some((before, after)) = rest.split_once('\\') {
            text.push_str(before);
            let Some((meant, length)) = escaped_char(after) else {
                text.push('\\');
                rest = after;
                continue;
            };
            dropped.extend(repeat_n(text.len(), 1 + length - meant.len_utf8()));
            text.push(meant);
            rest = &after[length..];
        }
        text.push_str(rest);
        Self { text, dropped }
    }

    /// Where a place in the text was before.
    pub fn original(&self, at: usize) -> usize {
        at + self.dropped.partition_point(|&dropped| dropped < at)
    }
}

/// What the text after a backslash stands for, and how many of its bytes do.
fn escaped_char(after: &str) -> Option<(char, usize)> {
    match after.chars().next()? {
        'n' => Some(('\n', 1)),
        'r' => Some(('\r', 1)),
        't' => Some(('\t', 1)),
        same @ ('"' | '\'' | '\\' | '/') => Some((same, 1)),
        'u' => {
            let code = u32::from_str_radix(after.get(1..5)?, 16).ok()?;
            Some((char::from_u32(code)?, 5))
        }
        _ => None,
    }
}
