//! The index's cards of failures, grouped by cause.

use maud::{Markup, html};

use super::figures::{self, sentence};
use crate::analysis::blame::Ending;
use crate::analysis::failure_groups::FailureGroup;
use crate::analysis::report::Report;
use crate::analysis::summary::Summary;
use crate::model::units::plural;
use crate::payload::links;

/// The others are folded away.
const OPEN_GROUPS: usize = 6;
/// The list of runs has the rest, and its filter has these too.
pub const MOST_GROUPS: usize = 50;
/// Of a group.
const MOST_RUNS: usize = 8;

/// It is folded away below the regressions, which it repeats.
pub fn of_batch<'a>(groups: &[FailureGroup<'a>], report: &Report<'a>) -> Markup {
    let runs: usize = groups.iter().map(|group| group.runs.len()).sum();
    let title = format!("Why {} did not pass", plural(runs, "run"));
    let items = list(groups, |group| {
        let all = format!("#at=runs&runs-kind={}", group.cause.key());
        group_item(group, "run", &all, report)
    });
    html! {
        @if runs > 0 {
            section {
                details.card.failures open[report.regression_groups().is_empty()] {
                    summary { h2 { (title) } }
                    (items)
                }
            }
        }
    }
}

/// `all_tasks` links to the list of all that regressed.
pub fn of_regressions<'a>(
    groups: &[FailureGroup<'a>],
    all_tasks: &str,
    report: &Report<'a>,
) -> Markup {
    html! {
        div.card {
            h2 { "Why they regressed" }
            (list(groups, |group| group_item(group, "task", all_tasks, report)))
        }
    }
}

fn list<'a>(groups: &[FailureGroup<'a>], item: impl Fn(&FailureGroup<'a>) -> Markup) -> Markup {
    let (open, folded) = groups.split_at(groups.len().min(OPEN_GROUPS));
    html! {
        ul.clusters {
            @for group in open { (item(group)) }
        }
        @if !folded.is_empty() {
            details.rest {
                summary { (plural(folded.len(), "rarer cause")) }
                ul.clusters {
                    @for group in folded.iter().take(MOST_GROUPS - OPEN_GROUPS) { (item(group)) }
                }
            }
        }
    }
}

/// `noun` is what each of its runs stands for, and `all` links to a list of them.
fn group_item<'a>(group: &FailureGroup<'a>, noun: &str, all: &str, report: &Report<'a>) -> Markup {
    let cause = &group.cause;
    let (shown, rest) = group.runs.split_at(group.runs.len().min(MOST_RUNS));
    html! {
        li {
            p.cause {
                a href=(all) { b { (plural(group.runs.len(), noun)) } }
                span {
                    @if cause.is_suspected { "suspected: " }
                    (sentence(cause.reason))
                }
                (figures::culprit(cause.side))
            }
            (example(group, report))
            p.tasks {
                @for run in shown {
                    a href=(best_page(run, report)) title=(run.name) { (run.task_or_name()) }
                }
                @if !rest.is_empty() { a.more href=(all) { (rest.len()) " more" } }
            }
        }
    }
}

/// What the group's first run has to show for it.
fn example<'a>(group: &FailureGroup<'a>, report: &Report<'a>) -> Markup {
    let run = group.runs[0];
    let (text, step) = match (report.suspects_of(run).first(), &run.blame) {
        (Some(suspect), _) if group.cause.is_suspected => {
            (suspect.evidence.clone(), Some(&suspect.span_id))
        }
        (_, Some(blame))
            if !run.failed_checks().is_empty() && blame.kind == Ending::ChecksFailed =>
        {
            (report.likely_cause(run), blame.span_id.as_ref())
        }
        // The words before the error are those of the group. Doing nothing gives no error.
        (_, Some(blame)) if blame.reason.contains(": `") && blame.kind != Ending::NoAction => {
            let (_, error) = blame.reason.split_once(": `").unwrap_or_default();
            (format!("`{error}"), blame.span_id.as_ref())
        }
        _ => return html! {},
    };
    html! {
        p.evidence {
            @if group.runs.len() > 1 { "In " (run.task_or_name()) ": " }
            (sentence(&text))
            @if let Some(step) = step { " " a href=(links::span(run, step)) { "Show" } }
        }
    }
}

/// A suspect that passing runs have shown is best seen beside one of them.
fn best_page<'a>(run: &'a Summary, report: &Report<'a>) -> String {
    if report.cause_of(run).is_suspected
        && let Some(diff) = links::main_diff(report, run)
    {
        return diff;
    }
    links::run(run)
}
