//! The steps of two runs side by side, aligned so that one extra step does not make all the later
//! ones differ.

mod pairing;
mod sentences;
mod steps;

use std::collections::BTreeSet;

use serde::Serialize;

use super::align::WINDOW;
use crate::model::Run;
use crate::redact::Text;
use pairing::Pairing;
use steps::Steps;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    Same,
    Changed,
    OnlyA,
    OnlyB,
}

/// One aligned row, with the step's row in each run that has it.
pub struct Line {
    pub kind: Match,
    pub a: Option<usize>,
    pub b: Option<usize>,
    /// Whether A's step equals the step of B that has the same index.
    pub same_by_index: bool,
    /// It has a model call that differs only in the tool calls that follow it.
    only_follows: bool,
}

pub struct Diff {
    pub lines: Vec<Line>,
    /// How many steps the longer run has.
    pub positions: usize,
    /// At how many of them the runs differ if they are not aligned.
    pub mismatches: usize,
    /// The runs were too long to be aligned exactly.
    pub is_approximate: bool,
    models_a: BTreeSet<Text>,
    models_b: BTreeSet<Text>,
}

impl Diff {
    pub fn of(a: &Run, b: &Run) -> Self {
        let steps_a = Steps::of(a);
        let steps_b = Steps::of(b);
        let models_a = steps_a.models();
        let models_b = steps_b.models();

        // After a change of model, no model call would pair otherwise.
        let with_models = models_a == models_b;
        let pairing = Pairing {
            a: steps_a.likenesses(with_models),
            b: steps_b.likenesses(with_models),
            rows_a: &steps_a.rows,
            rows_b: &steps_b.rows,
        };
        let lines = pairing.lines();

        let positions = steps_a.rows.len().max(steps_b.rows.len());
        let mismatches = positions - lines.iter().filter(|line| line.same_by_index).count();
        Self {
            lines,
            positions,
            mismatches,
            is_approximate: positions > WINDOW && mismatches > 0,
            models_a,
            models_b,
        }
    }

    pub fn count(&self, kind: Match) -> usize {
        self.lines.iter().filter(|line| line.kind == kind).count()
    }

    /// The index of the first line that is not the same in both.
    pub fn first_divergence(&self) -> Option<usize> {
        let differs = |line: &Line| line.kind != Match::Same;
        let mut lines = self.lines.iter();
        let own = lines.position(|line| differs(line) && !line.only_follows);
        own.or_else(|| self.lines.iter().position(differs))
    }

    /// What a reader has to know before trusting the alignment.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.models_a != self.models_b {
            caveats.push(sentences::other_models(&self.models_a, &self.models_b));
        }
        if self.is_approximate {
            caveats.push("These runs are so long that they were aligned a part at a time.".into());
        }
        caveats
    }

    /// The first divergence as a sentence.
    pub fn describe(&self, a: &Run, b: &Run) -> String {
        let Some(index) = self.first_divergence() else {
            return "Both runs took the same steps with the same results.".into();
        };
        let line = &self.lines[index];
        let what = match (line.a, line.b) {
            (Some(row_a), Some(row_b)) => sentences::changed_step(a, row_a, b, row_b),
            (Some(row), None) => sentences::lone_step('A', a, row),
            (None, Some(row)) => sentences::lone_step('B', b, row),
            (None, None) => unreachable!("a line has a step of at least one run"),
        };
        format!("The runs part at step {}: {what}.", index + 1)
    }
}
