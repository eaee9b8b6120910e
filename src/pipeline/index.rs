//! Writes the files that describe the whole batch. The index goes last, since it is what leads to
//! the rest.

use anyhow::Result;
use serde::Serialize;

use super::calls_files::CallsFiles;
use super::outcome::Outcome;
use super::run_pages::Runs;
use crate::analysis::comparison::Comparison;
use crate::analysis::cost_change::CostSplits;
use crate::analysis::pairs::Pairs;
use crate::analysis::report::{Report, Suspects};
use crate::analysis::rollups::Rollups;
use crate::analysis::tasks::Task;
use crate::archive::AddedDiff;
use crate::model::{Notices, hash_value};
use crate::output::cache::Job;
use crate::output::live::PageState;
use crate::output::store::Store;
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

/// What the index shows beside the runs.
#[derive(Serialize)]
pub struct Remarks<'a> {
    pub notices: &'a Notices,
    /// Markdown.
    pub notes: String,
    pub added_diffs: &'a [AddedDiff],
}

pub fn write(
    runs: &Runs,
    conclusions: &Conclusions,
    remarks: &Remarks,
) -> Result<(Outcome, PageState)> {
    let key = hash_value(&("index", runs.cache_keys(), remarks));
    let (outcome, stamp) = runs.context.cache.memo(key, |job| {
        let calls = CallsFiles::of(runs);
        let report = report(runs, conclusions, remarks, calls.names());
        let stamp = write_files(&report, &calls, &runs.context.cache.store, job)?;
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
    remarks: &'a Remarks,
    calls_files: Vec<String>,
) -> Report<'a> {
    let tasks = conclusions.tasks;
    let baseline_runs = &runs.baseline.summaries;
    let rollups = Rollups::of(&runs.current.summaries, runs.current.lost_records);
    let mut comparison = None;
    if !baseline_runs.is_empty() {
        let baseline = Rollups::of(baseline_runs, runs.baseline.lost_records);
        let splits = &conclusions.cost_splits;
        comparison = Some(Comparison::of(tasks, baseline, &rollups, splits));
    }
    Report {
        runs: &runs.current.summaries,
        baseline_runs,
        rollups,
        tasks,
        comparison,
        suspects: &conclusions.suspects,
        pairs: &conclusions.pairs,
        notices: remarks.notices,
        notes: &remarks.notes,
        added_diffs: remarks.added_diffs,
        calls_files,
    }
}

/// Returns the index's stamp.
fn write_files(report: &Report, calls: &CallsFiles, store: &Store, job: &Job) -> Result<u64> {
    let render_index = || {
        let data = payload::index::page(report, &|name, content| job.write_chunk(name, content));
        templates::index::page(report, &data)
    };
    let (index, exported) = rayon::join(render_index, || write_exports(report, calls, store, job));
    exported?;
    job.write(PATH.into(), &index.html);
    Ok(index.stamp)
}

fn write_exports(report: &Report, calls: &CallsFiles, store: &Store, job: &Job) -> Result<()> {
    rayon::scope(|scope| {
        scope.spawn(|_| {
            job.write_rendered("runs.csv".into(), &|out| csv::write_runs(report.runs, out));
        });
        scope.spawn(|_| {
            job.write_rendered("summary.json".into(), &|out| {
                json::write_summary(report, out)
            });
        });
        scope.spawn(|_| {
            job.write("summary.md".into(), &markdown::summary(report));
            for (path, script) in payload::related::files(report) {
                job.write(path, &script);
            }
        });
        calls.write(store, job)
    })
}
