//! Groups runs by task, and chooses which pairs of them get a diff page.

use super::summary::Summary;
use crate::model::{Map, hash};
use crate::redact::{Id, Text};

/// Up to this many runs of a task are compared each with each.
const SMALL_GROUP: usize = 8;
/// Suspects are found against at most this many passing runs.
const MOST_REFERENCES: usize = 8;

/// The runs are indexes into the summaries, earliest first.
#[derive(Default)]
pub struct Task {
    pub name: Text,
    pub runs: Vec<usize>,
    pub baseline: Vec<usize>,
}

/// Two runs to compare: `a` is the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
}

/// By task id, else by first prompt, else by the root span's name. Sorted by name.
pub fn group(runs: &[Summary]) -> Vec<Task> {
    let prompt = |run: &Summary| run.about.prompt.as_ref().map(|prompt| prompt.masked_hash);
    // A run with no id joins the task that has its prompt, if only one does.
    let mut ids = Map::<u64, Option<&Id>>::default();
    for (prompt, id) in runs
        .iter()
        .filter_map(|run| Some((prompt(run)?, run.about.task.as_ref()?)))
    {
        ids.entry(prompt)
            .and_modify(|known| *known = known.filter(|&known| known == id))
            .or_insert(Some(id));
    }
    let mut tasks = Map::<u64, Task>::default();
    for (index, run) in runs.iter().enumerate() {
        let id = run.about.task.as_ref().or_else(|| *ids.get(&prompt(run)?)?);
        let (key, name) = match (id, &run.about.prompt) {
            (Some(id), _) => (id.key(), id.text().clone()),
            (None, Some(prompt)) if prompt.text.is_empty() => (
                prompt.masked_hash,
                Text::composed(format_args!("prompt {:08x}", prompt.masked_hash as u32)),
            ),
            (None, Some(prompt)) => (prompt.masked_hash, prompt.text.clone()),
            (None, None) if run.root_name.is_empty() => {
                (hash(("run", run.id.key())), run.name.clone())
            }
            (None, None) => (hash(("root", &run.root_name)), run.root_name.clone()),
        };
        let task = tasks.entry(key).or_insert_with(|| Task {
            name,
            ..Task::default()
        });
        if run.is_baseline {
            task.baseline.push(index)
        } else {
            task.runs.push(index)
        }
    }
    let mut tasks: Vec<_> = tasks.into_iter().collect();
    tasks.sort_by(|a, b| (&a.1.name, a.0).cmp(&(&b.1.name, b.0)));
    for side in tasks
        .iter_mut()
        .flat_map(|(_, task)| [&mut task.runs, &mut task.baseline])
    {
        side.sort_by_key(|&index| (runs[index].start, runs[index].id.text()));
    }
    tasks.into_iter().map(|(_, task)| task).collect()
}

impl Task {
    fn all(&self) -> impl Iterator<Item = usize> + Clone {
        self.baseline.iter().chain(&self.runs).copied()
    }

    /// The passing runs that failing ones are held against, the baseline's first.
    pub fn passing(&self, runs: &[Summary]) -> Vec<usize> {
        self.all()
            .filter(|&index| runs[index].about.passed == Some(true))
            .take(MOST_REFERENCES)
            .collect()
    }

    pub fn failing(&self, runs: &[Summary]) -> impl Iterator<Item = usize> {
        self.runs
            .iter()
            .copied()
            .filter(|&index| runs[index].about.passed == Some(false))
    }

    /// A passing run, else the baseline's, else the earliest that ended well, else the earliest.
    pub fn reference(&self, runs: &[Summary]) -> Option<usize> {
        let rank = |&index: &usize| {
            (
                runs[index].about.passed != Some(true),
                !runs[index].is_baseline,
                runs[index].blame.is_some(),
            )
        };
        self.all().min_by_key(rank)
    }

    pub fn pairs(&self, runs: &[Summary]) -> Vec<Pair> {
        let Some(reference) = self.reference(runs) else {
            return Vec::new();
        };
        let mut pairs: Vec<_> = self
            .all()
            .filter(|&b| b != reference)
            .map(|b| Pair { a: reference, b })
            .collect();
        if pairs.len() < SMALL_GROUP {
            let mut others: Vec<_> = pairs.iter().map(|pair| pair.b).collect();
            others.sort_by_key(|&index| runs[index].blame.is_some());
            for (position, &b) in others.iter().enumerate() {
                pairs.extend(others[..position].iter().map(|&a| Pair { a, b }));
            }
        } else {
            pairs.retain(|pair| {
                !runs[pair.b].is_baseline || runs[pair.a].is_baseline == self.runs.is_empty()
            });
        }
        pairs
    }
}

/// The pairs that get a page and those that do not. Failures against a success come first.
pub fn choose_pairs(tasks: &[Task], runs: &[Summary], most: usize) -> (Vec<Pair>, Vec<Pair>) {
    let ranked = |task: &Task| {
        let reference = task.reference(runs);
        let rank = move |pair: Pair| {
            let (a, b) = (&runs[pair.a], &runs[pair.b]);
            let explains_failure = b.blame.is_some() && a.blame.is_none() && !b.is_baseline;
            (
                (
                    !explains_failure,
                    a.is_baseline && b.is_baseline,
                    Some(pair.a) != reference,
                    b.blame.is_none(),
                ),
                pair,
            )
        };
        task.pairs(runs).into_iter().map(rank).collect::<Vec<_>>()
    };
    let mut pairs: Vec<_> = tasks.iter().flat_map(ranked).collect();
    pairs.sort_by_key(|(rank, _)| *rank);
    let mut pairs: Vec<_> = pairs.into_iter().map(|(_, pair)| pair).collect();
    let left_out = pairs.split_off(most.min(pairs.len()));
    (pairs, left_out)
}
