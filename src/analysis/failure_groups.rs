//! Groups the runs that did not pass by their causes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::blame::{Culprit, Ending};
use super::report::Report;
use super::summary::Summary;
use super::suspects::Suspect;
use crate::hash::hash;

pub struct FailureGroup<'a> {
    pub cause: SharedCause<'a>,
    pub runs: Vec<&'a Summary>,
}

/// What the runs of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SharedCause<'a> {
    pub kind: Ending,
    /// A clause. What stands between backticks is from the traces.
    pub reason: &'a str,
    pub side: Culprit,
    /// It is that of the runs' first suspects, since their logs state none.
    pub is_suspected: bool,
}

impl<'a> SharedCause<'a> {
    pub fn of(run: &'a Summary, suspect: Option<&'a Suspect>) -> Self {
        let mut cause = Self {
            kind: Ending::Unknown,
            reason: "no verdict, though the baseline had one",
            side: Culprit::Unknown,
            is_suspected: false,
        };
        let Some(blame) = &run.blame else {
            return cause;
        };
        cause.kind = blame.kind;
        cause.reason = &blame.pattern;
        cause.side = blame.side;
        match suspect {
            Some(suspect) if blame.pattern.is_empty() || blame.kind == Ending::Unknown => {
                cause.reason = &suspect.pattern;
                cause.side = suspect.side;
                cause.is_suspected = true;
            }
            _ if blame.pattern.is_empty() && blame.kind == Ending::ChecksFailed => {
                cause.reason = "a check failed";
            }
            _ if blame.pattern.is_empty() => cause.reason = "the log does not say why",
            _ => {}
        }
        cause
    }

    /// Names it in links, and stays the same from build to build.
    pub fn key(&self) -> String {
        format!(
            "cause-{:08x}",
            hash((self.kind.title(), self.reason)) as u32
        )
    }
}

/// The largest first.
pub fn group<'a>(
    runs: impl Iterator<Item = &'a Summary>,
    report: &Report<'a>,
) -> Vec<FailureGroup<'a>> {
    let mut by_cause = BTreeMap::<SharedCause, Vec<&Summary>>::new();
    for run in runs {
        by_cause.entry(report.cause_of(run)).or_default().push(run);
    }
    let mut groups: Vec<_> = by_cause
        .into_iter()
        .map(|(cause, runs)| FailureGroup { cause, runs })
        .collect();
    groups.sort_by_key(|group| Reverse(group.runs.len()));
    groups
}
