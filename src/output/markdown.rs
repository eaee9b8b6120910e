//! `summary.md`, for a job summary or a pull request. Trace text is only ever inside a code span,
//! where Markdown, HTML, mentions and links all stay text.

use crate::analysis::changes::{Change, TaskChange};
use crate::analysis::comparison::Comparison;
use crate::analysis::cost_change::CostDriver;
use crate::analysis::quote::quoted;
use crate::analysis::report::{Cluster, Report};
use crate::analysis::rollups::{Rollups, percentiles};
use crate::model::Notice;
use crate::model::units::{self, grouped, plural};

pub const MARK: &str = "<!-- tracesite -->";

/// Lists are cut to this length, which keeps the file within the size of a pull request's comment.
const MOST_ITEMS: usize = 10;

const TABLE_HEAD: &str = "\
    | | Runs | Passed | Cost | Tokens | Model call P50 / P95 | First token P50 / P95 |\n\
    |---|--:|--:|--:|--:|--:|--:|\n";

pub fn summary(report: &Report) -> String {
    let mut text = format!("{MARK}\n## Agent runs\n\n");
    let clusters = report.clusters();
    let clusters = clusters.iter().map(|cluster| cluster_item(cluster, report));
    match &report.comparison {
        Some(comparison) => {
            text += &headline(comparison, report);
            text += TABLE_HEAD;
            text += &table_row("This batch", &report.rollups);
            text += &table_row("Baseline", &comparison.baseline);
            text += &section("Regressions", clusters);
            text += &changes(comparison);
        }
        None => {
            text += TABLE_HEAD;
            text += &table_row("This batch", &report.rollups);
            text += &section("Failures", clusters);
        }
    }
    let findings = report.rollups.findings.iter();
    text += &section(
        "Findings",
        findings.map(|(rule, found)| format!("{}: {}", rule.title(), plural(found.len(), "run"))),
    );
    text + &section(
        "Unreadable files",
        report.notices.problems.iter().map(problem_item),
    )
}

fn headline(comparison: &Comparison, report: &Report) -> String {
    let tasks = comparison.tasks_sentence();
    let cost = comparison.cost_sentence(&report.rollups.totals);
    let pass_rate = comparison.pass_rate_sentence().unwrap_or_default();
    format!("**{tasks}** {cost}\n{pass_rate}\n\n")
}

fn table_row(label: &str, rollups: &Rollups) -> String {
    let passed = match rollups.scored {
        0 => "unscored".into(),
        scored => format!("{} of {scored}", rollups.passed),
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

fn cluster_item(cluster: &Cluster, report: &Report) -> String {
    let mut item = format!("**{}**", plural(cluster.tasks.len(), "task"));
    if let Some(suspect) = cluster.suspect {
        item += &format!(", {} side: {}", suspect.side.name(), suspect.pattern);
    }
    let tasks = cluster.tasks.iter();
    let tasks =
        tasks.map(|task| format!("{} {}", quoted(task.name), report.likely_cause(task.run)));
    item + &list(tasks, "  ")
}

fn changes(comparison: &Comparison) -> String {
    let titles = [
        (Change::Fixed, "Fixed"),
        (Change::Flaky, "Flaky"),
        (Change::Unscored, "Unscored"),
        (Change::Missing, "Missing"),
    ];
    let mut text = String::new();
    for (change, title) in titles {
        text += &section(title, comparison.tasks_with(change).map(task_item));
    }
    text + &section(
        "What changed the cost",
        comparison.active_drivers().map(driver_item),
    )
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
    let list = list(items, "");
    if list.is_empty() {
        return list;
    }
    format!("\n### {title}\n{list}\n")
}

/// Each item has a line break before it.
fn list(mut items: impl Iterator<Item = String>, indent: &str) -> String {
    let mut text = String::new();
    for item in items.by_ref().take(MOST_ITEMS) {
        text += &format!("\n{indent}- {item}");
    }
    let more = items.count();
    if more > 0 {
        text += &format!("\n{indent}- and {more} more");
    }
    text
}
