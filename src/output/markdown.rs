//! `summary.md`, for a job summary or a pull request. Trace text is only ever inside a code span,
//! where Markdown, HTML, mentions and links all stay text.

use crate::analysis::changes::{Change, TaskChange};
use crate::analysis::comparison::Comparison;
use crate::analysis::cost_change::CostDriver;
use crate::analysis::failure_groups::FailureGroup;
use crate::analysis::headline::{self, Headline};
use crate::analysis::quote::quoted;
use crate::analysis::report::Report;
use crate::analysis::rollups::{Rollups, percentiles};
use crate::model::units::{self, grouped, plural};
use crate::model::{Notice, Totals};

pub const MARK: &str = "<!-- tracesite -->";

/// Lists are cut to this length, which keeps the file within the size of a pull request's comment.
const MOST_ITEMS: usize = 10;
const MOST_RUNS: usize = 5;

const TABLE_HEAD: &str = "\
    | | Runs | Passed | Cost | Tokens | Model call P50 / P95 | First token P50 / P95 |\n\
    |---|--:|--:|--:|--:|--:|--:|\n";

pub fn summary(report: &Report) -> String {
    let mut text = format!("{MARK}\n## Agent runs\n\n");
    text += &opening(report);
    match &report.comparison {
        Some(comparison) => {
            text += TABLE_HEAD;
            text += &table_row("This batch", &report.rollups);
            text += &table_row("Baseline", &comparison.baseline);
            let regressions = report.regression_groups();
            text += &groups("Regressions", &regressions, "task", report);
            if let Some(failures) = report.failures_beyond(&regressions) {
                text += &groups("All failures", &failures, "run", report);
            }
            text += &changes(comparison);
            text += &cost_drivers(comparison, &report.rollups.totals);
        }
        None => {
            text += TABLE_HEAD;
            text += &table_row("This batch", &report.rollups);
            text += &groups("Failures", &report.failure_groups(), "run", report);
        }
    }
    let findings = report.rollups.findings.iter();
    text += &section(
        "Findings",
        findings.map(|(rule, found)| format!("{}: {}", rule.title(), plural(found.len(), "run"))),
    );
    text + &section(
        "Files not read in full",
        report.notices.unread().map(problem_item),
    )
}

fn opening(report: &Report) -> String {
    let Headline { tasks, cost, .. } = Headline::of(report);
    match &report.comparison {
        Some(comparison) => {
            let pass_rate = headline::pass_rate(comparison).unwrap_or_default();
            format!("**{tasks}** {cost}\n{pass_rate}\n\n")
        }
        None if tasks.is_empty() => String::new(),
        None => format!("**{tasks}**\n\n"),
    }
}

fn table_row(label: &str, rollups: &Rollups) -> String {
    let passed = match rollups.attempts() {
        0 => "unscored".into(),
        attempts => format!("{} of {attempts}", rollups.passed),
    };
    let cells = [
        grouped(rollups.runs as u64),
        passed,
        units::cost(&rollups.totals),
        units::tokens(&rollups.totals),
        percentiles(rollups.latency),
        percentiles(rollups.first_token),
    ];
    format!("| {label} | {} |\n", cells.join(" | "))
}

/// `noun` is what each of their runs stands for.
fn groups<'a>(title: &str, groups: &[FailureGroup<'a>], noun: &str, report: &Report<'a>) -> String {
    section(
        title,
        groups.iter().map(|group| group_item(group, noun, report)),
    )
}

fn group_item<'a>(group: &FailureGroup<'a>, noun: &str, report: &Report<'a>) -> String {
    let cause = &group.cause;
    let mut item = format!("**{}**", plural(group.runs.len(), noun));
    if cause.is_suspected {
        item += ", suspected";
    }
    item += &cause.side.clause();
    let runs = group.runs.iter().map(|run| {
        let item = format!(
            "{} {}",
            quoted(run.task_or_name()),
            report.likely_cause(run)
        );
        item.trim_end().to_owned()
    });
    format!("{item}: {}{}", cause.reason, list(runs, "  ", MOST_RUNS))
}

fn changes(comparison: &Comparison) -> String {
    let new = comparison
        .tasks
        .iter()
        .filter(|task| task.is_new_and_failing());
    let mut text = section("New and failing", new.map(task_item));
    let titles = [
        (Change::Missing, "Missing"),
        (Change::Fixed, "Fixed"),
        (Change::Flaky, "Flaky"),
        (Change::Unscored, "Unscored"),
    ];
    for (change, title) in titles {
        text += &section(title, comparison.tasks_with(change).map(task_item));
    }
    text
}

fn cost_drivers(comparison: &Comparison, totals: &Totals) -> String {
    let mut items: Vec<String> = comparison.active_drivers().map(driver_item).collect();
    if let Some(unknown) = headline::left_out(comparison, totals) {
        items.push(format!("Not compared: {unknown}"));
    }
    section("What changed the cost", items.into_iter())
}

fn task_item(task: &TaskChange) -> String {
    let name = quoted(&task.task.name);
    format!(
        "{name} {} → {}",
        task.before.fraction(),
        task.after.fraction()
    )
}

fn driver_item(driver: &CostDriver) -> String {
    let amount = units::signed_dollars(driver.amount);
    format!("{amount} {} {}", driver.name(), driver.place())
}

fn problem_item(problem: &Notice) -> String {
    format!("{}: {}", quoted(&problem.file), quoted(&problem.message()))
}

/// Nothing if there are no items.
fn section(title: &str, items: impl Iterator<Item = String>) -> String {
    let list = list(items, "", MOST_ITEMS);
    if list.is_empty() {
        return list;
    }
    format!("\n### {title}\n{list}\n")
}

/// Each item has a line break before it.
fn list(mut items: impl Iterator<Item = String>, indent: &str, most: usize) -> String {
    let mut text = String::new();
    for item in items.by_ref().take(most) {
        text += &format!("\n{indent}- {item}");
    }
    let more = items.count();
    if more > 0 {
        text += &format!("\n{indent}- and {more} more");
    }
    text
}
