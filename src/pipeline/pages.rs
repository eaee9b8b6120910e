//! Writes the run pages and the diff pages.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

use super::Progress;
use super::joined::Joined as Batch;
use crate::analysis::diff::Diff;
use crate::analysis::summary::Summary;
use crate::analysis::suspects::Suspect;
use crate::analysis::tasks::Pair;
use crate::model::{Blob, Map, hash, hash_value};
use crate::output::cache::Job;
use crate::output::csv;
use crate::output::live::PageState;
use crate::output::site::Site;
use crate::payload::diff::Side;
use crate::payload::{self, links};
use crate::templates;

/// What is left of the runs once their pages are written. Each list has an item for each of the batch's plans.
#[derive(Default)]
pub struct RunPages {
    pub runs: Vec<Summary>,
    /// A hash of all that went into the run.
    pub keys: Vec<u64>,
    /// Its lines of `calls.csv`.
    pub calls: Vec<Vec<Blob>>,
    stamps: Vec<u64>,
}

impl RunPages {
    pub fn states(&self) -> impl Iterator<Item = PageState> {
        let progress = |run: &Summary| Some((run.spans, run.active, run.is_unfinished));
        self.runs
            .iter()
            .zip(&self.stamps)
            .map(move |(run, &stamp)| PageState {
                path: links::run(run),
                stamp,
                progress: progress(run),
            })
    }
}

pub fn write_assets(site: &Site) -> Result<()> {
    templates::assets()
        .iter()
        .try_for_each(|asset| site.put(&asset.path, asset.content))
}

/// Returns the page's stamp.
pub fn write_run(Side { run, summary }: Side, notes: &str, batch: &Batch, job: &Job) -> u64 {
    let data = payload::run::page(
        run,
        summary,
        notes,
        batch.settings.content,
        &|name, content| job.write_chunk(name, content),
    );
    let page = templates::run::page(summary, &data);
    job.write(links::run(summary), &page.html);
    page.stamp
}

pub fn write_runs(batch: &Batch, progress: &Progress) -> Result<RunPages> {
    const CSV_ROWS: usize = 20_000;
    progress.begin(
        "Writing runs",
        batch.plans.iter().map(|plan| plan.spans() as u64).sum(),
    );
    let one = |index: usize| {
        let (plan, notes, is_baseline) = (
            &batch.plans[index],
            batch.plans[index].notes(),
            batch.is_baseline(index),
        );
        let key = hash((batch.settings.key, hash_value(plan), notes, is_baseline));
        let (summary, calls, stamp): (Summary, Vec<Blob>, u64) = batch.cache.memo(key, |job| {
            let run = batch.run(index)?;
            let summary = Summary::of(&run, is_baseline);
            let stamp = write_run(
                Side {
                    run: &run,
                    summary: &summary,
                },
                notes,
                batch,
                job,
            );
            let rows = if is_baseline { 0 } else { run.spans.len() };
            let lines =
                |start: usize| job.store(&csv::calls(&run, start..rows.min(start + CSV_ROWS)));
            Ok((
                summary,
                (0..rows)
                    .into_par_iter()
                    .step_by(CSV_ROWS)
                    .map(lines)
                    .collect(),
                stamp,
            ))
        })?;
        progress.advance(summary.spans as u64);
        anyhow::Ok((summary, (key, (calls, stamp))))
    };
    let (runs, (keys, (calls, stamps))) = (0..batch.plans.len())
        .into_par_iter()
        .with_max_len(16)
        .map(one)
        .collect::<Result<_>>()?;
    Ok(RunPages {
        runs,
        keys,
        calls,
        stamps,
    })
}

/// Returns the page's stamp.
pub fn write_diff(diff: &Diff, sides: [Side; 2], suspects: &[Suspect], job: &Job) -> u64 {
    let data = payload::diff::page(diff, sides, suspects, &|name, content| {
        job.write_chunk(name, content)
    });
    let page = templates::diff::page(diff, sides, suspects, &data);
    job.write(links::diff(sides[0].summary, sides[1].summary), &page.html);
    page.stamp
}

pub fn write_diffs(
    batch: &Batch,
    pages: &RunPages,
    pairs: &[Pair],
    suspects: &Map<usize, Vec<Suspect>>,
    progress: &Progress,
) -> Result<Vec<PageState>> {
    progress.begin("Writing diffs", pairs.len() as u64);
    let mut by_reference = BTreeMap::<usize, Vec<usize>>::new();
    pairs
        .iter()
        .for_each(|pair| by_reference.entry(pair.a).or_default().push(pair.b));
    let of_reference = |(a, others): (usize, Vec<usize>)| {
        let reference = OnceLock::new();
        others.into_par_iter().map(move |b| {
            let (first, second) = (&pages.runs[a], &pages.runs[b]);
            let suspects = suspects
                .get(&b)
                .filter(|_| first.about.passed == Some(true))
                .map_or(&[][..], Vec::as_slice);
            let stamp = batch.cache.memo(
                hash(("diff", pages.keys[a], pages.keys[b], hash_value(&suspects))),
                |job| {
                    let run_a = match reference.get() {
                        Some(run) => run,
                        None => batch.run(a).map(|run| reference.get_or_init(|| run))?,
                    };
                    let run_b = batch.run(b)?;
                    let sides = [
                        Side {
                            run: run_a,
                            summary: first,
                        },
                        Side {
                            run: &run_b,
                            summary: second,
                        },
                    ];
                    Ok(write_diff(&Diff::of(run_a, &run_b), sides, suspects, job))
                },
            )?;
            progress.advance(1);
            Ok(PageState {
                path: links::diff(first, second),
                stamp,
                progress: None,
            })
        })
    };
    by_reference
        .into_par_iter()
        .flat_map(of_reference)
        .collect()
}
