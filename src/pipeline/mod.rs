//! The stages of a build, in order. Each is a set of parallel jobs that the cache may skip.

pub mod batch;
pub mod compare;
pub mod pages;
mod progress;
mod publish;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub use progress::Progress;
pub use settings::Settings;

use crate::analysis::tasks;
use crate::model::{Notices, Totals};
use crate::output::cache::{self, Cache};
use crate::output::live::{self, Live, PageState};
use crate::output::site::Site;
use crate::output::store::Damaged;
use batch::{Batch, Inputs};

pub struct Request<'a> {
    pub inputs: &'a [PathBuf],
    pub baseline: Option<&'a Path>,
    pub results: Option<&'a Path>,
    pub out: &'a Path,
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
    let excluded: Vec<_> = [Some(request.out.to_owned()), cache::home()]
        .into_iter()
        .flatten()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    if request
        .inputs
        .iter()
        .map(PathBuf::as_path)
        .chain(request.baseline)
        .any(|input| {
            input
                .canonicalize()
                .is_ok_and(|input| Some(input) == request.out.canonicalize().ok())
        })
    {
        bail!(
            "{} is both an input and the output; choose another folder with -o",
            request.out.display()
        );
    }
    let inputs = Inputs::list(request.inputs, request.baseline, request.results, excluded)?;
    let mut site = Site::open(request.out)?;
    let mut attempt = |start_afresh| {
        stages(
            &inputs,
            settings,
            &site,
            start_afresh,
            progress,
            live.as_deref_mut(),
        )
    };
    let (outcome, notices) = match attempt(false).or_else(|error| {
        if error.is::<Damaged>() {
            attempt(true)
        } else {
            Err(error)
        }
    }) {
        Ok(done) => done,
        Err(error) => {
            site.abandon();
            return Err(error);
        }
    };
    site.prune()?;
    site.write_manifest(settings.redactor.content)?;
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
    settings: &Settings,
    site: &Site,
    start_afresh: bool,
    progress: &Progress,
    live: Option<&mut Live>,
) -> Result<(Outcome, Notices)> {
    site.kept().clear();
    let cache = Cache::open(site, settings.reading_key, start_afresh);
    let batch = Batch::read(inputs, settings, &cache, progress)?;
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
