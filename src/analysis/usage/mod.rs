//! Counts each real request once. Traces repeat usage in two ways: several instrumentations record
//! the same request (`echoes`), and wrappers report the total of the calls below (`wrappers`).

mod echoes;
mod wrappers;

use crate::model::{Run, WarningKind};

pub fn count_once(run: &mut Run) {
    echoes::merge(run);
    wrappers::drop_repeated_totals(run);
}

/// For when the calls have their prices.
pub fn note_lower_bounds(run: &mut Run) {
    let undercounted = run
        .spans
        .iter()
        .filter(|span| span.totals().undercounted_calls > 0);
    run.warnings
        .add(WarningKind::PartialUsage, undercounted.count());
}
