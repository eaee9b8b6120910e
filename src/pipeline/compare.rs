//! The jobs that look at several runs of a task together: suspects, and the split of a change in
//! cost.

use anyhow::Result;
use rayon::prelude::*;

use super::context::Context;
use super::run_pages::Runs;
use crate::analysis::blame::Ending;
use crate::analysis::cost_change::{CostSplits, cost_pairs};
use crate::analysis::drivers::{self, CostSplit};
use crate::analysis::pairs::Pair;
use crate::analysis::report::Suspects;
use crate::analysis::summary::Summary;
use crate::analysis::suspects::{self, PassingRuns, Transcript};
use crate::analysis::tasks::Task;
use crate::archive::Texts;
use crate::model::{Run, hash_value};

/// What a run did, with its text from the archive.
pub fn transcript(run: &Run, context: Context) -> Result<Transcript> {
    let read_chunk = |name| context.cache.read_chunk(name);
    Transcript::of(run, &mut Texts::new(run, &read_chunk))
}

pub fn suspects(tasks: &[Task], runs: &Runs) -> Result<Suspects> {
    let of_each_task: Vec<Suspects> = tasks
        .par_iter()
        .map(|task| suspects_of_task(task, runs))
        .collect::<Result<_>>()?;
    Ok(of_each_task.into_iter().flatten().collect())
}

fn suspects_of_task(task: &Task, runs: &Runs) -> Result<Suspects> {
    let passing = task.passing();
    let cache = runs.context.cache;
    let passing_keys: Vec<u64> = passing.iter().map(|run| runs.cache_key(run)).collect();
    let job_key = |run: &Summary| hash_value(&("suspects", runs.cache_key(run), &passing_keys));

    let mut found = Suspects::default();
    let mut unexplained = Vec::new();
    for run in task.failing().filter(|run| run.may_have_suspects()) {
        if passing.is_empty()
            && run
                .blame
                .as_ref()
                .is_some_and(|blame| blame.kind == Ending::Unknown)
        {
            continue;
        }
        match cache.recall(job_key(run)) {
            Some(suspects) => {
                found.insert(run.key(), suspects);
            }
            None => unexplained.push(run),
        }
    }
    if unexplained.is_empty() {
        return Ok(found);
    }

    let transcripts: Vec<Transcript> = passing
        .iter()
        .map(|run| load_transcript(run, runs))
        .collect::<Result<_>>()?;
    let passing = PassingRuns::of(&transcripts);
    let new: Vec<_> = unexplained
        .into_par_iter()
        .map(|run| {
            let suspects = cache.run(Some(job_key(run)), |_| {
                Ok(suspects::suspects(&load_transcript(run, runs)?, &passing))
            })?;
            Ok((run.key(), suspects))
        })
        .collect::<Result<_>>()?;
    found.extend(new);
    Ok(found)
}

fn load_transcript(run: &Summary, runs: &Runs) -> Result<Transcript> {
    transcript(&runs.load(run)?, runs.context)
}

pub fn cost_splits(tasks: &[Task], runs: &Runs) -> Result<CostSplits> {
    let priced: Vec<Pair> = tasks
        .iter()
        .flat_map(cost_pairs)
        .filter(|pair| pair.a.totals.priced_calls + pair.b.totals.priced_calls > 0)
        .collect();
    priced
        .into_par_iter()
        .map(|pair| Ok((pair.b.key(), cost_split(pair, runs)?)))
        .collect()
}

fn cost_split(Pair { a, b }: Pair, runs: &Runs) -> Result<CostSplit> {
    let key = hash_value(&("cost", runs.cache_key(a), runs.cache_key(b)));
    let cache = runs.context.cache;
    cache.memo(key, |_| Ok(drivers::split(&runs.load(a)?, &runs.load(b)?)))
}
