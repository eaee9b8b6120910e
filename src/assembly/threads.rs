//! One session thread from several files: duplicates, continuations, and two kinds of log of the same turns.

use std::collections::hash_map::Entry;

use super::Member;
use crate::model::{Body, Kind, Map, Reported, Span, hash};
use crate::redact::Text;

/// Takes the spans out of a thread's bodies, each once.
pub fn combine(members: &[Member], bodies: &mut [Body]) -> Vec<Span> {
    if members
        .iter()
        .any(|member| member.head.rank != members[0].head.rank)
    {
        keep_best_record_of_each_turn(members, bodies);
    }
    let is_cumulative = members.iter().any(|member| member.head.cumulative);
    if is_cumulative {
        // With no clock, the running total is what orders the files.
        bodies.sort_by_key(|body| {
            body.spans
                .iter()
                .find_map(|span| span.usage())
                .map_or(u64::MAX, |usage| usage.input())
        });
    }
    let mut spans = if let [only] = bodies {
        std::mem::take(&mut only.spans)
    } else {
        without_repeats(bodies)
    };
    if is_cumulative {
        subtract_running_totals(&mut spans);
    }
    spans
}

/// A turn comes from the kind of log that has the most of its calls, and on a tie from the higher rank.
fn keep_best_record_of_each_turn(members: &[Member], bodies: &mut [Body]) {
    let turns: Vec<Vec<Option<Text>>> = bodies
        .iter()
        .map(|body| turn_of_each(&body.spans))
        .collect();
    let mut best = Map::<&Text, (usize, u32)>::default();
    for ((member, body), turns) in members.iter().zip(&*bodies).zip(&turns) {
        let mut calls = Map::<&Text, usize>::default();
        for (span, turn) in body.spans.iter().zip(turns) {
            turn.iter().for_each(|turn| {
                *calls.entry(turn).or_default() += usize::from(span.usage().is_some())
            });
        }
        for (turn, calls) in calls {
            let leader = best.entry(turn).or_default();
            *leader = (calls, member.head.rank).max(*leader);
        }
    }
    for ((member, body), turns) in members.iter().zip(bodies).zip(&turns) {
        let mut turns = turns.iter();
        body.spans.retain(|_| {
            turns
                .next()
                .and_then(Option::as_ref)
                .is_none_or(|turn| best[turn].1 == member.head.rank)
        });
    }
}

fn turn_of_each(spans: &[Span]) -> Vec<Option<Text>> {
    const DEEPEST: usize = 8;
    let by_id: Map<&Text, &Span> = spans.iter().map(|span| (&span.id, span)).collect();
    let turn = |span| {
        let mut lineage =
            std::iter::successors(Some(span), |span: &&Span| by_id.get(&span.parent).copied())
                .take(DEEPEST);
        lineage
            .find(|span| span.kind == Kind::Turn)
            .map(|turn| turn.id.clone())
    };
    spans.iter().map(turn).collect()
}

fn without_repeats(bodies: &mut [Body]) -> Vec<Span> {
    let (mut spans, mut rows) = (Vec::<Span>::new(), Map::default());
    for span in bodies
        .iter_mut()
        .flat_map(|body| std::mem::take(&mut body.spans))
    {
        match rows.entry(if span.request == 0 {
            hash((&span.id, &span.parent))
        } else {
            span.request
        }) {
            Entry::Occupied(row) => absorb(&mut spans[*row.get()], span),
            Entry::Vacant(row) => {
                row.insert(spans.len());
                spans.push(span);
            }
        }
    }
    spans
}

/// Keeps the more complete of two records of a span, and adds what only the other has.
fn absorb(kept: &mut Span, mut other: Span) {
    let completeness = |span: &Span| {
        (
            span.is_call(),
            span.usage().map(|usage| usage.output),
            !span.unfinished,
            span.end,
        )
    };
    if completeness(&other) > completeness(kept) {
        std::mem::swap(kept, &mut other);
    }
    let is_its_result = kept.unfinished && !other.unfinished;
    if is_its_result {
        (kept.unfinished, kept.failure, kept.exit_code) = (false, other.failure, other.exit_code);
    }
    if is_its_result || other.start != kept.start {
        kept.bodies[1] = other.bodies[0];
        kept.bodies
            .rotate_left(usize::from(other.start < kept.start));
    }
    if other.start > 0 && kept.start > 0 {
        (kept.start, kept.end) = (kept.start.min(other.start), kept.end.max(other.end));
    }
    kept.target.fill(&other.target);
}

fn subtract_running_totals(spans: &mut [Span]) {
    let turns = spans.iter_mut().filter(|span| span.kind == Kind::Turn);
    let mut totals: Vec<&mut Reported> = turns
        .filter_map(|turn| Some(&mut turn.call.as_mut()?.reported))
        .collect();
    totals.sort_by_key(|total| total.input.get());
    let mut earlier = Reported::default();
    for total in totals {
        (earlier, *total) = (*total, total.since(earlier));
    }
}
