//! Counts each real request once: joins the spans that record the same one, and ignores totals on wrappers.

use crate::model::{Believed, Kind, Run, Set, Span, WarningKind};

pub fn count_once(run: &mut Run) {
    let mut groups = Groups(run.rows().map(|row| row as u32).collect());
    join_nested(run, &mut groups);
    join_alike(run, &mut groups);
    keep_one_of_each(run, groups);
    drop_repeated_totals(run);
    let undercounted = run
        .spans
        .iter()
        .filter(|span| span.kind == Kind::Model && span.totals().undercounted_calls > 0);
    run.warnings
        .add(WarningKind::PartialUsage, undercounted.count());
}

/// Union-find over rows.
struct Groups(Vec<u32>);

impl Groups {
    fn find(&mut self, mut row: usize) -> usize {
        while self.0[row] as usize != row {
            self.0[row] = self.0[self.0[row] as usize];
            row = self.0[row] as usize;
        }
        row
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

/// A model span under another, with no tool between, is the same request. If there are several answers under one, it
/// is a wrapper instead.
fn join_nested(run: &mut Run, groups: &mut Groups) {
    let (mut above, mut nested) = (vec![None; run.spans.len()], Vec::new());
    for row in run.rows().skip(1) {
        let parent = run.nodes[row].parent;
        above[row] = match run.spans[parent as usize].kind {
            Kind::Model => Some(parent),
            Kind::Tool => None,
            _ => above[parent as usize],
        };
        nested.extend(
            above[row]
                .filter(|_| run.spans[row].kind == Kind::Model)
                .map(|outer| (outer as usize, row)),
        );
    }
    nested.sort_unstable();
    for inner in nested.chunk_by(|a, b| a.0 == b.0) {
        let answers: Vec<&Span> = inner
            .iter()
            .map(|&(_, row)| &run.spans[row])
            .filter(|span| span.usage().is_some())
            .collect();
        let differ = |a: &Span, b: &Span| {
            !a.overlaps(b) || a.request != b.request && a.request.is_some() && b.request.is_some()
        };
        if answers.windows(2).any(|pair| differ(pair[0], pair[1])) {
            let wrapper = &mut run.spans[inner[0].0];
            (wrapper.kind, wrapper.label) = (Kind::Group, wrapper.name.clone());
        } else {
            inner
                .iter()
                .for_each(|&(outer, row)| groups.join(outer, row));
        }
    }
}

/// Siblings with one response id, and failures that two instrumentations saw at the same time.
fn join_alike(run: &Run, groups: &mut Groups) {
    const NEIGHBOURS: usize = 8;
    let comparable = run
        .of_kind(Kind::Model)
        .filter(|(_, span)| span.request.is_some() || span.failed());
    let mut rows: Vec<_> = comparable
        .map(|(row, span)| (span.request, span.start, row))
        .collect();
    rows.sort_unstable();
    let scope = |row: usize| run.spans[row].call.as_ref().map(|call| call.scope);
    for (index, &(request, _, row)) in rows.iter().enumerate() {
        let earlier = &rows[index.saturating_sub(NEIGHBOURS)..index];
        // Calls that fail in parallel all overlap, so each takes a partner that has none from its instrumentation.
        let is_taken = |other: usize, groups: &mut Groups| {
            request.is_none()
                && earlier.iter().any(|&(.., rival)| {
                    scope(rival) == scope(row) && groups.find(rival) == groups.find(other)
                })
        };
        let is_partner = |other: &usize| {
            run.spans[*other].is_same_request(&run.spans[row]) && !is_taken(*other, groups)
        };
        if let Some(other) = earlier
            .iter()
            .rev()
            .map(|&(.., other)| other)
            .find(is_partner)
        {
            groups.join(other, row);
        }
    }
}

/// The earliest span of a group is the call. Each counter comes from the latest that has it: that is nearest the wire.
fn keep_one_of_each(run: &mut Run, mut groups: Groups) {
    let joined: Set<usize> = run
        .rows()
        .filter_map(|row| Some(groups.find(row)).filter(|&group| group != row))
        .collect();
    let members = run
        .of_kind(Kind::Model)
        .map(|(row, span)| (groups.find(row), span.start, row));
    let mut rows: Vec<_> = members
        .filter(|&(group, _, row)| joined.contains(&group) || run.spans[row].counted_elsewhere)
        .collect();
    rows.sort_unstable();
    for group in rows.chunk_by(|a, b| a.0 == b.0) {
        let (_, _, kept) = group[0];
        let merged = Span::merge_calls(
            group.iter().map(|&(.., row)| &run.spans[row]),
            Believed::Innermost,
        );
        run.spans[kept].call = merged.map(Box::new);
        for &(.., row) in &group[1..] {
            silence(&mut run.spans[row]);
        }
        if group
            .iter()
            .any(|&(.., row)| run.spans[row].counted_elsewhere)
        {
            silence(&mut run.spans[kept]);
            run.spans[kept].counted_elsewhere = true;
            run.warnings.add(WarningKind::CountedElsewhere, 1);
        }
    }
}

fn silence(span: &mut Span) {
    (span.kind, span.label, span.failure) = (Kind::Echo, span.name.clone(), None);
    span.call = None;
}

/// Usage on a span that is no model call counts only if no descendant has any.
fn drop_repeated_totals(run: &mut Run) {
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Tokens(u64, u64);
    if run
        .spans
        .iter()
        .all(|span| span.call.is_none() || span.kind == Kind::Model)
    {
        return;
    }
    // Sums over the rows from each one on: of all usage, and of that outside tools, where sub-agents run.
    let mut all = vec![Tokens::default(); run.spans.len() + 1];
    let (mut outside_tools, mut next_with_usage) = (all.clone(), usize::MAX);
    for row in run.rows().rev() {
        let (span, end) = (&mut run.spans[row], run.nodes[row].end as usize);
        if let Some(claimed) = span.usage().filter(|_| span.kind != Kind::Model) {
            let below = |sums: &[Tokens]| {
                Tokens(sums[row + 1].0 - sums[end].0, sums[row + 1].1 - sums[end].1)
            };
            let agrees = [below(&all), below(&outside_tools)]
                .contains(&Tokens(claimed.input(), claimed.output));
            if next_with_usage < end {
                run.warnings
                    .add(WarningKind::UsageMismatch, usize::from(!agrees));
                span.call = None;
            } else {
                run.warnings.add(WarningKind::UsageWithoutCalls, 1);
            }
        } else if span.kind != Kind::Model {
            span.call = None;
        }
        if span.usage().is_some() || span.counted_elsewhere {
            next_with_usage = row;
        }
        let own = span.usage().unwrap_or_default();
        let plus_own = |sum: Tokens| Tokens(sum.0 + own.input(), sum.1 + own.output);
        all[row] = plus_own(all[row + 1]);
        outside_tools[row] = if span.kind == Kind::Tool {
            outside_tools[end]
        } else {
            plus_own(outside_tools[row + 1])
        };
    }
}
