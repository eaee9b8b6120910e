//! What every reader works with: the user's settings, and the name of the file in hand.

use std::io;

use crate::archive::{Contents, Writer};
use crate::config::Verdicts;
use crate::model::Notice;
use crate::redact::{Redactor, Text};

/// How files are to be read, and where what they hold goes.
pub struct Reading<'a> {
    pub redactor: &'a Redactor,
    pub verdicts: &'a Verdicts,
    pub writer: Writer<'a>,
}

/// The file that is being read, which may be a member of an archive.
pub struct LogFile<'a> {
    pub reading: &'a Reading<'a>,
    pub name: Text,
}

impl<'a> LogFile<'a> {
    pub fn new(path: &str, reading: &'a Reading<'a>) -> Self {
        let name = reading.redactor.path(path);
        Self { reading, name }
    }

    /// A file inside this one.
    pub fn member(&self, name: &str) -> Self {
        Self::new(&format!("{}/{name}", self.name), self.reading)
    }

    pub fn notice(&self, cause: &str) -> Notice {
        Notice::new(self.name.clone(), self.reading.redactor.name(cause))
    }

    pub fn problem(&self, cause: &str) -> Contents {
        Contents::problem(self.notice(cause))
    }

    pub fn skipped(&self, cause: &str) -> Contents {
        Contents::skipped(self.notice(cause))
    }

    /// A file that cannot be opened is a problem of its own, and does not end the command.
    pub fn unless_failed(&self, contents: io::Result<Contents>) -> Contents {
        contents.unwrap_or_else(|error| self.problem(&error.to_string()))
    }
}
