//! One value, as a reader is given it.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::error::ReadError;

/// Call one of its methods before doing anything else: if the window was too small for the value,
/// the reader is called again.
pub struct Record<'a> {
    /// From the start of the value to the end of the window.
    text: &'a str,
    /// How much of that has been parsed.
    length: usize,
}

impl<'a> Record<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, length: 0 }
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    pub fn parse<T: Deserialize<'a>>(&mut self) -> Result<T, ReadError> {
        let mut values = serde_json::Deserializer::from_str(self.text).into_iter();
        let value = values.next().ok_or(ReadError::Cut)??;
        let length = values.byte_offset();
        // A number at the very end of the window may go on beyond it.
        if length == self.text.len() && self.text.ends_with(|c: char| c.is_ascii_digit()) {
            return Err(ReadError::Cut);
        }
        self.length = length;
        Ok(value)
    }

    /// The value's text. This is twice as fast as parsing it into a `RawValue`.
    pub fn raw(&mut self) -> Result<&'a str, ReadError> {
        self.parse::<IgnoredAny>()?;
        Ok(&self.text[..self.length])
    }
}
