//! What a command needs to report a build and to judge its gates.

use serde::{Deserialize, Serialize};

use crate::analysis::changes::Change;
use crate::analysis::comparison::Comparison;
use crate::analysis::headline::Headline;
use crate::analysis::report::Report;
use crate::model::{Notices, Totals};

pub struct Built {
    pub outcome: Outcome,
    pub notices: Notices,
    /// Of the site, in bytes.
    pub size: u64,
    /// How many files were written or removed.
    pub changes: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub runs: usize,
    pub totals: Totals,
    /// Empty if there is nothing to say.
    pub headline: String,
    pub compared: Option<Compared>,
    pub pairs_without_page: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Compared {
    pub baseline: Totals,
    pub regressed: usize,
    pub missing: usize,
    pub has_rate_fallen: bool,
    pub have_crashes_risen: bool,
    /// Runs that logged no usage where the baseline's did, though they did not crash.
    pub unrecorded_runs: u64,
    pub scored_on_both_sides: usize,
}

impl Outcome {
    pub(super) fn of(report: &Report) -> Self {
        Self {
            runs: report.runs.len(),
            totals: report.rollups.totals,
            headline: Headline::of(report).line(),
            compared: report.comparison.as_ref().map(Compared::of),
            pairs_without_page: report.pairs.without_page,
        }
    }
}

impl Compared {
    fn of(comparison: &Comparison) -> Self {
        Self {
            baseline: comparison.baseline.totals,
            regressed: comparison.count(Change::Regressed),
            missing: comparison.dropped_tasks(),
            has_rate_fallen: comparison.has_rate_fallen(),
            have_crashes_risen: comparison.have_crashes_risen,
            unrecorded_runs: comparison.unrecorded.unexplained,
            scored_on_both_sides: comparison.paired_tasks,
        }
    }
}
