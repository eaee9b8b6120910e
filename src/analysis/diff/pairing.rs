//! Puts the steps of two runs into lines. Steps with the same signature are paired first. Between
//! those, calls of the same tool stand side by side.

use std::ops::Range;

use super::steps::Likeness;
use super::{Line, Match};
use crate::analysis::align::{Key, align};

/// The likeness and the row of each step of both runs.
pub struct Pairing<'a> {
    pub a: Vec<Likeness>,
    pub b: Vec<Likeness>,
    pub rows_a: &'a [usize],
    pub rows_b: &'a [usize],
}

impl Pairing<'_> {
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut next_a = 0;
        let mut next_b = 0;
        for (step_a, step_b) in self.pairs() {
            lines.extend((next_a..step_a).map(|step| self.only_a(step)));
            lines.extend((next_b..step_b).map(|step| self.only_b(step)));
            lines.push(self.pair(step_a, step_b));
            next_a = step_a + 1;
            next_b = step_b + 1;
        }
        lines.extend((next_a..self.a.len()).map(|step| self.only_a(step)));
        lines.extend((next_b..self.b.len()).map(|step| self.only_b(step)));
        lines
    }

    fn pairs(&self) -> Vec<(usize, usize)> {
        let keys = |steps: &[Likeness]| -> Vec<Key> { steps.iter().map(|step| step.key).collect() };
        let mut pairs = Vec::new();
        let mut next_a = 0;
        let mut next_b = 0;
        for (step_a, step_b) in align(&keys(&self.a), &keys(&self.b)) {
            self.pair_by_sort(next_a..step_a, next_b..step_b, &mut pairs);
            pairs.push((step_a, step_b));
            next_a = step_a + 1;
            next_b = step_b + 1;
        }
        self.pair_by_sort(next_a..self.a.len(), next_b..self.b.len(), &mut pairs);
        pairs
    }

    fn pair_by_sort(
        &self,
        of_a: Range<usize>,
        of_b: Range<usize>,
        pairs: &mut Vec<(usize, usize)>,
    ) {
        if of_a.is_empty() || of_b.is_empty() {
            return;
        }
        let keys_a: Vec<Key> = self.a[of_a.clone()].iter().map(key_of_sort).collect();
        let keys_b: Vec<Key> = self.b[of_b.clone()].iter().map(key_of_sort).collect();
        for (step_a, step_b) in align(&keys_a, &keys_b) {
            pairs.push((of_a.start + step_a, of_b.start + step_b));
        }
    }

    fn pair(&self, step_a: usize, step_b: usize) -> Line {
        let a = &self.a[step_a];
        let b = &self.b[step_b];
        Line {
            kind: if a.is_same(b) {
                Match::Same
            } else {
                Match::Changed
            },
            b: Some(self.rows_b[step_b]),
            only_follows: a.follows_tools && a.key.outcome == b.key.outcome,
            ..self.only_a(step_a)
        }
    }

    fn only_a(&self, step: usize) -> Line {
        let own = &self.a[step];
        Line {
            kind: Match::OnlyA,
            a: Some(self.rows_a[step]),
            b: None,
            same_by_index: self
                .b
                .get(step)
                .is_some_and(|other| other.plain == own.plain),
            only_follows: own.follows_tools,
        }
    }

    fn only_b(&self, step: usize) -> Line {
        Line {
            kind: Match::OnlyB,
            a: None,
            b: Some(self.rows_b[step]),
            same_by_index: false,
            only_follows: self.b[step].follows_tools,
        }
    }
}

fn key_of_sort(step: &Likeness) -> Key {
    Key {
        signature: step.sort,
        outcome: 0,
    }
}
