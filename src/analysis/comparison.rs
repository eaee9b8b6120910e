//! A batch against its baseline: which tasks changed, and what changed the bill.

use serde::Serialize;

use super::drivers::{Contribution, CostSplit, Driver};
use super::rollups::Rollups;
use super::statistics::{Estimate, Passes, chance_of_drop, paired_interval};
use super::summary::Summary;
use super::tasks::{Pair, Task};
use crate::model::units::{dollars, plural};
use crate::model::{Map, Money, Totals};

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
        [
            "regressed",
            "flaky",
            "still failing",
            "fixed",
            "new",
            "missing",
            "unscored",
            "still passing",
        ][self as usize]
    }
}

/// One side of a task.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Score {
    pub runs: usize,
    pub scored: usize,
    pub passed: usize,
    #[serde(skip)]
    pub totals: Totals,
}

pub struct TaskChange<'a> {
    pub task: &'a Task,
    pub change: Change,
    pub before: Score,
    pub after: Score,
    /// The run to look at: a failing one if there is any.
    pub run: usize,
}

pub struct CostDriver {
    pub driver: Driver,
    pub amount: Money,
    /// The runs that it changed, the largest change in its direction first.
    pub runs: Vec<(usize, Contribution)>,
    /// How many tasks have a real part in it, and the call that it typically starts from.
    pub tasks: usize,
    pub from_call: Option<usize>,
}

pub struct Comparison<'a> {
    pub baseline: Rollups<'a>,
    pub tasks: Vec<TaskChange<'a>>,
    /// The largest first.
    pub drivers: Vec<CostDriver>,
    /// The change in pass rate over the tasks scored on both sides, with its 95% interval.
    pub pass_rate: Option<Estimate>,
    pub paired_tasks: usize,
}

impl Score {
    fn of(indexes: &[usize], runs: &[Summary]) -> Self {
        let verdicts = indexes.iter().filter_map(|&index| runs[index].about.passed);
        let totals = indexes.iter().map(|&index| runs[index].totals).sum();
        Self {
            runs: indexes.len(),
            scored: verdicts.clone().count(),
            passed: verdicts.filter(|&passed| passed).count(),
            totals,
        }
    }

    fn rate(&self) -> Option<f64> {
        (self.scored > 0).then(|| self.passed as f64 / self.scored as f64)
    }

    /// Such as `2/3`.
    pub fn fraction(&self) -> String {
        if self.scored == 0 {
            "–".into()
        } else {
            format!("{}/{}", self.passed, self.scored)
        }
    }
}

fn classify(before: &Score, after: &Score) -> Change {
    let is_drop = |from: &Score, to: &Score| {
        from.passed == from.scored && to.passed == 0
            || chance_of_drop(
                Passes {
                    passed: from.passed,
                    runs: from.scored,
                },
                Passes {
                    passed: to.passed,
                    runs: to.scored,
                },
            ) < 0.05 - 1e-12
    };
    match (before.rate(), after.rate()) {
        _ if before.runs == 0 => Change::New,
        _ if after.runs == 0 => Change::Missing,
        (None, _) | (_, None) => Change::Unscored,
        (Some(1.0), Some(1.0)) => Change::StillPassing,
        (Some(0.0), Some(0.0)) => Change::StillFailing,
        _ if is_drop(before, after) => Change::Regressed,
        _ if is_drop(after, before) => Change::Fixed,
        _ => Change::Flaky,
    }
}

/// The runs whose costs are set against each other. A task's other runs are a change in the task set.
pub fn cost_pairs(task: &Task) -> impl Iterator<Item = Pair> {
    task.baseline
        .iter()
        .zip(&task.runs)
        .map(|(&a, &b)| Pair { a, b })
}

impl TaskChange<'_> {
    fn rate_change(&self) -> Option<f64> {
        Some(self.after.rate()? - self.before.rate()?)
    }
}

impl<'a> Comparison<'a> {
    /// `shares` has the split of each of the [`cost_pairs`], by its candidate run.
    pub fn of(tasks: &'a [Task], runs: &'a [Summary], shares: &Map<usize, CostSplit>) -> Self {
        let compare = |task: &'a Task| {
            let (before, after) = (Score::of(&task.baseline, runs), Score::of(&task.runs, runs));
            let run = task
                .failing(runs)
                .chain(task.runs.iter().chain(&task.baseline).copied())
                .next()
                .unwrap_or_default();
            TaskChange {
                task,
                change: classify(&before, &after),
                before,
                after,
                run,
            }
        };
        let mut changes: Vec<_> = tasks.iter().map(compare).collect();
        let drop = |task: &TaskChange| task.rate_change().unwrap_or(0.0);
        changes.sort_by(|a, b| a.change.cmp(&b.change).then(drop(a).total_cmp(&drop(b))));
        let differences: Vec<f64> = changes.iter().filter_map(TaskChange::rate_change).collect();
        let mut drivers: Vec<_> = Driver::ALL
            .into_iter()
            .map(|driver| CostDriver::of(driver, tasks, runs, shares))
            .collect();
        drivers.sort_by_key(|driver| -driver.amount.0.abs());
        let baseline = Rollups::of(&runs[runs.partition_point(|run| !run.is_baseline)..]);
        Self {
            baseline,
            tasks: changes,
            drivers,
            pass_rate: paired_interval(&differences),
            paired_tasks: differences.len(),
        }
    }

    pub fn count(&self, change: Change) -> usize {
        self.tasks
            .iter()
            .filter(|task| task.change == change)
            .count()
    }

    pub fn tasks_sentence(&self) -> String {
        let regressed = match self.count(Change::Regressed) {
            _ if self.paired_tasks == 0 => return "No task has a verdict on both sides.".into(),
            0 => "No task regressed".into(),
            count => format!("{} regressed", plural(count, "task")),
        };
        let clause = |change: Change, [one, many]: [&str; 2]| match self.count(change) {
            0 => String::new(),
            count => format!(
                ", {count} {} {}",
                if count == 1 { one } else { many },
                change.name()
            ),
        };
        let others = [
            (Change::Fixed, ["was", "were"]),
            (Change::Flaky, ["is", "are"]),
            (Change::Unscored, ["is", "are"]),
        ];
        format!(
            "{regressed}{}.",
            others.map(|(change, verbs)| clause(change, verbs)).concat()
        )
    }

    pub fn cost_sentence(&self, totals: &Totals) -> String {
        let (before, after) = (&self.baseline.totals, totals);
        if before.priced_calls == 0 || after.priced_calls == 0 {
            return "Cost cannot be compared: one side has no priced call.".into();
        }
        let change = after.cost - before.cost;
        let subject = match () {
            () if before.unpriced_calls + after.unpriced_calls > 0 => {
                "The cost of the priced calls"
            }
            () if before.tokens_are_lower_bound() || after.tokens_are_lower_bound() => {
                "The logged cost"
            }
            () => "Cost",
        };
        let Some(main) = self
            .drivers
            .iter()
            .find(|driver| change.0 != 0 && driver.amount.0.signum() == change.0.signum())
        else {
            return format!("{subject} did not change.");
        };
        let size = |amount: Money| dollars(Money(amount.0.abs()));
        let verb = if change.0 > 0 { "rose" } else { "fell" };
        let (amount, name) = (size(main.amount), main.driver.name(main.amount));
        let cause = if main.amount.0.abs() > change.0.abs() {
            format!("; the largest cause is {amount} of {name}")
        } else {
            format!(", of which {amount} is {name}")
        };
        format!("{subject} {verb} {}{cause} {}.", size(change), main.place())
    }

    pub fn pass_rate_sentence(&self) -> Option<String> {
        let Estimate { mean, low, high } = self.pass_rate?;
        let [change, low, high] =
            [mean, low, high].map(|rate| format!("{:+.1}", rate * 100.0).replace('-', "−"));
        Some(format!(
            "Pass rate {change} points (95% interval {low} to {high}) over {} scored on both sides.",
            plural(self.paired_tasks, "task")
        ))
    }
}

impl CostDriver {
    fn of(
        driver: Driver,
        tasks: &[Task],
        runs: &[Summary],
        shares: &Map<usize, CostSplit>,
    ) -> Self {
        let mut parts: Vec<(usize, usize, Contribution)> = Vec::new();
        for (number, task) in tasks.iter().enumerate() {
            let paired = task.runs.len().min(task.baseline.len());
            if driver == Driver::TaskSet {
                let whole = |sign: i128| {
                    move |&run: &usize| {
                        (
                            number,
                            run,
                            Contribution {
                                amount: Money(sign * runs[run].totals.cost.0),
                                ..Contribution::default()
                            },
                        )
                    }
                };
                parts.extend(
                    task.runs[paired..]
                        .iter()
                        .map(whole(1))
                        .chain(task.baseline[paired..].iter().map(whole(-1))),
                );
            } else {
                parts.extend(
                    task.runs[..paired]
                        .iter()
                        .filter_map(|run| Some((number, *run, shares.get(run)?[driver].clone()))),
                );
            }
        }
        let amount: Money = parts.iter().map(|(.., share)| share.amount).sum();
        parts.retain(|(.., share)| share.amount.0 != 0);
        parts.sort_by_key(|(.., share)| -share.amount.0 * amount.0.signum());
        // Noise gives nearly every run a sliver. The real parts are within a factor of ten of an even share.
        let least = amount.0.abs() / (10 * parts.len().max(1) as i128);
        let real = || {
            parts
                .iter()
                .filter(|(.., share)| share.amount.0 * amount.0.signum() > least)
        };
        let tasks = real()
            .map(|(task, ..)| task)
            .collect::<crate::model::Set<_>>()
            .len();
        let mut starts: Vec<_> = real().map(|(.., share)| share.from_call).collect();
        starts.sort_unstable();
        let from_call = starts
            .get(starts.len() / 2)
            .copied()
            .flatten()
            .filter(|&call| call > 1 && driver != Driver::MoreCalls);
        Self {
            driver,
            amount,
            tasks,
            from_call,
            runs: parts
                .into_iter()
                .map(|(_, run, share)| (run, share))
                .collect(),
        }
    }

    /// Such as "from call 5 in 100 tasks".
    pub fn place(&self) -> String {
        format!(
            "{}in {}",
            self.from_call
                .map(|call| format!("from call {call} "))
                .unwrap_or_default(),
            plural(self.tasks, "task")
        )
    }
}
