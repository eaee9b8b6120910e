//! The index's charts: cost by model, folder and day, the costliest turns, tools and retries.

use maud::{Markup, html};

use super::figures::bar;
use crate::analysis::rollups::{Rollups, Tallied};
use crate::model::units::{self, grouped, percent, plural};
use crate::model::{Totals, Usage};
use crate::payload::links;
use crate::redact::Text;

const ROWS: usize = 8;

pub fn section(rollups: &Rollups) -> Markup {
    // With no price at all, the charts show tokens.
    let is_priced = rollups.totals.priced_calls > 0;
    let size = move |totals: &Totals| {
        if is_priced {
            totals.cost.usd()
        } else {
            totals.usage.total() as f64
        }
    };
    let measure = if is_priced { "Cost" } else { "Tokens" };
    let folders = rollups.folders.iter().map(|(folder, (runs, totals))| {
        let name = if folder.is_empty() { "(top level)" } else { folder };
        (
            html! { a href=(runs_with(folder)) title=(name) { (name) } " " span.status { (plural(*runs, "run")) } },
            totals,
        )
    });
    let days = rollups.days.iter().rev().map(|(&day, totals)| {
        let day = units::utc(day, "%Y-%m-%d");
        (html! { a href=(runs_with(&day)) { (day) } }, totals)
    });
    let turns = rollups.turns.iter().map(|(run, turn)| {
        let words = if turn.prompt.is_empty() { &run.name } else { &turn.prompt };
        (html! { a href=(links::span(run, &turn.span_id)) title=(run.name) { @if turn.number > 0 { "Turn " (turn.number) ": " } (words) } }, &turn.totals)
    });
    html! {
        section.rollups aria-label="Rollups" {
            @if rollups.totals.has_usage() {
                (models(rollups, measure, is_priced))
                (spending(&format!("{measure} by folder"), "Folder", folders.collect(), size))
                (spending(&format!("{measure} by day"), "Day", days.collect(), size))
                (spending("Costliest turns", "Turn", turns.take(ROWS).collect(), size))
            }
            @if !rollups.tools.is_empty() { (tallies("Tools by time", "Tool", &rollups.tools)) }
            @if !rollups.retries.is_empty() { (tallies("Retries by error code", "Code", &rollups.retries)) }
        }
    }
}

fn runs_with(text: &str) -> String {
    format!("#at=runs&runs-q={}", links::encoded(text))
}

fn card(title: &str, columns: &[&str], count: usize, rows: Markup, below: Markup) -> Markup {
    html! {
        div.card {
            h2 { (title) }
            table.chart {
                thead { tr { th { (columns[0]) } td.graph {} @for column in &columns[1..] { th.num { (column) } } } }
                tbody { (rows) }
            }
            @if count > ROWS { p.rest { "and " (grouped((count - ROWS) as u64)) " more" } }
            (below)
        }
    }
}

fn amounts(totals: &Totals) -> Markup {
    let known = |figure: String| {
        if totals.has_usage() {
            figure
        } else {
            "–".into()
        }
    };
    html! { td.num { (known(units::tokens(totals))) } td.num { (known(units::cost(totals))) } }
}

fn models(rollups: &Rollups, measure: &str, is_priced: bool) -> Markup {
    let classes = |used: &crate::analysis::summary::ModelUse| {
        if is_priced {
            used.cost_by_class.map(|cost| cost.usd())
        } else {
            used.totals.usage.classes().map(|tokens| tokens as f64)
        }
    };
    let largest = rollups
        .models
        .iter()
        .map(|(_, used)| classes(used).iter().sum())
        .fold(f64::MIN_POSITIVE, f64::max);
    let rows = html! {
        @for (model, used) in rollups.models.iter().take(ROWS) {
            tr {
                th scope="row" { @if model.is_empty() { "unknown model" } @else { a href=(runs_with(model)) title=(model) { (model) } } }
                td.graph { (bar(0.0, classes(used).into_iter().enumerate().map(|(class, amount)| (format!("class-{class}"), amount / largest)))) }
                (amounts(&used.totals))
            }
        }
    };
    let of_class = |class: usize| {
        rollups
            .models
            .iter()
            .map(|(_, used)| used.cost_by_class[class])
            .sum()
    };
    let legend = html! {
        p.legend {
            @for (class, tokens) in rollups.totals.usage.classes().into_iter().enumerate().filter(|(_, tokens)| *tokens > 0) {
                span { i class={ "class-" (class) } {} (Usage::CLASS_NAMES[class]) " " b { (if is_priced { units::dollars(of_class(class)) } else { units::compact(tokens) }) } }
            }
        }
    };
    card(
        &format!("{measure} by model"),
        &["Model", "Tokens", "Cost"],
        rollups.models.len(),
        rows,
        legend,
    )
}

fn spending(
    title: &str,
    subject: &str,
    items: Vec<(Markup, &Totals)>,
    size: impl Fn(&Totals) -> f64,
) -> Markup {
    let largest = items
        .iter()
        .take(ROWS)
        .map(|(_, totals)| size(totals))
        .fold(f64::MIN_POSITIVE, f64::max);
    let rows = html! {
        @for (name, totals) in items.iter().take(ROWS) {
            tr { th scope="row" { (name) } td.graph { (bar(0.0, [("plain".into(), size(totals) / largest)])) } (amounts(totals)) }
        }
    };
    card(
        title,
        &[subject, "Tokens", "Cost"],
        items.len(),
        rows,
        html! {},
    )
}

/// Tools, or retries, all of which failed.
fn tallies(title: &str, subject: &str, items: &[(&Text, Tallied)]) -> Markup {
    let (is_tools, longest) = (subject == "Tool", items[0].1.0.time.unwrap_or(0).max(1));
    let rows = html! {
        @for (name, (tally, run)) in items.iter().take(ROWS) {
            tr {
                th scope="row" { a href=(links::span(run, &tally.example)) title=(name) { (name) } }
                td.graph { (bar(0.0, [(if is_tools { "tool" } else { "rise" }.into(), tally.time.unwrap_or(0) as f64 / longest as f64)])) }
                td.num.short { (grouped(tally.count)) }
                @if is_tools { td.num.short.bad[tally.failed > 0] { (percent(tally.failed, tally.count)) } }
                td.num { (tally.time.map_or("–".into(), units::duration)) }
            }
        }
    };
    let columns: &[&str] = if is_tools {
        &["Tool", "Calls", "Failed", "Time"]
    } else {
        &["Code", "Retries", "Time lost"]
    };
    card(title, columns, items.len(), rows, html! {})
}
