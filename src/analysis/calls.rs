//! Each call's turn, step and attempt, and whether a later call made up for its failure.

use crate::model::{Kind, Map, Run, Set, hash};

/// How far one agent has got in one turn.
#[derive(Default)]
struct Progress {
    step: u32,
    /// The attempt that has just failed, or 0.
    failed_attempt: u16,
}

/// Numbers what the log does not. A subagent's spans have the turn of the main agent, and steps of their own.
pub fn number(run: &mut Run) {
    let (mut turns, mut progress) = (0, Map::<u32, Progress>::default());
    for row in run.rows() {
        let node = run.nodes[row];
        let (parent, is_root) = (&run.spans[node.parent as usize], row == 0);
        let (outer_turn, in_step) = (
            if is_root { 0 } else { parent.turn },
            parent.kind == Kind::Step,
        );
        let span = &mut run.spans[row];
        if outer_turn > 0 {
            span.turn = outer_turn;
        } else if span.kind == Kind::Turn {
            turns = span.turn.max(turns + 1);
            span.turn = turns;
        }
        if span.kind == Kind::Model {
            span.signature = hash((
                &span.label,
                span.call.as_ref().map(|call| call.asked_model()),
            ));
        }
        if !(span.is_call() || span.kind == Kind::Step) || span.aside {
            span.call
                .iter_mut()
                .for_each(|call| call.attempt = call.attempt.max(1));
            continue;
        }
        let progress = progress.entry(node.owner).or_default();
        let is_retry = span.kind == Kind::Model && progress.failed_attempt > 0;
        let begins_step =
            span.kind == Kind::Step || span.kind == Kind::Model && !is_retry && !in_step;
        progress.step = if span.step > 0 {
            span.step
        } else {
            progress.step + u32::from(begins_step)
        };
        span.step = progress.step;
        let failed = span.failed();
        progress.failed_attempt = match span.call.as_mut().filter(|_| span.kind == Kind::Model) {
            Some(call) => {
                call.attempt = if call.attempt > 0 {
                    call.attempt
                } else {
                    progress.failed_attempt.saturating_add(1)
                };
                if failed { call.attempt } else { 0 }
            }
            None => 0,
        };
    }
}

/// An error is recovered if a later call by the same agent, in the same turn, has the same signature and no error.
pub fn mark_recovered(run: &mut Run) {
    // A request that fails before any answer may have no known model. Any later answer makes up for it.
    const ANY_MODEL: u64 = 0;
    let Some(first_failure) = run.spans.iter().position(|span| span.failed()) else {
        return;
    };
    let wanted: Set<u64> = run
        .spans
        .iter()
        .filter(|span| span.failed())
        .map(|span| span.signature)
        .collect();
    let mut succeeded = Set::default();
    for row in (first_failure..run.spans.len()).rev() {
        let (span, node) = (&run.spans[row], &mut run.nodes[row]);
        if !matches!(span.kind, Kind::Model | Kind::Tool | Kind::Other) {
            continue;
        }
        if span.failed() {
            let is_unnamed = span
                .call
                .as_ref()
                .is_some_and(|call| call.model().is_empty());
            node.recovered = succeeded.contains(&(
                node.owner,
                if is_unnamed {
                    ANY_MODEL
                } else {
                    span.signature
                },
            ));
        } else if !span.unfinished {
            succeeded.extend(
                wanted
                    .get(&span.signature)
                    .map(|&signature| (node.owner, signature)),
            );
            succeeded.extend((span.kind == Kind::Model).then_some((node.owner, ANY_MODEL)));
        }
    }
    // The failed request inside a recovered tool call is recovered with it.
    for row in run.rows().skip(1) {
        run.nodes[row].recovered |=
            run.spans[row].failed() && run.nodes[run.nodes[row].parent as usize].recovered;
    }
}
