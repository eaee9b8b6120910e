//! All that the rest of a build keeps of a run once its page is written.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::blame::{Blame, blame};
use super::breakdown::Breakdown;
use super::findings::{Finding, findings};
use super::timing::TimeSplit;
use crate::model::{About, BatchLabel, Check, ChunkUse, Kind, Run, RunKey, Totals, Warning};
use crate::redact::{Content, Id, Text};

/// Enough of an id to tell two runs of a task apart.
const SHORT_ID_BYTES: usize = 13;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub batch: BatchLabel,
    pub id: Id,
    pub name: Text,
    pub about: About,
    /// What groups the run if it has neither task nor prompt.
    pub root_name: Option<Text>,
    pub format: Text,
    pub files: Vec<Text>,
    pub content: Content,
    pub start: u64,
    pub active: Option<u64>,
    pub spans: usize,
    pub depth: u32,
    pub errors: usize,
    pub is_unfinished: bool,
    pub totals: Totals,
    pub breakdown: Breakdown,
    pub time: TimeSplit,
    pub findings: Vec<Finding>,
    pub blame: Option<Blame>,
    /// The failed ones first.
    pub checks: Vec<Check>,
    pub warnings: Vec<Warning>,
    /// What its log, though healthy, leaves out.
    pub remarks: Vec<Warning>,
    pub chunks: Vec<ChunkUse>,
    pub dropped: Vec<Id>,
}

/// A run with its summary, for the pages and commands that show both.
#[derive(Clone, Copy)]
pub struct Analysed<'a> {
    pub run: &'a Run,
    pub summary: &'a Summary,
}

impl Summary {
    pub fn of(run: &Run, batch: BatchLabel) -> Self {
        let root = &run.spans[0];
        let (breakdown, totals) = Breakdown::of(run);
        let time = TimeSplit::of(run);
        let listed = run.warnings.list().into_iter();
        let (warnings, remarks) = listed.partition(|warning| warning.kind.is_fault());
        let deepest = run.nodes.iter().map(|node| node.depth).max();
        Self {
            batch,
            id: run.id.clone(),
            name: run.name().clone(),
            about: run.about.clone(),
            root_name: run.root_name().filter(|name| !name.is_empty()).cloned(),
            format: run.format.clone(),
            files: run.files.clone(),
            content: run.content,
            start: root.start,
            active: run.duration(0),
            spans: run.spans.len() - usize::from(root.kind == Kind::Virtual),
            depth: deepest.map_or(0, |depth| depth + 1),
            errors: run.spans.iter().filter(|span| span.failed()).count(),
            is_unfinished: run.spans.iter().any(|span| span.unfinished),
            totals,
            breakdown,
            findings: findings(run, &time),
            blame: blame(run),
            checks: run.checks.clone(),
            time,
            warnings,
            remarks,
            chunks: run.chunks.clone(),
            dropped: run.dropped.clone(),
        }
    }

    pub fn key(&self) -> RunKey {
        RunKey {
            batch: self.batch,
            id: self.id.clone(),
        }
    }

    /// Whether this is the same run.
    pub fn is(&self, other: &Self) -> bool {
        self.batch == other.batch && self.id == other.id
    }

    /// What sorts runs from the earliest on.
    pub fn order(&self) -> (u64, &str) {
        (self.start, &self.id)
    }

    pub fn passed(&self) -> bool {
        self.about.passed == Some(true)
    }

    pub fn failed(&self) -> bool {
        self.about.passed == Some(false)
    }

    /// Whether it ended in an error before anything judged it.
    pub fn crashed(&self) -> bool {
        self.about.passed.is_none() && self.blame.is_some()
    }

    /// Those of a run that did not pass. One that did may have failed checks that do not count.
    pub fn failed_checks(&self) -> &[Check] {
        if self.blame.is_none() {
            return &[];
        }
        &self.checks[..self.checks.partition_point(|check| !check.passed)]
    }

    /// Whether it failed in a way that a step of it can be at fault for.
    pub fn may_have_suspects(&self) -> bool {
        self.blame
            .as_ref()
            .is_some_and(|blame| blame.kind.leaves_suspects())
    }

    pub fn task_or_name(&self) -> &str {
        self.about.task.as_deref().unwrap_or(&self.name)
    }

    pub fn verdict(&self) -> &'static str {
        match self.about.passed {
            Some(true) => "passed",
            Some(false) => "failed",
            None => "unscored",
        }
    }

    /// The models, the one with the most tokens first.
    pub fn model_names(&self) -> Vec<&str> {
        let models = self.breakdown.models.iter();
        let mut named: Vec<_> = models.filter(|(model, _)| !model.is_empty()).collect();
        named.sort_by_key(|(_, used)| Reverse(used.totals.usage.total()));
        named.into_iter().map(|(model, _)| &**model).collect()
    }

    /// What to call another run on this one's page. Runs of one task often have the same name.
    pub fn name_for(&self, other: &Self) -> String {
        let prompt = other.about.prompt.as_ref();
        let is_a_prompt = prompt.is_some_and(|prompt| prompt.text == other.name);
        if other.name != self.name && !is_a_prompt {
            return other.name.to_string();
        }
        other.distinction_from(self)
    }

    /// A few words that tell it from another run of the same name.
    pub fn distinction_from(&self, other: &Self) -> String {
        if self.id == other.id {
            return self.files[0].to_string();
        }
        let id = self.id.trim_start_matches("session-");
        let start = &id[..id.floor_char_boundary(SHORT_ID_BYTES)];
        if !other.id.trim_start_matches("session-").starts_with(start) || start == id {
            return format!("run {start}");
        }
        let end = id.floor_char_boundary(id.len() - SHORT_ID_BYTES);
        format!("run …{}", &id[end..])
    }
}
