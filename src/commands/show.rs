//! `tracesite show`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use clap::builder::styling::Style;

use super::select::Selection;
use super::terminal::{self, BLUE, BOLD, DIM, GREEN, RED, YELLOW};
use crate::analysis::summary::Summary;
use crate::cli::Show;
use crate::model::BatchLabel;
use crate::model::units::{self, grouped, plural};
use crate::model::{Kind, Run, Totals};
use crate::output::cache::Cache;
use crate::output::contract;
use crate::payload::run::{state, target};
use crate::pipeline::batch::Batch;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::joined::Joined;
use crate::pipeline::reading::Context;
use crate::pipeline::{Progress, Settings};
use crate::redact::{Content, shorten};

pub fn run(options: &Show, config: Option<&Path>) -> Result<()> {
    let (settings, selection) = (
        Settings::load(config, Content::Full)?,
        Selection::parse(&options.input),
    );
    let (inputs, cache) = (
        Inputs::list(
            BatchLabel::Current,
            std::slice::from_ref(&selection.path),
            &[],
        )?,
        Cache::forgetful(None),
    );
    let context = Context {
        settings: &settings,
        cache: &cache,
        progress: &Progress::hidden(),
        wants_text: false,
    };
    let batch = Batch::read(&inputs, context)?;
    let batch = Joined::of(&batch, None, context);
    terminal::notices(&batch.notices);
    let unmapped: Vec<_> = batch
        .notices
        .skipped
        .iter()
        .filter(|notice| !notice.record_types.is_empty())
        .cloned()
        .collect();
    terminal::skipped(&unmapped);
    let summarised = |run: Run| (Summary::of(&run, false), run);
    let runs = selection
        .runs(&batch.plans, 0..batch.plans.len())?
        .into_iter()
        .map(|index| batch.run(index).map(summarised));
    if options.json {
        return Ok(contract::write_runs(
            &runs.collect::<Result<Vec<_>>>()?,
            &batch.notices,
            &mut io::stdout().lock(),
        )?);
    }
    let mut out = terminal::stdout();
    for (index, run) in runs.enumerate() {
        let (summary, run) = run?;
        write!(out, "{}", if index == 0 { "" } else { "\n" })?;
        header(&summary, &mut out)?;
        tree(&run, &mut out)?;
        model_calls(&run, &summary, &mut out)?;
    }
    Ok(out.flush()?)
}

fn header(run: &Summary, out: &mut impl Write) -> io::Result<()> {
    let totals = &run.totals;
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}\n{DIM}{} · {} · {}{DIM:#}",
        run.name, run.id, run.format, run.files[0]
    )?;
    let (spans, errors, active) = (
        plural(run.spans, "span"),
        plural(run.errors, "error"),
        units::known_duration(run.active),
    );
    writeln!(
        out,
        "{} · {spans} · {errors} · time {active} · tokens {} · cost {}",
        run.verdict(),
        units::tokens(totals),
        units::cost(totals)
    )?;
    run.blame.iter().try_for_each(|blame| {
        writeln!(
            out,
            "{RED}Failed on the {} side:{RED:#} {}",
            blame.side.name(),
            blame.reason
        )
    })?;
    run.findings.iter().try_for_each(|finding| {
        writeln!(
            out,
            "{YELLOW}{}:{YELLOW:#} {}",
            finding.rule.title(),
            finding.evidence
        )
    })?;
    run.warnings
        .iter()
        .try_for_each(|warning| writeln!(out, "{DIM}Warning: {}{DIM:#}", warning.message))
}

fn or_dash(figure: Option<String>) -> String {
    figure.unwrap_or_else(|| "–".into())
}

fn tree(run: &Run, out: &mut impl Write) -> io::Result<()> {
    const DEEPEST: usize = 40;
    writeln!(out, "\n{DIM} duration      self  span{DIM:#}")?;
    for (row, span) in run.spans.iter().enumerate() {
        let [duration, own] =
            [run.duration(row), run.self_time(row)].map(|time| or_dash(time.map(units::duration)));
        let (indent, label) = (
            2 * (run.nodes[row].depth as usize).min(DEEPEST),
            &span.label,
        );
        let (style, number) = match span.kind {
            Kind::Model => (
                BLUE,
                span.call
                    .as_ref()
                    .filter(|call| call.attempt > 1)
                    .map(|call| format!(" (attempt {})", call.attempt)),
            ),
            Kind::Tool => (GREEN, None),
            Kind::Turn => (BOLD, Some(format!(" {}", span.turn))),
            Kind::Step => (
                Style::new(),
                Some(format!(" {}", span.step)).filter(|_| &**label == "step"),
            ),
            _ => (Style::new(), None),
        };
        write!(
            out,
            "{duration:>9} {own:>9}  {:indent$}{style}{label}{}{style:#}",
            "",
            number.unwrap_or_default()
        )?;
        Some(target(span))
            .filter(|target| !target.is_empty())
            .map_or(Ok(()), |target| write!(out, "  {}", shorten(target, 80)))?;
        match (state(run, row), &span.failure) {
            ("", _) => writeln!(out)?,
            (state, Some(failure)) => writeln!(
                out,
                "  {RED}[{state}] {}{RED:#}",
                shorten(&failure.line(), 80)
            )?,
            (state, None) => writeln!(out, "  {YELLOW}[{state}]{YELLOW:#}")?,
        }
    }
    Ok(())
}

fn model_calls(run: &Run, summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    if summary.models.is_empty() {
        return Ok(());
    }
    let figures = |totals: &Totals| {
        let counters = totals.counters();
        let tokens = [
            counters.input,
            counters.cache_read,
            counters.cache_write,
            counters.output,
        ]
        .map(|count| or_dash(count.map(grouped)));
        let cost = if totals.has_usage() {
            units::cost(totals)
        } else {
            or_dash(None)
        };
        tokens
            .iter()
            .chain([&cost])
            .map(|figure| format!("{figure:>12}"))
            .collect::<String>()
    };
    writeln!(
        out,
        "\n{DIM}turn step try       input  cache read cache write      output        cost  first token  model, finish reason{DIM:#}"
    )?;
    for (span, call) in run
        .spans
        .iter()
        .filter_map(|span| Some((span, span.call.as_ref()?)))
    {
        let [turn, step, attempt] = [span.turn, span.step, call.attempt.into()]
            .map(|number| or_dash((number > 0).then(|| number.to_string())));
        let line = format!(
            "{turn:>4} {step:>4} {attempt:>3}{} {:>12}  {}  {}",
            figures(&span.totals()),
            or_dash(call.first_token.map(units::duration)),
            call.model(),
            call.finish_reason
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    for (model, used) in &summary.models {
        writeln!(
            out,
            "{BOLD}{:>13}{}{BOLD:#} {:>12}  {}",
            "total",
            figures(&used.totals),
            "",
            if model.is_empty() {
                "unknown model"
            } else {
                model
            }
        )?;
    }
    Ok(())
}
