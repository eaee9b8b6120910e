//! What a command needs to report a build and to judge its gates.

use serde::{Deserialize, Serialize};

use crate::analysis::changes::Change;
use crate::analysis::comparison::Comparison;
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
    pub compared: Option<Compared>,
    pub pairs_without_page: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Compared {
    pub baseline: Totals,
    pub regressed: usize,
    pub scored_on_both_sides: usize,
    pub sentences: String,
}

impl Outcome {
    pub(super) fn of(report: &Report) -> Self {
        let totals = report.rollups.totals;
        let comparison = report.comparison.as_ref();
        Self {
            runs: report.runs.len(),
            totals,
            compared: comparison.map(|comparison| Compared::of(comparison, &totals)),
            pairs_without_page: report.pairs.without_page,
        }
    }
}

impl Compared {
    fn of(comparison: &Comparison, totals: &Totals) -> Self {
        let tasks = comparison.tasks_sentence();
        let cost = comparison.cost_sentence(totals);
        Self {
            baseline: comparison.baseline.totals,
            regressed: comparison.count(Change::Regressed),
            scored_on_both_sides: comparison.paired_tasks,
            sentences: format!("{tasks} {cost}"),
        }
    }
}
