//! `show --json`.

use std::io::{self, Write};

use serde::Serialize;

use super::parts::{Each, NoticeJson, RunJson, TotalsJson, write};
use crate::analysis::summary::Summary;
use crate::model::units::milliseconds;
use crate::model::{Call, Kind, Money, Notices, Run, Timing, Totals};

#[derive(Serialize)]
struct ShowJson<'a, Runs> {
    totals: TotalsJson,
    problems: Vec<NoticeJson<'a>>,
    runs: Runs,
}

#[derive(Serialize)]
struct RunWithSpans<'a, Spans> {
    #[serde(flatten)]
    run: RunJson<'a>,
    spans: Spans,
}

pub fn write_runs(
    runs: &[(Summary, Run)],
    notices: &Notices,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut totals: Totals = runs.iter().map(|(summary, _)| summary.totals).sum();
    totals.lost_records = totals.lost_records.max(notices.lost_records());
    let with_spans = runs.iter().map(|(summary, run)| RunWithSpans {
        run: RunJson::of(summary, &[]),
        spans: Each(run.rows().map(|row| SpanJson::of(run, row))),
    });
    let json = ShowJson {
        totals: TotalsJson::of(&totals),
        problems: NoticeJson::each_of(&notices.problems),
        runs: Each(with_spans),
    };
    write(out, &json)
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
    call: Option<CallJson<'a>>,
}

impl<'a> SpanJson<'a> {
    fn of(run: &'a Run, row: usize) -> Self {
        let span = &run.spans[row];
        let node = &run.nodes[row];
        let parent = &run.spans[node.parent as usize];
        let duration = run.duration(row);
        Self {
            span_id: &span.id,
            parent_span_id: (row > 0).then_some(&parent.id),
            name: &span.name,
            kind: span.kind,
            target: &span.target,
            start_time_unix_nano: duration.is_some().then(|| span.start.to_string()),
            duration_ms: duration.map(milliseconds),
            self_ms: run.self_time(row).map(milliseconds),
            times_inferred: span.timing == Timing::Inferred,
            error: span.failed(),
            recovered: node.recovered,
            unfinished: span.unfinished,
            turn: span.turn,
            step: span.step,
            call: span.call.as_deref().map(CallJson::of),
        }
    }
}

#[derive(Serialize)]
struct CallJson<'a> {
    model: &'a str,
    attempt: u16,
    finish_reason: &'a str,
    first_token_ms: Option<f64>,
    input_tokens: Option<u64>,
    cache_read_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cost_usd: Option<f64>,
}

impl<'a> CallJson<'a> {
    fn of(call: &'a Call) -> Self {
        let counters = call.counters();
        Self {
            model: call.model(),
            attempt: call.attempt,
            finish_reason: &call.finish_reason,
            first_token_ms: call.first_token.map(milliseconds),
            input_tokens: counters.input,
            cache_read_tokens: counters.cache_read,
            cache_write_tokens: counters.cache_write,
            output_tokens: counters.output,
            cost_usd: call.cost().map(Money::usd),
        }
    }
}
