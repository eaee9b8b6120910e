//! The data of the index: its long lists, and where a search has to look.

use serde::Serialize;

use super::common::{Notes, TextChunk, micros, text_chunks};
use super::embedded::Embedded;
use super::links;
use super::schema::{Data, Type, object, row, words};
use super::table::Table;
use crate::analysis::changes::Change;
use crate::analysis::report::Report;
use crate::analysis::summary::Summary;
use crate::archive::chunk::WriteChunk;
use crate::model::{BatchLabel, CostDifference, Notices};
use crate::redact::Id;

const MOST_DIFFS: usize = 7;

object! {
    #[serde(tag = "kind")]
    pub struct IndexData<'a> {
        /// The runs after this many are the baseline's.
        batch_count: usize,
        runs: Table<RunRow<'a>>,
        tasks: Option<Table<TaskRow<'a>>>,
        files: Table<FileRow<'a>>,
        /// In the order of the runs.
        search: Table<SearchRow<'a>>,
        notes: Option<Notes<'a>>,
    }
}

row! {
    struct RunRow<'a> {
        page: String,
        id: &'a str,
        name: &'a str,
        task: &'a str,
        verdict: Verdict,
        /// Names the group of failures that it is in, if any.
        cause: Option<String>,
        file: &'a str,
        models: String,
        /// Unix milliseconds, unless the log has no clock.
        start: Option<u64>,
        active: Option<u64>,
        model_calls: Option<u64>,
        tool_calls: u64,
        errors: usize,
        findings: Vec<&'static str>,
        diffs: Vec<DiffLink>,
        tokens: Option<u64>,
        usd: Option<f64>,
        /// The log has only part of the usage.
        is_undercounted: bool,
        has_unpriced_calls: bool,
        is_baseline: bool,
        /// The run to compare with on the command line, if that pair has no page.
        unpaired: Option<OtherRun<'a>>,
    }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Passed,
    Failed,
    /// It has no score, but something is to blame for how it ended.
    Error,
    Unscored,
}
words!(Verdict: Passed, Failed, Error, Unscored);

object! {
    struct DiffLink {
        /// Of the other run.
        name: String,
        page: String,
    }
}

object! {
    struct OtherRun<'a> {
        id: &'a str,
        is_baseline: bool,
    }
}

row! {
    struct TaskRow<'a> {
        name: &'a str,
        change: ChangeName,
        /// How many of its runs passed, as a fraction.
        before: String,
        after: String,
        usd: Option<f64>,
        is_undercounted: bool,
        has_unpriced_calls: bool,
        cost_change: Option<CostChange>,
        reason: String,
        page: String,
    }
}

object! {
    struct CostChange {
        usd: f64,
        /// With its sign, and its mark if it is only a bound.
        figure: String,
    }
}

/// A change as a reader sees it, which is not how the exports spell it.
#[derive(Serialize)]
struct ChangeName(&'static str);

impl Data for ChangeName {
    fn describe() -> Type {
        Type::words("Change", &Change::ALL.map(Change::name))
    }
}

row! {
    struct FileRow<'a> {
        file: &'a str,
        outcome: Outcome,
        message: String,
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Unreadable,
    Warning,
    Skipped,
}
words!(Outcome: Unreadable, Warning, Skipped);

row! {
    struct SearchRow<'a> {
        chunks: Vec<TextChunk>,
        /// Spans that are in the chunks but belong to another run.
        dropped: &'a [Id],
    }
}

pub fn page(report: &Report, write: WriteChunk) -> Embedded {
    let runs: Vec<&Summary> = report.all_runs().collect();
    // Only a search needs these rows, so none are in the page.
    let search = Table::embedding(0, runs.len(), write, |index| SearchRow {
        chunks: text_chunks(&runs[index].chunks),
        dropped: &runs[index].dropped,
    });

    Embedded::of(&IndexData {
        batch_count: report.runs.len(),
        runs: Table::of(runs.len(), write, |index| run_row(runs[index], report)),
        tasks: tasks(report, write),
        files: files(report.notices, write),
        search,
        notes: Notes::of(report.notes),
    })
}

fn run_row<'a>(run: &'a Summary, report: &'a Report) -> RunRow<'a> {
    let totals = &run.totals;
    let start = micros(run.start) / 1000;
    let findings = run.findings.iter().map(|finding| finding.rule.title());
    let unpaired = report.pairs.left_out_for(run).map(|other| OtherRun {
        id: &other.id,
        is_baseline: other.batch == BatchLabel::Baseline,
    });

    RunRow {
        page: links::run(run),
        id: &run.id,
        name: &run.name,
        task: run.about.task_name(),
        verdict: verdict(run),
        cause: run.blame.as_ref().map(|_| report.cause_of(run).key()),
        file: &run.files[0],
        models: run.model_names().join(", "),
        start: (start > 0).then_some(start),
        active: run.active.map(micros),
        model_calls: totals.known_model_calls(),
        tool_calls: totals.tool_calls,
        errors: run.errors,
        findings: findings.collect(),
        diffs: diff_links(run, report),
        tokens: totals.has_tokens().then(|| totals.usage.total()),
        usd: totals.known_usd(),
        is_undercounted: totals.tokens_are_lower_bound(),
        has_unpriced_calls: totals.unpriced_calls > 0,
        is_baseline: run.batch == BatchLabel::Baseline,
        unpaired,
    }
}

fn verdict(run: &Summary) -> Verdict {
    match run.about.passed {
        Some(true) => Verdict::Passed,
        Some(false) => Verdict::Failed,
        None if run.blame.is_some() => Verdict::Error,
        None => Verdict::Unscored,
    }
}

fn diff_links(run: &Summary, report: &Report) -> Vec<DiffLink> {
    let mut diffs = Vec::new();
    for pair in report.pairs.of(run).iter().take(MOST_DIFFS) {
        diffs.push(DiffLink {
            name: run.name_for(pair.partner_of(run)),
            page: links::diff(pair.a, pair.b),
        });
    }
    diffs
}

fn tasks<'a>(report: &'a Report, write: WriteChunk) -> Option<Table<TaskRow<'a>>> {
    let tasks = &report.comparison.as_ref()?.tasks;
    let table = Table::of(tasks.len(), write, |index| {
        let task = &tasks[index];
        let totals = &task.after.totals;
        let difference = CostDifference::between(&task.before.totals, totals);
        TaskRow {
            name: &task.task.name,
            change: ChangeName(task.change.name()),
            before: task.before.fraction(),
            after: task.after.fraction(),
            usd: totals.known_usd(),
            is_undercounted: totals.tokens_are_lower_bound(),
            has_unpriced_calls: totals.unpriced_calls > 0,
            cost_change: difference.map(|difference| CostChange {
                usd: difference.amount.usd(),
                figure: difference.figure(),
            }),
            reason: report.likely_cause(task.run),
            page: links::main_diff(report, task.run).unwrap_or_else(|| links::run(task.run)),
        }
    });
    Some(table)
}

fn files<'a>(notices: &'a Notices, write: WriteChunk) -> Table<FileRow<'a>> {
    let lists = [
        (Outcome::Unreadable, &notices.problems),
        (Outcome::Warning, &notices.cautions),
        (Outcome::Skipped, &notices.skipped),
    ];
    let mut files = Vec::new();
    for (outcome, list) in lists {
        for notice in list {
            files.push((outcome, notice));
        }
    }

    Table::of(files.len(), write, |index| {
        let (outcome, notice) = files[index];
        FileRow {
            file: &notice.file,
            outcome,
            message: notice.message(),
        }
    })
}
