//! Hangs each subagent under the call that launched it.

use std::ops::Range;

use crate::model::{Alias, Body, Head, Kind, Map, Place, Run, Span, WarningKind};
use crate::redact::Id;

/// A thread whose spans are in the run. Its bodies have all but their spans left.
pub struct Thread<'a> {
    pub head: &'a Head,
    pub rows: Range<usize>,
    /// The starts of the calls that were another session's, and have been dropped.
    pub copies: Vec<u64>,
    pub bodies: Vec<Body>,
}

pub fn attach(threads: &[Thread], run: &mut Run) {
    let is_one_trace = matches!(threads, [only] if !only.head.is_session);
    if is_one_trace {
        return;
    }
    let launchers = Launchers::of(threads, &run.spans);
    make_ids_unique(&mut run.spans);

    let by_id: Map<&Id, &Thread> = threads
        .iter()
        .map(|thread| (&thread.head.thread, thread))
        .collect();
    for thread in threads {
        if thread.head.thread == run.id {
            continue;
        }
        let parent = thread.head.parent.as_ref().and_then(|id| by_id.get(id));
        let is_in_trial =
            parent.is_some_and(|parent| matches!(parent.head.place, Place::Trial { .. }));
        let launcher = launchers
            .find(thread, is_in_trial, &run.spans)
            .or_else(|| parent?.rows.clone().next());
        if launcher.is_none() {
            run.warnings.add(WarningKind::MissingParentSession, 1);
        }
        let launcher = launcher.map(|row| run.spans[row].id.clone());
        hang(
            &mut run.spans[thread.rows.clone()],
            launcher.as_ref(),
            is_in_trial,
        );
    }
}

fn hang(spans: &mut [Span], launcher: Option<&Id>, is_in_trial: bool) {
    for root in spans.iter_mut().filter(|span| span.parent.is_none()) {
        root.parent = launcher.cloned();
        if &*root.label == "session" && !is_in_trial {
            root.label = "subagent".into();
            root.name = "subagent".into();
        }
    }
}

/// The rows of the spans that started a subagent, by what they called it.
struct Launchers(Map<Alias, Vec<usize>>);

impl Launchers {
    fn of(threads: &[Thread], spans: &[Span]) -> Self {
        let mut launchers = Map::<Alias, Vec<usize>>::default();
        for thread in threads {
            if thread.bodies.iter().all(|body| body.launches.is_empty()) {
                continue;
            }
            let rows = thread.rows.clone();
            let row_by_id: Map<&Id, usize> = rows.map(|row| (&spans[row].id, row)).collect();
            for launch in thread.bodies.iter().flat_map(|body| &body.launches) {
                if let Some(&row) = row_by_id.get(&launch.span) {
                    launchers.entry(launch.child).or_default().push(row);
                }
            }
        }
        Self(launchers)
    }

    /// The call that names this thread, the nearest in time if several do. Failing that, one that
    /// was open as it began.
    fn find(&self, thread: &Thread, is_in_trial: bool, spans: &[Span]) -> Option<usize> {
        let starts = spans[thread.rows.clone()].iter().map(|span| span.start);
        let began = starts.filter(|&start| start > 0).min().unwrap_or(0);
        let is_outside = |row: &usize| !thread.rows.contains(row);
        let distance = |&row: &usize| (spans[row].start.abs_diff(began), row);

        for alias in aliases(thread, is_in_trial) {
            let named = self.0.get(&alias).into_iter().flatten().copied();
            if let Some(row) = named.filter(is_outside).min_by_key(distance) {
                return Some(row);
            }
        }
        let all = self.0.values().flatten().copied();
        all.filter(is_outside)
            .filter(|&row| is_tool_at_work(&spans[row], began))
            .min_by_key(distance)
    }
}

/// All that a launcher may have called a thread, the most exact first.
fn aliases(thread: &Thread, is_in_trial: bool) -> Vec<Alias> {
    let mut aliases = vec![
        Alias::of_thread(&thread.head.thread),
        Alias::of_file(&thread.head.file),
    ];
    for body in &thread.bodies {
        aliases.extend(&body.aliases);
    }
    let is_of_verifier = thread.head.place == Place::Output
        && thread.bodies.iter().any(|body| !body.aliases.is_empty());
    if is_in_trial && !is_of_verifier {
        aliases.push(Alias::agent_of_trial());
    }
    aliases
}

fn is_tool_at_work(span: &Span, time: u64) -> bool {
    span.kind == Kind::Tool && span.start <= time && (span.unfinished || time <= span.end)
}

/// Providers reuse call ids between turns and threads. Those are different spans, unlike a trace's
/// repeated ids.
fn make_ids_unique(spans: &mut [Span]) {
    let mut uses = Map::<u64, u32>::default();
    uses.reserve(spans.len());
    for span in spans {
        let count = uses.entry(span.id.key()).or_default();
        *count += 1;
        if *count > 1 {
            span.id = span.id.numbered(*count);
        }
    }
}
