//! `tracesite show`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::select::Selection;
use super::{print_run, terminal};
use crate::analysis::summary::Summary;
use crate::assembly::Plan;
use crate::cli::Show;
use crate::model::{BatchLabel, Run};
use crate::output::cache::Cache;
use crate::output::json;
use crate::pipeline::batch::{Batch, load_run};
use crate::pipeline::context::Context;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::{Progress, Settings};
use crate::redact::Content;

pub fn run(options: &Show, config: Option<&Path>) -> Result<()> {
    let selection = Selection::parse(&options.input);
    let context = Context {
        settings: &Settings::load(config, Content::Full)?,
        cache: &Cache::forgetful(None),
        progress: &Progress::hidden(),
        wants_text: false,
    };
    let inputs = Inputs::of_path(BatchLabel::Current, &selection.path)?;
    let batch = Batch::read(&inputs, context)?;

    let mut notices = batch.notices();
    terminal::notices(&notices);
    // Of the skipped files, only logs in an unknown format are of interest here.
    notices
        .skipped
        .retain(|notice| !notice.record_types.is_empty());
    terminal::skipped(&notices.skipped);

    let plans = selection.runs(&batch.plans)?;
    if options.json {
        let runs = plans.into_iter().map(|plan| load(plan, context));
        let runs: Vec<_> = runs.collect::<Result<_>>()?;
        json::write_runs(&runs, &notices, &mut io::stdout().lock())?;
        return Ok(());
    }

    let mut out = terminal::stdout();
    for (index, plan) in plans.into_iter().enumerate() {
        let (summary, run) = load(plan, context)?;
        if index > 0 {
            writeln!(out)?;
        }
        print_run::print(&run, &summary, &mut out)?;
    }
    out.flush()?;
    Ok(())
}

fn load(plan: &Plan, context: Context) -> Result<(Summary, Run)> {
    let run = load_run(plan, context)?;
    Ok((Summary::of(&run, BatchLabel::Current), run))
}
