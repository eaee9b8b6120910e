//! What the passing runs of a task did and saw.

use super::acts::{Act, Transcript, words};
use crate::model::{Kind, Map, Set};

pub struct PassingRuns<'a> {
    pub trails: &'a [Transcript],
    /// The calls that they made, by [`Act::call`].
    pub calls: Map<u64, Vec<&'a Act>>,
    /// Each state change, with how many of the runs made it.
    pub effects: Map<u64, (usize, &'a Act)>,
    /// The words in their tools' results, and in their models' replies.
    pub seen: Set<String>,
    pub said: Set<String>,
}

impl<'a> PassingRuns<'a> {
    pub fn of(trails: &'a [Transcript]) -> Self {
        let (calls, effects, seen, said) = Default::default();
        let mut known = Self {
            trails,
            calls,
            effects,
            seen,
            said,
        };
        for trail in trails {
            let mut made = Set::default();
            for act in &trail.0 {
                if act.span.kind == Kind::Model {
                    known.said.extend(words(&act.output));
                    continue;
                }
                known.calls.entry(act.call()).or_default().push(act);
                known.seen.extend(words(&act.output));
                if act.changes_state && !act.span.failed() && made.insert(act.effect()) {
                    known.effects.entry(act.effect()).or_insert((0, act)).0 += 1;
                }
            }
        }
        known
    }

    pub fn tools(&self) -> impl Iterator<Item = &'a Act> {
        self.trails
            .iter()
            .flat_map(|trail| trail.tools().map(|(_, act)| act))
    }
}
