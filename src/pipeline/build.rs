//! The stages of a build, in order.

use anyhow::Result;

use super::batch::Batch;
use super::index::{self, Conclusions};
use super::inputs::{Inputs, Request};
use super::outcome::{Built, Outcome};
use super::progress::Progress;
use super::reading::{self, Context};
use super::run_pages::{self, Runs};
use super::settings::Settings;
use super::{archiving, compare, diff_pages};
use crate::analysis::pairs::Pairs;
use crate::analysis::tasks;
use crate::model::Notices;
use crate::output::cache::Cache;
use crate::output::live::{self, Live, PageState};
use crate::output::site::Site;
use crate::output::store::Damaged;

/// `live` is a watch's record of what open pages should know.
pub fn build(
    request: &Request,
    settings: &Settings,
    progress: &Progress,
    live: Option<&mut Live>,
) -> Result<Built> {
    let (inputs, baseline) = request.list()?;
    let mut site = Site::open(request.out)?;
    let build = Build {
        inputs: &inputs,
        baseline: baseline.as_ref(),
        settings,
        progress,
        site: &site,
    };
    let written = match build.write_or_start_afresh() {
        Ok(written) => written,
        Err(error) => {
            site.abandon();
            return Err(error);
        }
    };
    match live {
        Some(live) => site.put(live::PATH, &live.update(written.pages))?,
        None => site.put(live::PATH, live::IDLE)?,
    }
    site.prune()?;
    site.write_manifest(settings.content)?;

    let size = site.kept().values().map(|file| file.size).sum();
    Ok(Built {
        outcome: written.outcome,
        notices: written.notices,
        size,
        changes: site.changes(),
    })
}

struct Build<'a> {
    inputs: &'a Inputs,
    baseline: Option<&'a Inputs>,
    settings: &'a Settings,
    progress: &'a Progress,
    site: &'a Site,
}

struct Written {
    outcome: Outcome,
    notices: Notices,
    pages: Vec<PageState>,
}

impl Build<'_> {
    fn write_or_start_afresh(&self) -> Result<Written> {
        match self.write_with_cache() {
            Err(error) if error.is::<Damaged>() => {
                Cache::discard(self.site);
                self.site.kept().clear();
                self.write_with_cache()
            }
            written => written,
        }
    }

    fn write_with_cache(&self) -> Result<Written> {
        let cache = Cache::open(self.site, self.settings.reading_key);
        let written = self.write(Context {
            settings: self.settings,
            cache: &cache,
            progress: self.progress,
            wants_text: true,
        })?;
        cache.save();
        Ok(written)
    }

    fn write(&self, context: Context) -> Result<Written> {
        let gathered = reading::gather(self.inputs, context)?;
        let packs = archiving::write_fragments(&gathered.members, context)?;
        let batch = Batch::assemble(gathered, self.inputs, context)?;
        let mut notices = batch.notices();
        let mut baseline = None;
        if let Some(inputs) = self.baseline {
            let batch = Batch::read(inputs, context)?;
            notices.absorb(batch.notices());
            baseline = Some(batch);
        }

        run_pages::write_assets(self.site)?;
        let runs = Runs::write(&batch, baseline.as_ref(), context)?;

        let tasks = tasks::group(&runs.current.summaries, &runs.baseline.summaries);
        let conclusions = Conclusions {
            suspects: compare::suspects(&tasks, &runs)?,
            cost_splits: compare::cost_splits(&tasks, &runs)?,
            pairs: Pairs::choose(&tasks, self.settings.config.max_diffs()),
            tasks: &tasks,
        };
        let mut pages = diff_pages::write_all(&conclusions.pairs, &conclusions.suspects, &runs)?;

        archiving::write_index(&batch, packs, context)?;
        let (outcome, index) = index::write(&runs, &conclusions, &notices, &batch.notes)?;
        pages.extend(runs.page_states());
        pages.push(index);
        Ok(Written {
            outcome,
            notices,
            pages,
        })
    }
}
