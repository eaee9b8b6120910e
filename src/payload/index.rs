//! The data of the index: its long lists, and where a search has to look.

use serde::Serialize;

use super::run::chunk_list;
use super::table::{Table, row};
use super::{Embedded, links, micros};
use crate::analysis::pairs::Pair;
use crate::analysis::report::Report;
use crate::archive::chunk::WriteChunk;
use crate::model::{BatchLabel, Notice};
use crate::redact::Id;

#[derive(Serialize)]
struct Page<'a> {
    kind: &'static str,
    /// The batch's runs come first; this is their number.
    batch: usize,
    runs: Table,
    tasks: Option<Table>,
    files: Table,
    search: Table,
    notes: Option<(&'a str, String)>,
}

row! {
    struct RunRow<'a> {
        page: String,
        id: &'a str,
        name: &'a str,
        task: &'a str,
        verdict: &'static str,
        baseline: u8,
        file: &'a str,
        models: String,
        /// Unix milliseconds.
        start: u64,
        active: Option<u64>,
        model_calls: Option<u64>,
        tool_calls: u64,
        errors: usize,
        tokens: Option<u64>,
        usd: Option<f64>,
        /// As on a span's row.
        lacks: u8,
        findings: Vec<&'static str>,
        /// The other run's name, and the page.
        diffs: Vec<(String, String)>,
        /// The run to compare with on the command line, and whether it is the baseline's, if that pair has no page.
        unpaired: Option<(&'a str, bool)>,
    }
}

row! {
    struct TaskRow<'a> {
        name: &'a str,
        change: &'static str,
        before: String,
        after: String,
        usd_before: Option<f64>,
        usd_after: Option<f64>,
        reason: &'a str,
        page: String,
    }
}

row! {
    struct FileRow<'a> {
        file: &'a str,
        outcome: &'static str,
        message: String,
    }
}

row! {
    /// In the order of the runs.
    struct SearchRow<'a> {
        chunks: Vec<(String, u32)>,
        dropped: &'a [Id],
    }
}

pub fn page(report: &Report, write: WriteChunk) -> Embedded {
    let notices = report.notices;
    let lists: [(&str, &[Notice]); 3] = [
        ("unreadable", &notices.problems),
        ("warning", &notices.cautions),
        ("skipped", &notices.skipped),
    ];
    let files: Vec<_> = lists
        .into_iter()
        .flat_map(|(outcome, notices)| notices.iter().map(move |notice| (outcome, notice)))
        .collect();
    let file = |index: usize| FileRow {
        file: &files[index].1.file,
        outcome: files[index].0,
        message: files[index].1.message(),
    };
    let all_runs: Vec<_> = report.all_runs().collect();
    let searched = |index: usize| SearchRow {
        chunks: chunk_list(&all_runs[index].chunks),
        dropped: &all_runs[index].dropped,
    };
    Embedded::of(&Page {
        kind: "index",
        batch: report.runs.len(),
        runs: runs(report, write),
        tasks: tasks(report, write),
        files: Table::of(files.len(), write, file),
        search: Table::embedding(0, all_runs.len(), write, searched),
        notes: super::notes(report.notes),
    })
}

fn runs(report: &Report, write: WriteChunk) -> Table {
    const MOST_DIFFS: usize = 7;
    let runs: Vec<_> = report.all_runs().collect();
    Table::of(runs.len(), write, |index| {
        let run = runs[index];
        let totals = &run.totals;
        let diff = |pair: &Pair| {
            (
                run.name_for(pair.partner_of(run)),
                links::diff(pair.a, pair.b),
            )
        };
        RunRow {
            page: links::run(run),
            id: &run.id,
            name: &run.name,
            task: run.about.task_name(),
            verdict: if run.about.passed.is_none() && run.blame.is_some() {
                "error"
            } else {
                run.verdict()
            },
            baseline: (run.batch == BatchLabel::Baseline).into(),
            file: &run.files[0],
            models: run.model_names().join(", "),
            start: micros(run.start) / 1000,
            active: run.active.map(micros),
            model_calls: totals.known_model_calls(),
            tool_calls: totals.tool_calls,
            errors: run.errors,
            tokens: totals.has_usage().then(|| totals.usage.total()),
            usd: totals.known_usd(),
            lacks: super::run::lacks(totals),
            findings: run
                .findings
                .iter()
                .map(|finding| finding.rule.title())
                .collect(),
            diffs: report
                .pairs
                .of(run)
                .iter()
                .take(MOST_DIFFS)
                .map(diff)
                .collect(),
            unpaired: report
                .pairs
                .left_out_for(run)
                .map(|other| (&*other.id, other.batch == BatchLabel::Baseline)),
        }
    })
}

fn tasks(report: &Report, write: WriteChunk) -> Option<Table> {
    let tasks = &report.comparison.as_ref()?.tasks;
    Some(Table::of(tasks.len(), write, |index| {
        let task = &tasks[index];
        TaskRow {
            name: &task.task.name,
            change: task.change.name(),
            before: task.before.fraction(),
            after: task.after.fraction(),
            usd_before: task.before.totals.known_usd(),
            usd_after: task.after.totals.known_usd(),
            reason: report.likely_cause(task.run),
            page: links::main_diff(report, task.run).unwrap_or_else(|| links::run(task.run)),
        }
    }))
}
