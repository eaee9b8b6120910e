//! A batch against its baseline: which tasks changed, and what changed the bill.

use std::cmp::Reverse;

use super::changes::{Change, TaskChange};
use super::cost_change::{CostDriver, CostSplits};
use super::drivers::Driver;
use super::rollups::Rollups;
use super::statistics::{Estimate, paired_interval};

use super::tasks::Task;

use crate::model::{Money, Totals};

pub struct Comparison<'a> {
    pub baseline: Rollups<'a>,
    /// By their change, and the largest drop first.
    pub tasks: Vec<TaskChange<'a>>,
    /// The largest first.
    pub drivers: Vec<CostDriver<'a>>,
    /// The change in pass rate over the tasks that both batches attempted.
    pub pass_rate: Option<Estimate>,
    pub paired_tasks: usize,
}

impl<'a> Comparison<'a> {
    pub fn of(
        tasks: &'a [Task<'a>],
        baseline: Rollups<'a>,
        batch: &Totals,
        splits: &CostSplits,
    ) -> Self {
        let mut changes: Vec<_> = tasks
            .iter()
            .map(|task| TaskChange::of(task, &baseline.totals, batch))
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

    /// Whether the pass rate's interval is wholly below zero.
    pub fn has_rate_fallen(&self) -> bool {
        self.pass_rate.is_some_and(|estimate| estimate.high < 0.0)
    }

    pub fn dropped_tasks(&self) -> usize {
        self.tasks.iter().filter(|task| task.was_dropped()).count()
    }
}
