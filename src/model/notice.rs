//! What reading the inputs brought up, by file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::redact::Text;

/// A file that could not be read, or was skipped, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Notice {
    pub file: Text,
    pub cause: Text,
    /// For a log in no known format, what its records call themselves.
    pub record_types: Vec<RecordType>,
    /// How many records of traces the fault cost, at the least.
    pub lost_records: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordType {
    pub name: Text,
    pub count: usize,
}

impl Notice {
    pub fn new(file: Text, cause: Text) -> Self {
        Self {
            file,
            cause,
            record_types: Vec::new(),
            lost_records: 0,
        }
    }

    pub fn losing(mut self, records: usize) -> Self {
        self.lost_records = records as u64;
        self
    }

    pub fn message(&self) -> String {
        if self.record_types.is_empty() {
            return self.cause.to_string();
        }
        let types: Vec<String> = self
            .record_types
            .iter()
            .map(|RecordType { name, count }| format!("{name} ({count})"))
            .collect();
        format!("{}; event types: {}", self.cause, types.join(", "))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notices {
    /// Traces that could not be read, or not in full.
    pub problems: Vec<Notice>,
    /// Faults that lost nothing that was complete, though perhaps a record that was cut off.
    pub cautions: Vec<Notice>,
    pub skipped: Vec<Notice>,
    /// How many were hidden.
    pub secrets: usize,
}

impl Notices {
    pub fn absorb(&mut self, other: Self) {
        self.problems.extend(other.problems);
        self.cautions.extend(other.cautions);
        self.skipped.extend(other.skipped);
        self.secrets += other.secrets;
    }

    pub fn lost_records(&self) -> u64 {
        let faults = self.problems.iter().chain(&self.cautions);
        faults.map(|notice| notice.lost_records).sum()
    }

    /// The faults of the files that were not read in full.
    pub fn unread(&self) -> impl Iterator<Item = &Notice> {
        let cut_off = self
            .cautions
            .iter()
            .filter(|notice| notice.lost_records > 0);
        self.problems.iter().chain(cut_off)
    }

    /// Each of those files once.
    pub fn unread_files(&self) -> Vec<&str> {
        let files: BTreeSet<&str> = self.unread().map(|notice| &*notice.file).collect();
        files.into_iter().collect()
    }

    pub fn lists_mut(&mut self) -> [&mut Vec<Notice>; 3] {
        [&mut self.problems, &mut self.cautions, &mut self.skipped]
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Notice> {
        self.lists_mut().into_iter().flatten()
    }
}
