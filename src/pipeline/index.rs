//! Writes the files that describe the whole batch. The index goes last, since it is what leads to
//! the rest.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use super::outcome::Outcome;
use super::run_pages::Runs;
use crate::analysis::comparison::Comparison;
use crate::analysis::cost_change::CostSplits;
use crate::analysis::pairs::Pairs;
use crate::analysis::report::{Report, Suspects};
use crate::analysis::rollups::Rollups;
use crate::analysis::tasks::Task;
use crate::model::{Notices, hash_value};
use crate::output::cache::Job;
use crate::output::live::PageState;
use crate::output::store::Damaged;
use crate::output::{csv, json, markdown};
use crate::{payload, templates};

const PATH: &str = "index.html";

/// What the stages between the run pages and the index have found. It all follows from the runs
/// and the settings, so it is no part of the index's key.
pub struct Conclusions<'a> {
    pub tasks: &'a [Task<'a>],
    pub suspects: Suspects,
    pub cost_splits: CostSplits,
    pub pairs: Pairs<'a>,
}

pub fn write(
    runs: &Runs,
    conclusions: &Conclusions,
    notices: &Notices,
    notes: &[String],
) -> Result<(Outcome, PageState)> {
    let key = hash_value(&("index", runs.cache_keys(), notices, notes));
    let (outcome, stamp) = runs.context.cache.memo(key, |job| {
        let notes = notes.join("\n\n");
        let report = report(runs, conclusions, notices, &notes);
        let stamp = write_files(&report, runs, job)?;
        Ok((Outcome::of(&report), stamp))
    })?;
    let page = PageState {
        path: PATH.into(),
        stamp,
        activity: None,
    };
    Ok((outcome, page))
}

fn report<'a>(
    runs: &'a Runs,
    conclusions: &'a Conclusions,
    notices: &'a Notices,
    notes: &'a str,
) -> Report<'a> {
    let tasks = conclusions.tasks;
    let baseline_runs = &runs.baseline.summaries;
    let rollups = Rollups::of(&runs.current.summaries, runs.current.lost_records);
    let mut comparison = None;
    if !baseline_runs.is_empty() {
        let baseline = Rollups::of(baseline_runs, runs.baseline.lost_records);
        let splits = &conclusions.cost_splits;
        comparison = Some(Comparison::of(tasks, baseline, &rollups.totals, splits));
    }
    Report {
        runs: &runs.current.summaries,
        baseline_runs,
        rollups,
        tasks,
        comparison,
        suspects: &conclusions.suspects,
        pairs: &conclusions.pairs,
        notices,
        notes,
    }
}

/// Returns the index's stamp.
fn write_files(report: &Report, runs: &Runs, job: &Job) -> Result<u64> {
    let render_index = || {
        let data = payload::index::page(report, &|name, content| job.write_chunk(name, content));
        templates::index::page(report, &data)
    };
    let (index, exported) = rayon::join(render_index, || write_exports(report, runs, job));
    exported?;
    job.write(PATH.into(), &index.html);
    Ok(index.stamp)
}

fn write_exports(report: &Report, runs: &Runs, job: &Job) -> Result<()> {
    let is_damaged = AtomicBool::new(false);
    rayon::scope(|scope| {
        scope.spawn(|_| {
            job.write_rendered("calls.csv".into(), &|out| {
                write_calls(runs, &is_damaged, out)
            });
        });
        scope.spawn(|_| {
            job.write_rendered("runs.csv".into(), &|out| csv::write_runs(report.runs, out));
        });
        scope.spawn(|_| {
            job.write_rendered("summary.json".into(), &|out| {
                json::write_summary(report, out)
            });
        });
        job.write("summary.md".into(), &markdown::summary(report));
        for (path, script) in payload::related::files(report) {
            job.write(path, &script);
        }
    });
    if is_damaged.into_inner() {
        return Err(Damaged.into());
    }
    Ok(())
}

/// A failure to write is the job's to report, but a damaged cache calls for a fresh start.
fn write_calls(runs: &Runs, is_damaged: &AtomicBool, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(csv::CALLS_HEADER.as_bytes())?;
    for blob in runs.csv_lines() {
        let Ok(lines) = runs.context.cache.store.get::<String>(blob) else {
            is_damaged.store(true, Ordering::Relaxed);
            return Err(io::Error::other(Damaged));
        };
        out.write_all(lines.as_bytes())?;
    }
    Ok(())
}
