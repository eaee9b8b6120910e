//! Everything that is known about a batch, as the index and the exports take it.

use super::blame::Ending;
use super::changes::Change;
use super::comparison::Comparison;
use super::failure_groups::{self, FailureGroup, SharedCause};
use super::pairs::Pairs;
use super::quote::quoted;
use super::rollups::Rollups;
use super::summary::Summary;
use super::suspects::Suspect;
use super::tasks::Task;
use crate::archive::AddedDiff;
use crate::model::{Map, Notices, RunKey};
use crate::redact::{Content, Text};

/// For each failing run that has any.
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

    /// The most telling sentence on why a run failed, or nothing if it did not.
    pub fn likely_cause(&self, run: &'a Summary) -> String {
        let Some(blame) = &run.blame else {
            return String::new();
        };
        let check = run.failed_checks().first();
        match (self.suspects_of(run).first(), check) {
            (Some(suspect), _) if self.cause_of(run).is_suspected => suspect.reason.clone(),
            (_, Some(check)) if blame.kind == Ending::ChecksFailed => {
                let name = quoted(check.bare_name());
                match check.first_line() {
                    "" => format!("{name} failed."),
                    line => format!("{name} failed: {}.", quoted(line)),
                }
            }
            _ => blame.reason.clone(),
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

    pub fn cause_of(&self, run: &'a Summary) -> SharedCause<'a> {
        SharedCause::of(run, self.suspects_of(run).first())
    }

    /// Of all runs of the batch that failed or ended in an error.
    pub fn failure_groups(&self) -> Vec<FailureGroup<'a>> {
        failure_groups::group(self.failed_runs(), self)
    }

    fn failed_runs(&self) -> impl Iterator<Item = &'a Summary> {
        self.runs.iter().filter(|run| run.blame.is_some())
    }

    /// The same, unless those of the regressions have all of the runs.
    pub fn failures_beyond(&self, regressions: &[FailureGroup]) -> Option<Vec<FailureGroup<'a>>> {
        let listed = regressions.iter().flat_map(|group| &group.runs);
        let listed = listed.filter(|run| run.blame.is_some());
        let has_more = self.failed_runs().count() > listed.count();
        has_more.then(|| self.failure_groups())
    }

    /// Of one run for each task that regressed.
    pub fn regression_groups(&self) -> Vec<FailureGroup<'a>> {
        let Some(comparison) = &self.comparison else {
            return Vec::new();
        };
        let regressed = comparison.tasks_with(Change::Regressed);
        failure_groups::group(regressed.map(|task| task.run), self)
    }
}
