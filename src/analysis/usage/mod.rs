//! Counts each real request once. Traces repeat usage in two ways: several instrumentations record
//! the same request (`echoes`), and wrappers report the total of the calls below (`wrappers`).

mod echoes;
mod wrappers;

use crate::model::{Kind, Run, WarningKind};

pub fn count_once(run: &mut Run) {
    echoes::merge(run);
    wrappers::drop_repeated_totals(run);

    let calls = run.of_kind(Kind::Model);
    let undercounted = calls
        .filter(|(_, span)| span.totals().undercounted_calls > 0)
        .count();
    run.warnings.add(WarningKind::PartialUsage, undercounted);
}
