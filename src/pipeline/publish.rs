//! Writes the files that describe the whole batch. The index goes last, since it is what leads to the rest.

use std::io::{self, Write};

use anyhow::Result;

use super::joined::Joined as Batch;
use super::pages::RunPages;
use super::{Compared, Outcome};
use crate::analysis::comparison::{Change, Comparison};
use crate::analysis::drivers::CostSplit;
use crate::analysis::report::Report;
use crate::analysis::rollups::Rollups;
use crate::analysis::suspects::Suspect;
use crate::analysis::tasks::{Pair, Task};
use crate::model::{Map, hash, hash_value};
use crate::output::cache::Job;
use crate::output::store::Damaged;
use crate::output::{contract, csv, markdown};
use crate::{payload, templates};

/// What the stages between the run pages and the index have found. It all follows from the runs and the settings.
pub struct Findings<'a> {
    pub tasks: &'a [Task],
    pub suspects: &'a Map<usize, Vec<Suspect>>,
    pub shares: &'a Map<usize, CostSplit>,
    pub pairs: &'a [Pair],
    pub pairs_without_page: &'a [Pair],
}

pub fn write_index(batch: &Batch, pages: &RunPages, findings: &Findings) -> Result<Outcome> {
    let notes = batch.notes.clone();
    batch.cache.memo(
        hash(("index", &pages.keys, hash_value(&batch.notices), &notes)),
        |job| {
            let runs = &pages.runs;
            let report = Report {
                runs,
                rollups: Rollups::of(&runs[..runs.partition_point(|run| !run.is_baseline)]),
                tasks: findings.tasks,
                comparison: batch
                    .has_baseline()
                    .then(|| Comparison::of(findings.tasks, runs, findings.shares)),
                suspects: findings.suspects,
                pairs: findings.pairs,
                pairs_without_page: findings.pairs_without_page,
                main_pair: findings
                    .pairs
                    .iter()
                    .rev()
                    .map(|pair| (pair.b, *pair))
                    .collect(),
                notices: &batch.notices,
                notes: &notes,
                content: batch.settings.content,
            };
            let render = || {
                templates::index::page(
                    &report,
                    &payload::index::page(&report, &|name, content| job.write_chunk(name, content)),
                )
            };
            let (index, exported) =
                rayon::join(render, || write_exports(&report, batch, pages, job));
            exported?;
            job.write("index.html".into(), &index.html);
            Ok(outcome(&report, index.stamp))
        },
    )
}

fn write_exports(report: &Report, batch: &Batch, pages: &RunPages, job: &Job) -> Result<()> {
    let is_damaged = std::sync::atomic::AtomicBool::new(false);
    let calls = |out: &mut dyn Write| {
        out.write_all(csv::CALLS_HEADER.as_bytes())?;
        pages.calls.iter().flatten().try_for_each(|&blob| {
            let lines = batch
                .cache
                .store
                .get::<String>(blob)
                .inspect_err(|_| is_damaged.store(true, std::sync::atomic::Ordering::Relaxed));
            out.write_all(lines.map_err(io::Error::other)?.as_bytes())
        })
    };
    rayon::scope(|scope| {
        scope.spawn(|_| job.write_rendered("calls.csv".into(), &calls));
        scope.spawn(|_| {
            job.write_rendered("runs.csv".into(), &|out| {
                csv::write_runs(report.batch(), out)
            })
        });
        scope.spawn(|_| {
            job.write_rendered("summary.json".into(), &|out| {
                contract::write_summary(report, out)
            })
        });
        scope.spawn(|_| {
            job.write_rendered("summary.md".into(), &|out| {
                markdown::write_summary(report, out)
            })
        });
        payload::related::files(report)
            .into_iter()
            .for_each(|(path, script)| job.write(path, &script));
    });
    if is_damaged.into_inner() {
        Err(Damaged.into())
    } else {
        Ok(())
    }
}

fn outcome(report: &Report, index_stamp: u64) -> Outcome {
    let totals = report.rollups.totals;
    let compared = report.comparison.as_ref().map(|comparison| Compared {
        baseline: comparison.baseline.totals,
        regressed: comparison.count(Change::Regressed),
        scored_on_both_sides: comparison.paired_tasks,
        sentences: format!(
            "{} {}",
            comparison.tasks_sentence(),
            comparison.cost_sentence(&totals)
        ),
    });
    Outcome {
        runs: report.rollups.runs,
        totals,
        compared,
        pairs_without_page: report.pairs_without_page.len(),
        index_stamp,
    }
}
