//! Chooses which pairs of runs get a diff page.

use super::summary::Summary;
use super::tasks::Task;
use crate::model::{BatchLabel, Map, RunKey};

/// Up to this many runs of a task are compared each with each.
const SMALL_GROUP: usize = 8;

/// Two runs to compare: `a` is the reference.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub a: &'a Summary,
    pub b: &'a Summary,
}

impl<'a> Pair<'a> {
    /// The run that this one is compared with.
    pub fn partner_of(&self, run: &Summary) -> &'a Summary {
        if self.b.is(run) { self.a } else { self.b }
    }
}

pub struct Pairs<'a> {
    /// The most telling first.
    pub with_page: Vec<Pair<'a>>,
    /// How many more there would be, but for `max_diffs`.
    pub without_page: usize,
    /// Each run's pairs that have a page, first those in which it is B.
    by_run: Map<RunKey, Vec<Pair<'a>>>,
    /// The first reference that each run has no page with.
    left_out: Map<RunKey, &'a Summary>,
}

impl<'a> Pairs<'a> {
    pub fn choose(tasks: &[Task<'a>], most: usize) -> Self {
        let mut with_page = most_telling_first(tasks);
        let without_page = with_page.split_off(most.min(with_page.len()));

        let mut by_run = Map::<RunKey, Vec<Pair>>::default();
        for &pair in &with_page {
            by_run.entry(pair.b.key()).or_default().push(pair);
        }
        for &pair in &with_page {
            by_run.entry(pair.a.key()).or_default().push(pair);
        }
        let mut left_out = Map::default();
        for pair in &without_page {
            left_out.entry(pair.b.key()).or_insert(pair.a);
        }
        Self {
            with_page,
            without_page: without_page.len(),
            by_run,
            left_out,
        }
    }

    /// A run's pairs that have a page, the most telling first.
    pub fn of(&self, run: &Summary) -> &[Pair<'a>] {
        self.by_run.get(&run.key()).map_or(&[], Vec::as_slice)
    }

    /// The pair that compares a run with its reference, if that has a page.
    pub fn main_of(&self, run: &Summary) -> Option<Pair<'a>> {
        let first = self.of(run).first()?;
        first.b.is(run).then_some(*first)
    }

    /// A reference that the run can only be compared with on the command line.
    pub fn left_out_for(&self, run: &Summary) -> Option<&'a Summary> {
        self.left_out.get(&run.key()).copied()
    }
}

/// Pairs are sorted by these, in this order, and `false` comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Dullness {
    explains_no_failure: bool,
    is_within_baseline: bool,
    lacks_reference: bool,
    ended_well: bool,
}

fn most_telling_first<'a>(tasks: &[Task<'a>]) -> Vec<Pair<'a>> {
    let mut ranked = Vec::new();
    for task in tasks {
        let Some(reference) = reference(task) else {
            continue;
        };
        for pair in pairs_of(task, reference) {
            let Pair { a, b } = pair;
            let is_current = b.batch == BatchLabel::Current;
            let dullness = Dullness {
                explains_no_failure: !(is_current && b.blame.is_some() && a.blame.is_none()),
                is_within_baseline: !is_current && a.batch == b.batch,
                lacks_reference: !a.is(reference),
                ended_well: b.blame.is_none(),
            };
            ranked.push((dullness, pair));
        }
    }
    ranked.sort_by(|(one, _), (other, _)| one.cmp(other));
    ranked.into_iter().map(|(_, pair)| pair).collect()
}

/// A passing run, else the baseline's, else the earliest that ended well, else the earliest.
fn reference<'a>(task: &Task<'a>) -> Option<&'a Summary> {
    task.all_runs().min_by_key(|run| {
        let is_current = run.batch == BatchLabel::Current;
        (!run.passed(), is_current, run.blame.is_some())
    })
}

fn pairs_of<'a>(task: &Task<'a>, reference: &'a Summary) -> Vec<Pair<'a>> {
    let mut others: Vec<_> = task.all_runs().filter(|run| !run.is(reference)).collect();
    let mut pairs: Vec<_> = others.iter().map(|&b| Pair { a: reference, b }).collect();
    if others.len() >= SMALL_GROUP {
        // The baseline's own runs are not worth so many pages, unless nothing else shows them.
        let shows_baseline = task.runs.is_empty() || reference.batch == BatchLabel::Current;
        pairs.retain(|pair| shows_baseline || pair.b.batch == BatchLabel::Current);
        return pairs;
    }
    others.sort_by_key(|run| run.blame.is_some());
    for (position, &b) in others.iter().enumerate() {
        for &a in &others[..position] {
            pairs.push(Pair { a, b });
        }
    }
    pairs
}
