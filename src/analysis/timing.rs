//! Lengths, self time, and the time during which a run was at work.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::{Kind, Run, Span, Timing, WarningKind};

pub fn measure(run: &mut Run) {
    let count = |run: &Run, test: fn(&Span) -> bool| {
        run.spans
            .iter()
            .filter(|span| !span.only_holds() && test(span))
            .count()
    };
    run.warnings.add(
        WarningKind::NegativeDuration,
        count(run, |span| span.end < span.start),
    );
    run.warnings
        .add(WarningKind::Unfinished, count(run, |span| span.unfinished));
    run.warnings.add(
        WarningKind::NoClock,
        count(run, |span| span.timing == Timing::Unknown && !span.aside),
    );
    run.warnings.add(
        WarningKind::InferredTimes,
        count(run, |span| span.timing == Timing::Inferred),
    );
    run.spans
        .iter_mut()
        .for_each(|span| span.end = span.end.max(span.start));

    let last_moments = stretch_containers(run);
    finish_open_spans(run, last_moments);
    let mut children = Vec::with_capacity(run.children(0).count());
    for row in run.rows() {
        let span = &run.spans[row];
        let (duration, self_time) = if span.only_holds() {
            (length(&busy(run, row)), 0)
        } else {
            children.clear();
            children.extend(run.children(row).map(|child| {
                run.spans[child].start.max(span.start)..run.spans[child].end.min(span.end)
            }));
            unite(&mut children);
            (
                span.end - span.start,
                span.end - span.start - length(&children),
            )
        };
        (run.nodes[row].duration, run.nodes[row].self_time) = (duration, self_time);
    }
}

/// Gives containers with no times of their own those of their contents. Returns the last moment of each subtree.
fn stretch_containers(run: &mut Run) -> Vec<u64> {
    let mut extents = vec![(u64::MAX, 0); run.spans.len()];
    for row in run.rows().rev() {
        let (span, (first, last)) = (&mut run.spans[row], extents[row]);
        if span.only_holds() {
            span.timing = if first == u64::MAX {
                Timing::Unknown
            } else {
                Timing::Recorded
            };
            (span.start, span.end) = (first.min(last), last);
        } else if span.kind == Kind::Group && span.timing == Timing::Inferred {
            (span.start, span.end) = (span.start.min(first), span.end.max(last));
        }
        let has_clock = span.start > 0 || span.timing != Timing::Unknown;
        extents[row] = (
            if has_clock {
                first.min(span.start)
            } else {
                first
            },
            last.max(span.end),
        );
        let (own, parent) = (extents[row], &mut extents[run.nodes[row].parent as usize]);
        *parent = (parent.0.min(own.0), parent.1.max(own.1));
    }
    extents.into_iter().map(|(_, last)| last).collect()
}

/// An open span runs to the last moment of its trace. Each turn is a trace, or a resumed session would count its pause.
fn finish_open_spans(run: &mut Run, mut last_moments: Vec<u64>) {
    for row in run.rows() {
        let span = &mut run.spans[row];
        if !matches!(span.kind, Kind::Turn | Kind::Session) {
            last_moments[row] = last_moments[run.nodes[row].parent as usize];
        }
        if span.unfinished && span.timing != Timing::Unknown {
            span.end = span.end.max(last_moments[row]);
        }
    }
}

/// Sorts intervals and joins those that touch.
fn unite(intervals: &mut Vec<Range<u64>>) {
    intervals.retain(|interval| !interval.is_empty());
    intervals.sort_unstable_by_key(|interval| interval.start);
    intervals.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}

fn length(intervals: &[Range<u64>]) -> u64 {
    intervals
        .iter()
        .map(|interval| interval.end - interval.start)
        .sum()
}

/// When a span or any of its descendants was at work.
fn busy(run: &Run, row: usize) -> Vec<Range<u64>> {
    let mut intervals: Vec<Range<u64>> = Vec::new();
    for span in run.spans[row..run.nodes[row].end as usize]
        .iter()
        .filter(|span| !span.only_holds())
    {
        if intervals
            .last()
            .is_none_or(|last| span.start < last.start || span.end > last.end)
        {
            intervals.push(span.start..span.end);
        }
    }
    unite(&mut intervals);
    intervals
}

/// A run's time with the idle stretches cut out.
pub struct Timeline {
    busy: Vec<Range<u64>>,
    /// The active time before each busy stretch.
    before: Vec<u64>,
    pub length: u64,
}

impl Timeline {
    pub fn of(run: &Run) -> Self {
        let (busy, mut length) = (busy(run, 0), 0);
        let advance = |interval: &Range<u64>| {
            length += interval.end - interval.start;
            length - (interval.end - interval.start)
        };
        Self {
            before: busy.iter().map(advance).collect(),
            busy,
            length,
        }
    }

    /// The active time up to a moment.
    pub fn offset(&self, time: u64) -> u64 {
        let stretch = self
            .busy
            .partition_point(|interval| interval.start <= time)
            .checked_sub(1);
        stretch.map_or(0, |index| {
            self.before[index] + time.min(self.busy[index].end) - self.busy[index].start
        })
    }

    /// Each idle stretch, as its place on the timeline and its real length.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        self.busy
            .windows(2)
            .zip(self.before.iter().skip(1))
            .map(|(pair, &offset)| Gap {
                offset,
                length: pair[1].start - pair[0].end,
            })
    }
}

/// The wall time during which some model call, and some tool, was at work.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TimeSplit {
    pub model: u64,
    pub tools: u64,
}

impl TimeSplit {
    /// A tool that runs a subagent spends its time on that one's calls, and is left out.
    pub fn working_tools(run: &Run) -> impl Iterator<Item = (usize, &Span)> {
        let mut next_model = 0;
        run.of_kind(Kind::Tool).filter(move |&(row, _)| {
            if next_model <= row {
                next_model = (row..run.spans.len())
                    .find(|&row| run.spans[row].kind == Kind::Model)
                    .unwrap_or(usize::MAX);
            }
            !run.descendants(row).contains(&next_model)
        })
    }

    pub fn of(run: &Run) -> Self {
        let busy = |spans: &mut dyn Iterator<Item = (usize, &Span)>| {
            let mut intervals = spans.map(|(_, span)| span.start..span.end).collect();
            unite(&mut intervals);
            length(&intervals)
        };
        Self {
            model: busy(&mut run.of_kind(Kind::Model)),
            tools: busy(&mut Self::working_tools(run)),
        }
    }
}

/// A stretch of time in which a run was idle.
pub struct Gap {
    /// Its place on the timeline.
    pub offset: u64,
    pub length: u64,
}
