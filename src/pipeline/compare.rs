//! The jobs that look at several runs of a task together: suspects, and the split of a change in cost.

use anyhow::Result;
use rayon::prelude::*;

use super::joined::Joined as Batch;
use super::pages::RunPages;
use crate::analysis::comparison::cost_pairs;
use crate::analysis::drivers::{self, CostSplit};
use crate::analysis::suspects::{self, PassingRuns, Suspect, Transcript};
use crate::analysis::tasks::{Pair, Task};
use crate::archive::Texts;
use crate::model::{Map, hash};

pub fn trail(batch: &Batch, run: usize) -> Result<Transcript> {
    let run = batch.run(run)?;
    let read = |name| batch.cache.read_chunk(name);
    Transcript::of(&run, &mut Texts::new(&run, &read))
}

pub fn suspects_of(batch: &Batch, failing: usize, known: &PassingRuns) -> Result<Vec<Suspect>> {
    Ok(suspects::suspects(&trail(batch, failing)?, known))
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
    let of_task = |(passing, failing): &(Vec<usize>, Vec<usize>)| {
        let trails: Vec<_> = passing
            .iter()
            .map(|&run| trail(batch, run))
            .collect::<Result<_>>()?;
        let known = PassingRuns::of(&trails);
        let of_run = |&run: &usize| {
            Ok((
                run,
                batch
                    .cache
                    .run(Some(key(run, passing)), |_| suspects_of(batch, run, &known))?,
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
) -> Result<Map<usize, CostSplit>> {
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
