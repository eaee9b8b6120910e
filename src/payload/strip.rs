//! The activity strip: lanes, context size, cost and marks on the run's timeline, thinned to what a
//! screen can show.

use super::common::micros;
use super::schema::{object, row};
use crate::analysis::timing::{TimeSplit, Timeline};
use crate::model::{Kind, Money, Run, Span, Totals, units};

const MOST_POINTS: usize = 1000;

object! {
    /// Its times are on the run's timeline, from which idle time is cut out.
    pub struct StripData {
        length: u64,
        model: Vec<MarkRow>,
        tools: Vec<MarkRow>,
        /// The main agent's prompts.
        context: Vec<ContextRow>,
        cost: Vec<CostRow>,
        /// Of the whole run, as a reader wants it.
        total_cost: String,
        errors: Vec<ErrorRow>,
        gaps: Vec<GapRow>,
    }
}

row! {
    /// A call, or several that are too close to tell apart.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct MarkRow {
        start: u64,
        end: u64,
        row: usize,
    }
}

row! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct ContextRow {
        time: u64,
        cached_tokens: u64,
        uncached_tokens: u64,
    }
}

row! {
    struct CostRow {
        time: u64,
        usd_so_far: f64,
    }
}

row! {
    struct ErrorRow {
        time: u64,
        row: usize,
    }
}

row! {
    struct GapRow {
        time: u64,
        /// How long the run was idle there.
        length: u64,
    }
}

impl StripData {
    pub fn of(run: &Run, totals: &Totals, timeline: &Timeline) -> Option<Self> {
        let length = micros(timeline.length);
        if length == 0 {
            return None;
        }
        Some(Self {
            length,
            model: lane(run.of_kind(Kind::Model), timeline),
            tools: lane(TimeSplit::working_tools(run), timeline),
            context: context(run, timeline),
            cost: cost(run, timeline),
            total_cost: units::cost(totals),
            errors: errors(run, timeline),
            gaps: gaps(timeline),
        })
    }
}

fn lane<'a>(spans: impl Iterator<Item = (usize, &'a Span)>, timeline: &Timeline) -> Vec<MarkRow> {
    let nearness = micros(timeline.length) / MOST_POINTS as u64;

    let mut marks = Vec::new();
    for (row, span) in spans {
        marks.push(MarkRow {
            start: micros(timeline.offset(span.start)),
            end: micros(timeline.offset(span.end)),
            row,
        });
        if marks.len() > 8 * MOST_POINTS {
            join_neighbours(&mut marks, nearness);
        }
    }
    join_neighbours(&mut marks, nearness);
    marks
}

/// Sorts marks and, if there are too many, joins those that start within `nearness` of another.
fn join_neighbours(marks: &mut Vec<MarkRow>, nearness: u64) {
    marks.sort_unstable();
    if marks.len() <= MOST_POINTS {
        return;
    }
    marks.dedup_by(|next, kept| {
        let is_near = next.start <= kept.start + nearness;
        if is_near {
            kept.end = kept.end.max(next.end);
        }
        is_near
    });
}

fn context(run: &Run, timeline: &Timeline) -> Vec<ContextRow> {
    let mut points = Thinned::new();
    for (_, span) in run.main_calls() {
        if let Some(usage) = span.usage() {
            points.push(ContextRow {
                time: micros(timeline.offset(span.start)),
                cached_tokens: usage.cache_read,
                uncached_tokens: usage.input() - usage.cache_read,
            });
        }
    }

    let mut points = points.finish();
    points.sort_unstable();
    points
}

fn cost(run: &Run, timeline: &Timeline) -> Vec<CostRow> {
    let calls = run.spans.iter().filter(|span| span.call.is_some());
    let mut calls: Vec<&Span> = calls.collect();
    calls.sort_by_key(|span| span.end);

    let mut points = Thinned::new();
    let mut spent = Money(0);
    for span in calls {
        if let Some(call) = &span.call
            && let Some(cost) = call.cost()
        {
            spent += cost;
            points.push(CostRow {
                time: micros(timeline.offset(span.end)),
                usd_so_far: spent.usd(),
            });
        }
    }
    points.finish()
}

fn errors(run: &Run, timeline: &Timeline) -> Vec<ErrorRow> {
    let mut points = Thinned::new();
    for (row, span) in run.spans.iter().enumerate() {
        if span.failed() && span.is_call() {
            let time = micros(timeline.offset(span.end));
            points.push(ErrorRow { time, row });
        }
    }
    points.finish()
}

fn gaps(timeline: &Timeline) -> Vec<GapRow> {
    let mut points = Thinned::new();
    for gap in timeline.gaps() {
        points.push(GapRow {
            time: micros(gap.offset),
            length: micros(gap.length),
        });
    }
    points.finish()
}

/// Keeps evenly spaced points out of any number, and the last.
struct Thinned<T> {
    kept: Vec<T>,
    /// One point in this many is kept.
    stride: usize,
    seen: usize,
    /// The latest point, unless that was kept.
    last: Option<T>,
}

impl<T> Thinned<T> {
    fn new() -> Self {
        Self {
            kept: Vec::new(),
            stride: 1,
            seen: 0,
            last: None,
        }
    }

    fn push(&mut self, point: T) {
        if self.seen.is_multiple_of(self.stride) {
            self.kept.push(point);
            self.last = None;
        } else {
            self.last = Some(point);
        }
        self.seen += 1;

        if self.kept.len() > MOST_POINTS {
            self.kept = self.kept.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
    }

    fn finish(mut self) -> Vec<T> {
        self.kept.extend(self.last);
        self.kept
    }
}
