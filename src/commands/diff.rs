//! `tracesite diff`.

use std::io;
use std::path::Path;

use anyhow::Result;

use super::print_diff;
use super::select::Selection;
use super::terminal::{self, BOLD};
use crate::analysis::diff::Diff;
use crate::analysis::summary::{Analysed, Summary};
use crate::analysis::suspects::{self, PassingRuns, Suspect};
use crate::cli;
use crate::model::{BatchLabel, Run};
use crate::output::cache::{Cache, Job};
use crate::output::site::Site;
use crate::output::{json, live};
use crate::payload::{links, related};
use crate::pipeline::batch::{Batch, load_run};
use crate::pipeline::compare::transcript;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::reading::Context;
use crate::pipeline::{Progress, Settings, diff_pages, run_pages};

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
    let compared = match Compared::read(options, context) {
        Ok(compared) => compared,
        Err(error) => {
            if let Some(site) = site {
                site.abandon();
            }
            return Err(error);
        }
    };
    let Compared {
        a,
        b,
        diff,
        suspects,
    } = &compared;

    if let Some(site) = &mut site {
        add_pages(&compared, site, context)?;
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

/// The run that an argument names.
struct Chosen {
    run: Run,
    summary: Summary,
    notes: String,
}

impl Chosen {
    /// Each argument is a batch of its own, so that two runs with the same id stay apart.
    fn read(argument: &Path, context: Context) -> Result<Self> {
        let selection = Selection::parse(argument);
        let inputs = Inputs::of_path(BatchLabel::Current, &selection.path)?;
        let batch = Batch::read(&inputs, context)?;
        terminal::notices(&batch.notices());
        let plan = selection.one_run(&batch.plans)?;
        let run = load_run(plan, context)?;
        Ok(Self {
            summary: Summary::of(&run, batch.label),
            run,
            notes: plan.notes().to_owned(),
        })
    }

    fn analysed(&self) -> Analysed<'_> {
        Analysed {
            run: &self.run,
            summary: &self.summary,
        }
    }
}

struct Compared {
    a: Chosen,
    b: Chosen,
    diff: Diff,
    suspects: Vec<Suspect>,
}

impl Compared {
    fn read(options: &cli::Diff, context: Context) -> Result<Self> {
        let mut a = Chosen::read(&options.a, context)?;
        let b = Chosen::read(&options.b, context)?;
        if a.summary.is(&b.summary) {
            a.summary.batch = BatchLabel::Baseline;
        }
        let mut suspects = Vec::new();
        if b.summary.blame.is_some() && a.summary.blame.is_none() {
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

    fn both(&self) -> [Analysed<'_>; 2] {
        [self.a.analysed(), self.b.analysed()]
    }
}

/// Pages that the site has already are left as the build made them.
fn add_pages(compared: &Compared, site: &Site, context: Context) -> Result<()> {
    run_pages::write_assets(site)?;
    if !site.has(live::PATH) {
        site.put(live::PATH, live::IDLE)?;
    }
    Cache::forgetful(Some(site)).run(None, |job| {
        for chosen in [&compared.a, &compared.b] {
            add_run(chosen, site, context, job)?;
        }
        diff_pages::write_page(&compared.diff, compared.both(), &compared.suspects, job);
        Ok(())
    })
}

fn add_run(chosen: &Chosen, site: &Site, context: Context, job: &Job) -> Result<()> {
    for chunk in &chosen.run.chunks {
        job.write_chunk(chunk.name, &context.cache.read_chunk(chunk.name)?);
    }
    if !site.has(&links::run(&chosen.summary)) {
        run_pages::write_page(chosen.analysed(), &chosen.notes, job);
    }
    let (path, script) = related::empty_file(&chosen.summary);
    if !site.has(&path) {
        job.write(path, &script);
    }
    Ok(())
}
