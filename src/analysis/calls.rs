//! Each call's turn, step and attempt, and whether a later call made up for its failure.

use crate::hash::hash;
use crate::model::{Kind, Map, Run, Set, Span};

/// Numbers what the log does not. A subagent's spans have the turn of the main agent, and steps of
/// their own.
pub fn number(run: &mut Run) {
    let mut latest_turn = 0;
    let mut progress_by_owner = Map::<u32, Progress>::default();
    for row in run.rows() {
        let node = run.nodes[row];
        let parent = &run.spans[node.parent as usize];
        let outer_turn = parent.turn;
        let is_in_step = parent.kind == Kind::Step;
        let span = &mut run.spans[row];

        if row > 0 && outer_turn > 0 {
            span.turn = outer_turn;
        } else if span.kind == Kind::Turn {
            span.turn = span.turn.max(latest_turn + 1);
            latest_turn = span.turn;
        }

        // Only now is a call's model known, since its records have been merged.
        if span.kind == Kind::Model {
            let model = span.call.as_ref().map(|call| call.asked_model());
            span.signature = hash((&span.label, model));
        }

        if (span.is_call() || span.kind == Kind::Step) && !span.aside {
            let progress = progress_by_owner.entry(node.owner).or_default();
            progress.number_step(span, is_in_step);
            progress.number_attempt(span);
        } else if let Some(call) = &mut span.call {
            call.attempt = call.attempt.max(1);
        }
    }
}

/// How far one agent has got in one turn.
#[derive(Default)]
struct Progress {
    step: u32,
    /// The number of the attempt that has just failed.
    failed_attempt: Option<u16>,
}

impl Progress {
    fn number_step(&mut self, span: &mut Span, is_in_step: bool) {
        let is_new_request = span.kind == Kind::Model && self.failed_attempt.is_none();
        let begins_step = span.kind == Kind::Step || (is_new_request && !is_in_step);
        if span.step > 0 {
            self.step = span.step;
        } else if begins_step {
            self.step += 1;
        }
        span.step = self.step;
    }

    fn number_attempt(&mut self, span: &mut Span) {
        let previous = self.failed_attempt.take();
        if span.kind != Kind::Model {
            return;
        }
        let Some(call) = &mut span.call else {
            return;
        };
        if call.attempt == 0 {
            call.attempt = previous.map_or(1, |attempt| attempt.saturating_add(1));
        }
        if span.failure.is_some() {
            self.failed_attempt = Some(call.attempt);
        }
    }
}

/// A tool call with no outcome of its own has that of the spans that did its work, or refused it.
pub fn lift_outcomes(run: &mut Run) {
    for row in run.rows().skip(1) {
        let parent = run.nodes[row].parent as usize;
        let span = &run.spans[row];
        let tells = span.kind == Kind::Other || (span.kind == Kind::Wait && span.failed());
        if tells && !span.unfinished && run.spans[parent].outcome_unknown {
            run.spans[parent].failure = span.failure.clone();
            run.spans[parent].outcome_unknown = false;
        }
    }
}

/// An error is recovered if a later call by the same agent, in the same turn, has the same
/// signature and no error.
pub fn mark_recovered(run: &mut Run) {
    let Some(first_failure) = run.spans.iter().position(Span::failed) else {
        return;
    };
    let mut later = Successes::wanted_by(&run.spans[first_failure..]);
    for row in (first_failure..run.spans.len()).rev() {
        let span = &run.spans[row];
        let node = &mut run.nodes[row];
        if !matches!(span.kind, Kind::Model | Kind::Tool | Kind::Other) {
            continue;
        }
        if span.failed() {
            node.recovered = later.make_up_for(span, node.owner);
        } else if !span.unfinished {
            later.add(span, node.owner);
        }
    }

    // The failed request inside a recovered tool call is recovered with it.
    for row in run.rows().skip(1) {
        let parent = run.nodes[row].parent as usize;
        if run.spans[row].failed() && run.nodes[parent].recovered {
            run.nodes[row].recovered = true;
        }
    }
}

/// The calls that succeeded, as far as they may make up for a failure.
#[derive(Default)]
struct Successes {
    /// The signatures of the failures. No other is worth remembering.
    wanted: Set<u64>,
    calls: Set<OwnedCall>,
    /// The owners that got an answer from any model.
    answered: Set<u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct OwnedCall {
    owner: u32,
    signature: u64,
}

impl Successes {
    fn wanted_by(spans: &[Span]) -> Self {
        let failures = spans.iter().filter(|span| span.failed());
        Self {
            wanted: failures.map(|span| span.signature).collect(),
            ..Self::default()
        }
    }

    fn add(&mut self, span: &Span, owner: u32) {
        let signature = span.signature;
        if self.wanted.contains(&signature) {
            self.calls.insert(OwnedCall { owner, signature });
        }
        if span.kind == Kind::Model {
            self.answered.insert(owner);
        }
    }

    fn make_up_for(&self, failed: &Span, owner: u32) -> bool {
        // A request that fails before any answer may have no known model.
        if let Some(call) = &failed.call
            && call.model().is_empty()
        {
            return self.answered.contains(&owner);
        }
        let signature = failed.signature;
        self.calls.contains(&OwnedCall { owner, signature })
    }
}
