//! `tracesite build`: writes the site, sums it up in a line, and judges the gates.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::gates;
use super::terminal::{self, BOLD, DIM, RED};
use crate::cli::Build;
use crate::input::local;
use crate::model::units::{self, plural};
use crate::pipeline::{self, Built, Progress, Request, Settings};

pub fn run(options: &Build, config: Option<&Path>) -> Result<ExitCode> {
    let started = Instant::now();
    let settings = Settings::load(config, options.content)?;
    let built = pipeline::build(&request(options)?, &settings, &Progress::on_stderr(), None)?;

    terminal::notices(&built.notices);
    let gates_passed = report(options, &built, started.elapsed());
    if gates_passed {
        Ok(ExitCode::SUCCESS)
    } else {
        Ok(ExitCode::FAILURE)
    }
}

pub fn request(options: &Build) -> Result<Request<'_>> {
    Ok(Request {
        inputs: inputs(options)?,
        baseline: options.baseline.as_deref(),
        results: options.results.as_deref(),
        out: &options.out,
    })
}

fn inputs(options: &Build) -> Result<Vec<PathBuf>> {
    let mut inputs = options.inputs.clone();
    if options.local {
        inputs.extend(local::existing()?);
    }
    if inputs.is_empty() {
        let places = local::places()?;
        let places: Vec<_> = places.iter().map(|place| place.to_string_lossy()).collect();
        bail!(
            "no coding agent has logs in its usual place: {}",
            places.join(", ")
        );
    }
    Ok(inputs)
}

/// Prints the closing lines, and returns whether the gates passed.
pub fn report(options: &Build, built: &Built, elapsed: Duration) -> bool {
    if built.outcome.pairs_without_page > 0 {
        let pairs = plural(built.outcome.pairs_without_page, "pair");
        let note = format!(
            "no diff page for {pairs}; the index gives each one's `tracesite diff` command, \
             or raise `max_diffs`"
        );
        terminal::tell(DIM, "note", note);
    }

    // A closed pipe must not turn a failed gate into a success.
    let _ = print_summary(&options.out, built, elapsed);

    let failures = gates::failures(&options.gates, built);
    for failure in &failures {
        terminal::tell(RED.bold(), "gate failed", failure);
    }
    failures.is_empty()
}

fn print_summary(site: &Path, built: &Built, elapsed: Duration) -> io::Result<()> {
    let mut out = terminal::stdout();
    if !built.outcome.headline.is_empty() {
        writeln!(out, "{}", built.outcome.headline)?;
    }
    let figures = figures(built, elapsed).join(", ");
    let index = site.join("index.html");
    writeln!(out, "{figures}. Open {BOLD}{}{BOLD:#}", index.display())
}

fn figures(built: &Built, elapsed: Duration) -> Vec<String> {
    let mut figures = vec![plural(built.outcome.runs, "run")];

    let totals = &built.outcome.totals;
    if totals.known_usd().is_some() {
        figures.push(units::cost(totals));
    } else {
        figures.push("cost unknown".into());
    }
    if totals.unpriced_calls > 0 {
        figures.push(plural(totals.unpriced_calls, "unpriced call"));
    }

    let notices = &built.notices;
    figures.push(plural(notices.problems.len(), "problem"));
    if !notices.skipped.is_empty() {
        figures.push(format!("{} skipped", plural(notices.skipped.len(), "file")));
    }
    if notices.secrets > 0 {
        figures.push(format!("{} hidden", plural(notices.secrets, "secret")));
    }

    let size = units::bytes(built.size);
    let time = units::duration(elapsed.as_nanos() as u64);
    figures.push(format!("{size} in {time}"));
    figures
}
