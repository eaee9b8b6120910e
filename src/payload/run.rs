//! The data of a run page.

use serde::Serialize;

use super::strip::Strip;
use super::table::{Table, row};
use super::{Embedded, links, micros};
use crate::analysis::summary::Summary;
use crate::analysis::timing::Timeline;
use crate::archive::chunk::WriteChunk;
use crate::model::{ChunkUse, Kind, Money, Run, Span, Timing, Totals};
use crate::redact::Content;

#[derive(Serialize)]
struct Page<'a> {
    kind: &'static str,
    key: String,
    /// Unix nanoseconds, which the rows' starts count from.
    origin: String,
    spans: Table,
    strip: Option<Strip>,
    chunks: Vec<(String, u32)>,
    models: Vec<Model<'a>>,
    notes: Option<(&'a str, String)>,
    has_text: bool,
    has_tools: bool,
}

#[derive(Serialize)]
struct Model<'a> {
    name: &'a str,
    calls: u64,
    tokens: Option<[u64; 5]>,
    usd: Option<f64>,
    lacks: u8,
    /// Dollars per million tokens.
    rates: Option<[f64; 5]>,
}

row! {
    struct SpanRow<'a> {
        id: &'a str,
        parent: u32,
        end: u32,
        depth: u32,
        kind: Kind,
        label: &'a str,
        target: &'a str,
        state: String,
        error: String,
        /// Nanoseconds after the origin, or nothing if the log does not tell.
        start: Option<String>,
        /// Microseconds.
        duration: Option<u64>,
        self_time: Option<u64>,
        inferred: u8,
        /// The span's start and end on the timeline, and its turn's.
        bar: [u64; 4],
        turn: u32,
        step: u32,
        /// Of the span and its descendants.
        tokens: Option<u64>,
        usd: Option<f64>,
        /// Bit 0: tokens are a lower bound. Bit 1: some call is unpriced.
        lacks: u8,
        body: Vec<u32>,
        call: Option<CallCells<'a>>,
    }
}

/// The requested and the answering model, attempt, finish reason, first token, tokens by class, reasoning tokens, the
/// call's own dollars, and the row of the turn or agent that made it.
type CallCells<'a> = (
    &'a str,
    &'a str,
    u16,
    &'a str,
    Option<u64>,
    Option<Classes>,
    Option<u64>,
    Option<f64>,
    u32,
);

/// Tokens by class. The first is unknown if the input is, and the last if the output is.
type Classes = [Option<u64>; 5];

/// What the rows before a given one add up to. A subtree's total is the difference of two of these.
#[derive(Clone, Copy, Default)]
struct Running {
    cost: Money,
    tokens: u64,
    priced: u32,
    unpriced: u32,
    undercounted: u32,
}

pub fn page(run: &Run, summary: &Summary, notes: &str, write: WriteChunk) -> Embedded {
    let timeline = Timeline::of(run);
    let strip = Strip::of(run, &timeline);
    let origin = run.spans.iter().map(|span| span.start).min().unwrap_or(0);
    Embedded::of(&Page {
        kind: "run",
        key: format!("{:016x}", links::run_hash(summary)),
        origin: origin.to_string(),
        spans: spans(run, &timeline, origin, write),
        strip,
        chunks: chunk_list(&run.chunks),
        models: summary
            .breakdown
            .models
            .iter()
            .map(|(name, used)| Model {
                name,
                calls: used.totals.model_calls,
                tokens: used.totals.has_usage().then(|| used.totals.usage.classes()),
                usd: used.totals.known_usd(),
                lacks: lacks(&used.totals),
                rates: used.rates.map(|rates| rates.usd_per_million()),
            })
            .collect(),
        notes: super::notes(notes),
        has_text: run.content != Content::None || !run.chunks.is_empty(),
        has_tools: summary.totals.tool_calls > 0,
    })
}

/// Why a sum is a lower bound, as bits: 1 for tokens that were not logged, 2 for calls with no price.
pub fn lacks(totals: &Totals) -> u8 {
    u8::from(totals.tokens_are_lower_bound()) | u8::from(totals.unpriced_calls > 0) << 1
}

pub fn chunk_list(chunks: &[ChunkUse]) -> Vec<(String, u32)> {
    chunks
        .iter()
        .map(|chunk| (chunk.name.to_string(), chunk.slot))
        .collect()
}

/// An index into the run's chunks and a position, for each part that the span's body ends with.
pub fn body(span: &Span) -> Vec<u32> {
    span.last_parts
        .iter()
        .flatten()
        .flat_map(|part| [part.chunk, part.position()])
        .collect()
}

pub fn state(run: &Run, row: usize) -> String {
    run.state(row)
        .map(|state| state.to_string())
        .unwrap_or_default()
}

fn spans(run: &Run, timeline: &Timeline, origin: u64, write: WriteChunk) -> Table {
    // Only spans with a call add anything, so the sums are kept for those alone.
    let calls = run.spans.iter().filter(|span| span.call.is_some()).count();
    let (mut paying, mut sums) = (Vec::with_capacity(calls), Vec::with_capacity(calls + 1));
    sums.push(Running::default());
    // The row whose times each span is drawn against: its outermost turn, else the root.
    let mut axes = vec![0; run.spans.len()];
    for (row, span) in run.spans.iter().enumerate() {
        let outer = axes[run.nodes[row].parent as usize];
        axes[row] = if outer == 0 && span.kind == Kind::Turn {
            row as u32
        } else {
            outer
        };
        if span.call.is_some() {
            let (totals, sum) = (span.totals(), sums[paying.len()]);
            paying.push(row as u32);
            sums.push(Running {
                cost: sum.cost + totals.cost,
                tokens: sum.tokens + totals.usage.total(),
                priced: sum.priced + totals.priced_calls as u32,
                unpriced: sum.unpriced + totals.unpriced_calls as u32,
                undercounted: sum.undercounted + totals.undercounted_calls as u32,
            });
        }
    }
    let at = |time: u64| micros(timeline.offset(time));
    let extent = |axis: usize| {
        let spans = &run.spans[axis..run.nodes[axis].end as usize];
        let last = spans.iter().map(|span| span.end).max().unwrap_or(0);
        (
            axis as u32,
            if axis == 0 {
                [0, micros(timeline.length)]
            } else {
                [at(spans[0].start), at(last)]
            },
        )
    };
    let extents: crate::model::Map<u32, [u64; 2]> = run
        .rows()
        .filter(|&row| axes[row] as usize == row)
        .map(extent)
        .collect();

    Table::of(run.spans.len(), write, |row| {
        let (span, node, [from, to]) = (&run.spans[row], run.nodes[row], extents[&axes[row]]);
        let [before, after] =
            [row as u32, node.end].map(|bound| sums[paying.partition_point(|&row| row < bound)]);
        let (priced, unpriced) = (
            after.priced > before.priced,
            after.unpriced > before.unpriced,
        );
        SpanRow {
            id: &span.id,
            parent: node.parent,
            end: node.end,
            depth: node.depth,
            kind: span.kind,
            label: &span.label,
            target: span.subject(),
            state: state(run, row),
            error: span
                .failure
                .as_ref()
                .map(|failure| failure.line())
                .unwrap_or_default(),
            start: run.duration(row).map(|_| (span.start - origin).to_string()),
            duration: run.duration(row).map(micros),
            self_time: run.self_time(row).map(micros),
            inferred: (span.timing == Timing::Inferred).into(),
            bar: [at(span.start), at(span.end), from, to],
            turn: span.turn,
            step: span.step,
            tokens: (priced || unpriced).then_some(after.tokens - before.tokens),
            usd: priced.then(|| (after.cost - before.cost).usd()),
            lacks: u8::from(after.undercounted > before.undercounted) | u8::from(unpriced) << 1,
            body: body(span),
            call: span.call.as_deref().map(|call| {
                let known = |[uncached, read, short, long, _]: [u64; 5]| {
                    [
                        call.reported.input.get().and(Some(uncached)),
                        Some(read),
                        Some(short),
                        Some(long),
                        call.reported.output.get(),
                    ]
                };
                let (tokens, usd) = (
                    call.usage().map(|usage| known(usage.classes())),
                    call.cost().map(Money::usd),
                );
                let (first_token, reasoning) =
                    (call.first_token.map(micros), call.reported.reasoning.get());
                (
                    &*call.requested,
                    &*call.answered,
                    call.attempt,
                    &*call.finish_reason,
                    first_token,
                    tokens,
                    reasoning,
                    usd,
                    node.owner,
                )
            }),
        }
    })
}
