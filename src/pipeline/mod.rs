//! The stages of a build, in order. Each is a set of parallel jobs that the cache may skip.

mod annotations;
mod archiving;
pub mod batch;
pub mod compare;
pub mod inputs;
pub mod joined;
pub mod pages;
mod progress;
mod publish;
pub mod reading;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub use progress::Progress;
pub use settings::Settings;

use crate::analysis::tasks;
use crate::model::{BatchLabel, Notices, Totals};
use crate::output::cache::Cache;
use crate::output::cache_folder;
use crate::output::live::{self, Live, PageState};
use crate::output::site::Site;
use crate::output::store::Damaged;
use batch::Batch;
use inputs::Inputs;
use joined::Joined;
use reading::Context;

pub struct Request<'a> {
    pub inputs: &'a [PathBuf],
    pub baseline: Option<&'a Path>,
    pub results: Option<&'a Path>,
    pub out: &'a Path,
}

impl Request<'_> {
    /// The inputs of the batch, and of its baseline. Each is left out of the other if it lies
    /// inside it, and so is all that the build writes.
    fn list(&self) -> Result<(Inputs, Option<Inputs>)> {
        let inputs = self.inputs.iter().map(PathBuf::as_path);
        if let Ok(out) = self.out.canonicalize() {
            let mut given = inputs.clone().chain(self.baseline);
            if given.any(|input| input.canonicalize().is_ok_and(|input| input == out)) {
                bail!(
                    "{} is both an input and the output; choose another folder with -o",
                    self.out.display()
                );
            }
        }
        let cache = cache_folder::home();
        let mut excluded = vec![self.out];
        excluded.extend(cache.as_deref());
        excluded.extend(self.results);

        let outside_batch = [&excluded, self.baseline.as_slice()].concat();
        let mut batch = Inputs::list(BatchLabel::Current, self.inputs, &outside_batch)?;
        batch.results = self.results.map(Path::to_owned);
        let Some(baseline) = self.baseline else {
            return Ok((batch, None));
        };
        excluded.extend(inputs);
        let baseline = Inputs::list(BatchLabel::Baseline, &[baseline.into()], &excluded)?;
        Ok((batch, Some(baseline)))
    }
}

/// What a command needs to report a build and to judge its gates.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Outcome {
    pub runs: usize,
    pub totals: Totals,
    pub compared: Option<Compared>,
    pub pairs_without_page: usize,
    index_stamp: u64,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Compared {
    pub baseline: Totals,
    pub regressed: usize,
    pub scored_on_both_sides: usize,
    pub sentences: String,
}

pub struct Built {
    pub outcome: Outcome,
    pub notices: Notices,
    pub size: u64,
    /// How many files were written or removed.
    pub changes: usize,
}

/// `live` is a watch's record of what open pages should know.
pub fn build(
    request: &Request,
    settings: &Settings,
    progress: &Progress,
    mut live: Option<&mut Live>,
) -> Result<Built> {
    let (inputs, baseline) = request.list()?;
    let mut site = Site::open(request.out)?;
    let mut attempt = || {
        stages(
            &inputs,
            baseline.as_ref(),
            settings,
            &site,
            progress,
            live.as_deref_mut(),
        )
    };
    let mut done = attempt();
    if done.as_ref().is_err_and(anyhow::Error::is::<Damaged>) {
        Cache::discard(&site);
        done = attempt();
    }
    let (outcome, notices) = match done {
        Ok(done) => done,
        Err(error) => {
            site.abandon();
            return Err(error);
        }
    };
    site.prune()?;
    site.write_manifest(settings.content)?;
    let size = site.kept().values().map(|kept| kept.size).sum();
    Ok(Built {
        outcome,
        notices,
        size,
        changes: site.changes(),
    })
}

fn stages(
    inputs: &Inputs,
    baseline: Option<&Inputs>,
    settings: &Settings,
    site: &Site,
    progress: &Progress,
    live: Option<&mut Live>,
) -> Result<(Outcome, Notices)> {
    site.kept().clear();
    let cache = Cache::open(site, settings.reading_key);
    let context = Context {
        settings,
        cache: &cache,
        progress,
        wants_text: true,
    };
    let gathered = reading::gather(inputs, context)?;
    let packs = archiving::write_fragments(&gathered.members, context)?;
    let current = Batch::assemble(gathered, inputs, context)?;
    let baseline = baseline
        .map(|inputs| Batch::read(inputs, context))
        .transpose()?;
    let batch = Joined::of(&current, baseline.as_ref(), context);
    pages::write_assets(site)?;
    let pages = pages::write_runs(&batch, progress)?;
    let tasks = tasks::group(&pages.runs);
    let suspects = compare::suspects(&batch, &pages, &tasks)?;
    let shares = compare::cost_shares(&batch, &pages, &tasks)?;
    let (pairs, pairs_without_page) =
        tasks::choose_pairs(&tasks, &pages.runs, settings.config.max_diffs());
    let diffs = pages::write_diffs(&batch, &pages, &pairs, &suspects, progress)?;
    let findings = publish::Findings {
        tasks: &tasks,
        suspects: &suspects,
        shares: &shares,
        pairs: &pairs,
        pairs_without_page: &pairs_without_page,
    };
    archiving::write_index(&current, packs, context)?;
    let outcome = publish::write_index(&batch, &pages, &findings)?;

    let index = PageState {
        path: "index.html".into(),
        stamp: outcome.index_stamp,
        progress: None,
    };
    let script = live.map(|live| live.update(pages.states().chain(diffs).chain([index]).collect()));
    site.put(live::PATH, script.as_deref().unwrap_or(live::IDLE))?;
    let notices = batch.notices;
    cache.save();
    Ok((outcome, notices))
}
