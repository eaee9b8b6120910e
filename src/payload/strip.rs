//! The activity strip: lanes, context size, cost and marks on the run's timeline, thinned to what a screen can show.

use serde::Serialize;

use super::micros;
use crate::analysis::summary::TimeSplit;
use crate::analysis::timing::Timeline;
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
            let mut bars: Vec<_> = spans.map(|(row, span)| (at(span.start), at(span.end), row)).collect();
            bars.sort_unstable();
            if bars.len() > MOST_POINTS {
                bars.dedup_by(|next, kept| {
                    let joins = next.0 <= kept.0 + length / MOST_POINTS as u64;
                    kept.1 = if joins { kept.1.max(next.1) } else { kept.1 };
                    joins
                });
            }
            bars
        };
        let is_main =
            |row: usize| run.spans[run.nodes[run.nodes[row].agent as usize].agent as usize].kind != Kind::Tool;
        let prompts = run.of_kind(Kind::Model).filter(|&(row, span)| !span.aside && is_main(row));
        let mut context: Vec<_> = prompts
            .filter_map(|(_, span)| {
                span.usage().map(|usage| (at(span.start), usage.cache_read, usage.input() - usage.cache_read))
            })
            .collect();
        context.sort_unstable();
        let mut payments: Vec<_> =
            run.spans.iter().filter_map(|span| Some((at(span.end), span.call.as_ref()?.cost()?))).collect();
        payments.sort_unstable();
        let mut spent = Money(0);
        let pay = |(time, cost): (u64, Money)| {
            spent += cost;
            (time, spent.usd())
        };
        let errors = run.spans.iter().enumerate().filter(|(_, span)| span.failed() && span.is_call());
        Some(Self {
            length,
            model: lane(&mut run.of_kind(Kind::Model)),
            tools: lane(&mut TimeSplit::working_tools(run)),
            context: thinned(context),
            cost: thinned(payments.into_iter().map(pay).collect()),
            errors: thinned(errors.map(|(row, span)| (at(span.end), row)).collect()),
            gaps: thinned(timeline.gaps().map(|(offset, idle)| (micros(offset), micros(idle))).collect()),
        })
    }
}

/// Evenly spaced points, ending with the last.
fn thinned<T>(points: Vec<T>) -> Vec<T> {
    let stride = points.len().div_ceil(MOST_POINTS).max(1);
    let skipped = points.len().saturating_sub(1) % stride;
    points.into_iter().skip(skipped).step_by(stride).collect()
}
