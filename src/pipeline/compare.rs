//! The jobs that look at several runs of a task together: suspects, and the split of a change in cost.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::batch::Batch;
use super::pages::RunPages;
use crate::analysis::comparison::cost_pairs;
use crate::analysis::drivers::{self, Share};
use crate::analysis::suspects::{self, Known, Suspect, Trail};
use crate::analysis::tasks::{Pair, Task};
use crate::formats::{Keep, Reading, read_file};
use crate::input::discover::InputFile;
use crate::model::{Blob, Excerpt, Map, hash};
use crate::output::store::Store;
use crate::redact::Content;

/// The text of some runs. Few runs ever need it, so rather than keep it for all, their files are read a second time.
pub struct Evidence<'b> {
    batch: &'b Batch<'b>,
    store: Store,
    /// By file and thread.
    excerpts: Map<u64, Vec<Blob>>,
}

impl<'b> Evidence<'b> {
    pub fn read(batch: &'b Batch<'b>, runs: impl Iterator<Item = usize>) -> Self {
        let sources = runs.flat_map(|run| {
            batch.plans[run]
                .members
                .iter()
                .map(move |member| batch.source(run, member))
        });
        let files: BTreeMap<_, &InputFile> = sources.map(|file| (&file.path, file)).collect();
        let store = Store::in_file(
            (!files.is_empty())
                .then(tempfile::tempfile)
                .and_then(Result::ok),
            Vec::new(),
        );
        let (redactor, verdicts) = (&batch.settings.redactor, &batch.settings.config.verdicts);
        let reading = Reading {
            redactor,
            verdicts,
            keep: Keep::Excerpts,
            stash: &|body| store.put(&body.excerpts),
        };
        let read = |(path, file)| {
            read_file(file, &reading)
                .fragments
                .into_iter()
                .map(move |fragment| (hash((path, &fragment.head.thread)), fragment.body))
        };
        let mut excerpts = Map::<u64, Vec<Blob>>::default();
        for (key, blob) in files
            .into_par_iter()
            .flat_map_iter(read)
            .collect::<Vec<_>>()
        {
            excerpts.entry(key).or_default().push(blob);
        }
        Self {
            batch,
            store,
            excerpts,
        }
    }

    pub fn trail(&self, run: usize) -> Result<Trail> {
        let members = self.batch.plans[run].members.iter();
        let mut keys: Vec<_> = members
            .map(|member| hash((&self.batch.source(run, member).path, &member.head.thread)))
            .collect();
        keys.dedup();
        let blobs = keys
            .iter()
            .filter_map(|key| self.excerpts.get(key))
            .flatten();
        let excerpts: Vec<Vec<Excerpt>> = blobs
            .map(|&blob| self.store.get(blob))
            .collect::<Result<_>>()?;
        Ok(Trail::of(&self.batch.run(run)?, &excerpts.concat()))
    }

    pub fn suspects(&self, failing: usize, known: &Known) -> Result<Vec<Suspect>> {
        Ok(suspects::suspects(
            &self.trail(failing)?,
            known,
            self.batch.settings.redactor.content != Content::None,
        ))
    }
}

/// By failing run.
pub fn suspects(
    batch: &Batch,
    pages: &RunPages,
    tasks: &[Task],
) -> Result<Map<usize, Vec<Suspect>>> {
    let key = |failing: usize, passing: &[usize]| {
        hash((
            "suspects",
            pages.keys[failing],
            passing
                .iter()
                .map(|&run| pages.keys[run])
                .collect::<Vec<_>>(),
        ))
    };
    let (mut found, mut open) = (Map::default(), Vec::new());
    for task in tasks {
        let (passing, mut failing) = (task.passing(&pages.runs), Vec::new());
        for run in task.failing(&pages.runs).filter(|_| !passing.is_empty()) {
            match batch.cache.recall(key(run, &passing)) {
                Some(suspects) => drop(found.insert(run, suspects)),
                None => failing.push(run),
            }
        }
        open.extend((!failing.is_empty()).then_some((passing, failing)));
    }
    let evidence = Evidence::read(
        batch,
        open.iter()
            .flat_map(|(passing, failing)| passing.iter().chain(failing).copied()),
    );
    let of_task = |(passing, failing): &(Vec<usize>, Vec<usize>)| {
        let trails: Vec<_> = passing
            .iter()
            .map(|&run| evidence.trail(run))
            .collect::<Result<_>>()?;
        let known = Known::of(&trails);
        let of_run = |&run: &usize| {
            Ok((
                run,
                batch
                    .cache
                    .run(Some(key(run, passing)), |_| evidence.suspects(run, &known))?,
            ))
        };
        failing.par_iter().map(of_run).collect::<Result<Vec<_>>>()
    };
    found.extend(
        open.par_iter()
            .map(of_task)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten(),
    );
    Ok(found)
}

/// By candidate run.
pub fn cost_shares(
    batch: &Batch,
    pages: &RunPages,
    tasks: &[Task],
) -> Result<Map<usize, [Share; 6]>> {
    let is_priced = |pair: &Pair| {
        pages.runs[pair.a].totals.priced_calls + pages.runs[pair.b].totals.priced_calls > 0
    };
    let split = |Pair { a, b }| {
        let shares = batch
            .cache
            .memo(hash(("cost", pages.keys[a], pages.keys[b])), |_| {
                Ok(drivers::split(&batch.run(a)?, &batch.run(b)?))
            })?;
        Ok((b, shares))
    };
    tasks
        .iter()
        .flat_map(cost_pairs)
        .filter(is_priced)
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(split)
        .collect()
}
