//! Goes through the records of a stream, and finds the next one after one that is broken.
//!
//! A record is an object at the top of the stream, or in a list there.

use super::damage::Flaw;
use super::error::ReadError;
use super::record::Record;
use super::values::Json;

/// What comes next at the top of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    ListStart,
    /// It is the caller's to consume, with [`Json::record`].
    Record,
    /// It is missing from a list that is cut off, and may be lost with a broken record.
    ListEnd,
}

/// Where reading may go on after a broken record.
struct Resume {
    /// At a line that opens an object, if it is indented no further than this.
    deepest_record: usize,
    /// Also at a line that starts with a list.
    at_lists: bool,
}

impl Json<'_> {
    /// Parses every record of the stream, whatever lists they are in.
    pub fn records(&mut self, mut read: impl FnMut(&mut Record) -> Result<(), ReadError>) {
        self.walk_records(|json| json.value(&mut read));
    }

    /// The text of every record, for a reader that needs them all at once.
    pub fn owned_records(&mut self) -> Vec<String> {
        let mut records = Vec::new();
        self.records(|record| {
            records.push(record.raw()?.to_owned());
            Ok(())
        });
        records
    }

    /// Calls `read` at the start of every record of the stream, to consume it.
    pub fn walk_records(&mut self, mut read: impl FnMut(&mut Self) -> Result<(), ReadError>) {
        while let Some(item) = self.next_item() {
            if item != Item::Record {
                continue;
            }
            let resume = self.resume_at_records();
            match read(self) {
                Ok(()) => self.damage.whole_records += 1,
                Err(ReadError::Stop) => return,
                Err(error) => self.recover(&error, &resume),
            }
        }
    }

    /// For a format in which the list around records means something.
    pub fn next_item(&mut self) -> Option<Item> {
        loop {
            let Some(next) = self.peek() else {
                self.note_open_list();
                return None;
            };
            match next {
                b'{' => return Some(Item::Record),
                b'[' => {
                    self.window.advance(1);
                    self.open_lists += 1;
                    return Some(Item::ListStart);
                }
                b']' => {
                    self.window.advance(1);
                    self.open_lists = self.open_lists.saturating_sub(1);
                    return Some(Item::ListEnd);
                }
                b',' => self.window.advance(1),
                _ => self.skip_other_line(),
            }
        }
    }

    /// Parses the record that [`next_item`](Self::next_item) has announced.
    pub fn record(&mut self, read: impl FnMut(&mut Record) -> Result<(), ReadError>) {
        let resume = Resume {
            at_lists: true,
            ..self.resume_at_records()
        };
        match self.value(read) {
            Ok(()) => self.damage.whole_records += 1,
            Err(error) => self.recover(&error, &resume),
        }
    }

    /// A list that never closes was cut between two records, unless its end went with a bad one.
    fn note_open_list(&mut self) {
        if self.open_lists > 0 && self.damage.bad_records == 0 && !self.allows_other_lines {
            let line = self.line();
            self.damage.torn_at.get_or_insert(line);
        }
    }

    fn skip_other_line(&mut self) {
        if !self.allows_other_lines {
            let line = self.line();
            self.damage.note_bad(line, Flaw::NotAnObject);
        }
        self.skip_line();
    }

    /// For the record that starts here. If it is laid out over many lines, the objects that are
    /// indented further are parts of it.
    fn resume_at_records(&self) -> Resume {
        let has_many_lines = matches!(self.window.unread().as_bytes(), [_, b'\n' | b'\r', ..]);
        let deepest_record = if has_many_lines {
            self.window.indent()
        } else {
            usize::MAX
        };
        Resume {
            deepest_record,
            at_lists: false,
        }
    }

    /// Notes the error, and moves past the broken record.
    fn recover(&mut self, error: &ReadError, resume: &Resume) {
        let first_line = self.line();
        let last_line = self.skip_broken_lines(resume);
        let is_last_record = self.peek().is_none();
        if is_last_record && matches!(error, ReadError::Cut) {
            self.damage.torn_at = Some(last_line);
            return;
        }
        // A line that was cut short is only found to be wrong on the next one.
        let line = (first_line + error.lines_down() as u64).min(last_line);
        self.damage.note_bad(line, error.flaw());
    }

    /// Returns the number of the last one.
    fn skip_broken_lines(&mut self, resume: &Resume) -> u64 {
        loop {
            let line = self.line();
            self.skip_line();
            let can_resume = match self.peek() {
                Some(b'{') => self.window.indent() <= resume.deepest_record,
                Some(b'[') => resume.at_lists && self.window.indent() == 0,
                Some(_) => false,
                None => true,
            };
            if can_resume {
                return line;
            }
        }
    }
}
