//! One request, several threads: a fork repeats its parent's history, and a second instrumentation writes its own trace.

use anyhow::Result;
use rayon::prelude::*;

use super::{Load, Member, Ruling};
use crate::model::{Kind, Set, Span, hash};

/// A call as one member has it.
struct Sighting {
    member: usize,
    span: Span,
}

/// Gives each member its rulings. A member that holds nothing but copies comes back as `None`.
pub fn rule(mut members: Vec<Member>, load: Load) -> Result<Vec<Option<Member>>> {
    let contested = contested_requests(&members);
    let has_stray_failure = members
        .iter()
        .any(|member| member.head.is_stray && member.head.has_failed_call);
    let is_wanted = |span: &Span| {
        contested.contains(&span.request)
            || has_stray_failure && span.kind == Kind::Model && span.failed()
    };
    let look = |(index, member): (usize, &Member)| {
        let head = &member.head;
        if !(has_stray_failure && head.has_failed_call
            || head
                .requests
                .iter()
                .any(|request| contested.contains(request)))
        {
            return Ok((usize::MAX, Vec::new()));
        }
        let spans = load(member.body)?.spans;
        let calls = spans
            .iter()
            .filter(|span| span.is_call() || span.request != 0)
            .count();
        Ok((
            calls,
            spans
                .into_iter()
                .filter(is_wanted)
                .map(|span| Sighting {
                    member: index,
                    span,
                })
                .collect(),
        ))
    };
    let (calls, sightings): (Vec<usize>, Vec<Vec<Sighting>>) = members
        .par_iter()
        .enumerate()
        .map(look)
        .collect::<Result<_>>()?;
    let mut sightings: Vec<_> = sightings.into_iter().flatten().collect();
    sightings.sort_by_key(|sighting| (sighting.span.request, sighting.span.start));

    let mut rulings = Vec::new();
    for group in sightings.chunk_by(|a, b| a.span.request == b.span.request) {
        match group[0].span.request {
            0 => rule_on_failures(group, &members, &mut rulings),
            _ => rule_on_request(group, &members, &mut rulings),
        }
    }
    for (sighting, ruling) in rulings {
        members[sighting.member]
            .rulings
            .push((sighting.span.id.clone(), ruling));
    }
    let unless_all_copies = |(mut member, calls): (Member, usize)| {
        let copies = member
            .rulings
            .iter()
            .filter(|(_, ruling)| matches!(ruling, Ruling::Copy))
            .count();
        member.head.requests = Vec::new();
        (copies < calls || !(member.head.is_session || member.head.is_stray)).then_some(member)
    };
    Ok(members
        .into_iter()
        .zip(calls)
        .map(unless_all_copies)
        .collect())
}

fn contested_requests(members: &[Member]) -> Set<u64> {
    let claims = |member: &Member| {
        let thread = hash(&member.head.thread);
        member
            .head
            .requests
            .iter()
            .map(move |&request| (request, thread))
            .collect::<Vec<_>>()
    };
    let mut claims: Vec<_> = members.iter().flat_map(claims).collect();
    claims.par_sort_unstable();
    claims
        .windows(2)
        .filter(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
        .map(|pair| pair[0].0)
        .collect()
}

fn rule_on_request<'s>(
    group: &'s [Sighting],
    members: &[Member],
    rulings: &mut Vec<(&'s Sighting, Ruling)>,
) {
    let head = |sighting: &Sighting| &members[sighting.member].head;
    // The original is the main thread's rather than a subagent's, and in the file that ends first.
    let originality = |sighting: &&Sighting| {
        let (span, head) = (&sighting.span, head(sighting));
        let is_fork = span.inherited || !head.parent.is_empty();
        (
            !span.is_call(),
            span.unfinished,
            head.is_stray,
            is_fork,
            head.last_moment,
            &head.thread,
        )
    };
    let Some(original) = group.iter().min_by_key(originality) else {
        return;
    };
    let is_session = head(original).is_session;
    let same: Vec<_> = group
        .iter()
        .filter(|other| is_session || other.span.is_same_request(&original.span))
        .collect();

    let calls = same
        .iter()
        .filter_map(|sighting| sighting.span.call.as_ref());
    let best = if is_session {
        calls
            .max_by_key(|call| (call.reported.output.get(), !call.partial_output))
            .cloned()
    } else {
        // The span that starts last is nearest to the network.
        calls.rev().cloned().reduce(|mut best, outer| {
            best.reported = best.reported.or(outer.reported);
            best
        })
    };
    for sighting in same {
        let is_copy = head(sighting).thread != head(original).thread;
        rulings.extend(
            if is_copy {
                Some(Ruling::Copy)
            } else {
                best.clone().map(Ruling::Original)
            }
            .map(|ruling| (sighting, ruling)),
        );
    }
}

/// A failed request has no id. A trace of one failed call is a copy of the call that most closely holds it in time.
fn rule_on_failures<'s>(
    by_start: &'s [Sighting],
    members: &[Member],
    rulings: &mut Vec<(&'s Sighting, Ruling)>,
) {
    const NEIGHBOURS: usize = 64;
    let head = |sighting: &Sighting| &members[sighting.member].head;
    let mut paired = Set::default();
    for (index, stray) in by_start
        .iter()
        .enumerate()
        .filter(|(_, sighting)| head(sighting).is_stray)
    {
        let key = |other: &Sighting| {
            (
                hash((&head(other).thread, &other.span.id)),
                stray.span.call.as_ref().map(|call| call.scope),
            )
        };
        let nearby =
            &by_start[index.saturating_sub(NEIGHBOURS)..by_start.len().min(index + NEIGHBOURS)];
        let is_original = |other: &&Sighting| {
            let is_outer = !head(other).is_stray || other.span.start < stray.span.start;
            let is_free =
                paired.contains(&(key(other), key(stray).0)) || !paired.contains(&(key(other), 0));
            is_outer
                && is_free
                && head(other).thread != head(stray).thread
                && other.span.is_same_request(&stray.span)
        };
        let distance = |other: &&Sighting| {
            other.span.start.abs_diff(stray.span.start) / 2
                + other.span.end.abs_diff(stray.span.end) / 2
        };
        if let Some(original) = nearby.iter().filter(is_original).min_by_key(distance) {
            // Each call has one copy from each instrumentation, though that copy may be in several files.
            paired.extend([(key(original), 0), (key(original), key(stray).0)]);
            rulings.push((stray, Ruling::Copy));
        }
    }
}
