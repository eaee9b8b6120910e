//! The index: how did this batch go?

use maud::{Markup, html};

use super::figures::{self, figure, sentence};
use super::layout::{self, Page};
use super::{comparison, rollups};
use crate::analysis::report::Report;
use crate::analysis::rollups::Rollups;
use crate::analysis::statistics::Percentiles;
use crate::model::units::{self, grouped, percent, plural};
use crate::payload::{Embedded, links};
use crate::redact::Content;

pub fn page(report: &Report, data: &Embedded) -> Page {
    let title = if report.comparison.is_some() {
        "Batch against baseline"
    } else {
        "Batch report"
    };
    let notices = report.notices;
    let content = html! {
        main.report {
            header {
                div.title {
                    h1 { (title) }
                    input #search type="search" placeholder="Search all text, or paste an id  /" aria-label="Search all runs" autocomplete="off";
                }
                (meta(report))
                (top_figures(&report.rollups, report.comparison.as_ref().map(|comparison| &comparison.baseline)))
            }
            section #results hidden {
                div.heading { h2 { "Search results" } span #search-status.status role="status" {} button #cancel type="button" hidden { "Cancel" } }
                div #hits.boxed {}
            }
            (problems(report))
            (comparison::section(report))
            (findings(&report.rollups))
            div #notes.notes hidden {}
            (rollups::section(&report.rollups))
            @if report.comparison.is_some() { (list("tasks", "Tasks", &comparison::change_filter(report))) }
            (list("runs", "Runs", &run_filter(report)))
            @if notices.problems.len() + notices.cautions.len() + notices.skipped.len() > 0 { (list("files", "Unreadable and skipped files", &html! {})) }
            footer {
                "Also as " a href="summary.json" { "summary.json" } ", " a href="summary.md" { "summary.md" } ", "
                a href="runs.csv" { "runs.csv" } " and " a href="calls.csv" { "calls.csv" } ". Times are in UTC."
            }
        }
    };
    layout::page("index.html", title, &content, data)
}

fn meta(report: &Report) -> Markup {
    let starts = || {
        report
            .batch()
            .iter()
            .map(|run| run.start)
            .filter(|&start| start > 0)
    };
    let mut days: Vec<_> = [starts().min(), starts().max()]
        .into_iter()
        .flatten()
        .map(|time| units::utc(time, "%Y-%m-%d"))
        .collect();
    days.dedup();
    let formats: std::collections::BTreeSet<&str> =
        report.batch().iter().map(|run| &*run.format).collect();
    html! {
        p.meta {
            @if !days.is_empty() { span { (days.join(" to ")) } }
            span { (formats.into_iter().collect::<Vec<_>>().join(", ")) }
            @if report.notices.secrets > 0 { span { (plural(report.notices.secrets, "secret")) " hidden" } }
            @match report.content {
                Content::Full => {}
                Content::Preview => span { "text cut to previews" },
                Content::None => span { "published without text" },
            }
        }
    }
}

/// Each figure has the baseline's under it, if there is one.
fn top_figures(batch: &Rollups, baseline: Option<&Rollups>) -> Markup {
    let compared = |label, value: &dyn Fn(&Rollups) -> String, note: String, link| {
        let was = baseline.map(value).map(|was| {
            if was == value(batch) {
                "unchanged".into()
            } else {
                format!("was {was}")
            }
        });
        let was =
            was.filter(|was| was != "unchanged" || !value(batch).starts_with(char::is_alphabetic));
        let notes: Vec<_> = was
            .into_iter()
            .chain([note])
            .filter(|note| !note.is_empty())
            .collect();
        figure(label, &value(batch), &notes.join("\n"), link)
    };
    let pair = |times: Option<[u64; 2]>| {
        times.map_or("not recorded".into(), |times| {
            times.map(units::duration).join(" / ")
        })
    };
    let percentiles = |times: Option<Percentiles>| pair(times.map(|times| [times.p50, times.p95]));
    let pass_rate = |rollups: &Rollups| {
        if rollups.scored == 0 {
            "unscored".into()
        } else {
            percent(rollups.passed as u64, rollups.scored as u64)
        }
    };
    let time = |rollups: &Rollups| {
        pair(Some([rollups.time.model, rollups.time.tools]).filter(|times| *times != [0, 0]))
    };
    let unless_zero = |part: u64, whole: u64, noun| {
        if whole == 0 || noun == "call" && part == 0 {
            String::new()
        } else {
            format!("{} of {}", grouped(part), plural(whole, noun))
        }
    };
    let totals = &batch.totals;
    html! {
        dl.figures {
            (compared("Runs", &|rollups| grouped(rollups.runs as u64), String::new(), "#at=runs"))
            (compared("Pass rate", &pass_rate, unless_zero(batch.passed as u64, batch.scored as u64, "scored run"), if batch.passed < batch.scored { "#at=runs&runs-kind=failed" } else { "" }))
            (compared("Cost", &|rollups| units::cost(&rollups.totals), figures::cost_note(totals), "#at=runs&runs-sort=-Cost"))
            (compared("Tokens", &|rollups| units::tokens(&rollups.totals), figures::tokens_note(totals), "#at=runs&runs-sort=-Tokens"))
            (compared("Read from cache", &|rollups| figures::cache_share(&rollups.totals), String::new(), ""))
            (compared("Model / tool time", &time, String::new(), "#at=runs&runs-sort=-Time"))
            (compared("Model call P50 / P95", &|rollups| percentiles(rollups.latency), String::new(), ""))
            (compared("First token P50 / P95", &|rollups| percentiles(rollups.first_token), unless_zero(batch.first_tokens_recorded, totals.model_calls, "call"), ""))
        }
    }
}

fn problems(report: &Report) -> Markup {
    const SHOWN: usize = 3;
    let problems = &report.notices.problems;
    html! {
        @if !problems.is_empty() {
            ul.findings {
                @for problem in problems.iter().take(SHOWN) { li.bad { b { "Unreadable" } span { code { (problem.file) } " " (problem.message()) } } }
                @if problems.len() > SHOWN { li.bad { b {} a href="#at=files" { "and " (plural(problems.len() - SHOWN, "more problem")) } } }
            }
        }
    }
}

fn findings(rollups: &Rollups) -> Markup {
    html! {
        @if !rollups.findings.is_empty() {
            section {
                h2 { "Findings" }
                ul.findings {
                    @for (rule, found) in &rollups.findings {
                        @let (run, finding) = found[0];
                        li {
                            b { (rule.title()) }
                            span { a.run href=(links::span(run, &finding.span_id)) { (run.name) } " " (sentence(&finding.evidence)) }
                            a.count href={ "#at=runs&runs-q=" (rule.title().replace(' ', "+")) } { (plural(found.len(), "run")) }
                        }
                    }
                }
            }
        }
    }
}

fn run_filter(report: &Report) -> Markup {
    html! {
        select #runs-kind aria-label="Which runs" {
            option value="" { "All runs" }
            @for (value, label) in [("failed", "Failed"), ("passed", "Passed"), ("unscored", "Unscored"), ("errors", "With errors")] { option value=(value) { (label) } }
            @if report.comparison.is_some() { option value="baseline" { "Baseline" } }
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
                input id={ (id) "-q" } type="search" placeholder="Filter" aria-label={ "Filter " (title.to_lowercase()) } autocomplete="off";
            }
            div.boxed id=(id) {}
        }
    }
}
