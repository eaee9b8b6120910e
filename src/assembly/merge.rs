//! Loads a plan's fragments into one list of spans.

use anyhow::Result;

use super::plan::{LoadBody, Member, Ownership, Plan};
use super::subagents::{self, Thread};
use super::{checks, prompts, stated_totals, threads};
use crate::model::{Body, Kind, Map, Place, Run, Set, Span, WarningKind};
use crate::redact::{Id, Text};

/// Returns a run with spans in no order, and no tree yet.
pub fn merge(plan: &Plan, load: LoadBody) -> Result<Run> {
    let heads = plan.members.iter().map(Member::head);
    let mut run = Run {
        id: plan.id.clone(),
        about: plan.about.clone(),
        format: plan.members[0].head().format.clone(),
        files: files(plan),
        content: heads.map(|head| head.content).max().unwrap_or_default(),
        // Tree repair may add a root.
        spans: Vec::with_capacity(plan.spans() + 1),
        ..Run::default()
    };
    let mut threads = Vec::new();
    let mut lenders = Vec::new();
    for members in plan
        .members
        .chunk_by(|one, next| one.head().thread == next.head().thread)
    {
        if members[0].only_lends_prompt {
            lenders.push(&members[0]);
        } else {
            threads.push(add_thread(members, load, &mut run)?);
        }
    }
    stated_totals::reconcile(&threads, &mut run);
    let stated = plan
        .annotation
        .as_ref()
        .map(|annotation| &annotation.checks[..]);
    run.checks = checks::gather(&threads, stated.unwrap_or_default());
    run.needs_tools = threads
        .iter()
        .any(|thread| matches!(thread.head.place, Place::Trial { .. } | Place::Report));
    checks::place_last(&threads, &mut run);
    subagents::attach(&threads, &mut run);
    for member in lenders {
        let mut body = load(member.fragment.body)?;
        move_text(&mut body, &mut run);
        prompts::lend_first(body.spans, &mut run);
    }
    Ok(run)
}

/// In the order of the members, each once.
fn files(plan: &Plan) -> Vec<Text> {
    let mut seen = Set::default();
    let files = plan.members.iter().map(|member| &member.head().file);
    files.filter(|&file| seen.insert(file)).cloned().collect()
}

fn add_thread<'a>(members: &'a [Member], load: LoadBody, run: &mut Run) -> Result<Thread<'a>> {
    let first_row = run.spans.len();
    let mut copies = Vec::new();
    let mut bodies = Vec::new();
    for member in members {
        let mut body = load(member.fragment.body)?;
        move_text(&mut body, run);
        run.warnings.absorb(&body.warnings);
        run.folder.fill(&body.folder);
        if !member.shared_calls.is_empty() {
            apply_ownership(member, &mut body);
            if member.head().is_session {
                let copied = body.spans.iter().filter(|span| span.counted_elsewhere);
                copies.extend(copied.map(|span| span.start));
                drop_copied_history(&mut body.spans, run);
            }
        }
        // A trace can be huge, and the tree deals with its repeated ids.
        if !member.head().is_session {
            run.spans.extend(std::mem::take(&mut body.spans));
        }
        bodies.push(body);
    }
    run.spans.extend(threads::combine(members, &mut bodies));
    Ok(Thread {
        head: members[0].head(),
        rows: first_row..run.spans.len(),
        copies,
        bodies,
    })
}

/// Moves a body's chunks to the run, and makes its spans count into the run's list.
fn move_text(body: &mut Body, run: &mut Run) {
    for span in &mut body.spans {
        for part in span.last_parts.iter_mut().flatten() {
            part.chunk += run.chunks.len() as u32;
        }
    }
    run.chunks.append(&mut body.chunks);
}

fn apply_ownership(member: &Member, body: &mut Body) {
    let shared_calls = member.shared_calls.iter();
    let by_span: Map<&Id, &Ownership> = shared_calls.map(|(id, owner)| (id, owner)).collect();
    for span in &mut body.spans {
        match by_span.get(&span.id) {
            Some(Ownership::Copy) => span.counted_elsewhere = true,
            Some(Ownership::Original(best)) => {
                let call = span.call_mut();
                call.reported = best.reported;
                call.partial_output = best.partial_output;
                call.set_billing(best.billing());
            }
            None => {}
        }
    }
}

/// Removes the calls that another session made, and the turns that had no others.
fn drop_copied_history(spans: &mut Vec<Span>, run: &mut Run) {
    let copies = spans.iter().filter(|span| span.counted_elsewhere).count();
    run.warnings.add(WarningKind::CountedElsewhere, copies);

    let emptied = emptied_turns(spans);
    let dropped = spans.extract_if(.., |span| {
        let is_in_emptied = span
            .parent
            .as_ref()
            .is_some_and(|parent| emptied.contains(parent));
        span.counted_elsewhere || is_in_emptied || emptied.contains(&span.id)
    });
    run.dropped.extend(dropped.map(|span| span.id));
}

fn emptied_turns(spans: &[Span]) -> Set<Id> {
    let mut has_only_copies = Map::<&Id, bool>::default();
    for span in spans.iter().filter(|span| span.is_call()) {
        if let Some(parent) = &span.parent {
            *has_only_copies.entry(parent).or_insert(true) &= span.counted_elsewhere;
        }
    }
    spans
        .iter()
        .filter(|span| span.kind == Kind::Turn && has_only_copies.get(&span.id) == Some(&true))
        .map(|turn| turn.id.clone())
        .collect()
}
