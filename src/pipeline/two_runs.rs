//! Any two runs set side by side, outside a batch: what `tracesite diff` works on.

use anyhow::Result;

use super::batch::load_run;
use super::compare::transcript;
use super::context::Context;
use crate::analysis::diff::Diff;
use crate::analysis::summary::{Analysed, Summary};
use crate::analysis::suspects::{self, PassingRuns, Suspect};
use crate::assembly::Plan;
use crate::model::{BatchLabel, Run};

pub struct Chosen {
    pub plan: Plan,
    pub run: Run,
    pub summary: Summary,
}

impl Chosen {
    fn load(plan: Plan, context: Context) -> Result<Self> {
        let run = load_run(&plan, context)?;
        let summary = Summary::of(&run, BatchLabel::Current);
        Ok(Self { plan, run, summary })
    }

    pub fn analysed(&self) -> Analysed<'_> {
        Analysed {
            run: &self.run,
            summary: &self.summary,
        }
    }
}

pub struct TwoRuns {
    pub a: Chosen,
    pub b: Chosen,
    pub diff: Diff,
    pub suspects: Vec<Suspect>,
}

impl TwoRuns {
    pub fn compare(a: Plan, b: Plan, context: Context) -> Result<Self> {
        let mut a = Chosen::load(a, context)?;
        let b = Chosen::load(b, context)?;
        if a.summary.is(&b.summary) {
            a.summary.batch = BatchLabel::Baseline;
        }
        let mut suspects = Vec::new();
        if b.summary.may_have_suspects() && a.summary.blame.is_none() {
            let passing = [transcript(&a.run, context)?];
            let failing = transcript(&b.run, context)?;
            suspects = suspects::suspects(&failing, &PassingRuns::of(&passing));
        }
        let diff = Diff::of(&a.run, &b.run);
        Ok(Self {
            a,
            b,
            diff,
            suspects,
        })
    }

    pub fn both(&self) -> [Analysed<'_>; 2] {
        [self.a.analysed(), self.b.analysed()]
    }
}
