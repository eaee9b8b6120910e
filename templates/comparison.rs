//! The part of the index that says what changed since the baseline.

use maud::{Markup, html};

use super::failures;
use super::figures::{Bar, sentence};
use crate::analysis::changes::Change;
use crate::analysis::comparison::Comparison;
use crate::analysis::cost_change::CostDriver;
use crate::analysis::headline::{self, Headline};
use crate::analysis::report::Report;

use crate::model::units::{self, grouped};
use crate::payload::links;

/// About this many characters of the headline fit side by side.
const ONE_LINE: usize = 140;
/// Of a driver.
const MOST_RUNS: usize = 4;

pub fn section(report: &Report) -> Markup {
    if let Some(comparison) = &report.comparison {
        return against_baseline(comparison, report);
    }
    let headline = Headline::of(report);
    html! {
        @if !headline.tasks.is_empty() { (answer(&headline)) }
        (failures::of_batch(&report.failure_groups(), report))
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

fn against_baseline(comparison: &Comparison, report: &Report) -> Markup {
    let pass_rate = headline::pass_rate(comparison);
    let pass_rate = pass_rate.as_deref();
    let regressions = report.regression_groups();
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
                @if !regressions.is_empty() {
                    (failures::of_regressions(&regressions, &tasks_link(Change::Regressed), report))
                }
                @if comparison.active_drivers().next().is_some() {
                    (drivers_card(comparison, report))
                }
            }
        }
        @if let Some(groups) = report.failures_beyond(&regressions) {
            (failures::of_batch(&groups, report))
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
