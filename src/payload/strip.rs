//! The activity strip: lanes, context size, cost and marks on the run's timeline, thinned to what a screen can show.

use serde::Serialize;

use super::micros;
use crate::analysis::timing::{TimeSplit, Timeline};
use crate::model::{Kind, Money, Run, Span};

const MOST_POINTS: usize = 1000;

/// Times are microseconds of active time.
#[derive(Serialize)]
pub struct Strip {
    length: u64,
    /// Start, end and row.
    model: Vec<(u64, u64, usize)>,
    tools: Vec<(u64, u64, usize)>,
    /// Time, cached tokens and uncached tokens of the main agent's prompts.
    context: Vec<(u64, u64, u64)>,
    /// Time and dollars so far.
    cost: Vec<(u64, f64)>,
    /// Time and row.
    errors: Vec<(u64, usize)>,
    /// Time and how long the run was idle there.
    gaps: Vec<(u64, u64)>,
}

impl Strip {
    pub fn of(run: &Run, timeline: &Timeline) -> Option<Self> {
        let at = |time: u64| micros(timeline.offset(time));
        let length = Some(micros(timeline.length)).filter(|&length| length > 0)?;
        let lane = |spans: &mut dyn Iterator<Item = (usize, &Span)>| {
            let mut bars = Vec::new();
            for (row, span) in spans {
                bars.push((at(span.start), at(span.end), row));
                if bars.len() > 8 * MOST_POINTS {
                    join_neighbours(&mut bars, length);
                }
            }
            join_neighbours(&mut bars, length);
            bars
        };
        let prompts = run.main_calls();
        let prompt = |(_, span): (usize, &Span)| {
            span.usage().map(|usage| {
                (
                    at(span.start),
                    usage.cache_read,
                    usage.input() - usage.cache_read,
                )
            })
        };
        let mut context = thinned(prompts.filter_map(prompt));
        context.sort_unstable();
        let mut payments: Vec<_> = run
            .spans
            .iter()
            .filter(|span| span.call.is_some())
            .collect();
        payments.sort_by_key(|span| span.end);
        let payments = payments
            .iter()
            .filter_map(|span| Some((span.end, span.call.as_ref()?.cost()?)));
        let spent = payments.scan(Money(0), |spent, (time, cost)| {
            *spent += cost;
            Some((at(time), spent.usd()))
        });
        let errors = run
            .spans
            .iter()
            .enumerate()
            .filter(|(_, span)| span.failed() && span.is_call());
        Some(Self {
            length,
            model: lane(&mut run.of_kind(Kind::Model)),
            tools: lane(&mut TimeSplit::working_tools(run)),
            context,
            cost: thinned(spent),
            errors: thinned(errors.map(|(row, span)| (at(span.end), row))),
            gaps: thinned(
                timeline
                    .gaps()
                    .map(|gap| (micros(gap.offset), micros(gap.length))),
            ),
        })
    }
}

/// Sorts bars and, if there are too many, joins those that start close together.
fn join_neighbours(bars: &mut Vec<(u64, u64, usize)>, length: u64) {
    bars.sort_unstable();
    if bars.len() > MOST_POINTS {
        bars.dedup_by(|next, kept| {
            let joins = next.0 <= kept.0 + length / MOST_POINTS as u64;
            kept.1 = if joins { kept.1.max(next.1) } else { kept.1 };
            joins
        });
    }
}

/// Evenly spaced points, ending with the last.
fn thinned<T: Copy>(points: impl Iterator<Item = T>) -> Vec<T> {
    let (mut kept, mut stride, mut last) = (Vec::new(), 1, None);
    for (index, point) in points.enumerate() {
        last = (index % stride > 0).then_some(point);
        kept.extend(last.is_none().then_some(point));
        if kept.len() > MOST_POINTS {
            (kept, stride) = (kept.into_iter().step_by(2).collect(), stride * 2);
        }
    }
    kept.into_iter().chain(last).collect()
}
