//! Streams JSON of any layout through a small window: one value a line, an array, or objects back to back.
//!
//! A reader either parses each record into a typed struct that borrows from the window, or walks into a record too
//! large to hold. A record that cannot be read is noted and skipped.

use std::io::{ErrorKind, Read};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::repair;

pub const LARGEST_RECORD: usize = 256 << 20;
pub const TOO_LARGE: &str = "has a record larger than the limit of 256 MiB";

pub enum Fault {
    /// The text ends inside the value.
    Cut,
    /// The cause, and the number of lines from the start of the value to it.
    Bad(String, u64),
    /// The reader has seen enough.
    Stop,
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() {
            return Self::Cut;
        }
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(message.as_str(), |(cause, _)| cause);
        Self::Bad(
            format!("invalid JSON: {cause}"),
            error.line().saturating_sub(1) as u64,
        )
    }
}

/// What was wrong with a stream.
#[derive(Default)]
pub struct Damage {
    pub whole_records: usize,
    pub bad_records: usize,
    /// The line and the cause.
    pub first_bad: Option<(u64, String)>,
    /// The line where the stream breaks off.
    pub torn_at: Option<u64>,
    pub has_invalid_text: bool,
    /// Why reading could not go on: a limit, or an I/O error.
    pub refusal: Option<String>,
}

impl Damage {
    pub fn note_bad(&mut self, line: u64, cause: String) {
        self.bad_records += 1;
        if self
            .first_bad
            .as_ref()
            .is_none_or(|(first, _)| line < *first)
        {
            self.first_bad = Some((line, cause));
        }
    }
}

/// The text from the start of a value on.
pub struct Record<'a> {
    text: &'a str,
    length: Option<usize>,
}

impl<'a> Record<'a> {
    /// The value's text. This is twice as fast as parsing it into a `RawValue`.
    pub fn raw(&mut self) -> Result<&'a str, Fault> {
        self.parse::<IgnoredAny>()
            .map(|_| &self.text[..self.length.unwrap_or(0)])
    }

    /// Call this before anything else: if the window was too small, the reader is called again.
    pub fn parse<T: Deserialize<'a>>(&mut self) -> Result<T, Fault> {
        let mut values = serde_json::Deserializer::from_str(self.text).into_iter();
        let value = values.next().ok_or(Fault::Cut)??;
        if values.byte_offset() == self.text.len()
            && self.text.ends_with(|c: char| c.is_ascii_digit())
        {
            return Err(Fault::Cut);
        }
        self.length = Some(values.byte_offset());
        Ok(value)
    }
}

pub struct Json<'r> {
    source: Box<dyn Read + 'r>,
    decoder: encoding_rs::Decoder,
    block: Vec<u8>,
    /// The window. Only `at..ready` is for parsing.
    text: String,
    at: usize,
    ready: usize,
    at_end: bool,
    /// The line that `text[counted]` is on.
    line: u64,
    counted: usize,
    /// The white space before `at` on its line, as far as `peek` has seen.
    indent: usize,
    /// Lines that are no JSON are a program's other output, not damage.
    pub allows_other_lines: bool,
    pub damage: Damage,
}

impl<'r> Json<'r> {
    pub fn new(source: impl Read + 'r) -> Self {
        Self {
            source: Box::new(source),
            decoder: encoding_rs::UTF_8.new_decoder(),
            block: Vec::new(),
            text: String::new(),
            at: 0,
            ready: 0,
            at_end: false,
            line: 1,
            counted: 0,
            indent: 0,
            allows_other_lines: false,
            damage: Damage::default(),
        }
    }

    /// Moves the window on and at least doubles what is unread. False if the stream has no more.
    fn read_more(&mut self) -> bool {
        if self.at_end {
            return false;
        }
        self.line();
        self.text.drain(..self.at);
        (self.ready, self.at, self.counted) = (self.ready - self.at, 0, 0);
        if self.text.len() >= LARGEST_RECORD {
            self.refuse(TOO_LARGE.into());
            return false;
        }
        let goal = (self.text.len() * 2).clamp(self.text.len() + 1, LARGEST_RECORD);
        while !self.at_end && self.text.len() < goal {
            self.read_block();
        }
        self.ready = repair::lone_surrogates(&mut self.text, self.ready, self.at_end);
        true
    }

    fn read_block(&mut self) {
        let size = (self.block.len() * 4).clamp(32 << 10, 256 << 10);
        self.block.clear();
        self.block.reserve(size);
        match self
            .source
            .by_ref()
            .take(size as u64)
            .read_to_end(&mut self.block)
        {
            Ok(count) => self.at_end = count < size,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                let lines = memchr::memchr_iter(b'\n', self.text.as_bytes())
                    .chain(memchr::memchr_iter(b'\n', &self.block));
                (self.damage.torn_at, self.at_end) = (Some(self.line + lines.count() as u64), true);
            }
            Err(error) => self.refuse(error.to_string()),
        }
        self.text.reserve(
            self.decoder
                .max_utf8_buffer_length(self.block.len())
                .unwrap_or(0),
        );
        self.damage.has_invalid_text |= self
            .decoder
            .decode_to_string(&self.block, &mut self.text, self.at_end)
            .2;
    }

    fn refuse(&mut self, cause: String) {
        self.damage.refusal = Some(cause);
        self.at_end = true;
    }

    fn rest(&self) -> &str {
        &self.text[self.at..self.ready]
    }

    /// At least the next `bytes` bytes, if the stream has them, without consuming any.
    pub fn look_ahead(&mut self, bytes: usize) -> &str {
        while self.rest().len() < bytes && self.read_more() {}
        self.rest()
    }

    pub fn line(&mut self) -> u64 {
        self.line +=
            memchr::memchr_iter(b'\n', &self.text.as_bytes()[self.counted..self.at]).count() as u64;
        self.counted = self.at;
        self.line
    }

    /// The next byte that is not white space. Files joined with `cat` have byte order marks in the middle.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match self.rest().as_bytes() {
                [b'\n', ..] => (self.at, self.indent) = (self.at + 1, 0),
                [b' ' | b'\t' | b'\r', ..] => {
                    (self.at, self.indent) = (self.at + 1, self.indent + 1)
                }
                [0xef, 0xbb, 0xbf, ..] => self.at += 3,
                [byte, ..] => return Some(*byte),
                [] => self.read_more().then_some(())?,
            }
        }
    }

    /// Moves to the line break that ends this line.
    pub fn skip_line(&mut self) {
        let mut skipped = 0;
        loop {
            if let Some(length) = memchr::memchr(b'\n', self.rest().as_bytes()) {
                return self.at += length;
            }
            skipped += self.rest().len();
            self.at = self.ready;
            if skipped > LARGEST_RECORD {
                self.refuse(TOO_LARGE.into());
            }
            if !self.read_more() {
                return;
            }
        }
    }

    /// Hands the next value to `read`.
    pub fn value<T>(
        &mut self,
        mut read: impl FnMut(&mut Record) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.peek().ok_or(Fault::Cut)?;
        loop {
            let mut record = Record {
                text: self.rest(),
                length: None,
            };
            let outcome = read(&mut record);
            if let Some(length) = record.length.filter(|_| outcome.is_ok()) {
                self.at += length;
            }
            match outcome {
                Err(Fault::Cut) if self.read_more() => {}
                Err(Fault::Bad(ref cause, _)) if self.repair(cause) => {}
                outcome => return outcome,
            }
        }
    }

    /// Whether the value had a fault that could be mended.
    fn repair(&mut self, cause: &str) -> bool {
        if !cause.ends_with("expected value") && !cause.ends_with("invalid number") {
            return false;
        }
        // The window may end in the middle of the word.
        let ends_in_word = self.rest().ends_with(|c| "NaInfity".contains(c));
        let Some(repaired) = repair::non_finite_numbers(self.rest()) else {
            return ends_in_word && self.read_more();
        };
        self.text.replace_range(self.at..self.ready, &repaired);
        self.ready = self.at + repaired.len();
        true
    }

    pub fn owned<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        self.value(|record| record.parse())
    }

    pub fn raw<T>(&mut self, mut read: impl FnMut(&str) -> T) -> Result<T, Fault> {
        self.value(|record| Ok(read(record.raw()?)))
    }

    pub fn skip(&mut self) -> Result<(), Fault> {
        self.owned::<IgnoredAny>().map(drop)
    }

    fn expect(&mut self, byte: u8) -> Result<(), Fault> {
        if self.peek().ok_or(Fault::Cut)? != byte {
            return Err(Fault::Bad(
                format!("invalid JSON: expected `{}`", byte as char),
                0,
            ));
        }
        self.at += 1;
        Ok(())
    }

    fn members(
        &mut self,
        [open, close]: [u8; 2],
        mut read: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.peek() != Some(open) {
            return self.skip();
        }
        self.at += 1;
        while self.peek() != Some(close) {
            read(self)?;
            if self.peek() != Some(close) {
                self.expect(b',')?;
            }
        }
        self.expect(close)
    }

    /// Walks into an array; `read` consumes one item. Any other value is skipped.
    pub fn array(&mut self, read: impl FnMut(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        self.members(*b"[]", read)
    }

    /// Walks into an object; `read` consumes the value of one key. Any other value is skipped.
    pub fn object(
        &mut self,
        mut read: impl FnMut(&mut Self, &str) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.members(*b"{}", |json| {
            let key: String = json.owned()?;
            json.expect(b':')?;
            read(json, &key)
        })
    }

    /// Parses every record of the stream.
    pub fn records(&mut self, mut read: impl FnMut(&mut Record) -> Result<(), Fault>) {
        self.walk_records(|json| json.value(&mut read));
    }

    /// Calls `read` at the start of every record of the stream, to consume it.
    pub fn walk_records(&mut self, mut read: impl FnMut(&mut Self) -> Result<(), Fault>) {
        while let Some(byte) = self.peek() {
            match byte {
                b'[' | b',' | b']' => self.at += 1,
                b'{' => {
                    let is_indented = self.rest()[1..].starts_with(['\n', '\r']);
                    let deepest_start = if is_indented { self.indent } else { usize::MAX };
                    match read(self) {
                        Ok(()) => self.damage.whole_records += 1,
                        Err(Fault::Stop) => return,
                        Err(fault) => self.recover(fault, deepest_start),
                    }
                }
                _ => {
                    let line = self.line();
                    if !self.allows_other_lines {
                        self.damage.note_bad(line, "not a JSON object".into());
                    }
                    self.skip_line();
                }
            }
        }
    }

    /// Notes the fault and moves to the next line that opens an object no deeper than the broken record.
    fn recover(&mut self, fault: Fault, deepest_start: usize) {
        let line = self.line();
        let mut last_line = line;
        let has_next = loop {
            self.skip_line();
            match self.peek() {
                Some(b'{') if self.indent <= deepest_start => break true,
                Some(_) => last_line = self.line(),
                None => break false,
            }
        };
        match fault {
            // A line that was cut short is only found to be wrong on the next one.
            Fault::Bad(cause, lines) => self.damage.note_bad((line + lines).min(last_line), cause),
            _ if has_next => self.damage.note_bad(line, "the record is cut short".into()),
            _ => self.damage.torn_at = Some(last_line),
        }
    }
}
