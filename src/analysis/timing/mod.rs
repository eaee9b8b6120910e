//! Gives each span its length and self time, where logs have spans with no end, with an end before
//! the start, or with no times of their own.

mod intervals;
mod split;
mod timeline;

pub use split::{TimeSplit, working_time};
pub use timeline::{Gap, Timeline};

use crate::model::{Kind, Run, Timing, WarningKind};
use intervals::{busy, covered_time, total_length};

pub fn measure(run: &mut Run) {
    warn_of_doubtful_times(run);
    for span in &mut run.spans {
        span.end = span.end.max(span.start);
    }
    let extents = stretch_containers(run);
    finish_open_spans(run, extents);
    set_lengths(run);
}

fn warn_of_doubtful_times(run: &mut Run) {
    let mut reversed = 0;
    let mut unfinished = 0;
    let mut untimed = 0;
    let mut inferred = 0;
    for span in run.spans.iter().filter(|span| !span.only_holds()) {
        reversed += usize::from(span.end < span.start);
        unfinished += usize::from(span.unfinished);
        untimed += usize::from(span.timing == Timing::Unknown && !span.aside);
        inferred += usize::from(span.timing == Timing::Inferred);
    }
    run.warnings.add(WarningKind::NegativeDuration, reversed);
    run.warnings.add(WarningKind::Unfinished, unfinished);
    run.warnings.add(WarningKind::NoClock, untimed);
    run.warnings.add(WarningKind::InferredTimes, inferred);
}

/// The first and the last moment of some spans.
#[derive(Clone, Copy)]
struct Extent {
    first: u64,
    last: u64,
}

impl Extent {
    const EMPTY: Self = Self {
        first: u64::MAX,
        last: 0,
    };

    fn has_clock(self) -> bool {
        self.first != Self::EMPTY.first
    }

    fn include(&mut self, other: Self) {
        self.first = self.first.min(other.first);
        self.last = self.last.max(other.last);
    }
}

/// Gives containers with no times of their own those of their contents. Returns the extent of
/// each span with its descendants.
fn stretch_containers(run: &mut Run) -> Vec<Extent> {
    let mut extents = vec![Extent::EMPTY; run.spans.len()];
    for row in run.rows().rev() {
        let span = &mut run.spans[row];
        let mut extent = extents[row];
        if span.only_holds() {
            span.start = extent.first.min(extent.last);
            span.end = extent.last;
            span.timing = if extent.has_clock() {
                Timing::Recorded
            } else {
                Timing::Unknown
            };
        } else if span.kind == Kind::Group && span.timing == Timing::Inferred {
            span.start = span.start.min(extent.first);
            span.end = span.end.max(extent.last);
        }

        let has_clock = span.start > 0 || span.timing != Timing::Unknown;
        if has_clock {
            extent.first = extent.first.min(span.start);
        }
        extent.last = extent.last.max(span.end);
        extents[row] = extent;
        extents[run.nodes[row].parent as usize].include(extent);
    }
    extents
}

/// An open span runs to the last moment of its trace. Each turn is a trace, or a resumed session
/// would count its pause.
fn finish_open_spans(run: &mut Run, mut extents: Vec<Extent>) {
    for (row, span) in run.spans.iter_mut().enumerate() {
        let is_trace = matches!(span.kind, Kind::Turn | Kind::Session);
        if !is_trace {
            extents[row] = extents[run.nodes[row].parent as usize];
        }
        if span.unfinished && span.timing != Timing::Unknown {
            span.end = span.end.max(extents[row].last);
        }
    }
}

fn set_lengths(run: &mut Run) {
    // One list serves every row. The root most often has the most children.
    let mut children = Vec::with_capacity(run.children(0).count());
    for row in run.rows() {
        let span = &run.spans[row];
        if span.only_holds() {
            run.nodes[row].duration = total_length(&busy(run, row));
            continue;
        }

        children.clear();
        for child in run.children(row) {
            let child = &run.spans[child];
            children.push(child.start.max(span.start)..child.end.min(span.end));
        }
        let duration = span.end - span.start;
        run.nodes[row].duration = duration;
        run.nodes[row].self_time = duration - covered_time(&mut children);
    }
}
