//! What tracesite had to repair or could not tell, by run and by file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::units::plural;
use crate::redact::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    Orphan,
    Cycle,
    DuplicateSpanId,
    NegativeDuration,
    Unfinished,
    UsageMismatch,
    BadRecord,
    TornEnd,
    NewerVersion,
    UnknownRecord,
    MissingParentSession,
    CountedElsewhere,
    NoClock,
    InferredTimes,
    PartialUsage,
    UsageWithoutCalls,
}

impl WarningKind {
    pub fn name(self) -> &'static str {
        self.wording().0
    }

    /// A short name, the thing counted, and what to say about it.
    fn wording(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Orphan => (
                "orphans",
                "span",
                "with a parent that is not in the trace, shown under the root",
            ),
            Self::Cycle => ("cycles", "cycle", "among the parents, cut"),
            Self::DuplicateSpanId => (
                "repeated ids",
                "span",
                "with a repeated id, left out in favour of the first",
            ),
            Self::NegativeDuration => (
                "reversed times",
                "span",
                "with an end before the start, given no length",
            ),
            Self::Unfinished => (
                "unfinished",
                "span",
                "with no end, drawn to the last moment of the trace",
            ),
            Self::UsageMismatch => (
                "usage mismatch",
                "parent span",
                "with usage unlike the sum of the calls below; the calls count",
            ),
            Self::BadRecord => (
                "bad records",
                "record",
                "in the file could not be read, so totals may be too low",
            ),
            Self::TornEnd => (
                "cut-off file",
                "file",
                "cut off in the middle of a record; everything before the cut is shown",
            ),
            Self::NewerVersion => (
                "newer format",
                "file",
                "in a newer format than this tracesite knows",
            ),
            Self::UnknownRecord => ("unknown records", "record", "of an unknown type, skipped"),
            Self::MissingParentSession => (
                "missing parent",
                "subagent",
                "whose parent session is not in the input",
            ),
            Self::CountedElsewhere => (
                "shared calls",
                "call",
                "also recorded in another run, and counted there",
            ),
            Self::NoClock => (
                "missing times",
                "span",
                "with no time in the log, so order is known but length is not",
            ),
            Self::InferredTimes => (
                "inferred times",
                "span",
                "timed from neighbouring events, since the log has no start or end",
            ),
            Self::PartialUsage => (
                "lower bound",
                "model call",
                "with missing or partial usage, so tokens and cost are lower bounds",
            ),
            Self::UsageWithoutCalls => (
                "calls not logged",
                "span",
                "with a token total but no record of the model calls behind it",
            ),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Warnings(BTreeMap<WarningKind, (u64, Text)>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub count: u64,
    pub message: String,
}

impl Warnings {
    pub fn add(&mut self, kind: WarningKind, count: usize) {
        self.add_example(kind, count, &Text::default());
    }

    pub fn add_example(&mut self, kind: WarningKind, count: usize, example: &Text) {
        if count > 0 {
            let entry = self.0.entry(kind).or_default();
            entry.0 += count as u64;
            entry.1.fill(example);
        }
    }

    pub fn lost_records(&self) -> u64 {
        [WarningKind::BadRecord, WarningKind::TornEnd]
            .iter()
            .filter_map(|kind| Some(self.0.get(kind)?.0))
            .sum()
    }

    pub fn absorb(&mut self, other: &Self) {
        other
            .0
            .iter()
            .for_each(|(&kind, (count, example))| self.add_example(kind, *count as usize, example));
    }

    pub fn list(&self) -> Vec<Warning> {
        let describe = |(&kind, (count, example)): (&WarningKind, &(u64, Text))| {
            let (_, noun, rest) = kind.wording();
            let example = if example.is_empty() {
                String::new()
            } else {
                format!(" ({example})")
            };
            Warning {
                kind,
                count: *count,
                message: format!("{} {rest}{example}.", plural(*count, noun)),
            }
        };
        self.0.iter().map(describe).collect()
    }
}

/// A file that could not be read, or was skipped, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Notice {
    pub file: Text,
    pub message: Text,
}

/// What reading the inputs brought up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notices {
    /// Traces that could not be read, or not in full.
    pub problems: Vec<Notice>,
    /// Faults that lost nothing that was complete.
    pub cautions: Vec<Notice>,
    pub skipped: Vec<Notice>,
    pub secrets: usize,
}

impl Notices {
    pub fn absorb(&mut self, other: Self) {
        self.problems.extend(other.problems);
        self.cautions.extend(other.cautions);
        self.skipped.extend(other.skipped);
        self.secrets += other.secrets;
    }
}
