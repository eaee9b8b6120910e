//! One request, several threads: a fork repeats its parent's history, and a second instrumentation
//! writes a trace of its own. One thread owns the call, and the others hold copies.

use anyhow::Result;
use rayon::prelude::*;

use super::plan::{LoadBody, Member, Ownership};
use crate::model::{Believed, Head, Kind, Map, RequestId, Set, Span};
use crate::redact::Id;

/// A failed call's original is looked for among this many that start before it, and after it.
const NEIGHBOURS: usize = 64;

/// A call as one member has it.
struct Record<'a> {
    index: usize,
    member: &'a Member,
    span: Span,
}

impl Record<'_> {
    fn head(&self) -> &Head {
        self.member.head()
    }

    fn is_stray(&self) -> bool {
        self.member.fragment.outline.is_stray
    }

    fn owned_as(&self, ownership: Ownership) -> Decision {
        Decision {
            member: self.index,
            span: self.span.id.clone(),
            ownership,
        }
    }
}

struct Decision {
    member: usize,
    span: Id,
    ownership: Ownership,
}

/// Tells each member which of its calls are shared, and drops those that hold nothing but copies.
pub fn attribute(members: &mut Vec<Member>, load: LoadBody) -> Result<()> {
    let search = Search::new(members);
    let found: Vec<Found> = members
        .par_iter()
        .enumerate()
        .map(|(index, member)| search.records_of(index, member, load))
        .collect::<Result<_>>()?;
    let calls: Vec<Option<usize>> = found.iter().map(|found| found.calls).collect();

    let records = found.into_iter().flat_map(|found| found.records);
    for decision in decide(records.collect()) {
        let shared_calls = &mut members[decision.member].shared_calls;
        shared_calls.push((decision.span, decision.ownership));
    }

    let mut calls = calls.into_iter();
    members.retain_mut(|member| {
        member.fragment.outline.requests = Vec::new();
        !has_only_copies(member, calls.next().flatten())
    });
    Ok(())
}

fn has_only_copies(member: &Member, calls: Option<usize>) -> bool {
    let shared = member.shared_calls.iter();
    let copies = shared.filter(|(_, ownership)| matches!(ownership, Ownership::Copy));
    let is_only_calls = member.head().is_session || member.fragment.outline.is_stray;
    is_only_calls && calls.is_some_and(|calls| copies.count() >= calls)
}

/// Finds the calls that may be in several threads, loading as few bodies as it can.
struct Search {
    /// The requests that more than one thread has.
    contested: Set<RequestId>,
    /// Failed calls have no ids, so they are all looked at if any may be a copy.
    wants_failures: bool,
}

#[derive(Default)]
struct Found<'a> {
    records: Vec<Record<'a>>,
    /// How many calls the member has in all, if it was loaded.
    calls: Option<usize>,
}

impl Search {
    fn new(members: &[Member]) -> Self {
        let mut claims = Vec::new();
        let mut wants_failures = false;
        for member in members {
            let outline = &member.fragment.outline;
            let thread = member.head().thread.key();
            claims.extend(outline.requests.iter().map(|&request| (request, thread)));
            wants_failures |= outline.is_stray && outline.has_failed_call;
        }
        claims.par_sort_unstable();
        claims.dedup();
        let contested = claims
            .chunk_by(|(one, _), (other, _)| one == other)
            .filter(|threads| threads.len() > 1)
            .map(|threads| threads[0].0)
            .collect();
        Self {
            contested,
            wants_failures,
        }
    }

    fn records_of<'a>(
        &self,
        index: usize,
        member: &'a Member,
        load: LoadBody,
    ) -> Result<Found<'a>> {
        let outline = &member.fragment.outline;
        let has_contested = outline
            .requests
            .iter()
            .any(|id| self.contested.contains(id));
        let has_wanted_failure = self.wants_failures && outline.has_failed_call;
        if !has_contested && !has_wanted_failure {
            return Ok(Found::default());
        }
        let spans = load(member.fragment.body)?.spans;
        let calls = spans.iter().filter(|span| span.is_call()).count();
        let wanted = spans.into_iter().filter(|span| self.wants(span));
        Ok(Found {
            records: wanted
                .map(|span| Record {
                    index,
                    member,
                    span,
                })
                .collect(),
            calls: Some(calls),
        })
    }

    fn wants(&self, span: &Span) -> bool {
        match span.request {
            Some(request) => self.contested.contains(&request),
            None => self.wants_failures && span.kind == Kind::Model && span.failed(),
        }
    }
}

fn decide(mut records: Vec<Record>) -> Vec<Decision> {
    records.sort_by_key(|record| (record.span.request, record.span.start));
    let mut decisions = Vec::new();
    for group in records.chunk_by(|one, next| one.span.request == next.span.request) {
        if group[0].span.request.is_none() {
            match_failures(group, &mut decisions);
            continue;
        }
        for same in group.chunk_by(may_be_one_request) {
            choose_original(same, &mut decisions);
        }
    }
    decisions
}

/// For neighbours in time with the same id. A copy keeps the times of its original.
fn may_be_one_request(earlier: &Record, later: &Record) -> bool {
    let is_relayed = earlier.head().is_relayed || later.head().is_relayed;
    !is_relayed || later.span.start <= earlier.span.end
}

fn choose_original(records: &[Record], decisions: &mut Vec<Decision>) {
    let Some(original) = records.iter().min_by_key(|record| copy_likeness(record)) else {
        return;
    };
    let same: Vec<&Record> = records
        .iter()
        .filter(|other| original.head().is_session || other.span.is_same_request(&original.span))
        .collect();
    let believed = if original.head().is_session {
        Believed::Furthest
    } else {
        Believed::Innermost
    };
    let merged = Span::merge_calls(same.iter().map(|record| &record.span), believed);

    for record in same {
        if record.head().thread != original.head().thread {
            decisions.push(record.owned_as(Ownership::Copy));
        } else if let Some(call) = &merged {
            decisions.push(record.owned_as(Ownership::Original(Box::new(call.clone()))));
        }
    }
}

/// The original has the least: it is the main thread's rather than a subagent's, and in the file
/// that ends first.
fn copy_likeness<'r>(record: &'r Record) -> impl Ord + 'r {
    let head = record.head();
    let is_fork = record.span.from_fork || head.parent.is_some();
    let last_moment = record.member.fragment.outline.last_moment;
    let thread: &str = &head.thread;
    (
        record.span.unfinished,
        record.is_stray(),
        is_fork,
        record.span.from_fork,
        last_moment,
        thread,
    )
}

/// A failed request has no id. A trace of one failed call is a copy of the call that most closely
/// holds it in time.
fn match_failures(by_start: &[Record], decisions: &mut Vec<Decision>) {
    // Each call has one copy from each instrumentation, though that copy may be in several files.
    let mut copy_by_original = Map::default();
    for (index, stray) in by_start.iter().enumerate() {
        if !stray.is_stray() {
            continue;
        }
        let scope = stray.span.call.as_ref().and_then(|call| call.scope);
        let first = index.saturating_sub(NEIGHBOURS);
        let nearby = by_start.iter().skip(first).take(index - first + NEIGHBOURS);
        let original = nearby
            .filter(|other| may_be_original(other, stray))
            .filter(|other| {
                let copy = copy_by_original.get(&(identity(other), scope));
                copy.is_none_or(|&copy| copy == identity(stray))
            })
            .min_by_key(|other| distance(&other.span, &stray.span));
        if let Some(original) = original {
            copy_by_original.insert((identity(original), scope), identity(stray));
            decisions.push(stray.owned_as(Ownership::Copy));
        }
    }
}

fn identity<'r>(record: &'r Record) -> (&'r Id, &'r Id) {
    (&record.head().thread, &record.span.id)
}

fn may_be_original(other: &Record, stray: &Record) -> bool {
    let is_outer = !other.is_stray() || other.span.start < stray.span.start;
    is_outer
        && other.head().thread != stray.head().thread
        && other.span.is_same_request(&stray.span)
}

fn distance(one: &Span, other: &Span) -> u64 {
    u64::midpoint(one.start.abs_diff(other.start), one.end.abs_diff(other.end))
}
