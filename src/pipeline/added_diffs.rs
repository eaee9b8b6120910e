//! The diffs that `diff -o` adds to a site.
//!
//! Their runs are kept in packs of their own. Each build makes their pages again from those, so
//! they follow its prices, patterns and `--content` as every other page does.

use std::{fmt, fs};

use anyhow::{Context as _, Result, bail};

use super::context::Context;

use super::two_runs::{Chosen, TwoRuns};
use super::{annotations, archiving, diff_pages, run_pages};
use crate::archive::import::read_added;
use crate::archive::{AddedDiff, AddedDiffs, AddedRun};
use crate::assembly::{self, Member, Plan};
use crate::formats::file_of_site;
use crate::input::read_text;
use crate::layout::{ADDED_DIFFS, is_site_name};
use crate::model::{Notices, hash_value};
use crate::output::cache::{Cache, Job};
use crate::output::live;
use crate::output::site::Site;
use crate::payload::{links, related};
use crate::templates;

/// Whether a path in the site has a file that is not to be replaced.
type IsTaken<'a> = &'a dyn Fn(&str) -> bool;

/// `context` is the one that the runs were read with.
pub fn add(runs: &TwoRuns, site: &Site, context: Context) -> Result<()> {
    let mut diffs = listed(site)?;
    run_pages::write_assets(site)?;
    if !site.has(live::PATH) {
        site.put(live::PATH, live::IDLE)?;
    }

    // Pages that the site has already are left as the build made them.
    let is_taken = |page: &str| site.has(page);
    let new = Cache::forgetful(Some(site)).run(None, |job| write(runs, &is_taken, context, job))?;
    diffs.retain(|diff| diff.page != new.page);
    diffs.push(new);

    if let Ok(index) = fs::read_to_string(site.root.join("index.html"))
        && let Some(index) = templates::added_diffs::put_into(&index, &diffs)
    {
        site.put("index.html", &index)?;
    }
    finish(diffs, site, &is_taken)
}

/// Makes the pages of each added diff again, once the batch has written its own.
pub fn renew(site: &Site, notices: &mut Notices, context: Context) -> Result<Vec<AddedDiff>> {
    let mut report = |error: anyhow::Error| {
        let cause = format!("what `diff -o` added is dropped: {error:#}");
        notices.cautions.push(context.notice(ADDED_DIFFS, &cause));
    };
    let diffs = listed(site).unwrap_or_else(|error| {
        report(error);
        Vec::new()
    });

    let mut renewed = Vec::new();
    for diff in &diffs {
        match renew_one(diff, site, context) {
            Ok(diff) => renewed.push(diff),
            Err(error) if error.is::<Unreadable>() => report(error),
            Err(error) => return Err(error),
        }
    }
    Ok(renewed)
}

/// Names a run that cannot be read back.
#[derive(Debug)]
struct Unreadable(String);

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the run of {}", self.0)
    }
}

/// Writes the list, and for each run's page the file of relations that it loads, unless there
/// is one.
pub fn finish(diffs: Vec<AddedDiff>, site: &Site, is_taken: IsTaken) -> Result<()> {
    if diffs.is_empty() {
        return Ok(());
    }
    for run in diffs.iter().flat_map(|diff| [&diff.a, &diff.b]) {
        let (path, script) = related::empty_file(&run.page);
        if !is_taken(&path) {
            site.put(&path, &script)?;
        }
    }
    site.put(ADDED_DIFFS, &AddedDiffs::json(diffs))
}

/// A diff whose page has been deleted is no longer wanted.
fn listed(site: &Site) -> Result<Vec<AddedDiff>> {
    if !site.has(ADDED_DIFFS) {
        return Ok(Vec::new());
    }
    let json = read_text(&site.root.join(ADDED_DIFFS))?;
    let list: AddedDiffs =
        serde_json::from_str(&json).context("the list of added diffs is damaged")?;
    let mut diffs = list.diffs;
    diffs.retain(|diff| site.has(&diff.page) && diff.pages().into_iter().all(is_site_name));
    Ok(diffs)
}

fn renew_one(diff: &AddedDiff, site: &Site, context: Context) -> Result<AddedDiff> {
    let is_taken = |page: &str| site.kept().contains_key(page);
    let key = hash_value(&(context.settings.key, diff, diff.pages().map(is_taken)));
    context.cache.memo(key, |job| {
        let cache = &Cache::forgetful(None);
        let context = Context { cache, ..context };
        let a = read_back(&diff.a, site, context).context(Unreadable(diff.a.page.clone()))?;
        let b = read_back(&diff.b, site, context).context(Unreadable(diff.b.page.clone()))?;
        write(&TwoRuns::compare(a, b, context)?, &is_taken, context, job)
    })
}

fn read_back(run: &AddedRun, site: &Site, context: Context) -> Result<Plan> {
    let read = |name: &str| file_of_site(&site.root, name);
    let redactor = &context.settings.redactor;
    let contents = context.cache.run(None, |job| {
        Ok(context.with_writer(job, |writer| read_added(run, &read, redactor, &writer)))
    })?;
    if let Some(problem) = contents.notices.problems.first() {
        bail!("it {}", problem.cause);
    }

    let fragments = contents.fragments.into_iter();
    let members = fragments.map(|fragment| Member::new(fragment, 0)).collect();
    let mut plans = assembly::plans(
        members,
        &|blob| context.load_body(blob),
        &mut Notices::default(),
    )?;
    annotations::restore(contents.annotations, &mut plans);
    plans.pop().context("it has no run")
}

fn write(runs: &TwoRuns, is_taken: IsTaken, context: Context, job: &Job) -> Result<AddedDiff> {
    let a = write_run(&runs.a, is_taken, context, job)?;
    let b = write_run(&runs.b, is_taken, context, job)?;
    diff_pages::write_page(&runs.diff, runs.both(), &runs.suspects, job);
    let page = links::diff(&runs.a.summary, &runs.b.summary);
    Ok(AddedDiff { page, a, b })
}

fn write_run(chosen: &Chosen, is_taken: IsTaken, context: Context, job: &Job) -> Result<AddedRun> {
    for chunk in &chosen.run.chunks {
        job.write_chunk(chunk.name, &context.cache.read_chunk(chunk.name)?);
    }
    let page = links::run(&chosen.summary);
    if !is_taken(&page) {
        run_pages::write_page(chosen.analysed(), chosen.plan.notes(), job);
    }
    let packs = archiving::packs_of(&chosen.plan, context)?;
    let packs = packs.map(|pack| archiving::write(&pack, job));
    Ok(AddedRun::new(&chosen.summary.name, page, &packs))
}
