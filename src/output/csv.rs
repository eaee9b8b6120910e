//! `runs.csv` and `calls.csv`. An unknown figure is an empty cell.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use serde::Serialize;

use crate::analysis::summary::Summary;
use crate::model::units::{iso_time, milliseconds};
use crate::model::{Call, Counters, Money, Run};
use crate::payload::links;

pub const RUNS_HEADER: &str = "run_id,name,task,verdict,score,file,models,start,active_ms,\
    model_calls,failed_model_calls,tool_calls,failed_tool_calls,\
    input_tokens,cache_read_tokens,cache_write_tokens,output_tokens,cost_usd,is_lower_bound,page\n";

#[derive(Serialize)]
struct RunRow<'a> {
    run_id: Inert<'a>,
    name: Inert<'a>,
    task: Inert<'a>,
    verdict: &'static str,
    score: Option<f64>,
    file: Inert<'a>,
    models: Inert<'a>,
    start: String,
    active_ms: Option<f64>,
    model_calls: Option<u64>,
    failed_model_calls: u64,
    tool_calls: u64,
    failed_tool_calls: u64,
    tokens: Counters,
    cost_usd: Option<f64>,
    is_lower_bound: bool,
    page: String,
}

pub const CALLS_HEADER: &str = "run_id,task,span_id,turn,step,attempt,requested_model,model,\
    start,duration_ms,first_token_ms,finish_reason,error,\
    input_tokens,cache_read_tokens,cache_write_tokens,output_tokens,cost_usd\n";

#[derive(Serialize)]
struct CallRow<'a> {
    run_id: Inert<'a>,
    task: Inert<'a>,
    span_id: Inert<'a>,
    turn: u32,
    step: u32,
    attempt: u16,
    requested_model: Inert<'a>,
    model: Inert<'a>,
    start: String,
    duration_ms: Option<f64>,
    first_token_ms: Option<f64>,
    finish_reason: Inert<'a>,
    error: Option<Inert<'a>>,
    tokens: Counters,
    cost_usd: Option<f64>,
}

pub fn write_runs(runs: &[Summary], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(RUNS_HEADER.as_bytes())?;
    write_rows(runs.iter().map(run_row), out)
}

fn run_row(run: &Summary) -> RunRow<'_> {
    let totals = &run.totals;
    RunRow {
        run_id: Inert::new(&*run.id),
        name: Inert::new(&*run.name),
        task: Inert::new(run.about.task_name()),
        verdict: run.verdict(),
        score: run.about.score,
        file: Inert::new(&*run.files[0]),
        models: Inert::new(run.model_names().join(" ")),
        start: iso_time(run.start),
        active_ms: run.active.map(milliseconds),
        model_calls: totals.known_model_calls(),
        failed_model_calls: totals.failed_model_calls,
        tool_calls: totals.tool_calls,
        failed_tool_calls: totals.failed_tool_calls,
        tokens: totals.counters(),
        cost_usd: totals.known_usd(),
        is_lower_bound: totals.cost_is_lower_bound(),
        page: links::run(run),
    }
}

/// The lines of `calls.csv` for these rows of a run.
pub fn calls(run: &Run, rows: Range<usize>) -> String {
    let rows = rows.filter_map(|row| Some(call_row(run, row, run.spans[row].call.as_ref()?)));
    let mut lines = Vec::new();
    write_rows(rows, &mut lines).expect("writing to memory does not fail");
    String::from_utf8(lines).expect("the cells are text")
}

fn call_row<'a>(run: &'a Run, row: usize, call: &'a Call) -> CallRow<'a> {
    let span = &run.spans[row];
    CallRow {
        run_id: Inert::new(&*run.id),
        task: Inert::new(run.about.task_name()),
        span_id: Inert::new(&*span.id),
        turn: span.turn,
        step: span.step,
        attempt: call.attempt,
        requested_model: Inert::new(&*call.requested),
        model: Inert::new(&**call.model()),
        start: iso_time(span.start),
        duration_ms: run.duration(row).map(milliseconds),
        first_token_ms: call.first_token.map(milliseconds),
        finish_reason: Inert::new(&*call.finish_reason),
        error: span
            .failure
            .as_ref()
            .map(|failure| Inert::new(failure.line())),
        tokens: call.counters(),
        cost_usd: call.cost().map(Money::usd),
    }
}

fn write_rows(rows: impl Iterator<Item: Serialize>, out: impl Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(out);
    for row in rows {
        writer.serialize(row)?;
    }
    writer.flush()
}

/// Trace text that a spreadsheet will not take for a formula, even one that splits the line at
/// semicolons.
#[derive(Serialize)]
struct Inert<'a>(Cow<'a, str>);

impl<'a> Inert<'a> {
    fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        if !text.split(';').any(is_formula) {
            return Self(text);
        }
        let mut inert = String::new();
        for cell in text.split_inclusive(';') {
            if is_formula(cell) {
                inert.push('\'');
            }
            inert.push_str(cell);
        }
        Self(Cow::Owned(inert))
    }
}

fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches([' ', '"']);
    cell.starts_with(['=', '+', '-', '@'])
}
