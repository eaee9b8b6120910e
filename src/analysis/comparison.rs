//! A batch against its baseline: which tasks changed, what changed the bill, and how to say so.

use std::cmp::Reverse;

use super::changes::{Change, TaskChange};
use super::cost_change::{CostDriver, CostSplits};
use super::drivers::Driver;
use super::rollups::Rollups;
use super::statistics::{Estimate, paired_interval};
use super::summary::Summary;
use super::tasks::Task;
use crate::model::units::{dollars, plural};
use crate::model::{Money, Totals};

pub struct Comparison<'a> {
    pub baseline: Rollups<'a>,
    /// By their change, and the largest drop first.
    pub tasks: Vec<TaskChange<'a>>,
    /// The largest first.
    pub drivers: Vec<CostDriver<'a>>,
    /// The change in pass rate over the tasks that are scored in both batches.
    pub pass_rate: Option<Estimate>,
    pub paired_tasks: usize,
}

impl<'a> Comparison<'a> {
    pub fn of(tasks: &'a [Task<'a>], baseline: &'a [Summary], splits: &CostSplits) -> Self {
        let mut changes: Vec<_> = tasks.iter().map(TaskChange::of).collect();
        changes.sort_by(|one, other| {
            let by_rate = f64::total_cmp(
                &one.rate_change().unwrap_or(0.0),
                &other.rate_change().unwrap_or(0.0),
            );
            one.change.cmp(&other.change).then(by_rate)
        });
        let differences: Vec<f64> = changes.iter().filter_map(TaskChange::rate_change).collect();

        let mut drivers =
            Vec::from(Driver::ALL.map(|driver| CostDriver::of(driver, tasks, splits)));
        drivers.sort_by_key(|driver| Reverse(driver.amount.0.abs()));
        Self {
            baseline: Rollups::of(baseline),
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

    pub fn tasks_sentence(&self) -> String {
        if self.paired_tasks == 0 {
            return "No task has a verdict on both sides.".into();
        }
        let mut clauses = vec![match self.count(Change::Regressed) {
            0 => "No task regressed".into(),
            count => format!("{} regressed", plural(count, "task")),
        }];
        for change in [Change::Fixed, Change::Flaky, Change::Unscored] {
            let count = self.count(change);
            let verb = match (change, count) {
                (_, 0) => continue,
                (Change::Fixed, 1) => "was",
                (Change::Fixed, _) => "were",
                (_, 1) => "is",
                _ => "are",
            };
            clauses.push(format!("{count} {verb} {}", change.name()));
        }
        clauses.join(", ") + "."
    }

    /// `after` is the batch's own totals.
    pub fn cost_sentence(&self, after: &Totals) -> String {
        let before = &self.baseline.totals;
        if before.priced_calls == 0 || after.priced_calls == 0 {
            return "Cost cannot be compared: one side has no priced call.".into();
        }
        let subject = what_is_compared(before, after);
        let change = (after.cost - before.cost).0;
        let mut drivers = self.active_drivers();
        let Some(main) = drivers.find(|driver| driver.amount.0.signum() == change.signum()) else {
            return format!("{subject} did not change.");
        };

        let verb = if change > 0 { "rose" } else { "fell" };
        let size = dollars(Money(change.abs()));
        let part = dollars(Money(main.amount.0.abs()));
        let cause = format!("{} {}", main.name(), main.place());
        if main.amount.0.abs() > change.abs() {
            format!("{subject} {verb} {size}; the largest cause is {part} of {cause}.")
        } else {
            format!("{subject} {verb} {size}, of which {part} is {cause}.")
        }
    }

    pub fn pass_rate_sentence(&self) -> Option<String> {
        let Estimate { mean, low, high } = self.pass_rate?;
        Some(format!(
            "Pass rate {} points (95% interval {} to {}) over {} scored on both sides.",
            points(mean),
            points(low),
            points(high),
            plural(self.paired_tasks, "task")
        ))
    }
}

fn what_is_compared(before: &Totals, after: &Totals) -> &'static str {
    if before.unpriced_calls + after.unpriced_calls > 0 {
        "The cost of the priced calls"
    } else if before.tokens_are_lower_bound() || after.tokens_are_lower_bound() {
        "The logged cost"
    } else {
        "Cost"
    }
}

fn points(rate: f64) -> String {
    format!("{:+.1}", rate * 100.0).replace('-', "−")
}
