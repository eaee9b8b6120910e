//! `summary.json`.

use std::io::{self, Write};

use serde::Serialize;

use super::parts::{Each, NoticeJson, RunJson, TotalsJson, write};
use crate::analysis::blame::{Culprit, Ending};
use crate::analysis::changes::{Change, Score, TaskChange};
use crate::analysis::comparison::Comparison;
use crate::analysis::drivers::Driver;
use crate::analysis::failure_groups::FailureGroup;
use crate::analysis::headline::Headline;
use crate::analysis::report::Report;
use crate::analysis::rollups::Rollups;
use crate::analysis::statistics::Percentiles;
use crate::analysis::suspects::Suspect;
use crate::model::units::milliseconds;
use crate::payload::links;

/// How the file begins.
pub const MARK: &str = "{\"generator\":\"tracesite\"";

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct SummaryJson<'a, Runs> {
    generator: &'static str,
    schema: u32,
    content: &'static str,
    secrets_hidden: usize,
    headline: String,
    totals: TotalsJson,
    timing: TimingJson,
    problems: Vec<NoticeJson<'a>>,
    cautions: Vec<NoticeJson<'a>>,
    skipped: Vec<NoticeJson<'a>>,
    calls_files: &'a [String],
    failure_groups: Vec<FailureGroupJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<ComparisonJson<'a>>,
    runs: Runs,
}

pub fn write_summary(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let notices = report.notices;
    let comparison = report.comparison.as_ref();
    let runs = report.runs.iter();
    let summary = SummaryJson {
        generator: "tracesite",
        schema: SCHEMA,
        content: report.content().name(),
        secrets_hidden: notices.secrets,
        headline: Headline::of(report).line(),
        totals: TotalsJson::of(&report.rollups.totals),
        timing: TimingJson::of(&report.rollups),
        problems: NoticeJson::each_of(&notices.problems),
        cautions: NoticeJson::each_of(&notices.cautions),
        skipped: NoticeJson::each_of(&notices.skipped),
        calls_files: &report.calls_files,
        failure_groups: report
            .failure_groups()
            .iter()
            .map(FailureGroupJson::of)
            .collect(),
        comparison: comparison.map(|comparison| ComparisonJson::of(comparison, report)),
        runs: Each(runs.map(|run| RunJson::of(run, report.suspects_of(run)))),
    };
    write(out, &summary)
}

#[derive(Serialize)]
struct FailureGroupJson<'a> {
    kind: Ending,
    reason: &'a str,
    side: Culprit,
    suspected: bool,
    runs: Vec<&'a str>,
}

impl<'a> FailureGroupJson<'a> {
    fn of(group: &FailureGroup<'a>) -> Self {
        Self {
            kind: group.cause.kind,
            reason: group.cause.reason,
            side: group.cause.side,
            suspected: group.cause.is_suspected,
            runs: group.runs.iter().map(|run| &*run.id).collect(),
        }
    }
}

#[derive(Serialize)]
struct TimingJson {
    first_token_ms: Option<PercentilesJson>,
    first_tokens_recorded: u64,
    model_call_ms: Option<PercentilesJson>,
    run_ms: Option<PercentilesJson>,
}

impl TimingJson {
    fn of(rollups: &Rollups) -> Self {
        Self {
            first_token_ms: rollups.first_token.map(PercentilesJson::of),
            first_tokens_recorded: rollups.first_tokens_recorded,
            model_call_ms: rollups.latency.map(PercentilesJson::of),
            run_ms: rollups.run_time.map(PercentilesJson::of),
        }
    }
}

#[derive(Serialize)]
struct PercentilesJson {
    p50: f64,
    p95: f64,
}

impl PercentilesJson {
    fn of(times: Percentiles) -> Self {
        Self {
            p50: milliseconds(times.p50),
            p95: milliseconds(times.p95),
        }
    }
}

#[derive(Serialize)]
struct ComparisonJson<'a> {
    baseline_totals: TotalsJson,
    baseline_timing: TimingJson,
    pass_rate_change: Option<PassRateJson>,
    cost_drivers: Vec<DriverJson>,
    uncompared_usd: f64,
    tasks: Vec<TaskJson<'a>>,
}

#[derive(Serialize)]
struct PassRateJson {
    change: f64,
    low: f64,
    high: f64,
    tasks: usize,
}

#[derive(Serialize)]
struct DriverJson {
    driver: Driver,
    usd: f64,
    tasks: usize,
}

impl<'a> ComparisonJson<'a> {
    fn of(comparison: &'a Comparison, report: &'a Report) -> Self {
        let pass_rate_change = comparison.pass_rate.map(|estimate| PassRateJson {
            change: estimate.mean,
            low: estimate.low,
            high: estimate.high,
            tasks: comparison.paired_tasks,
        });
        let cost_drivers = comparison.drivers.iter().map(|driver| DriverJson {
            driver: driver.driver,
            usd: driver.amount.usd(),
            tasks: driver.tasks,
        });
        let change = report.rollups.totals.cost - comparison.baseline.totals.cost;
        let tasks = comparison.tasks.iter();
        Self {
            baseline_totals: TotalsJson::of(&comparison.baseline.totals),
            baseline_timing: TimingJson::of(&comparison.baseline),
            pass_rate_change,
            cost_drivers: cost_drivers.collect(),
            uncompared_usd: (change - comparison.compared_change()).usd(),
            tasks: tasks.map(|task| TaskJson::of(task, report)).collect(),
        }
    }
}

#[derive(Serialize)]
struct TaskJson<'a> {
    task: &'a str,
    change: Change,
    baseline: &'a Score,
    candidate: &'a Score,
    page: String,
    diff: Option<String>,
    suspects: &'a [Suspect],
}

impl<'a> TaskJson<'a> {
    fn of(task: &'a TaskChange, report: &'a Report) -> Self {
        Self {
            task: &task.task.name,
            change: task.change,
            baseline: &task.before,
            candidate: &task.after,
            page: links::run(task.run),
            diff: links::main_diff(report, task.run),
            suspects: report.suspects_of(task.run),
        }
    }
}
