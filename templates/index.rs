//! The index: how did this batch go?

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::failures;
use super::figures::sentence;
use super::layout::{self, Page};
use super::{added_diffs, batch_figures, comparison, rollups};
use crate::analysis::report::Report;
use crate::analysis::rollups::{Rollups, RunFinding};
use crate::analysis::summary::Summary;
use crate::model::units::{self, plural};
use crate::model::{Notice, Notices};
use crate::payload::{Embedded, links};
use crate::redact::Content;

/// The rest are in the list of files.
const MOST_PROBLEMS: usize = 3;

pub fn page(report: &Report, data: &Embedded) -> Page {
    let title = match report.comparison {
        Some(_) => "Batch against baseline",
        None => "Batch report",
    };
    let Notices {
        problems,
        cautions,
        skipped,
        ..
    } = report.notices;
    let has_notices = problems.len() + cautions.len() + skipped.len() > 0;
    let content = html! {
        main.report {
            (header(title, report))
            (search_results())
            (comparison::section(report))
            (problem_list(report.notices))
            (findings(&report.rollups))
            div #notes.notes hidden {}
            (added_diffs::section(report.added_diffs))
            (rollups::section(&report.rollups))
            @if let Some(compared) = &report.comparison {
                (list("tasks", "Tasks", &comparison::change_filter(compared)))
            }
            (list("runs", "Runs", &run_filter(report)))
            @if has_notices { (list("files", "Unreadable and skipped files", &html! {})) }
            (footer(&report.calls_files))
        }
    };
    layout::page("index.html", title, &content, data)
}

fn header(title: &str, report: &Report) -> Markup {
    html! {
        header {
            div.title {
                h1 { (title) }
                input #search type="search" placeholder="Search all text, or paste an id  /"
                    aria-label="Search all runs" autocomplete="off";
            }
            (meta(report))
            (batch_figures::line(report))
        }
    }
}

fn meta(report: &Report) -> Markup {
    let formats: BTreeSet<&str> = report.runs.iter().map(|run| &*run.format).collect();
    let secrets = report.notices.secrets;
    html! {
        p.meta {
            @if let Some(days) = days(report.runs) { span { (days) } }
            span { (Vec::from_iter(formats).join(", ")) }
            @if secrets > 0 { span { (plural(secrets, "secret")) " hidden" } }
            @match report.content() {
                Content::Full => {}
                Content::Preview => span { "text cut to previews" },
                Content::None => span { "published without text" },
            }
        }
    }
}

/// The day on which the runs started, or the first and the last.
fn days(runs: &[Summary]) -> Option<String> {
    let starts = runs.iter().map(|run| run.start).filter(|&start| start > 0);
    let first = units::utc(starts.clone().min()?, "%Y-%m-%d");
    let last = units::utc(starts.max()?, "%Y-%m-%d");
    if first == last {
        return Some(first);
    }
    Some(format!("{first} to {last}"))
}

fn search_results() -> Markup {
    html! {
        section #results hidden {
            div.heading {
                h2 { "Search results" }
                span #search-status.status role="status" {}
                button #cancel type="button" hidden { "Cancel" }
            }
            div #hits.boxed {}
        }
    }
}

fn problem_list(notices: &Notices) -> Markup {
    let problems: Vec<&Notice> = notices.unread().collect();
    let (shown, rest) = problems.split_at(problems.len().min(MOST_PROBLEMS));
    html! {
        @if !shown.is_empty() {
            ul.findings {
                @for problem in shown {
                    li.bad {
                        b { "Unreadable" }
                        span { code { (problem.file) } " " (problem.message()) }
                    }
                }
                @if !rest.is_empty() {
                    li.bad {
                        b {}
                        a href="#at=files" { "and " (plural(rest.len(), "more problem")) }
                    }
                }
            }
        }
    }
}

fn findings(rollups: &Rollups) -> Markup {
    if rollups.findings.is_empty() {
        return html! {};
    }
    html! {
        section {
            h2 { "Findings" }
            ul.findings {
                @for (rule, found) in &rollups.findings {
                    @let RunFinding { run, finding } = found[0];
                    @let its_runs = format!("#at=runs&runs-q={}", rule.title().replace(' ', "+"));
                    li {
                        b { (rule.title()) }
                        span {
                            a.run href=(links::span(run, &finding.span_id)) { (run.name) }
                            " "
                            (sentence(&finding.evidence))
                        }
                        a.count href=(its_runs) { (plural(found.len(), "run")) }
                    }
                }
            }
        }
    }
}

fn run_filter(report: &Report) -> Markup {
    let groups = report.failure_groups();
    html! {
        select #runs-kind aria-label="Which runs" {
            option value="" { "All runs" }
            option value="failed" { "Failed" }
            option value="error" { "Ended in error" }
            option value="passed" { "Passed" }
            option value="unscored" { "Unscored" }
            option value="errors" { "With errors" }
            @if report.comparison.is_some() { option value="baseline" { "Baseline" } }
            @if !groups.is_empty() {
                optgroup label="By cause" {
                    @for group in groups.iter().take(failures::MOST_GROUPS) {
                        option value=(group.cause.key()) { (group.cause.reason.replace('`', "")) }
                    }
                }
            }
        }
    }
}

/// A section that the script fills with a virtual table.
fn list(id: &str, title: &str, filter: &Markup) -> Markup {
    html! {
        section id={ (id) "-section" } {
            div.heading {
                h2 { (title) }
                span.status id={ (id) "-status" } role="status" {}
                (filter)
                input id={ (id) "-q" } type="search" placeholder="Filter"
                    aria-label={ "Filter " (title.to_lowercase()) } autocomplete="off";
            }
            div.boxed id=(id) {}
        }
    }
}

fn footer(calls_files: &[String]) -> Markup {
    html! {
        footer {
            "Also as "
            a href="summary.json" { "summary.json" } ", "
            a href="summary.md" { "summary.md" } ", "
            a href="runs.csv" { "runs.csv" }
            @for (index, name) in calls_files.iter().enumerate() {
                @if index + 1 == calls_files.len() { " and " } @else { ", " }
                a href=(name) { (name) }
            }
            ". Times are in UTC."
        }
    }
}
