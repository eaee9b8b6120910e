//! `summary.md`, for a job summary or a pull request. Trace text is only ever inside a code span, where Markdown,
//! HTML, mentions and links all stay text.

use std::io::{self, Write};

use crate::analysis::comparison::{Change, Comparison};
use crate::analysis::quote::quoted;
use crate::analysis::report::Report;
use crate::analysis::rollups::Rollups;
use crate::analysis::statistics::Percentiles;
use crate::model::units::{self, grouped, plural};

pub const MARK: &str = "<!-- tracesite -->";
/// Lists are cut to this length, which keeps the file within the size of a pull request's comment.
const MOST_ITEMS: usize = 10;

pub fn write_summary(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{MARK}\n## Agent runs\n")?;
    if let Some(comparison) = &report.comparison {
        writeln!(
            out,
            "**{}** {}",
            comparison.tasks_sentence(),
            comparison.cost_sentence(&report.rollups.totals)
        )?;
        writeln!(
            out,
            "{}\n",
            comparison.pass_rate_sentence().unwrap_or_default()
        )?;
    }
    figures(report, out)?;
    let clusters = report.clusters();
    let title = if report.comparison.is_some() {
        "Regressions"
    } else {
        "Failures"
    };
    section(out, title, clusters.iter(), |cluster| {
        let cause = cluster
            .suspect
            .map(|suspect| format!(", {} side: {}", suspect.side.name(), suspect.pattern));
        let task = |&(name, run): &(&crate::redact::Text, usize)| {
            format!(
                "{} {}",
                quoted(name),
                report
                    .suspects_of(run)
                    .first()
                    .map_or("", |suspect| &suspect.reason)
            )
        };
        format!(
            "**{}**{}{}",
            plural(cluster.tasks.len(), "task"),
            cause.unwrap_or_default(),
            list(cluster.tasks.iter(), "  ", task)
        )
    })?;
    if let Some(comparison) = &report.comparison {
        changes(comparison, out)?;
    }
    section(
        out,
        "Findings",
        report.rollups.findings.iter(),
        |(rule, found)| format!("{}: {}", rule.title(), plural(found.len(), "run")),
    )?;
    section(
        out,
        "Unreadable files",
        report.notices.problems.iter(),
        |problem| format!("{}: {}", quoted(&problem.file), quoted(&problem.message())),
    )
}

fn figures(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let percentiles = |values: Option<Percentiles>| {
        values.map_or("not recorded".into(), |values| {
            [values.p50, values.p95].map(units::duration).join(" / ")
        })
    };
    let row = |rollups: &Rollups| {
        let passed = if rollups.scored == 0 {
            "unscored".into()
        } else {
            format!("{} of {}", rollups.passed, rollups.scored)
        };
        let (totals, runs) = (&rollups.totals, grouped(rollups.runs as u64));
        [
            runs,
            passed,
            units::cost(totals),
            units::tokens(totals),
            percentiles(rollups.latency),
            percentiles(rollups.first_token),
        ]
        .join(" | ")
    };
    writeln!(
        out,
        "| | Runs | Passed | Cost | Tokens | Model call P50 / P95 | First token P50 / P95 |\n|---|--:|--:|--:|--:|--:|--:|"
    )?;
    writeln!(out, "| This batch | {} |", row(&report.rollups))?;
    report
        .comparison
        .iter()
        .try_for_each(|comparison| writeln!(out, "| Baseline | {} |", row(&comparison.baseline)))
}

fn changes(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    for (change, title) in [
        (Change::Fixed, "Fixed"),
        (Change::Flaky, "Flaky"),
        (Change::Unscored, "Unscored"),
        (Change::Missing, "Missing"),
    ] {
        let tasks: Vec<_> = comparison
            .tasks
            .iter()
            .filter(|task| task.change == change)
            .collect();
        section(out, title, tasks.into_iter(), |task| {
            format!(
                "{} {} → {}",
                quoted(&task.task.name),
                task.before.fraction(),
                task.after.fraction()
            )
        })?;
    }
    let drivers: Vec<_> = comparison
        .drivers
        .iter()
        .filter(|part| part.amount.0 != 0)
        .collect();
    section(out, "What changed the cost", drivers.into_iter(), |part| {
        format!(
            "{} {} {}",
            units::signed_dollars(part.amount),
            part.driver.name(part.amount),
            part.place()
        )
    })
}

fn section<T>(
    out: &mut dyn Write,
    title: &str,
    items: impl ExactSizeIterator<Item = T>,
    line: impl Fn(T) -> String,
) -> io::Result<()> {
    if items.len() == 0 {
        Ok(())
    } else {
        writeln!(out, "\n### {title}\n{}", list(items, "", line))
    }
}

fn list<T>(
    items: impl ExactSizeIterator<Item = T>,
    indent: &str,
    line: impl Fn(T) -> String,
) -> String {
    let more = (items.len() > MOST_ITEMS).then(|| format!("and {} more", items.len() - MOST_ITEMS));
    items
        .take(MOST_ITEMS)
        .map(line)
        .chain(more)
        .map(|line| format!("\n{indent}- {line}"))
        .collect()
}
