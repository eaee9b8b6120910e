//! The part of the index that says what changed since the baseline.

use maud::{Markup, html};

use super::figures::{self, bar, sentence};
use crate::analysis::comparison::{Change, Comparison, CostDriver};
use crate::analysis::report::{Cluster, Report};
use crate::model::units::{self, grouped, plural};
use crate::payload::links;

const CLUSTERS: usize = 6;
const TASKS: usize = 8;

pub fn section(report: &Report) -> Markup {
    let clusters = report.clusters();
    html! {
        @if let Some(comparison) = &report.comparison {
            section {
                p.answer { strong.bad[comparison.count(Change::Regressed) > 0] { (comparison.tasks_sentence()) } " " (comparison.cost_sentence(&report.rollups.totals)) }
                p.changes {
                    @for change in Change::ALL.into_iter().filter(|&change| comparison.count(change) > 0) {
                        @let name = change.name();
                        a class={ "pill " (name.replace(' ', "-")) } href={ "#at=tasks&tasks-kind=" (name.replace(' ', "+")) } { (grouped(comparison.count(change) as u64)) " " (name) }
                    }
                    span.status { (comparison.pass_rate_sentence().unwrap_or_else(|| "Give verdicts with --results to see regressions.".into())) }
                }
                div.columns.uneven {
                    @if !clusters.is_empty() { (cluster_card("Where they likely went wrong", &clusters, report)) }
                    @if comparison.drivers.iter().any(|part| part.amount.0 != 0) { (drivers(comparison, report)) }
                }
            }
        } @else if !clusters.is_empty() {
            section { (cluster_card("Where failing runs likely went wrong, against passing runs of the same task", &clusters, report)) }
        }
    }
}

fn cluster_card(title: &str, clusters: &[Cluster], report: &Report) -> Markup {
    let all_tasks = if report.comparison.is_some() {
        "#at=tasks&tasks-kind=regressed"
    } else {
        "#at=runs&runs-kind=failed"
    };
    let page = |run: usize| {
        links::main_diff(report, run).unwrap_or_else(|| {
            links::span(
                &report.runs[run],
                report
                    .suspects_of(run)
                    .first()
                    .map_or("", |suspect| &suspect.span_id),
            )
        })
    };
    html! {
        div.card {
            h2 { (title) }
            ul.clusters {
                @for cluster in clusters.iter().take(CLUSTERS) {
                    li {
                        p.cause {
                            b { (plural(cluster.tasks.len(), "task")) }
                            @match cluster.suspect {
                                Some(suspect) => { span { (sentence(&suspect.pattern)) } (figures::side(suspect.side)) }
                                None => span { "no call to hold against a passing run" },
                            }
                        }
                        @if let Some(suspect) = cluster.suspect {
                            p.evidence { (sentence(&suspect.evidence)) " " a href=(links::span(&report.runs[cluster.tasks[0].1], &suspect.span_id)) { "Show step" } }
                        }
                        p.tasks {
                            @for (name, run) in cluster.tasks.iter().take(TASKS) { a href=(page(*run)) title=(name) { (name) } }
                            @if cluster.tasks.len() > TASKS { a.more href=(all_tasks) { (cluster.tasks.len() - TASKS) " more" } }
                        }
                    }
                }
            }
            @if clusters.len() > CLUSTERS {
                p.rest { a href=(all_tasks) { (plural(clusters[CLUSTERS..].iter().map(|cluster| cluster.tasks.len()).sum::<usize>(), "more task")) " with other causes" } }
            }
        }
    }
}

fn drivers(comparison: &Comparison, report: &Report) -> Markup {
    let amounts = || comparison.drivers.iter().map(|part| part.amount.usd());
    let (lowest, highest) = (amounts().fold(0.0, f64::min), amounts().fold(0.0, f64::max));
    let chart = |usd: f64| {
        bar(
            (usd.min(0.0) - lowest) / (highest - lowest),
            [(
                if usd > 0.0 { "rise" } else { "fall" }.into(),
                usd.abs() / (highest - lowest),
            )],
        )
    };
    html! {
        div.card {
            h2 { "What changed the bill" }
            div.drivers {
                @for (rank, part) in comparison.drivers.iter().filter(|part| part.amount.0 != 0).enumerate() {
                    details open[rank == 0] {
                        summary { span.name { (part.driver.name(part.amount)) } (chart(part.amount.usd())) span.num { (units::signed_dollars(part.amount)) } }
                        (driver_runs(part, report))
                    }
                }
                p.total { span { "Change in cost" } span.num { (units::signed_dollars(report.rollups.totals.cost - comparison.baseline.totals.cost)) } }
            }
        }
    }
}

fn driver_runs(part: &CostDriver, report: &Report) -> Markup {
    const SHOWN: usize = 4;
    html! {
        ul {
            @for (run, share) in part.runs.iter().take(SHOWN) {
                li {
                    a href=(links::span(&report.runs[*run], &share.span_id)) { (report.runs[*run].name) @if let Some(call) = share.from_call { ", call " (call) } }
                    span.num { (units::signed_dollars(share.amount)) }
                }
            }
            @if part.runs.len() > SHOWN { li { a href="#at=tasks&tasks-sort=-Change+in+cost" { "Mostly " (part.place()) } } }
        }
    }
}

pub fn change_filter(report: &Report) -> Markup {
    let present = Change::ALL.into_iter().filter(|&change| {
        report
            .comparison
            .as_ref()
            .is_some_and(|comparison| comparison.count(change) > 0)
    });
    html! {
        select #tasks-kind aria-label="Which tasks" {
            option value="" { "All tasks" }
            @for change in present { option { (change.name()) } }
        }
    }
}
