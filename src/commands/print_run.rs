//! One run as `show` prints it: what went wrong, the tree, and the model calls.

use std::io::{self, Write};

use clap::builder::styling::Style;

use super::terminal::{BLUE, BOLD, DIM, GREEN, LONGEST_TARGET, RED, YELLOW};
use crate::analysis::blame::Blame;
use crate::analysis::summary::Summary;
use crate::model::units::{self, grouped, plural};
use crate::model::{Call, Check, Kind, Run, Span, Totals};
use crate::redact::{one_line, shorten};

const MOST_CHECKS: usize = 20;
const LONGEST_MESSAGE: usize = 200;
/// Deeper spans are indented no further.
const DEEPEST: usize = 40;

const CALLS_HEADING: &str = "turn step try       input  cache read cache write      output        \
    cost  first token  model, finish reason";

pub fn print(run: &Run, summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    header(summary, out)?;
    writeln!(out, "\n{DIM} duration      self  span{DIM:#}")?;
    for row in run.rows() {
        span_line(run, row, out)?;
    }
    if !summary.breakdown.models.is_empty() {
        model_calls(run, summary, out)?;
    }
    Ok(())
}

fn header(run: &Summary, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", run.name)?;
    writeln!(
        out,
        "{DIM}{} · {} · {}{DIM:#}",
        run.id, run.format, run.files[0]
    )?;
    writeln!(
        out,
        "{} · {} · {} · time {} · tokens {} · cost {}",
        run.verdict(),
        plural(run.spans, "span"),
        plural(run.errors, "error"),
        units::known_duration(run.active),
        units::tokens(&run.totals),
        units::cost(&run.totals)
    )?;
    if let Some(blame) = &run.blame {
        ending(blame, run.failed_checks(), out)?;
    }
    for finding in &run.findings {
        let title = finding.rule.title();
        writeln!(out, "{YELLOW}{title}:{YELLOW:#} {}", finding.evidence)?;
    }
    for warning in &run.warnings {
        writeln!(out, "{DIM}Warning: {}{DIM:#}", warning.message)?;
    }
    for remark in &run.remarks {
        writeln!(out, "{DIM}Note: {}{DIM:#}", remark.message)?;
    }
    Ok(())
}

fn ending(blame: &Blame, failed_checks: &[Check], out: &mut impl Write) -> io::Result<()> {
    let side = blame.side.clause();
    let title = blame.kind.title();
    writeln!(out, "{RED}{title}{side}:{RED:#} {}", blame.reason)?;
    for check in failed_checks.iter().take(MOST_CHECKS) {
        let message = one_line(&check.message, LONGEST_MESSAGE);
        let line = format!("{}  {message}", check.short_name());
        writeln!(out, "  {RED}failed{RED:#} {}", line.trim_end())?;
    }
    if failed_checks.len() > MOST_CHECKS {
        writeln!(out, "  and {} more", failed_checks.len() - MOST_CHECKS)?;
    }
    Ok(())
}

fn span_line(run: &Run, row: usize, out: &mut impl Write) -> io::Result<()> {
    let span = &run.spans[row];
    let duration = or_dash(run.duration(row).map(units::duration));
    let self_time = or_dash(run.self_time(row).map(units::duration));
    let indent = 2 * DEEPEST.min(run.nodes[row].depth as usize);
    write!(out, "{duration:>9} {self_time:>9}  {:indent$}", "")?;

    let style = style(span.kind);
    write!(out, "{style}{}{style:#}", numbered_label(span))?;
    if !span.subject().is_empty() {
        write!(out, "  {}", shorten(span.subject(), LONGEST_TARGET))?;
    }
    match (run.state(row), &span.failure) {
        (None, _) => writeln!(out),
        (Some(state), Some(failure)) => {
            let error = failure.line();
            writeln!(
                out,
                "  {RED}[{state}] {}{RED:#}",
                shorten(&error, LONGEST_TARGET)
            )
        }
        (Some(state), None) => writeln!(out, "  {YELLOW}[{state}]{YELLOW:#}"),
    }
}

fn style(kind: Kind) -> Style {
    match kind {
        Kind::Model => BLUE,
        Kind::Tool => GREEN,
        Kind::Turn => BOLD,
        _ => Style::new(),
    }
}

fn numbered_label(span: &Span) -> String {
    let label = &*span.label;
    let attempt = span.call.as_ref().map_or(0, |call| call.attempt);
    match span.kind {
        Kind::Model if attempt > 1 => format!("{label} (attempt {attempt})"),
        Kind::Turn => format!("{label} {}", span.turn),
        Kind::Step if label == "step" => format!("{label} {}", span.step),
        _ => label.to_owned(),
    }
}

fn model_calls(run: &Run, summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\n{DIM}{CALLS_HEADING}{DIM:#}")?;
    for span in &run.spans {
        if let Some(call) = &span.call {
            writeln!(out, "{}", call_line(span, call).trim_end())?;
        }
    }
    for (model, used) in &summary.breakdown.models {
        let name = if model.is_empty() {
            "unknown model"
        } else {
            model
        };
        let figures = figures(&used.totals);
        writeln!(
            out,
            "{BOLD}{:>13}{figures}{BOLD:#} {:>12}  {name}",
            "total", ""
        )?;
    }
    Ok(())
}

fn call_line(span: &Span, call: &Call) -> String {
    format!(
        "{:>4} {:>4} {:>3}{} {:>12}  {}  {}",
        ordinal(span.turn),
        ordinal(span.step),
        ordinal(call.attempt.into()),
        figures(&span.totals()),
        or_dash(call.first_token.map(units::duration)),
        call.model(),
        call.finish_reason
    )
}

/// The four counters and the cost, in columns.
fn figures(totals: &Totals) -> String {
    let counters = totals.counters();
    let figures = [
        counters.input.map(grouped),
        counters.cache_read.map(grouped),
        counters.cache_write.map(grouped),
        counters.output.map(grouped),
        totals.has_usage().then(|| units::cost(totals)),
    ];
    figures
        .map(|figure| format!("{:>12}", or_dash(figure)))
        .concat()
}

fn ordinal(number: u32) -> String {
    or_dash((number > 0).then(|| number.to_string()))
}

fn or_dash(figure: Option<String>) -> String {
    figure.unwrap_or_else(|| "–".into())
}
