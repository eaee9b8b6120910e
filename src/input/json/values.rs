//! Takes the next value of a stream: whole, or by walking into it.

use std::io::Read;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::damage::Damage;
use super::error::ReadError;
use super::record::Record;
use super::repair;
use super::window::{LARGE_RECORD, Window};

pub struct Json<'r> {
    pub(super) window: Window<'r>,
    /// Lines that are no JSON are a program's other output, not damage.
    pub allows_other_lines: bool,
    pub damage: Damage,
    /// How many lists around the records have been opened and not yet closed.
    pub(super) open_lists: usize,
}

impl<'r> Json<'r> {
    pub fn new(reader: impl Read + 'r) -> Self {
        Self {
            window: Window::new(reader),
            allows_other_lines: false,
            damage: Damage::default(),
            open_lists: 0,
        }
    }

    pub fn line(&mut self) -> u64 {
        self.window.line()
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Option<u8> {
        self.window.peek(&mut self.damage)
    }

    /// At least the next `bytes` bytes, if the stream has them, without consuming any.
    pub fn look_ahead(&mut self, bytes: usize) -> &str {
        while self.window.unread().len() < bytes && self.read_more() {}
        self.window.unread()
    }

    pub fn skip_line(&mut self) {
        self.window.skip_line(&mut self.damage);
    }

    fn read_more(&mut self) -> bool {
        self.window.read_more(&mut self.damage)
    }

    /// Hands the next value to `read`.
    pub fn value<T>(
        &mut self,
        mut read: impl FnMut(&mut Record) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        self.peek().ok_or(ReadError::Cut)?;
        loop {
            let mut record = Record::new(self.window.unread());
            match read(&mut record) {
                Ok(value) => {
                    let length = record.length();
                    self.window.advance(length);
                    return Ok(value);
                }
                Err(error) => {
                    if !self.remedy(&error) {
                        return Err(error);
                    }
                }
            }
        }
    }

    /// Widens or mends the window if that may help, and tells whether it did.
    fn remedy(&mut self, error: &ReadError) -> bool {
        if matches!(error, ReadError::Cut) {
            return self.read_rest_of_value();
        }
        let text = self.window.unread();
        let Some(culprit) = error.culprit(text) else {
            return false;
        };
        if repair::non_finite_word(culprit).is_some()
            && let Some(repaired) = repair::non_finite_numbers(text)
        {
            self.window.replace_unread(&repaired);
            return true;
        }
        // The window may end in the middle of such a word, or of a number.
        let is_at_edge = culprit.len() < repair::LONGEST_NON_FINITE;
        is_at_edge && self.read_more()
    }

    /// A reader copies the strings that it is shown, so it is not shown a large value until all of
    /// that is there.
    fn read_rest_of_value(&mut self) -> bool {
        while self.read_more() {
            let text = self.window.unread();
            if text.len() < LARGE_RECORD || !matches!(Record::new(text).raw(), Err(ReadError::Cut))
            {
                return true;
            }
        }
        false
    }

    pub fn owned<T: DeserializeOwned>(&mut self) -> Result<T, ReadError> {
        self.value(|record| record.parse())
    }

    /// Hands the text of the next value to `read`.
    pub fn raw<T>(&mut self, mut read: impl FnMut(&str) -> T) -> Result<T, ReadError> {
        self.value(|record| Ok(read(record.raw()?)))
    }

    pub fn skip(&mut self) -> Result<(), ReadError> {
        self.owned::<IgnoredAny>()?;
        Ok(())
    }

    /// Walks into an array; `read` consumes one item. Any other value is skipped.
    pub fn array(
        &mut self,
        read: impl FnMut(&mut Self) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.between(b'[', b']', read)
    }

    /// Walks into an object; `read` consumes the value of one key. Any other value is skipped.
    pub fn object(
        &mut self,
        mut read: impl FnMut(&mut Self, &str) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.between(b'{', b'}', |json| {
            let key: String = json.owned()?;
            json.expect(b':')?;
            read(json, &key)
        })
    }

    fn between(
        &mut self,
        open: u8,
        close: u8,
        mut read: impl FnMut(&mut Self) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        if self.peek() != Some(open) {
            return self.skip();
        }
        self.window.advance(1);
        while self.peek() != Some(close) {
            read(self)?;
            if self.peek() != Some(close) {
                self.expect(b',')?;
            }
        }
        self.expect(close)
    }

    fn expect(&mut self, mark: u8) -> Result<(), ReadError> {
        if self.peek().ok_or(ReadError::Cut)? != mark {
            return Err(ReadError::Expected(mark.into()));
        }
        self.window.advance(1);
        Ok(())
    }
}
