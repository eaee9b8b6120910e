//! Why the reading of a value ended early.

use serde_json::error::Category;

use super::damage::Flaw;

pub enum ReadError {
    /// The text ends inside the value.
    Cut,
    /// Its position counts from the start of the value.
    Invalid(serde_json::Error),
    /// This punctuation is missing, in an object or array that was walked into.
    Expected(char),
    /// It is JSON, but its format cannot read it.
    Unsupported(&'static str),
    /// The reader has seen enough.
    Stop,
}

impl From<serde_json::Error> for ReadError {
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            Category::Eof => Self::Cut,
            Category::Syntax | Category::Data | Category::Io => Self::Invalid(error),
        }
    }
}

impl ReadError {
    pub fn flaw(&self) -> Flaw {
        match self {
            Self::Cut | Self::Stop => Flaw::CutShort,
            Self::Invalid(error) => Flaw::InvalidJson(without_position(error)),
            Self::Expected(mark) => Flaw::InvalidJson(format!("expected `{mark}`")),
            Self::Unsupported(cause) => Flaw::Other((*cause).to_owned()),
        }
    }

    /// How many lines below the start of the value it is.
    pub(super) fn lines_down(&self) -> usize {
        match self {
            Self::Invalid(error) => error.line().saturating_sub(1),
            _ => 0,
        }
    }

    /// For an error of syntax in the value that `text` starts with, the text from the byte at
    /// fault on.
    pub(super) fn culprit<'t>(&self, text: &'t str) -> Option<&'t [u8]> {
        let Self::Invalid(error) = self else {
            return None;
        };
        if error.classify() != Category::Syntax {
            return None;
        }
        let lines_above = text.split_inclusive('\n').take(self.lines_down());
        let line_start: usize = lines_above.map(str::len).sum();
        let offset = (line_start + error.column()).saturating_sub(1);
        text.as_bytes().get(offset..)
    }
}

/// The parser's message, to be shown beside the file's own line number. It has no other way to
/// give the cause alone. Should it ever put the position differently, the message keeps it.
fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    let cause = message.strip_suffix(&position).unwrap_or(&message);
    cause.to_owned()
}
