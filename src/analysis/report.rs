//! Everything that is known about a batch, as the index and the exports take it.

use std::collections::BTreeMap;

use super::comparison::{Change, Comparison};
use super::rollups::Rollups;
use super::summary::Summary;
use super::suspects::Suspect;
use super::tasks::{Pair, Task};
use crate::model::{Map, Notices};
use crate::redact::{Content, Text};

pub struct Report<'a> {
    /// The batch's runs, then the baseline's. Everything else refers to them by index.
    pub runs: &'a [Summary],
    /// Of the batch alone.
    pub rollups: Rollups<'a>,
    pub tasks: &'a [Task],
    pub comparison: Option<Comparison<'a>>,
    /// For each failing run that has a passing one to be held against.
    pub suspects: &'a Map<usize, Vec<Suspect>>,
    /// The pairs with a diff page, the most telling first.
    pub pairs: &'a [Pair],
    pub pairs_without_page: &'a [Pair],
    /// For each run, the first pair in which it is B.
    pub main_pair: Map<usize, Pair>,
    pub notices: &'a Notices,
    /// Markdown.
    pub notes: &'a str,
    pub content: Content,
}

/// Failing runs whose first suspects tell the same story.
pub struct Cluster<'a> {
    pub suspect: Option<&'a Suspect>,
    /// Each task's name and failing run.
    pub tasks: Vec<(&'a Text, usize)>,
}

impl<'a> Report<'a> {
    pub fn batch(&self) -> &'a [Summary] {
        &self.runs[..self.rollups.runs]
    }

    pub fn suspects_of(&self, run: usize) -> &'a [Suspect] {
        self.suspects.get(&run).map_or(&[], Vec::as_slice)
    }

    /// The regressions or, with no baseline, the failing tasks that also have a passing run. The largest group first.
    pub fn clusters(&self) -> Vec<Cluster<'a>> {
        let failing: Vec<(&Text, usize)> = match &self.comparison {
            Some(comparison) => comparison
                .tasks
                .iter()
                .filter(|task| task.change == Change::Regressed)
                .map(|task| (&task.task.name, task.run))
                .collect(),
            None => {
                let first_failure = |task: &'a Task| {
                    Some((
                        &task.name,
                        task.failing(self.runs)
                            .find(|run| self.suspects.contains_key(run))?,
                    ))
                };
                self.tasks.iter().filter_map(first_failure).collect()
            }
        };
        let mut clusters = BTreeMap::new();
        for (name, run) in failing {
            let suspect = self.suspects_of(run).first();
            let cluster = clusters
                .entry(suspect.map(|suspect| &suspect.pattern))
                .or_insert(Cluster {
                    suspect,
                    tasks: Vec::new(),
                });
            cluster.tasks.push((name, run));
        }
        let mut clusters: Vec<_> = clusters.into_values().collect();
        clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.tasks.len()));
        clusters
    }
}
