//! One session thread from several files: duplicates, continuations, and two kinds of log of the
//! same turns.

use std::collections::hash_map::Entry;

use super::plan::Member;
use crate::model::{Believed, Body, Kind, Map, Rank, Reported, RequestId, Span};
use crate::redact::Id;

/// No session log nests its spans deeper under a turn.
const DEEPEST: usize = 8;

/// Takes the spans out of a thread's bodies, each once. There is a body for each member.
pub fn combine(members: &[Member], bodies: &mut [Body]) -> Vec<Span> {
    let ranks: Vec<Rank> = members.iter().map(|member| member.head().rank).collect();
    if ranks.iter().any(|&rank| rank != ranks[0]) {
        keep_best_record_of_each_turn(&ranks, bodies);
    }
    let is_cumulative = members.iter().any(|member| member.head().is_cumulative);
    if is_cumulative {
        // With no clock, the running total is what orders the files.
        bodies.sort_by_key(|body| {
            let first_total = body.spans.iter().find_map(Span::usage);
            first_total.map_or(u64::MAX, |usage| usage.input())
        });
    }
    let mut spans = match bodies {
        [only] => std::mem::take(&mut only.spans),
        _ => without_repeats(bodies),
    };
    if is_cumulative {
        subtract_running_totals(&mut spans);
    }
    spans
}

/// How well one file records a turn. The greater is the better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Coverage {
    calls: usize,
    rank: Rank,
}

/// A turn comes from the kind of log that has the most of its calls, and on a tie from the higher
/// rank.
fn keep_best_record_of_each_turn(ranks: &[Rank], bodies: &mut [Body]) {
    let turns: Vec<Vec<Option<Id>>> = bodies
        .iter()
        .map(|body| turn_of_each(&body.spans))
        .collect();

    let mut best = Map::<&Id, Coverage>::default();
    for (index, body) in bodies.iter().enumerate() {
        for (turn, calls) in calls_by_turn(&body.spans, &turns[index]) {
            let rank = ranks[index];
            let leader = best.entry(turn).or_default();
            *leader = Coverage { calls, rank }.max(*leader);
        }
    }
    for (index, body) in bodies.iter_mut().enumerate() {
        let mut turns = turns[index].iter();
        body.spans.retain(|_| match turns.next() {
            Some(Some(turn)) => best[turn].rank == ranks[index],
            _ => true,
        });
    }
}

/// The turn that each span is in.
fn turn_of_each(spans: &[Span]) -> Vec<Option<Id>> {
    let by_id: Map<&Id, &Span> = spans.iter().map(|span| (&span.id, span)).collect();
    let mut turns = Vec::with_capacity(spans.len());
    for span in spans {
        let lineage =
            std::iter::successors(Some(span), |span| by_id.get(span.parent.as_ref()?).copied());
        let turn = lineage.take(DEEPEST).find(|span| span.kind == Kind::Turn);
        turns.push(turn.map(|turn| turn.id.clone()));
    }
    turns
}

fn calls_by_turn<'t>(spans: &[Span], turns: &'t [Option<Id>]) -> Map<&'t Id, usize> {
    let mut calls = Map::default();
    for (span, turn) in spans.iter().zip(turns) {
        if let Some(turn) = turn {
            *calls.entry(turn).or_default() += usize::from(span.usage().is_some());
        }
    }
    calls
}

/// What two files' records of one span have in common.
#[derive(PartialEq, Eq, Hash)]
enum Sameness {
    Request(RequestId),
    Position { id: Id, parent: Option<Id> },
}

impl Sameness {
    fn of(span: &Span) -> Self {
        match span.request {
            Some(request) => Self::Request(request),
            None => Self::Position {
                id: span.id.clone(),
                parent: span.parent.clone(),
            },
        }
    }
}

fn without_repeats(bodies: &mut [Body]) -> Vec<Span> {
    let mut spans = Vec::<Span>::new();
    let mut rows = Map::<Sameness, usize>::default();
    for span in bodies
        .iter_mut()
        .flat_map(|body| std::mem::take(&mut body.spans))
    {
        match rows.entry(Sameness::of(&span)) {
            Entry::Occupied(row) => absorb(&mut spans[*row.get()], span),
            Entry::Vacant(row) => {
                row.insert(spans.len());
                spans.push(span);
            }
        }
    }
    if spans.iter().any(|span| span.is_lone_result) {
        join_lone_results(&mut spans);
    }
    spans
}

/// Keeps the more complete of two records of a span, and adds what only the other has.
fn absorb(kept: &mut Span, mut other: Span) {
    if completeness(&other) > completeness(kept) {
        std::mem::swap(kept, &mut other);
    }
    let mut by_start = [&*kept, &other];
    by_start.sort_by_key(|span| span.start);
    kept.call = Span::merge_calls(by_start.into_iter(), Believed::Furthest).map(Box::new);
    kept.target.fill(&other.target);

    if kept.unfinished && !other.unfinished {
        finish(kept, &other);
    } else if other.start != kept.start {
        add_continuation(kept, &other);
    }
}

fn completeness(span: &Span) -> impl Ord + use<> {
    let output = span.usage().map(|usage| usage.output);
    (span.is_call(), output, !span.unfinished, span.end)
}

/// Gives each result whose call was in another file to that call.
fn join_lone_results(spans: &mut Vec<Span>) {
    let results: Vec<Span> = spans.extract_if(.., |span| span.is_lone_result).collect();
    let mut tools = Map::<Id, usize>::default();
    for (row, span) in spans.iter().enumerate() {
        if span.kind == Kind::Tool && (span.unfinished || !tools.contains_key(&span.id)) {
            tools.insert(span.id.clone(), row);
        }
    }
    for result in results {
        match tools.get(&result.id) {
            Some(&row) if spans[row].unfinished => finish(&mut spans[row], &result),
            Some(_) => {}
            None => spans.push(result),
        }
    }
}

/// Ends a span with the record of its end.
fn finish(span: &mut Span, end: &Span) {
    span.unfinished = false;
    span.failure.clone_from(&end.failure);
    span.exit_code = end.exit_code;
    add_continuation(span, end);
}

/// Adds the text and the time of the span's record in another file.
fn add_continuation(span: &mut Span, other: &Span) {
    let [own_text, _] = span.last_parts;
    let [other_text, _] = other.last_parts;
    span.last_parts = if other.start < span.start {
        [other_text, own_text]
    } else {
        [own_text, other_text]
    };
    span.input.join(other.input);
    span.output.join(other.output);
    if other.start > 0 && span.start > 0 {
        span.start = span.start.min(other.start);
        span.end = span.end.max(other.end);
    }
}

fn subtract_running_totals(spans: &mut [Span]) {
    let turns = spans.iter_mut().filter(|span| span.kind == Kind::Turn);
    let calls = turns.filter_map(|turn| turn.call.as_mut());
    let mut totals: Vec<&mut Reported> = calls.map(|call| &mut call.reported).collect();
    totals.sort_by_key(|total| total.input.get());

    let mut earlier = Reported::default();
    for total in totals {
        let so_far = *total;
        *total = so_far.since(earlier);
        earlier = so_far;
    }
}
