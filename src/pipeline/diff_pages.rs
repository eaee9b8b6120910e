//! Writes the page of each pair of runs.

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

use super::run_pages::Runs;
use crate::analysis::diff::Diff;
use crate::analysis::pairs::{Pair, Pairs};
use crate::analysis::report::Suspects;
use crate::analysis::summary::Analysed;
use crate::analysis::suspects::Suspect;
use crate::model::{Map, Run, RunKey, hash_value};
use crate::output::cache::Job;
use crate::output::live::PageState;
use crate::payload::{self, links};
use crate::templates;

/// Returns the page's stamp.
pub fn write_page(diff: &Diff, [a, b]: [Analysed; 2], suspects: &[Suspect], job: &Job) -> u64 {
    let write_chunk = |name, content: &str| job.write_chunk(name, content);
    let data = payload::diff::page(diff, [a, b], suspects, &write_chunk);
    let page = templates::diff::page(diff, [a, b], suspects, &data);
    job.write(links::diff(a.summary, b.summary), &page.html);
    page.stamp
}

pub fn write_all(pairs: &Pairs, suspects: &Suspects, runs: &Runs) -> Result<Vec<PageState>> {
    let progress = runs.context.progress;
    progress.begin("Writing diffs", pairs.with_page.len() as u64);

    // A reference is loaded once for all of its pairs, and dropped after them.
    let mut by_reference = Map::<RunKey, Vec<Pair>>::default();
    for &pair in &pairs.with_page {
        by_reference.entry(pair.a.key()).or_default().push(pair);
    }
    by_reference
        .into_par_iter()
        .flat_map(|(_, pairs)| {
            let reference = OnceLock::new();
            pairs
                .into_par_iter()
                .map(move |pair| recall_or_write(pair, &reference, suspects, runs))
        })
        .collect()
}

/// `reference` holds run A, once any of its pairs has had to load it.
fn recall_or_write(
    Pair { a, b }: Pair,
    reference: &OnceLock<Run>,
    suspects: &Suspects,
    runs: &Runs,
) -> Result<PageState> {
    let suspects = match suspects.get(&b.key()) {
        Some(suspects) if a.passed() => suspects.as_slice(),
        _ => &[],
    };
    let key = hash_value(&("diff", runs.cache_key(a), runs.cache_key(b), suspects));
    let stamp = runs.context.cache.memo(key, |job| {
        let run_a = match reference.get() {
            Some(run) => run,
            None => {
                let run = runs.load(a)?;
                reference.get_or_init(|| run)
            }
        };
        let run_b = &runs.load(b)?;
        let both = [
            Analysed {
                run: run_a,
                summary: a,
            },
            Analysed {
                run: run_b,
                summary: b,
            },
        ];
        Ok(write_page(&Diff::of(run_a, run_b), both, suspects, job))
    })?;
    runs.context.progress.advance(1);
    Ok(PageState {
        path: links::diff(a, b),
        stamp,
        activity: None,
    })
}
