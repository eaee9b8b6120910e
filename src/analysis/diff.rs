//! The steps of two runs, side by side.

use serde::Serialize;

use super::align::{Key, WINDOW, align};
use super::quote::quoted;
use crate::model::{Kind, Run, Set, hash};
use crate::redact::Text;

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
    pub positions: usize,
    pub mismatches: usize,
    /// The models of each run, if they differ. They are then left out of the signatures.
    pub models: Option<[Vec<Text>; 2]>,
    /// The runs were too long to be aligned exactly.
    pub is_approximate: bool,
}

/// The rows of a run's steps: what is directly under the root, with pure containers opened up into their calls.
pub fn steps(run: &Run) -> Vec<usize> {
    let calls: Vec<usize> = run.rows().filter(|&row| run.spans[row].is_call()).collect();
    let (mut steps, mut row) = (Vec::new(), 0);
    while let Some(span) = run.spans.get(row) {
        let inside = run.descendants(row);
        let holds_calls = || {
            calls
                .get(calls.partition_point(|&call| call < inside.start))
                .is_some_and(|call| inside.contains(call))
        };
        let in_call = steps
            .last()
            .is_some_and(|&last| run.descendants(last).contains(&row));
        let (is_step, opens) = match span.kind {
            _ if span.aside => (false, false),
            Kind::Tool => (true, false),
            // A streaming call can hold the tools that it ran.
            Kind::Model => (true, true),
            Kind::Other | Kind::Agent if row > 0 && !holds_calls() && !in_call => (true, false),
            _ => (false, true),
        };
        steps.extend(is_step.then_some(row));
        row = if opens { inside.start } else { inside.end };
    }
    steps
}

fn models(run: &Run, steps: &[usize]) -> Vec<Text> {
    let named = steps
        .iter()
        .filter_map(|&row| Some(run.spans[row].call.as_ref()?.asked_model()));
    let mut models: Vec<_> = named
        .filter(|model| !model.is_empty())
        .collect::<Set<_>>()
        .into_iter()
        .cloned()
        .collect();
    models.sort();
    models
}

fn key(run: &Run, row: usize, with_model: bool) -> Key {
    let span = &run.spans[row];
    let statuses: Vec<u16> = run
        .children(row)
        .map(|child| run.spans[child].http_status)
        .filter(|&status| status > 0)
        .collect();
    let own_status = if span.kind == Kind::Other {
        span.http_status
    } else {
        0
    };
    let status = (
        span.failure.as_ref().map(|failure| &failure.code),
        span.exit_code.unwrap_or(0),
        own_status,
    );
    let signature = if span.kind == Kind::Model && !with_model {
        hash(&span.label)
    } else {
        span.signature
    };
    Key {
        signature,
        outcome: hash((status, statuses)),
    }
}

impl Diff {
    pub fn of(a: &Run, b: &Run) -> Self {
        let (a_steps, b_steps) = (steps(a), steps(b));
        let models = Some([models(a, &a_steps), models(b, &b_steps)]).filter(|[a, b]| a != b);
        let keys = |run, steps: &[usize]| {
            steps
                .iter()
                .map(|&row| key(run, row, models.is_none()))
                .collect::<Vec<_>>()
        };
        let (a_keys, b_keys) = (keys(a, &a_steps), keys(b, &b_steps));
        let line = |kind, i: Option<usize>, j: Option<usize>| {
            let same_by_index = i.is_some_and(|i| b_keys.get(i) == Some(&a_keys[i]));
            Line {
                kind,
                a: i.map(|i| a_steps[i]),
                b: j.map(|j| b_steps[j]),
                same_by_index,
            }
        };
        let (mut lines, mut next) = (Vec::new(), (0, 0));
        for (i, j) in align(&a_keys, &b_keys)
            .into_iter()
            .chain([(a_keys.len(), b_keys.len())])
        {
            lines.extend((next.0..i).map(|i| line(Match::OnlyA, Some(i), None)));
            lines.extend((next.1..j).map(|j| line(Match::OnlyB, None, Some(j))));
            if i < a_keys.len() {
                lines.push(line(
                    if a_keys[i] == b_keys[j] {
                        Match::Same
                    } else {
                        Match::Changed
                    },
                    Some(i),
                    Some(j),
                ));
            }
            next = (i + 1, j + 1);
        }
        let positions = a_keys.len().max(b_keys.len());
        let mismatches = positions - lines.iter().filter(|line| line.same_by_index).count();
        Self {
            lines,
            positions,
            mismatches,
            models,
            is_approximate: positions > WINDOW && mismatches > 0,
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
        let list = |models: &[Text]| {
            if models.is_empty() {
                "no named model".into()
            } else {
                quoted(
                    &models
                        .iter()
                        .map(|model| &**model)
                        .collect::<Vec<_>>()
                        .join(", "),
                )
            }
        };
        let models = self.models.as_ref().map(|[a, b]| {
            format!(
                "A used {} and B {}; that is not counted as a difference.",
                list(a),
                list(b)
            )
        });
        let approximate = self
            .is_approximate
            .then(|| "These runs are so long that they were aligned a part at a time.".into());
        models.into_iter().chain(approximate).collect()
    }

    /// The first divergence as a sentence.
    pub fn describe(&self, a: &Run, b: &Run) -> String {
        let Some(index) = self.first_divergence() else {
            return "Both runs took the same steps with the same outcomes.".into();
        };
        let title = |run: &Run, row: usize| quoted(&run.spans[row].title());
        let outcome = |run: &Run, row: usize| {
            let codes = run
                .children(row)
                .chain([row])
                .map(|row| run.spans[row].http_status)
                .filter(|&status| status > 0);
            let codes: Vec<_> = codes.take(8).map(|status| status.to_string()).collect();
            match &run.spans[row].failure {
                Some(failure) => format!("failed ({})", quoted(&failure.line())),
                None if codes.is_empty() => "succeeded".into(),
                None => format!("got HTTP {}", codes.join(" then ")),
            }
        };
        let what = match (self.lines[index].a, self.lines[index].b) {
            (Some(i), Some(j)) => format!(
                "{} {} in A and {} in B",
                title(b, j),
                outcome(a, i),
                outcome(b, j)
            ),
            (Some(i), None) => format!("only A has {}, which {}", title(a, i), outcome(a, i)),
            (None, j) => j
                .map(|j| format!("only B has {}, which {}", title(b, j), outcome(b, j)))
                .unwrap_or_default(),
        };
        format!("The runs part at step {}: {what}.", index + 1)
    }
}
