//! What became of each task since the baseline.

use serde::Serialize;

use super::statistics::{Passes, is_real_drop};
use super::summary::Summary;
use super::tasks::Task;
use crate::model::Totals;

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
        } else if before.attempts() == 0 || before.scored + after.scored == 0 {
            Self::Unscored
        } else if before.all_passed() && after.all_passed() {
            Self::StillPassing
        } else if before.passed == 0 && after.passed == 0 {
            Self::StillFailing
        } else if after.scored == 0 || before.drops_to(after) {
            Self::Regressed
        } else if after.drops_to(before) {
            Self::Fixed
        } else {
            Self::Flaky
        }
    }
}

/// How a task went in one batch. A run that crashed or lost its verdict did not pass.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Score {
    pub runs: usize,
    pub scored: usize,
    pub passed: usize,
    pub crashed: usize,
    /// Runs that have no verdict, though the baseline's had.
    pub lost_verdicts: usize,
    #[serde(skip)]
    pub totals: Totals,
}

impl Score {
    fn of(runs: &[&Summary], batch: &Totals) -> Self {
        let mut totals: Totals = runs.iter().map(|run| run.totals).sum();
        // Whole runs of the task may be among what the batch lost.
        totals.lost_records = batch.lost_records;
        Self {
            runs: runs.len(),
            scored: runs.iter().filter(|run| run.about.passed.is_some()).count(),
            passed: runs.iter().filter(|run| run.passed()).count(),
            crashed: runs.iter().filter(|run| run.crashed()).count(),
            lost_verdicts: 0,
            totals,
        }
    }

    /// A task may leave other traces beside its scored runs. So a run with no verdict has lost it
    /// only where the baseline had more verdicts.
    fn count_lost_verdicts(&mut self, before: &Self) {
        let shortfall = before.scored.saturating_sub(self.attempts());
        self.lost_verdicts = shortfall.min(self.runs - self.attempts());
    }

    /// The runs that passed, or should have.
    pub fn attempts(&self) -> usize {
        self.scored + self.crashed + self.lost_verdicts
    }

    fn all_passed(&self) -> bool {
        self.passed == self.attempts()
    }

    fn drops_to(&self, other: &Self) -> bool {
        let is_total = self.all_passed() && other.passed == 0;
        is_total || is_real_drop(self.passes(), other.passes())
    }

    fn passes(&self) -> Passes {
        Passes {
            passed: self.passed,
            runs: self.attempts(),
        }
    }

    fn rate(&self) -> Option<f64> {
        if self.attempts() == 0 {
            return None;
        }
        Some(self.passed as f64 / self.attempts() as f64)
    }

    /// Such as `2/3`.
    pub fn fraction(&self) -> String {
        if self.attempts() == 0 {
            return "–".into();
        }
        format!("{}/{}", self.passed, self.attempts())
    }
}

pub struct TaskChange<'a> {
    pub task: &'a Task<'a>,
    pub change: Change,
    pub before: Score,
    pub after: Score,
    /// The run to look at: one that did not pass, if there is any.
    pub run: &'a Summary,
}

impl<'a> TaskChange<'a> {
    /// The totals are those of the two batches.
    pub fn of(task: &'a Task<'a>, baseline: &Totals, batch: &Totals) -> Self {
        let before = Score::of(&task.baseline, baseline);
        let mut after = Score::of(&task.runs, batch);
        after.count_lost_verdicts(&before);

        let runs = task.runs.iter().copied();
        let worst = runs.min_by_key(|run| (!run.failed(), !run.crashed(), run.passed()));
        let run = worst.or(task.baseline.first().copied());
        Self {
            task,
            change: Change::between(&before, &after),
            before,
            after,
            run: run.expect("a task is made for a run"),
        }
    }

    /// `None` unless both batches attempted the task, and one has a verdict for it.
    pub fn rate_change(&self) -> Option<f64> {
        if self.change == Change::Unscored {
            return None;
        }
        Some(self.after.rate()? - self.before.rate()?)
    }

    /// Whether the baseline attempted it, and the batch has no run of it.
    pub fn was_dropped(&self) -> bool {
        self.change == Change::Missing && self.before.attempts() > 0
    }

    pub fn is_new_and_failing(&self) -> bool {
        self.change == Change::New && self.after.passed < self.after.scored
    }
}
