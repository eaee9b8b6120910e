//! What tracesite had to repair or could not tell, about a run.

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
    AmbiguousScore,
}

impl WarningKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Orphan => "orphans",
            Self::Cycle => "cycles",
            Self::DuplicateSpanId => "repeated ids",
            Self::NegativeDuration => "reversed times",
            Self::Unfinished => "unfinished",
            Self::UsageMismatch => "usage mismatch",
            Self::BadRecord => "bad records",
            Self::TornEnd => "cut-off file",
            Self::NewerVersion => "newer format",
            Self::UnknownRecord => "unknown records",
            Self::MissingParentSession => "missing parent",
            Self::CountedElsewhere => "shared calls",
            Self::NoClock => "missing times",
            Self::InferredTimes => "inferred times",
            Self::PartialUsage => "lower bound",
            Self::UsageWithoutCalls => "calls not logged",
            Self::AmbiguousScore => "several scores",
        }
    }

    /// Whether something is wrong with the log. The other kinds say what a healthy one leaves out.
    pub fn is_fault(self) -> bool {
        !matches!(
            self,
            Self::CountedElsewhere
                | Self::NoClock
                | Self::InferredTimes
                | Self::PartialUsage
                | Self::UsageWithoutCalls
        )
    }

    /// The thing that is counted.
    fn noun(self) -> &'static str {
        match self {
            Self::Cycle => "cycle",
            Self::UsageMismatch => "parent span",
            Self::BadRecord | Self::UnknownRecord => "record",
            Self::TornEnd | Self::NewerVersion => "file",
            Self::MissingParentSession => "subagent",
            Self::CountedElsewhere => "call",
            Self::PartialUsage => "model call",
            Self::AmbiguousScore => "score",
            _ => "span",
        }
    }

    /// What follows the count and the noun.
    fn remark(self) -> &'static str {
        match self {
            Self::Orphan => "with a parent that is not in the trace, shown under the root",
            Self::Cycle => "among the parents, cut",
            Self::DuplicateSpanId => "with a repeated id, left out in favour of the first",
            Self::NegativeDuration => "with an end before the start, given no length",
            Self::Unfinished => "with no end, drawn to the last moment of the trace",
            Self::UsageMismatch => "with usage unlike the sum of the calls below; the calls count",
            Self::BadRecord => "in the file could not be read, so totals may be too low",
            Self::TornEnd => {
                "cut off in the middle of a record; everything before the cut is shown"
            }
            Self::NewerVersion => "in a newer format than this tracesite knows",
            Self::UnknownRecord => "of an unknown type, skipped",
            Self::MissingParentSession => "whose parent session is not in the input",
            Self::CountedElsewhere => "also recorded in another run, and counted there",
            Self::NoClock => "with no time in the log, so order is known but length is not",
            Self::InferredTimes => {
                "timed from neighbouring events, since the log has no start or end"
            }
            Self::PartialUsage => {
                "with missing or partial usage or an unknown rate, so the cost is a lower bound"
            }
            Self::UsageWithoutCalls => {
                "with tokens from a total in the log, which it does not break down by call"
            }
            Self::AmbiguousScore => {
                "left unread, until `verdicts.score` in the config names one of its keys"
            }
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Warnings(BTreeMap<WarningKind, Occurrences>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Occurrences {
    pub count: u64,
    /// From the first that had one.
    pub example: Text,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub count: u64,
    pub message: String,
    /// What the message quotes from the log.
    pub example: Text,
}

impl Warnings {
    pub fn add(&mut self, kind: WarningKind, count: usize) {
        self.add_example(kind, count as u64, &Text::default());
    }

    pub fn add_example(&mut self, kind: WarningKind, count: u64, example: &Text) {
        if count > 0 {
            let occurrences = self.0.entry(kind).or_default();
            occurrences.count += count;
            occurrences.example.fill(example);
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        for (kind, occurrences) in other.iter() {
            self.add_example(kind, occurrences.count, &occurrences.example);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (WarningKind, &Occurrences)> {
        self.0
            .iter()
            .map(|(&kind, occurrences)| (kind, occurrences))
    }

    /// Those that may be free text. The keys of a score are names.
    pub fn free_examples_mut(&mut self) -> impl Iterator<Item = &mut Text> {
        let free = self
            .0
            .iter_mut()
            .filter(|(kind, _)| **kind != WarningKind::AmbiguousScore);
        free.map(|(_, occurrences)| &mut occurrences.example)
    }

    fn count(&self, kind: WarningKind) -> u64 {
        self.0.get(&kind).map_or(0, |occurrences| occurrences.count)
    }

    pub fn lost_records(&self) -> u64 {
        self.count(WarningKind::BadRecord) + self.count(WarningKind::TornEnd)
    }

    pub fn list(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (kind, Occurrences { count, example }) in self.iter() {
            let what = format!("{} {}", plural(*count, kind.noun()), kind.remark());
            let message = if example.is_empty() {
                format!("{what}.")
            } else {
                format!("{what} ({example}).")
            };
            warnings.push(Warning {
                kind,
                count: *count,
                message,
                example: example.clone(),
            });
        }
        warnings
    }
}
