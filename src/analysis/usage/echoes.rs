//! Finds the spans that record the same request, and keeps one of them as the call. The others
//! stay in the tree as echoes, with no usage.

use crate::model::{Believed, Kind, RequestId, Run, Set, Span, WarningKind};

/// How many of the records before it a record is compared with.
const NEIGHBOURS: usize = 8;

pub fn merge(run: &mut Run) {
    let mut groups = Groups::new(run.spans.len());
    join_nested(run, &mut groups);
    join_alike(run, &mut groups);
    keep_one_of_each(run, groups);
}

/// Union-find over rows. A group is named by its first row.
struct Groups {
    leaders: Vec<u32>,
}

impl Groups {
    fn new(rows: usize) -> Self {
        Self {
            leaders: (0..rows as u32).collect(),
        }
    }

    fn find(&mut self, mut row: usize) -> usize {
        while self.leaders[row] as usize != row {
            self.leaders[row] = self.leaders[self.leaders[row] as usize];
            row = self.leaders[row] as usize;
        }
        row
    }

    fn join(&mut self, one: usize, other: usize) {
        let one = self.find(one);
        let other = self.find(other);
        self.leaders[one.max(other)] = one.min(other) as u32;
    }
}

/// A model span under another, with no tool between. Both are rows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Nesting {
    outer: usize,
    inner: usize,
}

/// Nested model spans are the same request, unless there are several answers under one. That one
/// is then a wrapper.
fn join_nested(run: &mut Run, groups: &mut Groups) {
    let mut nestings = find_nestings(run);
    nestings.sort_unstable();
    for under_one in nestings.chunk_by(|a, b| a.outer == b.outer) {
        if has_several_answers(run, under_one) {
            let wrapper = &mut run.spans[under_one[0].outer];
            wrapper.kind = Kind::Group;
            wrapper.label = wrapper.name.clone();
        } else {
            for nesting in under_one {
                groups.join(nesting.outer, nesting.inner);
            }
        }
    }
}

fn find_nestings(run: &Run) -> Vec<Nesting> {
    let mut model_above: Vec<Option<u32>> = vec![None; run.spans.len()];
    let mut nestings = Vec::new();
    for row in run.rows().skip(1) {
        let parent = run.nodes[row].parent;
        model_above[row] = match run.spans[parent as usize].kind {
            Kind::Model => Some(parent),
            Kind::Tool => None,
            _ => model_above[parent as usize],
        };
        if let Some(outer) = model_above[row]
            && run.spans[row].kind == Kind::Model
        {
            nestings.push(Nesting {
                outer: outer as usize,
                inner: row,
            });
        }
    }
    nestings
}

fn has_several_answers(run: &Run, nestings: &[Nesting]) -> bool {
    let spans = nestings.iter().map(|nesting| &run.spans[nesting.inner]);
    let answers = spans.filter(|span| span.usage().is_some());
    let mut neighbours = answers.clone().zip(answers.skip(1));
    neighbours.any(|(one, next)| are_different_answers(one, next))
}

fn are_different_answers(one: &Span, other: &Span) -> bool {
    let both_have_ids = one.request.is_some() && other.request.is_some();
    !one.overlaps(other) || (both_have_ids && one.request != other.request)
}

/// A model span, ordered so that the records of one request are neighbours.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    request: Option<RequestId>,
    start: u64,
    row: usize,
}

/// Joins siblings with one response id, and failures that two instrumentations saw at the same
/// time.
fn join_alike(run: &Run, groups: &mut Groups) {
    let mut records = Vec::new();
    for (row, span) in run.of_kind(Kind::Model) {
        if span.request.is_some() || span.failed() {
            records.push(Record {
                request: span.request,
                start: span.start,
                row,
            });
        }
    }
    records.sort_unstable();

    for (index, record) in records.iter().enumerate() {
        let earlier = &records[index.saturating_sub(NEIGHBOURS)..index];
        if let Some(partner) = find_partner(run, groups, record, earlier) {
            groups.join(partner, record.row);
        }
    }
}

/// The row of the latest of the earlier records that is of the same request.
fn find_partner(
    run: &Run,
    groups: &mut Groups,
    record: &Record,
    earlier: &[Record],
) -> Option<usize> {
    let span = &run.spans[record.row];
    for other in earlier.iter().rev() {
        if !run.spans[other.row].is_same_request(span) {
            continue;
        }
        // Calls that fail in parallel all overlap and have no ids, so each takes a partner that
        // has none from its own instrumentation yet.
        let is_taken = record.request.is_none()
            && earlier.iter().any(|rival| {
                is_same_scope(&run.spans[rival.row], span)
                    && groups.find(rival.row) == groups.find(other.row)
            });
        if !is_taken {
            return Some(other.row);
        }
    }
    None
}

fn is_same_scope(one: &Span, other: &Span) -> bool {
    one.call.as_ref().map(|call| call.scope) == other.call.as_ref().map(|call| call.scope)
}

/// A model span, ordered so that each group is together with its earliest span first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    group: usize,
    start: u64,
    row: usize,
}

fn keep_one_of_each(run: &mut Run, mut groups: Groups) {
    let mut with_several = Set::default();
    for row in run.rows() {
        let group = groups.find(row);
        if group != row {
            with_several.insert(group);
        }
    }

    let mut members = Vec::new();
    for (row, span) in run.of_kind(Kind::Model) {
        let group = groups.find(row);
        if with_several.contains(&group) || span.counted_elsewhere {
            members.push(Member {
                group,
                start: span.start,
                row,
            });
        }
    }
    members.sort_unstable();

    for group in members.chunk_by(|a, b| a.group == b.group) {
        keep_earliest(run, group);
    }
}

/// The earliest span of a group is the call. Each counter comes from the latest that has it, since
/// that is nearest the network.
fn keep_earliest(run: &mut Run, group: &[Member]) {
    let mut records = group.iter().map(|member| &run.spans[member.row]);
    let call = Span::merge_calls(records.clone(), Believed::Innermost);
    let is_counted_elsewhere = records.any(|span| span.counted_elsewhere);

    for member in &group[1..] {
        make_echo(&mut run.spans[member.row]);
    }
    let earliest = &mut run.spans[group[0].row];
    if is_counted_elsewhere {
        make_echo(earliest);
        earliest.counted_elsewhere = true;
        run.warnings.add(WarningKind::CountedElsewhere, 1);
    } else {
        earliest.call = call.map(Box::new);
    }
}

fn make_echo(span: &mut Span) {
    span.kind = Kind::Echo;
    span.label = span.name.clone();
    span.failure = None;
    span.call = None;
}
