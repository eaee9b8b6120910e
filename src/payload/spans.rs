//! The table of a run's spans, from which all its views are drawn.

use std::ops::Range;

use super::common::{BodyRow, TokenRow, micros};
use super::schema::row;
use super::subtotals::Subtotals;
use super::table::Table;
use crate::analysis::timing::Timeline;
use crate::archive::chunk::WriteChunk;
use crate::model::{Call, Kind, Map, Money, Run, State, Timing};

row! {
    pub struct SpanRow<'a> {
        id: &'a str,
        parent: u32,
        /// The row after its last descendant.
        end: u32,
        depth: u32,
        kind: Kind,
        label: &'a str,
        target: &'a str,
        /// Counts from 1, and is 0 outside any turn.
        turn: u32,
        /// Counts from 1, and is 0 outside any step.
        step: u32,
        bar: BarRow,
        /// Nanoseconds after the run's origin, unless the log does not tell.
        start: Option<String>,
        duration: Option<u64>,
        self_time: Option<u64>,
        body: Option<BodyRow>,
        /// The log has no start or no end for it; the neighbouring events stand in.
        is_inferred: bool,
        /// Of the span and its descendants, as is `usd`.
        tokens: Option<u64>,
        usd: Option<f64>,
        call: Option<CallRow<'a>>,
        /// The log has only part of the usage.
        is_undercounted: bool,
        has_unpriced_calls: bool,
        state: Option<State>,
        error: Option<String>,
    }
}

row! {
    /// Where a span is on the run's timeline, and the turn that it is drawn against.
    struct BarRow {
        start: u64,
        end: u64,
        turn_start: u64,
        turn_end: u64,
    }
}

row! {
    struct CallRow<'a> {
        requested: &'a str,
        answered: &'a str,
        attempt: u16,
        finish_reason: &'a str,
        /// The row of the turn or agent that made it.
        owner: u32,
        tokens: Option<TokenRow>,
        /// With the cache.
        input_tokens: Option<u64>,
        cached_tokens: Option<u64>,
        output_tokens: Option<u64>,
        /// Of this call alone.
        usd: Option<f64>,
        reasoning_tokens: Option<u64>,
        /// The wait for it.
        first_token: Option<u64>,
    }
}

pub fn table<'a>(
    run: &'a Run,
    timeline: &Timeline,
    origin: u64,
    write: WriteChunk,
) -> Table<SpanRow<'a>> {
    let has_lost_records = run.warnings.lost_records() > 0;
    let subtotals = Subtotals::of(run);
    let bars = Bars::of(run, timeline);

    Table::of(run.spans.len(), write, |row| {
        let span = &run.spans[row];
        let node = &run.nodes[row];
        let duration = run.duration(row);
        let used = subtotals.within(row..node.end as usize);
        SpanRow {
            id: &span.id,
            parent: node.parent,
            end: node.end,
            depth: node.depth,
            kind: span.kind,
            label: &span.label,
            target: span.subject(),
            turn: span.turn,
            step: span.step,
            bar: bars.at(row),
            start: duration
                .is_some()
                .then(|| (span.start - origin).to_string()),
            duration: duration.map(micros),
            self_time: run.self_time(row).map(micros),
            body: BodyRow::of(span),
            is_inferred: span.timing == Timing::Inferred,
            tokens: used.known_tokens(),
            usd: used.known_usd(),
            call: span.call.as_ref().map(|call| call_row(call, node.owner)),
            is_undercounted: used.is_undercounted() || (has_lost_records && span.call.is_none()),
            has_unpriced_calls: used.has_unpriced_calls(),
            state: run.state(row),
            error: span.failure.as_ref().map(|failure| failure.line()),
        }
    })
}

fn call_row(call: &Call, owner: u32) -> CallRow<'_> {
    let counters = call.counters();
    CallRow {
        requested: &call.requested,
        answered: &call.answered,
        attempt: call.attempt,
        finish_reason: &call.finish_reason,
        owner,
        tokens: call.usage().map(TokenRow::of),
        input_tokens: counters.input,
        cached_tokens: counters.cache_read,
        output_tokens: counters.output,
        usd: call.cost().map(Money::usd),
        reasoning_tokens: call.reported.reasoning.get(),
        first_token: call.first_token.map(micros),
    }
}

/// A span is drawn against its outermost turn, or against the root if it is in none.
struct Bars<'a> {
    run: &'a Run,
    timeline: &'a Timeline,
    /// For each span, the row of that turn.
    turn_rows: Vec<u32>,
    /// Where each of those turns is on the timeline.
    extents: Map<u32, Range<u64>>,
}

impl<'a> Bars<'a> {
    const ROOT: u32 = 0;

    fn of(run: &'a Run, timeline: &'a Timeline) -> Self {
        let mut turn_rows = vec![Self::ROOT; run.spans.len()];
        let mut extents = Map::default();
        extents.insert(Self::ROOT, 0..timeline.length);

        for row in run.descendants(0) {
            let span = &run.spans[row];
            let node = &run.nodes[row];
            turn_rows[row] = turn_rows[node.parent as usize];
            if turn_rows[row] != Self::ROOT || span.kind != Kind::Turn {
                continue;
            }

            let subtree = &run.spans[row..node.end as usize];
            let end = subtree.iter().map(|span| span.end).max().unwrap_or(0);
            turn_rows[row] = row as u32;
            extents.insert(
                row as u32,
                timeline.offset(span.start)..timeline.offset(end),
            );
        }
        Self {
            run,
            timeline,
            turn_rows,
            extents,
        }
    }

    fn at(&self, row: usize) -> BarRow {
        let span = &self.run.spans[row];
        let turn = &self.extents[&self.turn_rows[row]];
        BarRow {
            start: micros(self.timeline.offset(span.start)),
            end: micros(self.timeline.offset(span.end)),
            turn_start: micros(turn.start),
            turn_end: micros(turn.end),
        }
    }
}
