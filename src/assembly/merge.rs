//! Loads a plan's fragments into one list of spans.

use anyhow::Result;

use super::subagents::{self, ThreadSpans};
use super::{Load, Member, Plan, Ruling, threads};
use crate::model::{Body, Kind, Map, Run, Set, WarningKind};

/// Returns a run with spans in no order, and no tree yet.
pub fn merge(plan: &Plan, load: Load) -> Result<Run> {
    let first = &plan.members[0].head;
    let mut run = Run {
        id: plan.id.clone(),
        about: plan.about.clone(),
        format: first.format.clone(),
        ..Run::default()
    };
    run.spans.reserve_exact(
        plan.members
            .iter()
            .map(|member| member.head.spans)
            .sum::<usize>()
            + 1,
    );
    let mut seen = Set::default();
    run.files.extend(
        plan.members
            .iter()
            .map(|member| &member.head.file)
            .filter(|&file| seen.insert(file))
            .cloned(),
    );

    let mut threads = Vec::new();
    for members in plan.members.chunk_by(|a, b| a.head.thread == b.head.thread) {
        let (first, mut bodies) = (run.spans.len(), Vec::new());
        for member in members {
            let mut body = load(member.body)?;
            take_in(&mut body, member, &mut run);
            // A trace can be huge, and the tree deals with its repeated ids.
            if !member.head.is_session {
                run.spans.append(&mut std::mem::take(&mut body.spans));
            }
            bodies.push(body);
        }
        run.spans.extend(threads::combine(members, &mut bodies));
        threads.push(ThreadSpans {
            head: &members[0].head,
            rows: first..run.spans.len(),
            bodies,
        });
    }
    subagents::attach(&threads, &mut run);
    Ok(run)
}

/// Moves a body's chunks and warnings to the run, and applies the rulings on its calls.
fn take_in(body: &mut Body, member: &Member, run: &mut Run) {
    for part in body
        .spans
        .iter_mut()
        .map(|span| &mut span.bodies[0])
        .filter(|part| part.chunk > 0)
    {
        part.chunk += run.chunks.len() as u32;
    }
    run.chunks.append(&mut body.chunks);
    run.warnings.absorb(&body.warnings);
    let rulings: Map<_, _> = member
        .rulings
        .iter()
        .map(|(id, ruling)| (id, ruling))
        .collect();
    for span in &mut body.spans {
        let ruling = if rulings.is_empty() {
            None
        } else {
            rulings.get(&span.id)
        };
        span.inherited = matches!(ruling, Some(Ruling::Copy));
        if let (Some(Ruling::Original(best)), Some(call)) = (ruling, &mut span.call) {
            (call.reported, call.partial_output) = (best.reported, best.partial_output);
        }
    }
    if member.head.is_session && !rulings.is_empty() {
        drop_copied_history(body, run);
    }
}

/// Removes the calls that another session made, and the turns that had no others.
fn drop_copied_history(body: &mut Body, run: &mut Run) {
    let parents = |inherited: bool| {
        body.spans
            .iter()
            .filter(move |span| span.is_call() && span.inherited == inherited)
            .map(|span| span.parent.clone())
    };
    let (copied, own): (Set<_>, Set<_>) = (parents(true).collect(), parents(false).collect());
    let is_emptied = |span: &&crate::model::Span| {
        span.kind == Kind::Turn && copied.contains(&span.id) && !own.contains(&span.id)
    };
    let emptied: Set<_> = body
        .spans
        .iter()
        .filter(is_emptied)
        .map(|span| span.id.clone())
        .collect();
    run.warnings
        .add(WarningKind::CountedElsewhere, parents(true).count());
    let dropped = body.spans.extract_if(.., |span| {
        span.inherited || emptied.contains(&span.id) || emptied.contains(&span.parent)
    });
    run.dropped.extend(dropped.map(|span| span.id));
}
