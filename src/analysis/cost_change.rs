//! What changed a batch's bill: each driver's part, added up over the tasks.

use super::changes::TaskChange;
use super::drivers::{Contribution, CostSplit, Driver};
use super::pairs::Pair;
use super::summary::Summary;
use super::tasks::Task;
use crate::model::units::plural;
use crate::model::{Map, Money, RunKey, Set};

/// The split of each of the [`cost_pairs`], by its run B.
pub type CostSplits = Map<RunKey, CostSplit>;

/// The runs whose costs are set against each other. A task's other runs are a change in the task
/// set.
pub fn cost_pairs<'a>(task: &Task<'a>) -> impl Iterator<Item = Pair<'a>> {
    std::iter::zip(&task.baseline, &task.runs).map(|(a, b)| Pair { a, b })
}

pub struct CostDriver<'a> {
    pub driver: Driver,
    pub amount: Money,
    /// The runs that it changed, the largest change in its direction first.
    pub runs: Vec<RunPart<'a>>,
    /// How many tasks have a real part in it.
    pub tasks: usize,
    /// The call that it typically starts from, unless that is the first.
    from_call: Option<usize>,
}

/// One run's part in a driver.
pub struct RunPart<'a> {
    pub run: &'a Summary,
    pub contribution: Contribution,
    task_index: usize,
}

impl<'a> CostDriver<'a> {
    pub fn of(driver: Driver, tasks: &[TaskChange<'a>], splits: &CostSplits) -> Self {
        let mut runs = Vec::new();
        for (task_index, task) in tasks.iter().enumerate() {
            for (run, contribution) in contributions(driver, task, splits) {
                if contribution.amount != Money(0) {
                    runs.push(RunPart {
                        run,
                        contribution,
                        task_index,
                    });
                }
            }
        }
        let amount: Money = runs.iter().map(|part| part.contribution.amount).sum();
        let size = |part: &RunPart| part.contribution.amount.0 * amount.0.signum();
        runs.sort_by_key(|part| -size(part));

        // Noise gives nearly every run a sliver. The real parts are within a factor of ten of an
        // even share.
        let least = amount.0.abs() / (10 * runs.len().max(1) as i128);
        let real = &runs[..runs.partition_point(|part| size(part) > least)];
        let tasks: Set<usize> = real.iter().map(|part| part.task_index).collect();
        let from_call = match driver {
            Driver::MoreCalls => None,
            _ => median_start(real).filter(|&call| call > 1),
        };
        Self {
            driver,
            amount,
            tasks: tasks.len(),
            from_call,
            runs,
        }
    }

    pub fn name(&self) -> &'static str {
        self.driver.name(self.amount)
    }

    /// Such as "from call 5 in 100 tasks".
    pub fn place(&self) -> String {
        let tasks = plural(self.tasks, "task");
        match self.from_call {
            Some(call) => format!("from call {call} in {tasks}"),
            None => format!("in {tasks}"),
        }
    }
}

fn contributions<'a>(
    driver: Driver,
    change: &TaskChange<'a>,
    splits: &CostSplits,
) -> Vec<(&'a Summary, Contribution)> {
    let task = change.task;
    let paired = task.runs.len().min(task.baseline.len());
    let mut contributions = Vec::new();
    if driver == Driver::TaskSet {
        for &added in &task.runs[paired..] {
            contributions.push((added, of_whole_run(added.totals.cost)));
        }
        for &removed in &task.baseline[paired..] {
            contributions.push((removed, of_whole_run(Money(0) - removed.totals.cost)));
        }
    } else {
        for &run in &task.runs[..paired] {
            if let Some(split) = splits.get(&run.key()) {
                contributions.push((run, split[driver].clone()));
            }
        }
    }
    if matches!(driver, Driver::TaskSet | Driver::MoreCalls) {
        contributions.retain(|(_, part)| !may_be_unseen(part.amount, change));
    }
    contributions
}

/// What one side seems to save may be in what could not be read of it, or in its calls of unknown
/// cost.
fn may_be_unseen(amount: Money, change: &TaskChange) -> bool {
    let side_with_less = if amount.0 < 0 {
        &change.after.totals
    } else {
        &change.before.totals
    };
    side_with_less.lost_records + side_with_less.unpriced_calls + side_with_less.unmetered_calls > 0
}

fn of_whole_run(amount: Money) -> Contribution {
    Contribution {
        amount,
        ..Contribution::default()
    }
}

fn median_start(parts: &[RunPart]) -> Option<usize> {
    let mut starts: Vec<_> = parts
        .iter()
        .map(|part| part.contribution.from_call)
        .collect();
    starts.sort_unstable();
    *starts.get(starts.len() / 2)?
}
