//! A batch in a few sentences, bad news first. They open the terminal's report, the index and
//! `summary.md`. What stands between backticks is from the traces.

use super::changes::{Change, TaskChange};
use super::comparison::Comparison;

use super::quote::quoted;
use super::report::Report;
use super::statistics::Estimate;
use crate::layout::split_folder;
use crate::model::units::{dollars, grouped, plural};
use crate::model::{Money, Totals, WarningKind};
use crate::redact::shorten;

const MOST_NAMES: usize = 3;
const NAME_CHARS: usize = 40;

pub struct Headline {
    /// What became of the tasks. Empty if there is no baseline and nothing is amiss.
    pub tasks: String,
    pub is_bad: bool,
    /// Empty if there is no baseline.
    pub cost: String,
}

impl Headline {
    pub fn of(report: &Report) -> Self {
        let mut sentences = Vec::new();
        sentences.extend(crashed(report));
        if let Some(comparison) = &report.comparison {
            sentences.extend(unseen_and_new(comparison));
        }
        sentences.extend(ambiguous_scores(report));
        let unread = report.notices.unread_files().into_iter();
        let unread: Vec<&str> = unread.map(|path| split_folder(path).1).collect();
        sentences.extend(listed("Not read in full", "file", &unread));

        let Some(comparison) = &report.comparison else {
            return Self {
                is_bad: !sentences.is_empty(),
                tasks: sentences.join(" "),
                cost: String::new(),
            };
        };
        let has_regressed = comparison.count(Change::Regressed) > 0 || comparison.has_rate_fallen();
        let is_bad = has_regressed || !sentences.is_empty();
        if has_regressed || sentences.is_empty() {
            sentences.insert(0, changes(comparison, "No task regressed"));
        } else {
            sentences.push(changes(comparison, "No other task regressed"));
        }
        Self {
            tasks: sentences.join(" "),
            is_bad,
            cost: cost(comparison, &report.rollups.totals),
        }
    }

    pub fn line(&self) -> String {
        let line = format!("{} {}", self.tasks, self.cost);
        line.trim_end().to_owned()
    }
}

fn changes(comparison: &Comparison, all_is_well: &str) -> String {
    let Some(pass_rate) = comparison.pass_rate else {
        return "No task has a verdict on both sides.".into();
    };
    let regressed = comparison.count(Change::Regressed);
    let mut clauses = Vec::new();

    if regressed > 0 {
        clauses.push(format!("{} regressed", plural(regressed, "task")));
    } else if comparison.has_rate_fallen() {
        let points = -pass_rate.mean * 100.0;
        clauses.push(format!(
            "The pass rate fell {points:.0} points, which is more than chance. \
             No task regressed on its own"
        ));
    } else {
        clauses.push(all_is_well.into());
    }

    for change in [Change::Fixed, Change::Flaky, Change::Unscored] {
        let count = comparison.count(change);
        let verb = match (change, count) {
            (_, 0) => continue,
            (Change::Fixed, 1) => "was",
            (Change::Fixed, _) => "were",
            (_, 1) => "is",
            _ => "are",
        };
        let count = grouped(count as u64);
        clauses.push(format!("{count} {verb} {}", change.name()));
    }
    clauses.join(", ") + "."
}

fn crashed(report: &Report) -> Option<String> {
    let tasks = report.crashed_tasks();
    let names: Vec<&str> = tasks.iter().map(|failed| &**failed.name).collect();
    let runs = report.rollups.crashed;
    if runs > names.len() {
        let label = format!("Crashed: {} of", plural(runs, "run"));
        return Some(format!("{label} {}.", counted("task", &names)));
    }
    listed("Crashed", "task", &names)
}

fn ambiguous_scores(report: &Report) -> Option<String> {
    let unscored = report.runs.iter().filter(|run| run.about.passed.is_none());
    let mut warnings = unscored
        .flat_map(|run| &run.warnings)
        .filter(|warning| warning.kind == WarningKind::AmbiguousScore);
    let keys = quoted(&warnings.next()?.example);
    let runs = plural(1 + warnings.count(), "run");
    Some(format!(
        "Unscored: {runs}, until `verdicts.score` in the config names one of {keys}."
    ))
}

fn unseen_and_new(comparison: &Comparison) -> Vec<String> {
    let lost = names(comparison, |task| task.after.lost_verdicts > 0);
    let missing = names(comparison, |task| task.change == Change::Missing);
    let new = names(comparison, |task| task.is_new_and_failing());
    let sentences = [
        listed("Verdict lost", "task", &lost),
        listed("Missing", "task", &missing),
        listed("New and failing", "task", &new),
    ];
    sentences.into_iter().flatten().collect()
}

fn names<'a>(comparison: &'a Comparison, is_meant: fn(&TaskChange) -> bool) -> Vec<&'a str> {
    let meant = comparison.tasks.iter().filter(|task| is_meant(task));
    meant.map(|task| &*task.task.name).collect()
}

fn listed(label: &str, noun: &str, names: &[&str]) -> Option<String> {
    if names.is_empty() {
        return None;
    }
    Some(format!("{label}: {}.", counted(noun, names)))
}

/// Such as "5 tasks (`a`, `b`, `c` and 2 more)".
fn counted(noun: &str, names: &[&str]) -> String {
    let (shown, rest) = names.split_at(names.len().min(MOST_NAMES));
    let shown: Vec<String> = shown
        .iter()
        .map(|name| quoted(&shorten(name, NAME_CHARS)))
        .collect();
    let mut list = shown.join(", ");
    if !rest.is_empty() {
        list += &format!(" and {} more", grouped(rest.len() as u64));
    }
    format!("{} ({list})", plural(names.len(), noun))
}

/// `after` is the batch's own totals.
fn cost(comparison: &Comparison, after: &Totals) -> String {
    let before = &comparison.baseline.totals;
    if before.priced_calls == 0 || after.priced_calls == 0 {
        return "Cost cannot be compared: one side has no priced call.".into();
    }
    let change = cost_change(comparison);
    match left_out(comparison, after) {
        None => format!("Cost {change}."),
        Some(unknown) => format!("Cost, as far as it is known, {change}. Not compared: {unknown}."),
    }
}

fn cost_change(comparison: &Comparison) -> String {
    let change = comparison.compared_change().0;
    let mut drivers = comparison.active_drivers();
    let Some(main) = drivers.find(|driver| driver.amount.0.signum() == change.signum()) else {
        return "did not change".into();
    };

    let verb = if change > 0 { "rose" } else { "fell" };
    let size = dollars(Money(change.abs()));
    let part = dollars(Money(main.amount.0.abs()));
    let cause = format!("{} {}", main.name(), main.place());
    if main.amount.0.abs() > change.abs() {
        format!("{verb} {size}; the largest cause is {part} of {cause}")
    } else {
        format!("{verb} {size}, of which {part} is {cause}")
    }
}

/// What keeps the drivers from covering all of the change, if anything does.
pub fn left_out(comparison: &Comparison, after: &Totals) -> Option<String> {
    let unrecorded = &comparison.unrecorded;
    let mut sides = Vec::new();
    sides.extend(gaps(after, unrecorded.after, "batch"));
    sides.extend(gaps(
        &comparison.baseline.totals,
        unrecorded.before,
        "baseline",
    ));
    if sides.is_empty() {
        return None;
    }
    Some(sides.join("; "))
}

fn gaps(totals: &Totals, unrecorded_runs: u64, side: &str) -> Option<String> {
    let counts = [
        (totals.unpriced_calls, "unpriced call", ""),
        (totals.undercounted_calls, "call", " not fully logged"),
        (unrecorded_runs, "run", " with no usage"),
        (totals.lost_records, "unreadable record", ""),
    ];
    let mut gaps = Vec::new();
    for (count, noun, remark) in counts {
        if count > 0 {
            gaps.push(plural(count, noun) + remark);
        }
    }
    if gaps.is_empty() {
        return None;
    }
    Some(format!("{} in the {side}", gaps.join(" and ")))
}

pub fn pass_rate(comparison: &Comparison) -> Option<String> {
    let Estimate { mean, low, high } = comparison.pass_rate?;
    Some(format!(
        "Pass rate {} points (95% interval {} to {}) over {} in both batches.",
        points(mean),
        points(low),
        points(high),
        plural(comparison.paired_tasks, "task")
    ))
}

fn points(rate: f64) -> String {
    format!("{:+.1}", rate * 100.0).replace('-', "−")
}
