//! A batch: the plans of its runs, from which any one run can be made.

use std::fmt;

use anyhow::Result;

use super::context::Context;
use super::inputs::Inputs;
use super::reading::{self, Gathered};
use super::{annotations, results};
use crate::analysis::analyse;
use crate::assembly::{self, Plan};
use crate::model::{BatchLabel, Notices, Run};
use crate::redact::Text;

pub struct Batch {
    pub label: BatchLabel,
    pub plans: Vec<Plan>,
    /// The user's notes on the whole batch, in Markdown.
    pub notes: Vec<String>,
    /// What reading the files brought up.
    pub file_notices: Notices,
    /// What putting them together did. That may change when more files join them.
    assembly_notices: Notices,
}

impl Batch {
    pub fn read(inputs: &Inputs, context: Context) -> Result<Self> {
        Self::assemble(reading::gather(inputs, context)?, inputs, context)
    }

    pub fn assemble(gathered: Gathered, inputs: &Inputs, context: Context) -> Result<Self> {
        let Gathered { members, rest } = gathered;
        let mut assembly_notices = Notices::default();
        let plans = assembly::plans(
            members,
            &|blob| context.load_body(blob),
            &mut assembly_notices,
        )?;
        let mut batch = Self {
            label: inputs.label,
            plans,
            notes: rest.notes,
            file_notices: rest.notices,
            assembly_notices,
        };
        if batch.plans.is_empty() {
            let inputs = inputs.shown.clone();
            let notices = batch.notices();
            return Err(NoTraces { inputs, notices }.into());
        }
        annotations::restore(rest.annotations, &mut batch.plans);
        results::apply(inputs, &mut batch.plans, &mut batch.file_notices, context)?;
        annotations::restrict(&mut batch.plans, context.settings.content);
        let notes =
            annotations::read_notes(inputs, &mut batch.plans, &mut batch.file_notices, context);
        for text in notes {
            if !batch.notes.contains(&text) {
                batch.notes.push(text);
            }
        }
        Ok(batch)
    }

    /// All that the user is told about the batch's files.
    pub fn notices(&self) -> Notices {
        let mut notices = self.file_notices.clone();
        notices.absorb(self.assembly_notices.clone());
        if self.label == BatchLabel::Baseline {
            for notice in notices.iter_mut() {
                notice.cause = Text::composed(format_args!("{} (in the baseline)", notice.cause));
            }
        }
        notices
    }
}

/// Loads a plan's fragments, and analyses the run that they make.
pub fn load_run(plan: &Plan, context: Context) -> Result<Run> {
    let run = assembly::merge(plan, &|blob| context.load_body(blob))?;
    Ok(analyse(run, &context.settings.prices))
}

/// No input held a run. The notices say what they held instead.
#[derive(Debug)]
pub struct NoTraces {
    inputs: String,
    pub notices: Notices,
}

impl fmt::Display for NoTraces {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "no readable trace in {}", self.inputs)?;
        // A problem says itself what to do about it.
        if self.notices.problems.is_empty() {
            write!(formatter, "; `tracesite --help` lists the formats")?;
        }
        Ok(())
    }
}

impl std::error::Error for NoTraces {}
