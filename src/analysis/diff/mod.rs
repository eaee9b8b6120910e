//! The steps of two runs side by side, aligned so that one extra step does not make all the later
//! ones differ.

mod sentences;
mod steps;

use std::collections::BTreeSet;

use serde::Serialize;

use super::align::{Key, WINDOW, align};
use crate::model::Run;
use crate::redact::Text;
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
            keys_a: steps_a.keys(with_models),
            keys_b: steps_b.keys(with_models),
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
        self.lines.iter().position(|line| line.kind != Match::Same)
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
            return "Both runs took the same steps with the same outcomes.".into();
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

/// The key and the row of each step of both runs.
struct Pairing<'a> {
    keys_a: Vec<Key>,
    keys_b: Vec<Key>,
    rows_a: &'a [usize],
    rows_b: &'a [usize],
}

impl Pairing<'_> {
    fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut next_a = 0;
        let mut next_b = 0;
        for (step_a, step_b) in align(&self.keys_a, &self.keys_b) {
            lines.extend((next_a..step_a).map(|step| self.only_a(step)));
            lines.extend((next_b..step_b).map(|step| self.only_b(step)));
            lines.push(self.pair(step_a, step_b));
            next_a = step_a + 1;
            next_b = step_b + 1;
        }
        lines.extend((next_a..self.keys_a.len()).map(|step| self.only_a(step)));
        lines.extend((next_b..self.keys_b.len()).map(|step| self.only_b(step)));
        lines
    }

    fn pair(&self, step_a: usize, step_b: usize) -> Line {
        let is_same = self.keys_a[step_a] == self.keys_b[step_b];
        Line {
            kind: if is_same { Match::Same } else { Match::Changed },
            b: Some(self.rows_b[step_b]),
            ..self.only_a(step_a)
        }
    }

    fn only_a(&self, step: usize) -> Line {
        Line {
            kind: Match::OnlyA,
            a: Some(self.rows_a[step]),
            b: None,
            same_by_index: self.keys_b.get(step) == Some(&self.keys_a[step]),
        }
    }

    fn only_b(&self, step: usize) -> Line {
        Line {
            kind: Match::OnlyB,
            a: None,
            b: Some(self.rows_b[step]),
            same_by_index: false,
        }
    }
}
