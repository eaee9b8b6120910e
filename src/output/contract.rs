//! The JSON that scripts rely on: `summary.json`, `show --json` and `diff --json`. `docs/json.md` describes it.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::analysis::blame::Blame;
use crate::analysis::comparison::{Change, Comparison, Score};
use crate::analysis::diff::{Diff, Match};
use crate::analysis::findings::Finding;
use crate::analysis::report::Report;
use crate::analysis::rollups::Rollups;
use crate::analysis::statistics::{Estimate, Percentiles};
use crate::analysis::summary::Summary;
use crate::analysis::suspects::Suspect;
use crate::model::units::milliseconds;
use crate::model::{Kind, Notice, Notices, Run, Timing, Totals, Warning};
use crate::payload::links;
use crate::redact::Text;

pub const MARK: &str = "{\"generator\":\"tracesite\"";

/// A list that is written as it is made.
struct Each<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

#[derive(Serialize)]
struct TotalsJson {
    input_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
    cache_write_1h_tokens: u64,
    output_tokens: u64,
    model_calls: u64,
    failed_model_calls: u64,
    tool_calls: u64,
    failed_tool_calls: u64,
    cost_usd: f64,
    unpriced_calls: u64,
    calls_without_usage: u64,
    undercounted_calls: u64,
    lost_records: u64,
}

fn totals(totals: &Totals) -> TotalsJson {
    let Totals {
        usage,
        model_calls,
        failed_model_calls,
        tool_calls,
        failed_tool_calls,
        unpriced_calls,
        calls_without_usage,
        undercounted_calls,
        lost_records,
        ..
    } = *totals;
    TotalsJson {
        input_tokens: usage.input(),
        cache_read_tokens: usage.cache_read,
        cache_write_tokens: usage.cache_write(),
        cache_write_1h_tokens: usage.cache_write_1h,
        output_tokens: usage.output,
        model_calls,
        failed_model_calls,
        tool_calls,
        failed_tool_calls,
        cost_usd: totals.cost.usd(),
        unpriced_calls,
        calls_without_usage,
        undercounted_calls,
        lost_records,
    }
}

#[derive(Serialize)]
struct RunJson<'a, S> {
    id: &'a str,
    name: &'a str,
    page: String,
    format: &'a str,
    files: &'a [Text],
    task: Option<&'a str>,
    passed: Option<bool>,
    score: Option<f64>,
    models: Vec<&'a str>,
    active_ms: Option<f64>,
    totals: TotalsJson,
    warnings: &'a [Warning],
    findings: &'a [Finding],
    failure: &'a Option<Blame>,
    suspects: &'a [Suspect],
    #[serde(skip_serializing_if = "Option::is_none")]
    spans: Option<S>,
}

fn run<'a, S>(run: &'a Summary, suspects: &'a [Suspect], spans: Option<S>) -> RunJson<'a, S> {
    RunJson {
        id: &run.id,
        name: &run.name,
        page: links::run(run),
        format: &run.format,
        files: &run.files,
        task: run.about.task.as_deref(),
        passed: run.about.passed,
        score: run.about.score,
        models: run.model_names(),
        active_ms: run.active.map(milliseconds),
        totals: totals(&run.totals),
        warnings: &run.warnings,
        findings: &run.findings,
        failure: &run.blame,
        suspects,
        spans,
    }
}

#[derive(Serialize)]
struct SpanJson<'a> {
    span_id: &'a str,
    parent_span_id: Option<&'a str>,
    name: &'a str,
    kind: Kind,
    target: &'a str,
    start_time_unix_nano: Option<String>,
    duration_ms: Option<f64>,
    self_ms: Option<f64>,
    times_inferred: bool,
    error: bool,
    recovered: bool,
    unfinished: bool,
    turn: u32,
    step: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<Value>,
}

fn span(run: &Run, row: usize) -> SpanJson<'_> {
    let (span, node) = (&run.spans[row], &run.nodes[row]);
    SpanJson {
        span_id: &span.id,
        parent_span_id: (row > 0).then(|| &*run.spans[node.parent as usize].id),
        name: &span.name,
        kind: span.kind,
        target: &span.target,
        start_time_unix_nano: run.duration(row).map(|_| span.start.to_string()),
        duration_ms: run.duration(row).map(milliseconds),
        self_ms: run.self_time(row).map(milliseconds),
        times_inferred: span.timing == Timing::Inferred,
        error: span.failed(),
        recovered: node.recovered,
        unfinished: span.unfinished,
        turn: span.turn,
        step: span.step,
        call: span.call.as_ref().map(|call| {
            json!({
                "model": call.model(),
                "attempt": call.attempt,
                "finish_reason": call.finish_reason,
                "first_token_ms": call.first_token.map(milliseconds),
                "input_tokens": call.reported.input.get().and(call.usage()).map(|usage| usage.input()),
                "cache_read_tokens": call.reported.cache_read.get(),
                "cache_write_tokens": call.reported.cache_write.get(),
                "output_tokens": call.reported.output.get(),
                "cost_usd": call.cost().map(|cost| cost.usd()),
            })
        }),
    }
}

#[derive(Serialize)]
struct TaskJson<'a> {
    task: &'a str,
    change: Change,
    baseline: Score,
    candidate: Score,
    page: String,
    diff: Option<String>,
    suspects: &'a [Suspect],
}

#[derive(Serialize)]
struct ComparisonJson<T> {
    baseline_totals: TotalsJson,
    baseline_timing: Value,
    pass_rate_change: Option<Value>,
    cost_drivers: Vec<Value>,
    tasks: T,
}

fn timing(rollups: &Rollups) -> Value {
    let percentiles = |values: Option<Percentiles>| {
        values.map(|Percentiles { p50, p95 }| json!({ "p50": milliseconds(p50), "p95": milliseconds(p95) }))
    };
    json!({
        "first_token_ms": percentiles(rollups.first_token),
        "first_tokens_recorded": rollups.first_tokens_recorded,
        "model_call_ms": percentiles(rollups.latency),
        "run_ms": percentiles(rollups.run_time),
    })
}

fn comparison<'a>(report: &'a Report, comparison: &'a Comparison) -> impl Serialize {
    let tasks = comparison.tasks.iter().map(|task| TaskJson {
        task: &task.task.name,
        change: task.change,
        baseline: task.before,
        candidate: task.after,
        page: links::run(&report.runs[task.run]),
        diff: links::main_diff(report, task.run),
        suspects: report.suspects_of(task.run),
    });
    let interval = |Estimate {
                        mean: change,
                        low,
                        high,
                    }| json!({ "change": change, "low": low, "high": high, "tasks": comparison.paired_tasks });
    ComparisonJson {
        baseline_totals: totals(&comparison.baseline.totals),
        baseline_timing: timing(&comparison.baseline),
        pass_rate_change: comparison.pass_rate.map(interval),
        cost_drivers: comparison
            .drivers
            .iter()
            .map(|part| json!({ "driver": part.driver, "usd": part.amount.usd(), "tasks": part.tasks }))
            .collect(),
        tasks: Each(tasks),
    }
}

#[derive(Serialize)]
struct NoticeJson<'a> {
    file: &'a str,
    message: String,
}

fn notices(notices: &[Notice]) -> Vec<NoticeJson<'_>> {
    notices
        .iter()
        .map(|notice| NoticeJson {
            file: &notice.file,
            message: notice.message(),
        })
        .collect()
}

fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(64 << 10, out);
    serde_json::to_writer(&mut out, value)?;
    out.write_all(b"\n")?;
    out.flush()
}

pub fn write_summary(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct SummaryJson<'a, R, C> {
        generator: &'static str,
        schema: u32,
        content: &'static str,
        secrets_hidden: usize,
        totals: TotalsJson,
        timing: Value,
        problems: Vec<NoticeJson<'a>>,
        cautions: Vec<NoticeJson<'a>>,
        skipped: Vec<NoticeJson<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        comparison: Option<C>,
        runs: R,
    }
    let Notices {
        problems,
        cautions,
        skipped,
        secrets,
    } = report.notices;
    let summary = SummaryJson {
        generator: "tracesite",
        schema: 1,
        content: report.content.name(),
        secrets_hidden: *secrets,
        totals: totals(&report.rollups.totals),
        timing: timing(&report.rollups),
        problems: notices(problems),
        cautions: notices(cautions),
        skipped: notices(skipped),
        comparison: report
            .comparison
            .as_ref()
            .map(|compared| comparison(report, compared)),
        runs: Each(
            report
                .batch()
                .iter()
                .enumerate()
                .map(|(index, summary)| run::<()>(summary, report.suspects_of(index), None)),
        ),
    };
    write(out, &summary)
}

pub fn write_runs(
    runs: &[(Summary, Run)],
    notices: &Notices,
    out: &mut dyn Write,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct ShowJson<'a, R> {
        totals: TotalsJson,
        problems: Vec<NoticeJson<'a>>,
        runs: R,
    }
    let each = runs.iter().map(|(summary, whole)| {
        run(
            summary,
            &[],
            Some(Each(whole.rows().map(move |row| span(whole, row)))),
        )
    });
    let sum = runs.iter().map(|(summary, _)| summary.totals).sum();
    write(
        out,
        &ShowJson {
            totals: totals(&sum),
            problems: self::notices(&notices.problems),
            runs: Each(each),
        },
    )
}

pub fn write_diff(
    diff: &Diff,
    [a, b]: [&Run; 2],
    suspects: &[Suspect],
    out: &mut dyn Write,
) -> io::Result<()> {
    let divergence = |index: usize| {
        let line = &diff.lines[index];
        let (in_a, in_b) = (
            line.a.map(|row| &a.spans[row].id),
            line.b.map(|row| &b.spans[row].id),
        );
        json!({ "position": index + 1, "kind": line.kind, "span_id_a": in_a, "span_id_b": in_b })
    };
    let value = json!({
        "same": diff.count(Match::Same),
        "changed": diff.count(Match::Changed),
        "only_a": diff.count(Match::OnlyA),
        "only_b": diff.count(Match::OnlyB),
        "first_divergence": diff.first_divergence().map(divergence),
        "by_index": { "positions": diff.positions, "mismatches": diff.mismatches },
        "approximate": diff.is_approximate,
        "suspects": suspects,
    });
    write(out, &value)
}
