//! A diff page: where did B part from A?

use maud::{Markup, html};

use super::figures::{self, figure, sentence};
use super::layout::{self, Page};
use crate::analysis::diff::{Diff, Match};
use crate::analysis::summary::Summary;
use crate::analysis::suspects::Suspect;
use crate::model::units::{self, grouped};
use crate::payload::diff::Side;
use crate::payload::{Embedded, links};

pub fn page(diff: &Diff, [a, b]: [Side; 2], suspects: &[Suspect], data: &Embedded) -> Page {
    let (first, second) = (a.summary, b.summary);
    let title = if first.name == second.name {
        second.name.to_string()
    } else {
        format!("{} against {}", second.name, first.name)
    };
    let content = html! {
        main.app {
            header { div.title { h1 title=(title) { (title) } } }
            ul.findings {
                @for (rank, suspect) in suspects.iter().enumerate() {
                    li.bad[rank == 0].lesser[rank > 0] {
                        b { (if rank == 0 { "Likely cause" } else { "Or" }) " " (figures::side(suspect.side)) }
                        span {
                            (sentence(&suspect.reason)) " " span.evidence { (sentence(&suspect.evidence)) } " "
                            a href={ "../" (links::span(second, &suspect.span_id)) } { "Show step" }
                        }
                    }
                }
                li.plain {
                    b { (if diff.first_divergence().is_some() { "First divergence" } else { "No divergence" }) }
                    span {
                        (sentence(&diff.describe(a.run, b.run)))
                        @if let Some(line) = diff.first_divergence() { " " a href={ "#line=" (line + 1) } { "Show" } }
                        @for caveat in diff.caveats() { " " span.evidence { (sentence(&caveat)) } }
                    }
                }
            }
            dl.figures {
                @for (label, kind) in [("Same", Match::Same), ("Changed", Match::Changed), ("Only A", Match::OnlyA), ("Only B", Match::OnlyB)] {
                    (figure(label, &grouped(diff.count(kind) as u64), "", ""))
                }
                (differences(first, second))
            }
            div.toolbar {
                div.tabs role="tablist" aria-label="View" {
                    button type="button" role="tab" data-view="aligned" { "Aligned" }
                    button type="button" role="tab" data-view="index" { "By index" }
                }
                div.filters {
                    span.status { "By index, " (grouped(diff.mismatches as u64)) " of " (grouped(diff.positions as u64)) " positions differ" }
                    label.check { input #all type="checkbox"; "Unfold equal steps" }
                }
            }
            div #work.work.stacked {
                div.views role="tabpanel" aria-label="The steps" {
                    div.sides { span {} @for (letter, run) in [("A", first), ("B", second)] { (side(letter, run)) } }
                    div #lines.view {}
                }
                section #panel.panel aria-label="Both sides of the step" tabindex="0" hidden {}
            }
        }
    };
    layout::page(
        &links::diff(first, second),
        &format!("Diff: {title}"),
        &content,
        data,
    )
}

fn side(letter: &str, run: &Summary) -> Markup {
    html! { div { b { (letter) } a href={ "../" (links::run(run)) } title=(run.files[0]) { (run.name) } (figures::verdict(run)) } }
}

fn differences(a: &Summary, b: &Summary) -> Markup {
    let signed = |before: u64, after: u64, format: fn(u64) -> String| {
        format!(
            "{}{}",
            ["−", "", "+"][(after.cmp(&before) as i8 + 1) as usize],
            format(after.abs_diff(before))
        )
    };
    let change = |label, difference: Option<String>, both: [String; 2]| {
        let note = if both[0] == both[1] && difference.is_none() {
            both[0].clone()
        } else {
            both.join(" → ")
        };
        figure(
            label,
            &difference.unwrap_or_else(|| "unknown".into()),
            &note,
            "",
        )
    };
    let (before, after) = (&a.totals, &b.totals);
    let is_priced = [before, after]
        .iter()
        .all(|totals| totals.priced_calls > 0 && totals.unpriced_calls == 0);
    let tokens = (before.has_usage() && after.has_usage())
        .then(|| signed(before.usage.total(), after.usage.total(), units::compact));
    html! {
        (change("Cost", is_priced.then(|| units::signed_dollars(after.cost - before.cost)), [before, after].map(units::cost)))
        (change("Tokens", tokens, [before, after].map(units::tokens)))
        (change("Active time", a.active.zip(b.active).map(|(a, b)| signed(a, b, units::duration)), [a.active, b.active].map(units::known_duration)))
    }
}
