//! Hangs each subagent under the call that launched it.

use std::ops::Range;

use crate::model::{Body, Head, Kind, Map, Place, Run, WarningKind, hash};
use crate::redact::Text;

/// A thread whose spans are in the run. Its bodies have only their launches and aliases left.
pub struct ThreadSpans<'a> {
    pub head: &'a Head,
    pub rows: Range<usize>,
    pub bodies: Vec<Body>,
}

pub fn attach(threads: &[ThreadSpans], run: &mut Run) {
    if threads.len() == 1 && !threads[0].head.is_session {
        return;
    }
    let mut launchers = Map::<u64, Vec<usize>>::default();
    for thread in threads
        .iter()
        .filter(|thread| thread.bodies.iter().any(|body| !body.launches.is_empty()))
    {
        let rows: Map<&Text, usize> = thread
            .rows
            .clone()
            .map(|row| (&run.spans[row].id, row))
            .collect();
        for launch in thread.bodies.iter().flat_map(|body| &body.launches) {
            launchers
                .entry(launch.child)
                .or_default()
                .extend(rows.get(&launch.span));
        }
    }
    make_ids_unique(run);
    let by_id: Map<&Text, &ThreadSpans> = threads
        .iter()
        .map(|thread| (&thread.head.thread, thread))
        .collect();
    for thread in threads.iter().filter(|thread| thread.head.thread != run.id) {
        let parent = by_id.get(&thread.head.parent);
        let is_in_trial = parent.is_some_and(|parent| matches!(parent.head.place, Place::Trial(_)));
        let launcher = launcher(thread, is_in_trial, &launchers, run)
            .or(parent.map(|parent| parent.rows.start));
        run.warnings
            .add(WarningKind::MissingParentSession, launcher.is_none().into());
        let launcher = launcher
            .map(|row| run.spans[row].id.clone())
            .unwrap_or_default();
        for root in run.spans[thread.rows.clone()]
            .iter_mut()
            .filter(|span| span.parent.is_empty())
        {
            root.parent = launcher.clone();
            if &*root.label == "session" && !is_in_trial {
                (root.label, root.name) = ("subagent".into(), "subagent".into());
            }
        }
    }
}

/// The call that names this thread, the nearest in time if several do. Failing that, one that was open as it began.
fn launcher(
    thread: &ThreadSpans,
    is_in_trial: bool,
    launchers: &Map<u64, Vec<usize>>,
    run: &Run,
) -> Option<usize> {
    let began = run.spans[thread.rows.clone()]
        .iter()
        .map(|span| span.start)
        .filter(|&start| start > 0)
        .min()
        .unwrap_or(0);
    let aliases = thread.bodies.iter().flat_map(|body| &body.aliases).copied();
    let names = [hash(&thread.head.thread), hash(&thread.head.file)]
        .into_iter()
        .chain(aliases);
    let nearest = |rows: &mut dyn Iterator<Item = &usize>| {
        rows.copied()
            .filter(|row| !thread.rows.contains(row))
            .min_by_key(|&row| (run.spans[row].start.abs_diff(began), row))
    };
    let was_open = |row: &&usize| {
        let span = &run.spans[**row];
        span.kind == Kind::Tool && span.start <= began && (span.unfinished || began <= span.end)
    };
    let mut names = names.chain(is_in_trial.then(|| hash(Place::AGENT_OF_TRIAL)));
    let named = names.find_map(|name| nearest(&mut launchers.get(&name)?.iter()));
    named.or_else(|| nearest(&mut launchers.values().flatten().filter(was_open)))
}

/// Providers reuse call ids between turns and threads. Those are different spans, unlike a trace's repeated ids.
fn make_ids_unique(run: &mut Run) {
    let mut uses = Map::<Text, u32>::with_capacity_and_hasher(run.spans.len(), Default::default());
    for span in &mut run.spans {
        let uses = *uses
            .entry(span.id.clone())
            .and_modify(|uses| *uses += 1)
            .or_insert(1);
        if uses > 1 {
            span.id = Text::composed(format_args!("{}+{uses}", span.id));
        }
    }
}
