//! What was wrong with a stream, of which all that is readable was still read.

use std::fmt;

#[derive(Default)]
pub struct Damage {
    pub whole_records: usize,
    pub bad_records: usize,
    /// Its line, and what was wrong with it.
    pub first_bad: Option<(u64, Flaw)>,
    /// The line where the stream breaks off.
    pub torn_at: Option<u64>,
    pub has_invalid_text: bool,
    /// Why reading could not go on: a limit, or an I/O error.
    pub refusal: Option<String>,
}

/// Why one record is bad.
pub enum Flaw {
    /// With the cause, in the parser's words.
    InvalidJson(String),
    NotAnObject,
    CutShort,
    /// Its format's own objection.
    Other(String),
}

impl Damage {
    pub fn note_bad(&mut self, line: u64, flaw: Flaw) {
        self.bad_records += 1;
        self.keep_if_first(line, flaw);
    }

    /// Takes in the bad records of another part of the same stream.
    pub fn absorb_bad(&mut self, part: Self) {
        self.bad_records += part.bad_records;
        if let Some((line, flaw)) = part.first_bad {
            self.keep_if_first(line, flaw);
        }
    }

    fn keep_if_first(&mut self, line: u64, flaw: Flaw) {
        let is_first = match self.first_bad {
            Some((first, _)) => line < first,
            None => true,
        };
        if is_first {
            self.first_bad = Some((line, flaw));
        }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InvalidJson(cause) => write!(formatter, "invalid JSON: {cause}"),
            Self::NotAnObject => formatter.write_str("not a JSON object"),
            Self::CutShort => formatter.write_str("the record is cut short"),
            Self::Other(cause) => formatter.write_str(cause),
        }
    }
}
