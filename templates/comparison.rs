//! The part of the index that says what changed since the baseline.

use maud::{Markup, html};

use super::figures::{self, Bar, sentence};
use crate::analysis::changes::Change;
use crate::analysis::comparison::Comparison;
use crate::analysis::cost_change::CostDriver;
use crate::analysis::headline::{self, Headline};
use crate::analysis::report::{Cluster, Report};
use crate::analysis::summary::Summary;

use crate::model::units::{self, grouped, plural};
use crate::payload::links;

/// About this many characters of the headline fit side by side.
const ONE_LINE: usize = 140;
const MOST_CLUSTERS: usize = 6;
/// Of a cluster.
const MOST_TASKS: usize = 8;
/// Of a driver.
const MOST_RUNS: usize = 4;

pub fn section(report: &Report) -> Markup {
    let clusters = report.clusters();
    if let Some(comparison) = &report.comparison {
        return against_baseline(comparison, &clusters, report);
    }
    let headline = Headline::of(report);
    let title = "Where failing runs likely went wrong, against passing runs of the same task";
    html! {
        @if !headline.tasks.is_empty() { (answer(&headline)) }
        @if !clusters.is_empty() {
            section { (cluster_card(title, &clusters, "#at=runs&runs-kind=failed", report)) }
        }
    }
}

fn answer(headline: &Headline) -> Markup {
    html! {
        p.answer {
            strong.bad[headline.is_bad] { (sentence(&headline.tasks)) }
            " "
            span.apart[headline.line().len() > ONE_LINE] { (headline.cost) }
        }
    }
}

fn against_baseline(comparison: &Comparison, clusters: &[Cluster], report: &Report) -> Markup {
    let pass_rate = headline::pass_rate(comparison);
    let pass_rate = pass_rate.as_deref();
    let regressed = tasks_link(Change::Regressed);
    html! {
        section {
            (answer(&Headline::of(report)))
            p.changes {
                @for change in comparison.changes() { (change_pill(change, comparison)) }
                span.status {
                    (pass_rate.unwrap_or("Give verdicts with --results to see regressions."))
                }
            }
            div.columns.uneven {
                @if !clusters.is_empty() {
                    (cluster_card("Where they likely went wrong", clusters, &regressed, report))
                }
                @if comparison.active_drivers().next().is_some() {
                    (drivers_card(comparison, report))
                }
            }
        }
    }
}

fn tasks_link(change: Change) -> String {
    format!("#at=tasks&tasks-kind={}", change.name().replace(' ', "+"))
}

fn change_pill(change: Change, comparison: &Comparison) -> Markup {
    let class = format!("pill {}", change.name().replace(' ', "-"));
    let count = grouped(comparison.count(change) as u64);
    html! { a class=(class) href=(tasks_link(change)) { (count) " " (change.name()) } }
}

/// `all_tasks` links to the list of all that the clusters hold.
fn cluster_card(title: &str, clusters: &[Cluster], all_tasks: &str, report: &Report) -> Markup {
    let (shown, rest) = clusters.split_at(clusters.len().min(MOST_CLUSTERS));
    let other_tasks: usize = rest.iter().map(|cluster| cluster.tasks.len()).sum();
    html! {
        div.card {
            h2 { (title) }
            ul.clusters {
                @for cluster in shown { (cluster_item(cluster, all_tasks, report)) }
            }
            @if other_tasks > 0 {
                p.rest {
                    a href=(all_tasks) { (plural(other_tasks, "more task")) " with other causes" }
                }
            }
        }
    }
}

fn cluster_item(cluster: &Cluster, all_tasks: &str, report: &Report) -> Markup {
    let (shown, rest) = cluster.tasks.split_at(cluster.tasks.len().min(MOST_TASKS));
    html! {
        li {
            p.cause {
                b { (plural(cluster.tasks.len(), "task")) }
                span { (sentence(cluster.story)) }
                @if let Some(suspect) = cluster.suspect { (figures::culprit(suspect.side)) }
            }
            @if let Some(suspect) = cluster.suspect {
                p.evidence {
                    (sentence(&suspect.evidence))
                    " "
                    a href=(links::span(shown[0].run, &suspect.span_id)) { "Show step" }
                }
            }
            p.tasks {
                @for task in shown {
                    a href=(best_page(task.run, report)) title=(task.name) { (task.name) }
                }
                @if !rest.is_empty() { a.more href=(all_tasks) { (rest.len()) " more" } }
            }
        }
    }
}

/// A failing run's diff with its reference, else its first suspect.
fn best_page(run: &Summary, report: &Report) -> String {
    if let Some(diff) = links::main_diff(report, run) {
        return diff;
    }
    match report.suspects_of(run).first() {
        Some(suspect) => links::span(run, &suspect.span_id),
        None => links::run(run),
    }
}

fn drivers_card(comparison: &Comparison, report: &Report) -> Markup {
    let after = &report.rollups.totals;
    let change = match comparison.cost_difference(after) {
        Some(difference) => difference.figure(),
        None => "unknown".into(),
    };
    html! {
        div.card {
            h2 { "What changed the bill" }
            div.drivers {
                @for (rank, driver) in comparison.active_drivers().enumerate() {
                    details open[rank == 0] {
                        summary {
                            span.name { (driver.name()) }
                            (driver_bar(driver, comparison))
                            span.num { (units::signed_dollars(driver.amount)) }
                        }
                        (driver_runs(driver))
                    }
                }
                @if let Some(unknown) = headline::left_out(comparison, after) {
                    p.rest { "Not compared: " (unknown) "." }
                }
                p.total {
                    span { "Change in cost" }
                    span.num { (change) }
                }
            }
        }
    }
}

/// All drivers' bars share an axis, on which falls lie left of zero.
fn driver_bar(driver: &CostDriver, comparison: &Comparison) -> Bar {
    let amounts = comparison.drivers.iter().map(|driver| driver.amount.usd());
    let lowest = amounts.clone().fold(0.0, f64::min);
    let width = amounts.fold(0.0, f64::max) - lowest;

    let usd = driver.amount.usd();
    let class = if usd > 0.0 { "rise" } else { "fall" };
    Bar::starting_at((usd.min(0.0) - lowest) / width).segment(class, usd.abs() / width)
}

fn driver_runs(driver: &CostDriver) -> Markup {
    html! {
        ul {
            @for part in driver.runs.iter().take(MOST_RUNS) {
                @let contribution = &part.contribution;
                li {
                    a href=(links::span(part.run, &contribution.span_id)) {
                        (part.run.name)
                        @if let Some(call) = contribution.from_call { ", call " (call) }
                    }
                    span.num { (units::signed_dollars(contribution.amount)) }
                }
            }
            @if driver.runs.len() > MOST_RUNS {
                li { a href="#at=tasks&tasks-sort=-Change+in+cost" { "Mostly " (driver.place()) } }
            }
        }
    }
}

pub fn change_filter(comparison: &Comparison) -> Markup {
    html! {
        select #tasks-kind aria-label="Which tasks" {
            option value="" { "All tasks" }
            @for change in comparison.changes() { option { (change.name()) } }
        }
    }
}
