//! An agent's stream has no prompt, but the trajectory that it stands for does.

use crate::model::{Kind, Run, Span};

/// Gives the run's first turn with no prompt that of the trajectory, whose other spans are dropped.
pub fn lend_first(trajectory: Vec<Span>, run: &mut Run) {
    let mut lender = None;
    for span in trajectory {
        if span.kind == Kind::Turn && lender.is_none() {
            lender = Some(span);
        } else {
            run.dropped.push(span.id);
        }
    }
    let Some(lender) = lender else {
        return;
    };
    let lacks_prompt = |span: &&mut Span| span.kind == Kind::Turn && span.target.is_empty();
    let Some(turn) = run.spans.iter_mut().find(lacks_prompt) else {
        run.dropped.push(lender.id);
        return;
    };

    // Text is stored under the id of its span, so the turn takes the lender's.
    let own_id = std::mem::replace(&mut turn.id, lender.id.clone());
    turn.target = lender.target;
    turn.input = lender.input;
    turn.last_parts = [lender.last_parts[0], turn.last_parts[0]];
    for span in &mut run.spans {
        if span.parent.as_ref() == Some(&own_id) {
            span.parent = Some(lender.id.clone());
        }
    }
}
