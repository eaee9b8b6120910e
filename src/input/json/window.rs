//! The part of a stream that is in memory, as valid text, and the line that it has come to.

use std::io::{ErrorKind, Read};

use super::damage::Damage;
use super::repair;

pub const LARGEST_RECORD: usize = 256 << 20;
pub const TOO_LARGE: &str = "has a record larger than the limit of 256 MiB";

/// From this size on, a record may turn out to be too large.
pub(super) const LARGE_RECORD: usize = 16 << 20;

/// Blocks grow, so that a small file needs no large buffer.
const SMALLEST_BLOCK: usize = 32 << 10;
const LARGEST_BLOCK: usize = 256 << 10;

pub struct Window<'r> {
    reader: Box<dyn Read + 'r>,
    decoder: encoding_rs::Decoder,
    block: Vec<u8>,
    is_at_end: bool,
    /// Only `at..ready` is for parsing.
    text: String,
    at: usize,
    ready: usize,
    /// The line that `text[counted]` is on.
    line: u64,
    counted: usize,
    /// The white space before `at` on its line, as far as `peek` has seen.
    indent: usize,
}

impl<'r> Window<'r> {
    pub fn new(reader: impl Read + 'r) -> Self {
        Self {
            reader: Box::new(reader),
            decoder: encoding_rs::UTF_8.new_decoder(),
            block: Vec::new(),
            is_at_end: false,
            text: String::new(),
            at: 0,
            ready: 0,
            line: 1,
            counted: 0,
            indent: 0,
        }
    }

    pub fn unread(&self) -> &str {
        &self.text[self.at..self.ready]
    }

    pub fn replace_unread(&mut self, text: &str) {
        self.text.replace_range(self.at..self.ready, text);
        self.ready = self.at + text.len();
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    pub fn indent(&self) -> usize {
        self.indent
    }

    pub fn line(&mut self) -> u64 {
        self.count_lines();
        self.line
    }

    fn count_lines(&mut self) {
        self.line += line_breaks(&self.text.as_bytes()[self.counted..self.at]);
        self.counted = self.at;
    }

    /// Moves to the next byte that is not white space, and returns it.
    pub fn peek(&mut self, damage: &mut Damage) -> Option<u8> {
        loop {
            match self.unread().as_bytes() {
                [b'\n', ..] => {
                    self.at += 1;
                    self.indent = 0;
                }
                [b' ' | b'\t' | b'\r', ..] => {
                    self.at += 1;
                    self.indent += 1;
                }
                // Files joined with `cat` have byte order marks in the middle.
                [0xef, 0xbb, 0xbf, ..] => self.at += 3,
                [byte, ..] => return Some(*byte),
                [] => {
                    if !self.read_more(damage) {
                        return None;
                    }
                }
            }
        }
    }

    /// Moves to the line break that ends this line.
    pub fn skip_line(&mut self, damage: &mut Damage) {
        let mut skipped = 0;
        loop {
            if let Some(length) = memchr::memchr(b'\n', self.unread().as_bytes()) {
                self.at += length;
                return;
            }
            skipped += self.unread().len();
            self.at = self.ready;
            if skipped > LARGEST_RECORD {
                self.refuse(TOO_LARGE.into(), damage);
            }
            if !self.read_more(damage) {
                return;
            }
        }
    }

    /// Drops what has been read, and at least doubles the rest. False if the stream has no more.
    pub fn read_more(&mut self, damage: &mut Damage) -> bool {
        if self.is_at_end {
            return false;
        }
        self.drop_read_text();
        let length = self.text.len();
        if length >= LARGEST_RECORD {
            self.refuse(TOO_LARGE.into(), damage);
            return false;
        }
        let goal = (length * 2).clamp(length + 1, LARGEST_RECORD);
        if goal > LARGE_RECORD {
            // Pages that are never filled take no memory, whereas each move would leave a copy.
            self.text
                .reserve_exact(LARGEST_RECORD + 4 * LARGEST_BLOCK - length);
        }
        while !self.is_at_end && self.text.len() < goal {
            self.read_block(damage);
            self.decode_block(damage);
        }
        self.ready = repair::lone_surrogates(&mut self.text, self.ready, self.is_at_end);
        true
    }

    fn drop_read_text(&mut self) {
        self.count_lines();
        self.text.drain(..self.at);
        self.ready -= self.at;
        self.at = 0;
        self.counted = 0;
    }

    fn read_block(&mut self, damage: &mut Damage) {
        let size = (self.block.len() * 4).clamp(SMALLEST_BLOCK, LARGEST_BLOCK);
        self.block.clear();
        self.block.reserve(size);
        let mut reader = self.reader.by_ref().take(size as u64);
        match reader.read_to_end(&mut self.block) {
            Ok(count) => self.is_at_end = count < size,
            // The last compressed frame is torn.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                let lines = line_breaks(self.text.as_bytes()) + line_breaks(&self.block);
                damage.torn_at = Some(self.line + lines);
                self.is_at_end = true;
            }
            Err(error) => self.refuse(error.to_string(), damage),
        }
    }

    fn decode_block(&mut self, damage: &mut Damage) {
        let decoder = &mut self.decoder;
        let room = decoder.max_utf8_buffer_length(self.block.len());
        self.text.reserve(room.unwrap_or(0));
        let (_, _, had_errors) =
            decoder.decode_to_string(&self.block, &mut self.text, self.is_at_end);
        damage.has_invalid_text |= had_errors;
    }

    fn refuse(&mut self, cause: String, damage: &mut Damage) {
        damage.refusal = Some(cause);
        self.is_at_end = true;
    }
}

fn line_breaks(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
