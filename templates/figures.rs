//! Small pieces that several pages use.

use maud::{Markup, Render, html};

use crate::analysis::blame::Culprit;
use crate::analysis::summary::Summary;
use crate::model::units::{self, percent, plural};
use crate::model::{BatchLabel, Totals};

/// A thinner segment of a bar would not show, in percent.
const THINNEST: f64 = 0.3;

/// A sentence of the analysis, in which trace text stands between backticks.
pub fn sentence(text: &str) -> Markup {
    html! {
        @for (index, piece) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

/// One figure of a page's top line.
pub struct Figure {
    label: &'static str,
    value: String,
    /// Lines under the value.
    notes: Vec<String>,
    /// To what is behind it.
    link: Option<&'static str>,
}

impl Figure {
    pub fn new(label: &'static str, value: String) -> Self {
        Self {
            label,
            value,
            notes: Vec::new(),
            link: None,
        }
    }

    pub fn note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }

    pub fn link(mut self, link: impl Into<Option<&'static str>>) -> Self {
        self.link = link.into();
        self
    }
}

/// Whether a value is words such as "not recorded" rather than a number.
pub fn is_unknown(value: &str) -> bool {
    value.starts_with(char::is_alphabetic)
}

impl Render for Figure {
    fn render(&self) -> Markup {
        html! {
            div {
                dt { (self.label) }
                dd.value.unknown[is_unknown(&self.value)] {
                    @match self.link {
                        Some(link) => a href=(link) { (self.value) },
                        None => (self.value),
                    }
                }
                @if !self.notes.is_empty() { dd.note { (self.notes.join("\n")) } }
            }
        }
    }
}

/// Why a cost is a lower bound.
pub fn cost_note(totals: &Totals) -> Option<String> {
    if totals.unpriced_calls > 0 {
        Some(plural(totals.unpriced_calls, "unpriced call"))
    } else if totals.undercounted_calls > 0 {
        let calls = plural(totals.undercounted_calls, "call");
        Some(format!("{calls} not fully logged"))
    } else if totals.lost_records > 0 {
        Some(plural(totals.lost_records, "unreadable record"))
    } else {
        None
    }
}

pub fn tokens_note(totals: &Totals) -> Option<String> {
    let counters = totals.counters();
    match (
        counters.input.map(units::compact),
        counters.output.map(units::compact),
    ) {
        (Some(input), Some(output)) => Some(format!("{input} in, {output} out")),
        (Some(input), None) => Some(format!("{input} in")),
        (None, Some(output)) => Some(format!("{output} out")),
        (None, None) => None,
    }
}

/// The share of all input, cache writes included, that was read from the cache.
pub fn cache_share(totals: &Totals) -> String {
    let counters = totals.counters();
    match (counters.cache_read, counters.input) {
        (Some(read), Some(input)) => percent(read, input),
        _ => "not recorded".into(),
    }
}

pub fn verdict(run: &Summary) -> Markup {
    html! {
        @if run.about.passed.is_some() {
            span class={ "pill " (run.verdict()) } { (run.verdict()) }
        } @else if run.blame.is_some() {
            span.pill.error { "ended in error" }
        }
        @if run.batch == BatchLabel::Baseline { span.pill { "baseline" } }
    }
}

pub fn culprit(culprit: Culprit) -> Markup {
    let name = culprit.name();
    html! {
        @if culprit != Culprit::Unknown { span class={ "pill side-" (name) } { (name) " side" } }
    }
}

/// Segments side by side. The content security policy allows no inline style, so it is SVG.
pub struct Bar {
    segments: Vec<Markup>,
    /// Where the next segment begins, as a share of the width.
    end: f64,
}

impl Bar {
    pub fn starting_at(share: f64) -> Self {
        Self {
            segments: Vec::new(),
            end: share,
        }
    }

    /// A bar of one segment, from the left.
    pub fn single(class: &str, share: f64) -> Self {
        Self::starting_at(0.0).segment(class, share)
    }

    pub fn segment(mut self, class: &str, share: f64) -> Self {
        if share > 0.0 {
            let left = format!("{:.1}%", self.end * 100.0);
            let width = format!("{:.1}%", THINNEST.max(share * 100.0));
            self.segments
                .push(html! { rect class=(class) x=(left) width=(width) height="100%" {} });
            self.end += share;
        }
        self
    }
}

impl Render for Bar {
    fn render(&self) -> Markup {
        html! {
            svg.bar aria-hidden="true" {
                @for segment in &self.segments { (segment) }
            }
        }
    }
}
