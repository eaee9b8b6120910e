//! A batch and its baseline as one list of plans.

use anyhow::Result;

use super::Settings;
use super::batch::{Batch, load_run};
use super::reading::Context;
use crate::assembly::Plan;
use crate::model::{Notices, Run};
use crate::output::cache::Cache;

pub struct Joined<'a> {
    pub context: Context<'a>,
    pub settings: &'a Settings,
    pub cache: &'a Cache<'a>,
    /// The batch's, then the baseline's.
    pub plans: Vec<&'a Plan>,
    baseline_from: usize,
    pub notices: Notices,
    pub notes: String,
}

impl<'a> Joined<'a> {
    pub fn of(batch: &'a Batch, baseline: Option<&'a Batch>, context: Context<'a>) -> Self {
        let mut plans: Vec<_> = batch.plans.iter().collect();
        let mut notices = batch.notices();
        if let Some(baseline) = baseline {
            plans.extend(&baseline.plans);
            notices.absorb(baseline.notices());
        }
        Self {
            context,
            settings: context.settings,
            cache: context.cache,
            plans,
            baseline_from: batch.plans.len(),
            notices,
            notes: batch.notes.join("\n\n"),
        }
    }

    pub fn is_baseline(&self, run: usize) -> bool {
        run >= self.baseline_from
    }

    pub fn has_baseline(&self) -> bool {
        self.plans.len() > self.baseline_from
    }

    pub fn run(&self, run: usize) -> Result<Run> {
        load_run(self.plans[run], self.context)
    }
}
