//! Everything that is known about a batch, as the index and the exports take it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::changes::Change;
use super::comparison::Comparison;
use super::pairs::Pairs;
use super::rollups::Rollups;
use super::summary::Summary;
use super::suspects::Suspect;
use super::tasks::Task;
use crate::archive::AddedDiff;
use crate::model::{Map, Notices, RunKey};
use crate::redact::{Content, Text};

/// For each failing run that has a passing one to be held against.
pub type Suspects = Map<RunKey, Vec<Suspect>>;

pub struct Report<'a> {
    pub runs: &'a [Summary],
    /// Empty if there is none.
    pub baseline_runs: &'a [Summary],
    /// Of the batch alone.
    pub rollups: Rollups<'a>,
    pub tasks: &'a [Task<'a>],
    pub comparison: Option<Comparison<'a>>,
    pub suspects: &'a Suspects,
    pub pairs: &'a Pairs<'a>,
    pub notices: &'a Notices,
    /// Markdown.
    pub notes: &'a str,
    pub added_diffs: &'a [AddedDiff],
    /// The names of the files that list the model calls.
    pub calls_files: Vec<String>,
}

/// Failing runs whose first suspects tell the same story.
pub struct Cluster<'a> {
    /// That of its first task.
    pub suspect: Option<&'a Suspect>,
    /// What they have in common.
    pub story: &'a str,
    pub tasks: Vec<FailedTask<'a>>,
}

pub struct FailedTask<'a> {
    pub name: &'a Text,
    pub run: &'a Summary,
}

impl<'a> Report<'a> {
    /// The batch's runs, then the baseline's.
    pub fn all_runs(&self) -> impl Iterator<Item = &'a Summary> + use<'a> {
        self.runs.iter().chain(self.baseline_runs)
    }

    /// The most text that any run has. A site among the inputs may have less than was asked for.
    pub fn content(&self) -> Content {
        let levels = self.all_runs().map(|run| run.content);
        levels.min().unwrap_or_default()
    }

    pub fn suspects_of(&self, run: &Summary) -> &'a [Suspect] {
        self.suspects.get(&run.key()).map_or(&[], Vec::as_slice)
    }

    /// Why a run most likely failed, or nothing.
    pub fn likely_cause(&self, run: &'a Summary) -> &'a str {
        if let Some(suspect) = self.suspects_of(run).first() {
            return &suspect.reason;
        }
        match &run.blame {
            Some(blame) if run.crashed() => &blame.reason,
            _ => "",
        }
    }

    /// Each with its first run that crashed.
    pub fn crashed_tasks(&self) -> Vec<FailedTask<'a>> {
        let mut crashed = Vec::new();
        for task in self.tasks {
            let mut runs = task.runs.iter();
            if let Some(run) = runs.find(|run| self.rollups.is_crashed_attempt(run)) {
                let name = &task.name;
                crashed.push(FailedTask { name, run });
            }
        }
        crashed
    }

    /// The largest first.
    pub fn clusters(&self) -> Vec<Cluster<'a>> {
        let mut by_story = BTreeMap::new();
        for task in self.failed_tasks() {
            let suspect = self.suspects_of(task.run).first();
            let story = match suspect {
                Some(suspect) => &suspect.pattern,
                None if task.run.crashed() => "crashed before it was judged",
                None if task.run.failed() => "no call to hold against a passing run",
                None => "has no verdict, though the baseline had",
            };
            let cluster = by_story.entry(story).or_insert(Cluster {
                suspect,
                story,
                tasks: Vec::new(),
            });
            cluster.tasks.push(task);
        }
        let mut clusters: Vec<_> = by_story.into_values().collect();
        clusters.sort_by_key(|cluster| Reverse(cluster.tasks.len()));
        clusters
    }

    /// The regressions or, with no baseline, the failing tasks that also have a passing run.
    fn failed_tasks(&self) -> Vec<FailedTask<'a>> {
        let mut failed = Vec::new();
        if let Some(comparison) = &self.comparison {
            for regressed in comparison.tasks_with(Change::Regressed) {
                let name = &regressed.task.name;
                failed.push(FailedTask {
                    name,
                    run: regressed.run,
                });
            }
            return failed;
        }
        for task in self.tasks {
            if let Some(run) = task
                .failing()
                .find(|run| self.suspects.contains_key(&run.key()))
            {
                failed.push(FailedTask {
                    name: &task.name,
                    run,
                });
            }
        }
        failed
    }
}
