//! What became of each task since the baseline.

use serde::Serialize;

use super::statistics::{Passes, chance_of_drop};
use super::summary::Summary;
use super::tasks::Task;
use crate::model::Totals;

/// A drop is real if it is less likely than this. Exactly 5% is not, however it is rounded.
const SIGNIFICANCE: f64 = 0.05 - 1e-12;

/// In the order that a reader wants them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Regressed,
    Flaky,
    StillFailing,
    Fixed,
    New,
    Missing,
    Unscored,
    StillPassing,
}

impl Change {
    pub const ALL: [Self; 8] = [
        Self::Regressed,
        Self::Flaky,
        Self::StillFailing,
        Self::Fixed,
        Self::New,
        Self::Missing,
        Self::Unscored,
        Self::StillPassing,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Regressed => "regressed",
            Self::Flaky => "flaky",
            Self::StillFailing => "still failing",
            Self::Fixed => "fixed",
            Self::New => "new",
            Self::Missing => "missing",
            Self::Unscored => "unscored",
            Self::StillPassing => "still passing",
        }
    }

    fn between(before: &Score, after: &Score) -> Self {
        if before.runs == 0 {
            Self::New
        } else if after.runs == 0 {
            Self::Missing
        } else if before.scored == 0 || after.scored == 0 {
            Self::Unscored
        } else if before.all_passed() && after.all_passed() {
            Self::StillPassing
        } else if before.passed == 0 && after.passed == 0 {
            Self::StillFailing
        } else if before.drops_to(after) {
            Self::Regressed
        } else if after.drops_to(before) {
            Self::Fixed
        } else {
            Self::Flaky
        }
    }
}

/// How a task went in one batch.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Score {
    pub runs: usize,
    pub scored: usize,
    pub passed: usize,
    #[serde(skip)]
    pub totals: Totals,
}

impl Score {
    fn of(runs: &[&Summary]) -> Self {
        Self {
            runs: runs.len(),
            scored: runs.iter().filter(|run| run.about.passed.is_some()).count(),
            passed: runs.iter().filter(|run| run.passed()).count(),
            totals: runs.iter().map(|run| run.totals).sum(),
        }
    }

    fn all_passed(&self) -> bool {
        self.passed == self.scored
    }

    fn drops_to(&self, other: &Self) -> bool {
        let is_total = self.all_passed() && other.passed == 0;
        is_total || chance_of_drop(self.passes(), other.passes()) < SIGNIFICANCE
    }

    fn passes(&self) -> Passes {
        Passes {
            passed: self.passed,
            runs: self.scored,
        }
    }

    fn rate(&self) -> Option<f64> {
        if self.scored == 0 {
            return None;
        }
        Some(self.passed as f64 / self.scored as f64)
    }

    /// Such as `2/3`.
    pub fn fraction(&self) -> String {
        if self.scored == 0 {
            return "–".into();
        }
        format!("{}/{}", self.passed, self.scored)
    }
}

pub struct TaskChange<'a> {
    pub task: &'a Task<'a>,
    pub change: Change,
    pub before: Score,
    pub after: Score,
    /// The run to look at: a failing one if there is any.
    pub run: &'a Summary,
}

impl<'a> TaskChange<'a> {
    pub fn of(task: &'a Task<'a>) -> Self {
        let before = Score::of(&task.baseline);
        let after = Score::of(&task.runs);
        let first = task.runs.first().or(task.baseline.first());
        let first = *first.expect("a task is made for a run");
        Self {
            task,
            change: Change::between(&before, &after),
            before,
            after,
            run: task.failing().next().unwrap_or(first),
        }
    }

    /// `None` unless the task is scored in both batches.
    pub fn rate_change(&self) -> Option<f64> {
        Some(self.after.rate()? - self.before.rate()?)
    }
}
