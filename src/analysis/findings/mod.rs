//! Named rules for what goes wrong in a run. A healthy run has no findings.

mod cache;
mod finding;
mod progress;
mod requests;

pub use finding::{Finding, Rule};
pub(super) use requests::was_cut_by_length;

use super::timing::TimeSplit;
use crate::model::Run;

/// At most one for each rule, worst first.
pub fn findings(run: &Run, time: &TimeSplit) -> Vec<Finding> {
    let findings = [
        requests::authentication_failed(run),
        requests::broken_stream(run),
        requests::length_cut(run),
        progress::repeated_call(run),
        cache::cache_lost(run),
        progress::step_explosion(run),
        requests::retried_requests(run),
        progress::tool_bound(run, time),
    ];
    findings.into_iter().flatten().collect()
}
