//! A batch against its baseline: which tasks changed, and what changed the bill.

use std::cmp::Reverse;

use super::changes::{Change, TaskChange};
use super::cost_change::{CostDriver, CostSplits, cost_pairs};
use super::drivers::Driver;
use super::pairs::Pair;
use super::rollups::Rollups;
use super::statistics::{Estimate, is_real_drop, paired_interval};
use super::summary::Summary;

use super::tasks::Task;

use crate::model::{CostDifference, Money, Totals};

pub struct Comparison<'a> {
    pub baseline: Rollups<'a>,
    /// By their change, and the largest drop first.
    pub tasks: Vec<TaskChange<'a>>,
    /// The largest first.
    pub drivers: Vec<CostDriver<'a>>,
    /// The change in pass rate over the tasks that both batches attempted.
    pub pass_rate: Option<Estimate>,
    pub paired_tasks: usize,
    /// Whether more runs crashed than in the baseline, and by more than chance.
    pub have_crashes_risen: bool,
    pub unrecorded: UnrecordedRuns,
}

/// The runs whose logs have no sign of what they used, though their partners' have.
#[derive(Default)]
pub struct UnrecordedRuns {
    pub before: u64,
    pub after: u64,
    /// Those of the batch that did not crash, and so may have used anything.
    pub unexplained: u64,
}

impl UnrecordedRuns {
    fn of(tasks: &[Task]) -> Self {
        let is_unrecorded =
            |run: &Summary| !run.totals.has_usage() && run.totals.undercounted_calls == 0;
        let mut runs = Self::default();
        for Pair { a, b } in tasks.iter().flat_map(cost_pairs) {
            if is_unrecorded(a) && b.totals.has_usage() {
                runs.before += 1;
            }
            if is_unrecorded(b) && a.totals.has_usage() {
                runs.after += 1;
                runs.unexplained += u64::from(!b.crashed());
            }
        }
        runs
    }
}

impl<'a> Comparison<'a> {
    pub fn of(
        tasks: &'a [Task<'a>],
        baseline: Rollups<'a>,
        batch: &Rollups,
        splits: &CostSplits,
    ) -> Self {
        let mut changes: Vec<_> = tasks
            .iter()
            .map(|task| TaskChange::of(task, &baseline.totals, &batch.totals))
            .collect();
        changes.sort_by(|one, other| {
            let by_rate = f64::total_cmp(
                &one.rate_change().unwrap_or(0.0),
                &other.rate_change().unwrap_or(0.0),
            );
            one.change.cmp(&other.change).then(by_rate)
        });
        let differences: Vec<f64> = changes.iter().filter_map(TaskChange::rate_change).collect();

        let mut drivers =
            Vec::from(Driver::ALL.map(|driver| CostDriver::of(driver, &changes, splits)));
        drivers.sort_by_key(|driver| Reverse(driver.amount.0.abs()));
        Self {
            have_crashes_risen: is_real_drop(baseline.judged(), batch.judged()),
            unrecorded: UnrecordedRuns::of(tasks),
            baseline,
            tasks: changes,
            drivers,
            pass_rate: paired_interval(&differences),
            paired_tasks: differences.len(),
        }
    }

    pub fn tasks_with(&self, change: Change) -> impl Iterator<Item = &TaskChange<'a>> {
        self.tasks.iter().filter(move |task| task.change == change)
    }

    pub fn count(&self, change: Change) -> usize {
        self.tasks_with(change).count()
    }

    /// The changes that some task had.
    pub fn changes(&self) -> impl Iterator<Item = Change> {
        Change::ALL
            .into_iter()
            .filter(|&change| self.count(change) > 0)
    }

    /// The drivers that had any part in the change of cost.
    pub fn active_drivers(&self) -> impl Iterator<Item = &CostDriver<'a>> {
        self.drivers
            .iter()
            .filter(|driver| driver.amount != Money(0))
    }

    /// What the drivers add up to.
    pub fn compared_change(&self) -> Money {
        self.drivers.iter().map(|driver| driver.amount).sum()
    }

    /// `after` is the batch's own totals. `None` if nothing can be said of the whole change.
    pub fn cost_difference(&self, after: &Totals) -> Option<CostDifference> {
        if self.unrecorded.before + self.unrecorded.after > 0 {
            return None;
        }
        CostDifference::between(&self.baseline.totals, after)
    }

    /// Whether the pass rate's interval is wholly below zero.
    pub fn has_rate_fallen(&self) -> bool {
        self.pass_rate.is_some_and(|estimate| estimate.high < 0.0)
    }

    pub fn dropped_tasks(&self) -> usize {
        self.tasks.iter().filter(|task| task.was_dropped()).count()
    }
}
