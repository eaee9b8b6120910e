//! The shared analysis. Everything here is a function of spans and their text, and knows no files
//! or pages.
//!
//! - [`analyse`] finishes one run, with `tree`, `timing`, `usage`, `calls` and `prices`.
//! - `summary`, `breakdown`, `findings`, `retries` and `blame` describe it.
//! - `diff`, `drivers` and `suspects` set it beside other runs.
//! - `tasks`, `pairs` and `rollups` work on the summaries of a whole batch, and `changes`,
//!   `cost_change` and `comparison` hold it against its baseline. `report` gathers it all, and
//!   `headline` puts it in words.

pub mod align;
pub mod blame;
pub mod breakdown;
mod calls;
pub mod changes;
pub mod comparison;
pub mod cost_change;
pub mod diff;
pub mod drivers;
pub mod failure_groups;
pub mod findings;
mod gist;
pub mod headline;
pub mod pairs;
pub mod prices;
pub mod quote;
pub mod report;
pub mod retries;
pub mod rollups;
pub mod statistics;
pub mod summary;
pub mod suspects;
pub mod tasks;
pub mod timing;
pub mod tree;
mod usage;

use crate::model::Run;
use prices::Prices;

/// Turns a run's loose spans into a tree with times, counted usage and prices.
pub fn analyse(mut run: Run, prices: &Prices) -> Run {
    tree::repair(&mut run);
    drop_unfinished_pass(&mut run);
    timing::measure(&mut run);
    usage::count_once(&mut run);
    calls::number(&mut run);
    calls::lift_outcomes(&mut run);
    calls::mark_recovered(&mut run);
    prices.apply(&mut run);
    usage::note_lower_bounds(&mut run);
    run
}

/// A check that passed along the way does not make a pass of a trace whose root then failed.
fn drop_unfinished_pass(run: &mut Run) {
    let root = &run.spans[0];
    let about = &mut run.about;
    if root.failed() && !root.only_holds() && about.passed == Some(true) && !about.from_root.passed
    {
        about.passed = None;
    }
}
