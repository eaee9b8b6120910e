//! `runs.csv` and `calls.csv`. An unknown figure is an empty cell.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use serde::Serialize;

use crate::analysis::summary::Summary;
use crate::model::Run;
use crate::model::units::{iso_time, milliseconds};
use crate::payload::links;

pub const RUNS_HEADER: &str = "run_id,name,task,verdict,score,file,models,start,active_ms,model_calls,failed_model_calls,\
    tool_calls,failed_tool_calls,input_tokens,cache_read_tokens,cache_write_tokens,output_tokens,cost_usd,is_lower_bound,page\n";
pub const CALLS_HEADER: &str = "run_id,task,span_id,turn,step,attempt,requested_model,model,start,duration_ms,first_token_ms,\
    finish_reason,error,input_tokens,cache_read_tokens,cache_write_tokens,output_tokens,cost_usd\n";

/// Trace text that a spreadsheet will not take for a formula, even one that splits the line at semicolons.
fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = |piece: &str| {
        piece
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@'])
    };
    if !text.split(';').any(is_formula) {
        return text.into();
    }
    text.split(';')
        .map(|piece| format!("{}{piece}", if is_formula(piece) { "'" } else { "" }))
        .collect::<Vec<_>>()
        .join(";")
        .into()
}

fn write_rows(rows: impl Iterator<Item: Serialize>, out: impl Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(out);
    rows.into_iter().try_for_each(|row| writer.serialize(row))?;
    writer.flush()
}

pub fn write_runs(runs: &[Summary], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(RUNS_HEADER.as_bytes())?;
    let rows = runs.iter().map(|run| {
        let totals = &run.totals;
        (
            (
                inert(&run.id),
                inert(&run.name),
                inert(run.about.task_name()),
                run.verdict(),
                run.about.score,
                inert(&run.files[0]),
            ),
            (
                inert(&run.model_names().join(" ")).into_owned(),
                iso_time(run.start),
                run.active.map(milliseconds),
            ),
            (
                totals.known_model_calls(),
                totals.failed_model_calls,
                totals.tool_calls,
                totals.failed_tool_calls,
            ),
            totals.counters(),
            (
                totals.known_usd(),
                totals.cost_is_lower_bound(),
                links::run(run),
            ),
        )
    });
    write_rows(rows, out)
}

/// The lines of `calls.csv` for these rows of a run.
pub fn calls(run: &Run, rows: Range<usize>) -> String {
    let rows = rows.filter_map(|row| {
        let (span, call) = (&run.spans[row], run.spans[row].call.as_ref()?);
        let (reported, error) = (
            call.reported,
            span.failure
                .as_ref()
                .map(|failure| inert(&failure.line()).into_owned()),
        );
        let input = reported
            .input
            .get()
            .and(call.usage())
            .map(|usage| usage.input());
        Some((
            (
                inert(&run.id),
                inert(run.about.task_name()),
                inert(&span.id),
                span.turn,
                span.step,
                call.attempt,
            ),
            (
                inert(&call.requested),
                inert(call.model()),
                iso_time(span.start),
                run.duration(row).map(milliseconds),
            ),
            (
                call.first_token.map(milliseconds),
                inert(&call.finish_reason),
                error,
            ),
            [
                input,
                reported.cache_read.get(),
                reported.cache_write.get(),
                reported.output.get(),
            ],
            call.cost().map(|cost| cost.usd()),
        ))
    });
    let mut lines = Vec::new();
    write_rows(rows, &mut lines)
        .ok()
        .and_then(|()| String::from_utf8(lines).ok())
        .expect("rows of text are written to memory")
}
