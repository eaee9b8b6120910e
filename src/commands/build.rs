//! `tracesite build`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::gates;
use super::terminal::{self, BOLD, DIM, RED};
use crate::cli::Build;
use crate::model::units::{self, plural};
use crate::pipeline::{self, Built, Progress, Request, Settings};

pub fn run(options: &Build, config: Option<&Path>) -> Result<ExitCode> {
    let started = Instant::now();
    let built = pipeline::build(
        &request(options),
        &Settings::load(config, options.content)?,
        &Progress::on_stderr(),
        None,
    )?;
    terminal::notices(&built.notices);
    Ok(if report(options, &built, started.elapsed()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

pub fn request(options: &Build) -> Request<'_> {
    Request {
        inputs: &options.inputs,
        baseline: options.baseline.as_deref(),
        results: options.results.as_deref(),
        out: &options.out,
    }
}

/// Prints the closing lines, and returns whether the gates passed.
pub fn report(options: &Build, built: &Built, elapsed: Duration) -> bool {
    let (outcome, notices) = (&built.outcome, &built.notices);
    if outcome.pairs_without_page > 0 {
        let count = plural(outcome.pairs_without_page, "pair");
        terminal::tell(
            DIM,
            "note",
            format_args!(
                "no diff page for {count}; the index gives each one's `tracesite diff` command, or raise `max_diffs`"
            ),
        );
    }
    let unless_none = |count: usize, text: String| (count > 0).then_some(text);
    let unpriced = outcome.totals.unpriced_calls as usize;
    let figures = [
        Some(plural(outcome.runs, "run")),
        Some(
            outcome
                .totals
                .known_usd()
                .map_or("cost unknown".into(), |_| units::cost(&outcome.totals)),
        ),
        unless_none(unpriced, plural(unpriced, "unpriced call")),
        Some(plural(notices.problems.len(), "problem")),
        unless_none(
            notices.skipped.len(),
            format!("{} skipped", plural(notices.skipped.len(), "file")),
        ),
        unless_none(
            notices.secrets,
            format!("{} hidden", plural(notices.secrets, "secret")),
        ),
        Some(format!(
            "{} in {}",
            units::bytes(built.size),
            units::duration(elapsed.as_nanos() as u64)
        )),
    ];
    let comparison = outcome
        .compared
        .as_ref()
        .map(|compared| format!("{}\n", compared.sentences))
        .unwrap_or_default();
    let (figures, index) = (
        figures.into_iter().flatten().collect::<Vec<_>>().join(", "),
        options.out.join("index.html"),
    );
    // A closed pipe must not turn a failed gate into a success.
    let _ = writeln!(
        terminal::stdout(),
        "{comparison}{figures}. Open {BOLD}{}{BOLD:#}",
        index.display()
    );
    let failures = gates::failures(&options.gates, built);
    failures
        .iter()
        .for_each(|failure| terminal::tell(RED.bold(), "gate failed", failure));
    failures.is_empty()
}
