//! A diff page: where did B part from A?

use std::cmp::Ordering;

use maud::{Markup, html};

use super::figures::{self, Figure, sentence};
use super::layout::{self, Page};
use crate::analysis::diff::{Diff, Match};
use crate::analysis::summary::{Analysed, Summary};
use crate::analysis::suspects::Suspect;
use crate::model::units::{self, grouped};
use crate::model::{Bound, CostDifference};
use crate::payload::{Embedded, links};

const MATCHES: [(&str, Match); 4] = [
    ("Same", Match::Same),
    ("Changed", Match::Changed),
    ("Only A", Match::OnlyA),
    ("Only B", Match::OnlyB),
];

pub fn page(diff: &Diff, [a, b]: [Analysed; 2], suspects: &[Suspect], data: &Embedded) -> Page {
    let title = title(a.summary, b.summary);
    let content = html! {
        main.app {
            header { div.title { h1 title=(title) { (title) } } }
            ul.findings {
                @for (rank, suspect) in suspects.iter().enumerate() {
                    (suspect_item(suspect, rank, b.summary))
                }
                (divergence(diff, [a, b]))
            }
            dl.figures {
                @for (label, kind) in MATCHES {
                    (Figure::new(label, grouped(diff.count(kind) as u64)))
                }
                (cost_change(a.summary, b.summary))
                (tokens_change(a.summary, b.summary))
                (time_change(a.summary, b.summary))
            }
            (toolbar(diff))
            div #work.work.stacked {
                div.views role="tabpanel" aria-label="The steps" {
                    div.sides {
                        span {}
                        (heading("A", a.summary, b.summary))
                        (heading("B", b.summary, a.summary))
                    }
                    div #lines.view {}
                }
                section #panel.panel aria-label="Both sides of the step" tabindex="0" hidden {}
            }
        }
    };
    let path = links::diff(a.summary, b.summary);
    layout::page(&path, &format!("Diff: {title}"), &content, data)
}

fn title(a: &Summary, b: &Summary) -> String {
    if a.name == b.name {
        return b.name.to_string();
    }
    format!("{} against {}", b.name, a.name)
}

fn suspect_item(suspect: &Suspect, rank: usize, run: &Summary) -> Markup {
    let is_first = rank == 0;
    html! {
        li.bad[is_first].lesser[!is_first] {
            b {
                @if is_first { "Suspect " } @else { "Or " }
                (figures::culprit(suspect.side))
            }
            span {
                (sentence(&suspect.reason))
                " "
                span.evidence { (sentence(&suspect.evidence)) }
                " "
                a href={ "../" (links::span(run, &suspect.span_id)) } { "Show step" }
            }
        }
    }
}

fn divergence(diff: &Diff, [a, b]: [Analysed; 2]) -> Markup {
    let first = diff.first_divergence();
    html! {
        li.plain {
            b { @if first.is_some() { "First divergence" } @else { "No divergence" } }
            span {
                (sentence(&diff.describe(a.run, b.run)))
                @if let Some(line) = first { " " a href={ "#line=" (line + 1) } { "Show" } }
                @for caveat in diff.caveats() { " " span.evidence { (sentence(&caveat)) } }
            }
        }
    }
}

fn toolbar(diff: &Diff) -> Markup {
    let mismatches = grouped(diff.mismatches as u64);
    let positions = grouped(diff.positions as u64);
    html! {
        div.toolbar {
            div.tabs role="tablist" aria-label="View" {
                button type="button" role="tab" data-view="aligned" { "Aligned" }
                button type="button" role="tab" data-view="index" { "By index" }
            }
            div.filters {
                span.status { "By index, " (mismatches) " of " (positions) " positions differ" }
                label.check { input #all type="checkbox"; "Unfold equal steps" }
            }
        }
    }
}

fn heading(letter: &str, run: &Summary, other: &Summary) -> Markup {
    html! {
        div {
            b { (letter) }
            a href={ "../" (links::run(run)) } title=(run.files[0]) { (run.name) }
            (figures::verdict(run))
            @if run.name == other.name {
                @let distinction = run.distinction_from(other);
                span.status title=(distinction) { (distinction) }
            }
        }
    }
}

fn cost_change(a: &Summary, b: &Summary) -> Figure {
    let difference = CostDifference::between(&a.totals, &b.totals);
    let difference = difference.as_ref().map(CostDifference::figure);
    change(
        "Cost",
        difference,
        units::cost(&a.totals),
        units::cost(&b.totals),
    )
}

fn tokens_change(a: &Summary, b: &Summary) -> Figure {
    let mut difference = None;
    if let Some(bound) = Bound::of_tokens(&a.totals, &b.totals) {
        let before = a.totals.usage.total();
        let figure = signed(before, b.totals.usage.total(), units::compact);
        difference = Some(format!("{}{figure}", bound.sign()));
    }
    change(
        "Tokens",
        difference,
        units::tokens(&a.totals),
        units::tokens(&b.totals),
    )
}

fn time_change(a: &Summary, b: &Summary) -> Figure {
    let mut difference = None;
    if let (Some(before), Some(after)) = (a.active, b.active) {
        difference = Some(signed(before, after, units::duration));
    }
    let before = units::known_duration(a.active);
    change(
        "Active time",
        difference,
        before,
        units::known_duration(b.active),
    )
}

fn change(
    label: &'static str,
    difference: Option<String>,
    before: String,
    after: String,
) -> Figure {
    match difference {
        Some(difference) => Figure::new(label, difference).note(format!("{before} → {after}")),
        None if before == after => Figure::new(label, "unknown".into()).note(after),
        None => Figure::new(label, "unknown".into()).note(format!("{before} → {after}")),
    }
}

fn signed(before: u64, after: u64, format: fn(u64) -> String) -> String {
    let sign = match after.cmp(&before) {
        Ordering::Less => "−",
        Ordering::Equal => "",
        Ordering::Greater => "+",
    };
    format!("{sign}{}", format(after.abs_diff(before)))
}
