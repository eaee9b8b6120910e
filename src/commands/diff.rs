//! `tracesite diff`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::select::Selection;
use super::terminal::{self, BOLD, DIM, GREEN, RED, YELLOW};
use crate::analysis::diff::{Diff, Match};
use crate::analysis::summary::Summary;
use crate::analysis::suspects::{PassingRuns, Suspect};
use crate::cli;
use crate::model::BatchLabel;
use crate::model::units;
use crate::output::cache::Cache;
use crate::output::site::Site;
use crate::output::{contract, live};
use crate::payload::diff::Side;
use crate::payload::run::{state, target};
use crate::payload::{links, related};
use crate::pipeline::batch::Batch;
use crate::pipeline::compare;
use crate::pipeline::inputs::Inputs;
use crate::pipeline::joined::Joined;
use crate::pipeline::reading::Context;
use crate::pipeline::{Progress, Settings, pages};
use crate::redact::shorten;

pub fn run(options: &cli::Diff, config: Option<&Path>) -> Result<()> {
    let (a, b) = (Selection::parse(&options.a), Selection::parse(&options.b));
    let inputs_b = Inputs::list(BatchLabel::Current, std::slice::from_ref(&b.path), &[])?;
    let inputs_a = Inputs::list(BatchLabel::Baseline, std::slice::from_ref(&a.path), &[])?;
    let mut site = options.out.as_deref().map(Site::open).transpose()?;
    let content = options
        .content
        .max(site.as_ref().and_then(Site::content).unwrap_or_default());
    let settings = Settings::load(config, content)?;
    let cache = Cache::forgetful(site.as_ref());
    let context = Context {
        settings: &settings,
        cache: &cache,
        progress: &Progress::hidden(),
        wants_text: true,
    };
    let batch_b = Batch::read(&inputs_b, context)?;
    let batch_a = Batch::read(&inputs_a, context)?;
    let batch = Joined::of(&batch_b, Some(&batch_a), context);
    terminal::notices(&batch.notices);
    let side = |is_a: bool| {
        (0..batch.plans.len()).filter({
            let batch = &batch;
            move |&run| batch.is_baseline(run) == is_a
        })
    };
    let indexes = [
        a.one_run(&batch.plans, side(true))?,
        b.one_run(&batch.plans, side(false))?,
    ];
    let (run_a, run_b) = rayon::join(|| batch.run(indexes[0]), || batch.run(indexes[1]));
    let (run_a, run_b) = (run_a?, run_b?);
    let summaries = [
        Summary::of(&run_a, run_a.id == run_b.id),
        Summary::of(&run_b, false),
    ];
    let sides = [
        Side {
            run: &run_a,
            summary: &summaries[0],
        },
        Side {
            run: &run_b,
            summary: &summaries[1],
        },
    ];
    let diff = Diff::of(&run_a, &run_b);
    let mut suspects = Vec::new();
    if summaries[1].blame.is_some() && summaries[0].blame.is_none() {
        let trails = [compare::trail(&batch, indexes[0])?];
        suspects = compare::suspects_of(&batch, indexes[1], &PassingRuns::of(&trails))?;
    }
    if let Some(site) = &site {
        add_pages(site, &batch, indexes, (&diff, sides, &suspects))?;
        terminal::tell(
            BOLD,
            "open",
            site.root
                .join(links::diff(&summaries[0], &summaries[1]))
                .display(),
        );
    }
    site.iter_mut()
        .try_for_each(|site| site.write_manifest(content))?;
    if options.json {
        return Ok(contract::write_diff(
            &diff,
            [&run_a, &run_b],
            &suspects,
            &mut io::stdout().lock(),
        )?);
    }
    Ok(print(&diff, sides, &suspects, &mut terminal::stdout())?)
}

/// Pages that the site has already are left as the build made them.
fn add_pages(
    site: &Site,
    batch: &Joined,
    indexes: [usize; 2],
    (diff, sides, suspects): (&Diff, [Side; 2], &[Suspect]),
) -> Result<()> {
    pages::write_assets(site)?;
    batch.cache.run(None, |job| {
        for (side, index) in sides
            .into_iter()
            .zip(indexes)
            .filter(|(side, _)| !site.has(&links::run(side.summary)))
        {
            pages::write_run(side, batch.plans[index].notes(), batch, job);
        }
        let shared = sides
            .map(|side| related::empty_file(side.summary))
            .into_iter()
            .chain([(live::PATH.into(), live::IDLE.into())]);
        shared
            .filter(|(path, _)| !site.has(path))
            .for_each(|(path, script)| job.write(path, &script));
        Ok(pages::write_diff(diff, sides, suspects, job))
    })?;
    Ok(())
}

fn print(
    diff: &Diff,
    [a, b]: [Side; 2],
    suspects: &[Suspect],
    out: &mut impl Write,
) -> io::Result<()> {
    for (letter, Side { summary, .. }) in [("A", a), ("B", b)] {
        let (time, cost) = (
            units::known_duration(summary.active),
            units::cost(&summary.totals),
        );
        writeln!(
            out,
            "{BOLD}{letter}{BOLD:#} {}  {DIM}{} · time {time} · cost {cost}{DIM:#}",
            summary.name,
            summary.verdict()
        )?;
    }
    writeln!(out, "\n{BOLD}{}{BOLD:#}", diff.describe(a.run, b.run))?;
    diff.caveats()
        .iter()
        .try_for_each(|caveat| writeln!(out, "{caveat}"))?;
    for (rank, suspect) in suspects.iter().enumerate() {
        writeln!(
            out,
            "{RED}Likely cause {}, {} side:{RED:#} {} {}",
            rank + 1,
            suspect.side.name(),
            suspect.reason,
            suspect.evidence
        )?;
    }
    let [same, changed, only_a, only_b] =
        [Match::Same, Match::Changed, Match::OnlyA, Match::OnlyB].map(|kind| diff.count(kind));
    writeln!(
        out,
        "{same} same, {changed} changed, {only_a} only in A, {only_b} only in B. By index, {} of {} differ.\n",
        diff.mismatches, diff.positions
    )?;
    for (index, line) in diff.lines.iter().enumerate() {
        let (mark, style) =
            [(' ', DIM), ('~', YELLOW), ('-', RED), ('+', GREEN)][line.kind as usize];
        let (run, row) = line
            .b
            .map_or((a.run, line.a.unwrap_or_default()), |row| (b.run, row));
        let step = format!(
            "{}  {}  {}",
            run.spans[row].label,
            shorten(target(&run.spans[row]), 80),
            state(run, row)
        );
        writeln!(
            out,
            "{style}{:>5} {mark} {}{style:#}",
            index + 1,
            step.trim_end()
        )?;
    }
    out.flush()
}
