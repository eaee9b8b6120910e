//! The stages of a build, in order.

use anyhow::Result;

use super::batch::Batch;
use super::context::Context;
use super::index::{self, Conclusions, Remarks};
use super::inputs::{Inputs, Request};
use super::outcome::{Built, Outcome};
use super::progress::Progress;
use super::reading;
use super::run_pages::{self, Runs};
use super::settings::Settings;
use super::{added_diffs, archiving, compare, diff_pages};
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
    };
    let written = match build.write_or_start_afresh(&mut site) {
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
}

struct Written {
    outcome: Outcome,
    notices: Notices,
    pages: Vec<PageState>,
}

impl Build<'_> {
    fn write_or_start_afresh(&self, site: &mut Site) -> Result<Written> {
        match self.write_with_cache(site) {
            Err(error) if error.is::<Damaged>() => {
                Cache::discard(site);
                site.start_afresh()?;
                self.write_with_cache(site)
            }
            written => written,
        }
    }

    fn write_with_cache(&self, site: &Site) -> Result<Written> {
        let cache = Cache::open(site, self.settings.reading_key);
        let context = Context {
            settings: self.settings,
            cache: &cache,
            progress: self.progress,
            wants_text: true,
        };
        let written = self.write(site, context)?;
        cache.save();
        Ok(written)
    }

    fn write(&self, site: &Site, context: Context) -> Result<Written> {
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

        run_pages::write_assets(site)?;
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
        let added = added_diffs::renew(site, &mut notices, context)?;
        let remarks = Remarks {
            notices: &notices,
            notes: batch.notes.join("\n\n"),
            added_diffs: &added,
        };
        let (outcome, index) = index::write(&runs, &conclusions, &remarks)?;
        added_diffs::finish(added, site, &|path| site.kept().contains_key(path))?;

        pages.extend(runs.page_states());
        pages.push(index);
        Ok(Written {
            outcome,
            notices,
            pages,
        })
    }
}
