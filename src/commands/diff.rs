//! `tracesite diff`.

use std::io;
use std::path::Path;

use anyhow::Result;

use super::print_diff;
use super::select::Selection;
use super::terminal::{self, BOLD};
use crate::assembly::Plan;
use crate::cli;
use crate::model::BatchLabel;
use crate::output::cache::Cache;
use crate::output::json;
use crate::output::site::Site;
use crate::payload::links;
use crate::pipeline::batch::Batch;
use crate::pipeline::context::Context;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::two_runs::TwoRuns;
use crate::pipeline::{Progress, Settings, added_diffs};

pub fn run(options: &cli::Diff, config: Option<&Path>) -> Result<()> {
    let mut site = options.out.as_deref().map(Site::open).transpose()?;
    let published = site.as_ref().and_then(Site::content).unwrap_or_default();
    let content = options.content.max(published);
    // The inputs may hold other files too, whose text is not to reach the site.
    let context = Context {
        settings: &Settings::load(config, content)?,
        cache: &Cache::forgetful(None),
        progress: &Progress::hidden(),
        wants_text: true,
    };
    let compared = match compare(options, context) {
        Ok(compared) => compared,
        Err(error) => {
            if let Some(site) = site {
                site.abandon();
            }
            return Err(error);
        }
    };
    let TwoRuns {
        a,
        b,
        diff,
        suspects,
    } = &compared;

    if let Some(site) = &mut site {
        added_diffs::add(&compared, site, context)?;
        site.write_manifest(content)?;
        let page = site.root.join(links::diff(&a.summary, &b.summary));
        terminal::tell(BOLD, "open", page.display());
    }
    if options.json {
        json::write_diff(diff, [&a.run, &b.run], suspects, &mut io::stdout().lock())?;
    } else {
        print_diff::print(diff, compared.both(), suspects, &mut terminal::stdout())?;
    }
    Ok(())
}

fn compare(options: &cli::Diff, context: Context) -> Result<TwoRuns> {
    let a = choose(&options.a, context)?;
    let b = choose(&options.b, context)?;
    TwoRuns::compare(a, b, context)
}

/// Each argument is a batch of its own, so that two runs with the same id stay apart.
fn choose(argument: &Path, context: Context) -> Result<Plan> {
    let selection = Selection::parse(argument);
    let inputs = Inputs::of_path(BatchLabel::Current, &selection.path)?;
    let batch = Batch::read(&inputs, context)?;
    terminal::notices(&batch.notices());
    let id = selection.one_run(&batch.plans)?.id.clone();
    let plan = batch.plans.into_iter().find(|plan| plan.id == id);
    Ok(plan.expect("it was chosen among them"))
}
