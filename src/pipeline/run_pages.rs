//! Writes the page of each run, and keeps of it only what later stages need.

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::batch::{Batch, load_run};
use super::context::Context;
use crate::analysis::summary::{Analysed, Summary};
use crate::assembly::Plan;
use crate::model::{BatchLabel, Blob, Map, Run, hash_value};
use crate::output::cache::Job;
use crate::output::csv;
use crate::output::live::{Activity, PageState};
use crate::output::site::Site;
use crate::payload::{self, links};
use crate::redact::Id;
use crate::templates;

/// A run's lines of `calls.csv` are stored this many spans at a time.
const CSV_ROWS: usize = 4000;

pub fn write_assets(site: &Site) -> Result<()> {
    for asset in templates::assets() {
        site.put(&asset.path, asset.content)?;
    }
    Ok(())
}

/// Returns the page's stamp.
pub fn write_page(Analysed { run, summary }: Analysed, notes: &str, job: &Job) -> u64 {
    let write_chunk = |name, content: &str| job.write_chunk(name, content);
    let data = payload::run::page(run, summary, notes, &write_chunk);
    let page = templates::run::page(summary, &data);
    job.write(links::run(summary), &page.html);
    page.stamp
}

/// The runs of a site, once their pages are written. Any of them can be loaded again.
pub struct Runs<'a> {
    pub current: BatchPages<'a>,
    /// Empty if there is none.
    pub baseline: BatchPages<'a>,
    pub context: Context<'a>,
}

/// Both lists are in the order of the batch's plans.
#[derive(Default)]
pub struct BatchPages<'a> {
    pub summaries: Vec<Summary>,
    /// In the batch's files.
    pub lost_records: u64,
    pages: Vec<RunPage<'a>>,
    index_by_id: Map<&'a Id, usize>,
}

struct RunPage<'a> {
    plan: &'a Plan,
    /// A hash of all that went into the run.
    cache_key: u64,
    output: Output,
}

/// What a run's job leaves besides its summary.
#[derive(Serialize, Deserialize)]
struct Output {
    stamp: u64,
    csv_lines: Vec<CsvLines>,
}

/// Some lines of `calls.csv`, in the store.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CsvLines {
    pub blob: Blob,
    pub bytes: usize,
}

impl<'a> Runs<'a> {
    pub fn write(
        batch: &'a Batch,
        baseline: Option<&'a Batch>,
        context: Context<'a>,
    ) -> Result<Self> {
        let plans = baseline
            .into_iter()
            .chain([batch])
            .flat_map(|batch| &batch.plans);
        let spans: usize = plans.map(Plan::spans).sum();
        context.progress.begin("Writing runs", spans as u64);

        let current = BatchPages::write(batch, context)?;
        let baseline = match baseline {
            Some(baseline) => BatchPages::write(baseline, context)?,
            None => BatchPages::default(),
        };
        Ok(Self {
            current,
            baseline,
            context,
        })
    }

    fn page(&self, run: &Summary) -> &RunPage<'a> {
        let batch = match run.batch {
            BatchLabel::Current => &self.current,
            BatchLabel::Baseline => &self.baseline,
        };
        &batch.pages[batch.index_by_id[&run.id]]
    }

    pub fn load(&self, run: &Summary) -> Result<Run> {
        load_run(self.page(run).plan, self.context)
    }

    /// Stands for the run in the keys of jobs that depend on it.
    pub fn cache_key(&self, run: &Summary) -> u64 {
        self.page(run).cache_key
    }

    pub fn cache_keys(&self) -> Vec<u64> {
        let pages = self.current.pages.iter().chain(&self.baseline.pages);
        pages.map(|page| page.cache_key).collect()
    }

    /// The stored lines of `calls.csv`, in order.
    pub fn csv_lines(&self) -> impl Iterator<Item = CsvLines> {
        let pages = self.current.pages.iter();
        pages.flat_map(|page| &page.output.csv_lines).copied()
    }

    pub fn page_states(&self) -> impl Iterator<Item = PageState> {
        let summaries = self
            .current
            .summaries
            .iter()
            .chain(&self.baseline.summaries);
        summaries.map(|run| PageState {
            path: links::run(run),
            stamp: self.page(run).output.stamp,
            activity: Some(Activity {
                spans: run.spans,
                active: run.active,
                is_unfinished: run.is_unfinished,
            }),
        })
    }
}

impl<'a> BatchPages<'a> {
    fn write(batch: &'a Batch, context: Context) -> Result<Self> {
        let (summaries, pages) = batch
            .plans
            .par_iter()
            .with_max_len(16)
            .map(|plan| recall_or_write(plan, batch.label, context))
            .collect::<Result<_>>()?;
        let plans = batch.plans.iter().enumerate();
        Ok(Self {
            summaries,
            lost_records: batch.file_notices.lost_records(),
            pages,
            index_by_id: plans.map(|(index, plan)| (&plan.id, index)).collect(),
        })
    }
}

fn recall_or_write<'a>(
    plan: &'a Plan,
    label: BatchLabel,
    context: Context,
) -> Result<(Summary, RunPage<'a>)> {
    let cache_key = hash_value(&(context.settings.key, label, plan));
    let (summary, output) = context.cache.memo(cache_key, |job| {
        let run = load_run(plan, context)?;
        let summary = Summary::of(&run, label);
        let analysed = Analysed {
            run: &run,
            summary: &summary,
        };
        let stamp = write_page(analysed, plan.notes(), job);
        let csv_lines = match label {
            BatchLabel::Current => store_csv_lines(&run, job),
            BatchLabel::Baseline => Vec::new(),
        };
        Ok((summary, Output { stamp, csv_lines }))
    })?;
    context.progress.advance(summary.spans as u64);
    let page = RunPage {
        plan,
        cache_key,
        output,
    };
    Ok((summary, page))
}

fn store_csv_lines(run: &Run, job: &Job) -> Vec<CsvLines> {
    let end = run.spans.len();
    run.rows()
        .into_par_iter()
        .step_by(CSV_ROWS)
        .map(|first| {
            let lines = csv::calls(run, first..end.min(first + CSV_ROWS));
            CsvLines {
                blob: job.store(&lines),
                bytes: lines.len(),
            }
        })
        .collect()
}
