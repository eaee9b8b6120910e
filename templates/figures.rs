//! Small pieces that several pages use.

use maud::{Markup, html};

use crate::analysis::blame::Culprit;
use crate::analysis::summary::Summary;
use crate::model::units::{self, percent, plural};
use crate::model::{Counters, Totals};

/// A sentence of the analysis, in which trace text stands between backticks.
pub fn sentence(text: &str) -> Markup {
    html! { @for (index, piece) in text.split('`').enumerate() { @if index % 2 == 1 { code { (piece) } } @else { (piece) } } }
}

/// One figure of a page's top line. It links to what is behind it, if anything is.
pub fn figure(label: &str, value: &str, note: &str, link: &str) -> Markup {
    let is_words = value.starts_with(char::is_alphabetic);
    html! {
        div {
            dt { (label) }
            dd.value.unknown[is_words] { @if link.is_empty() { (value) } @else { a href=(link) { (value) } } }
            @if !note.is_empty() { dd.note { (note) } }
        }
    }
}

pub fn cost_note(totals: &Totals) -> String {
    match (totals.unpriced_calls, totals.undercounted_calls) {
        (0, 0) if totals.lost_records > 0 => plural(totals.lost_records, "unreadable record"),
        (0, 0) => String::new(),
        (0, calls) => format!("{} not fully logged", plural(calls, "call")),
        (calls, _) => plural(calls, "unpriced call"),
    }
}

pub fn tokens_note(totals: &Totals) -> String {
    let Counters { input, output, .. } = totals.counters();
    let known = [(input, "in"), (output, "out")]
        .map(|(count, way)| Some(format!("{} {way}", units::compact(count?))));
    known.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The share of all input, cache writes included, that was read from the cache.
pub fn cache_share(totals: &Totals) -> String {
    match totals.counters() {
        Counters {
            input: Some(input),
            cache_read: Some(read),
            ..
        } => percent(read, input),
        _ => "not recorded".into(),
    }
}

pub fn verdict(run: &Summary) -> Markup {
    html! {
        @if run.about.passed.is_some() { span class={ "pill " (run.verdict()) } { (run.verdict()) } }
        @else if run.blame.is_some() { span.pill.error { "ended in error" } }
        @if run.is_baseline { span.pill { "baseline" } }
    }
}

pub fn side(side: Culprit) -> Markup {
    html! { span class={ "pill side-" (side.name()) } { (side.name()) " side" } }
}

/// Segments side by side, each with its class and its share of the width. The policy allows no inline style, so it is SVG.
pub fn bar(offset: f64, segments: impl IntoIterator<Item = (String, f64)>) -> Markup {
    let placed =
        segments
            .into_iter()
            .filter(|(_, share)| *share > 0.0)
            .scan(offset, |x, (class, share)| {
                *x += share;
                Some((class, *x - share, share))
            });
    html! {
        svg.bar aria-hidden="true" {
            @for (class, x, share) in placed {
                rect class=(class) x=(format!("{:.1}%", x * 100.0)) width=(format!("{:.1}%", (share * 100.0).max(0.3))) height="100%" {}
            }
        }
    }
}
