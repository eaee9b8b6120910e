//! Sums of time in which spans that run in parallel count once.

use std::ops::Range;

use crate::model::Run;

/// In Unix nanoseconds.
pub type Interval = Range<u64>;

/// When a span or any of its descendants was at work, in order and without overlaps.
pub fn busy(run: &Run, row: usize) -> Vec<Interval> {
    let subtree = &run.spans[row..run.nodes[row].end as usize];
    let mut intervals: Vec<Interval> = Vec::new();
    for span in subtree.iter().filter(|span| !span.only_holds()) {
        // Most spans lie within their parent, so this keeps the list short.
        let is_covered = intervals
            .last()
            .is_some_and(|last| last.start <= span.start && span.end <= last.end);
        if !is_covered {
            intervals.push(span.start..span.end);
        }
    }
    unite(&mut intervals);
    intervals
}

/// The time that lies in any of the intervals, which are left united.
pub fn covered_time(intervals: &mut Vec<Interval>) -> u64 {
    unite(intervals);
    total_length(intervals)
}

pub fn total_length(intervals: &[Interval]) -> u64 {
    intervals.iter().map(length).sum()
}

pub fn length(interval: &Interval) -> u64 {
    interval.end - interval.start
}

/// Sorts intervals and joins those that touch.
fn unite(intervals: &mut Vec<Interval>) {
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
