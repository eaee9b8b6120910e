//! Makes one tree of whatever spans there are, with no recursion, and puts them in the waterfall's order.

use std::collections::hash_map::Entry;

use crate::model::{Kind, Map, Node, Run, Span, WarningKind};

const NONE: u32 = u32::MAX;

pub fn repair(run: &mut Run) {
    let mut parents = find_parents(run);
    let cycles = cut_cycles(&mut parents);
    run.warnings.add(WarningKind::Cycle, cycles);

    let mut tops = (0..parents.len()).filter(|&index| parents[index] == NONE);
    let root = match (tops.next(), tops.next()) {
        (Some(only), None) if run.spans[only].parent.is_none() => only as u32,
        _ => add_virtual_root(&mut run.spans, &mut parents),
    };
    let order;
    (order, run.nodes) = walk(&run.spans, &parents, root);
    permute(&mut run.spans, order);
}

/// Drops repeated ids, and returns each span's parent as an index.
fn find_parents(run: &mut Run) -> Vec<u32> {
    let before = run.spans.len();
    let mut by_id = Map::<u64, u32>::with_capacity_and_hasher(before, Default::default());
    run.spans.retain(|span| {
        let index = by_id.len() as u32;
        match by_id.entry(span.id.key()) {
            Entry::Vacant(entry) => *entry.insert(index) == index,
            Entry::Occupied(_) => false,
        }
    });
    run.warnings
        .add(WarningKind::DuplicateSpanId, before - run.spans.len());
    let parent = |span: &Span| {
        span.parent
            .as_ref()
            .and_then(|id| by_id.get(&id.key()))
            .copied()
            .unwrap_or(NONE)
    };
    let parents: Vec<u32> = run.spans.iter().map(parent).collect();
    let orphans = run
        .spans
        .iter()
        .zip(&parents)
        .filter(|(span, parent)| **parent == NONE && span.parent.is_some());
    run.warnings.add(WarningKind::Orphan, orphans.count());
    parents
}

/// Cuts one edge of each cycle, and returns how many there were.
fn cut_cycles(parents: &mut [u32]) -> usize {
    let (mut reached_from, mut cycles) = (vec![NONE; parents.len()], 0);
    for start in 0..parents.len() as u32 {
        let mut at = start;
        while at != NONE && reached_from[at as usize] == NONE {
            reached_from[at as usize] = start;
            at = parents[at as usize];
        }
        if at != NONE && reached_from[at as usize] == start {
            parents[at as usize] = NONE;
            cycles += 1;
        }
    }
    cycles
}

fn add_virtual_root(spans: &mut Vec<Span>, parents: &mut Vec<u32>) -> u32 {
    let root = spans.len() as u32;
    parents
        .iter_mut()
        .filter(|parent| **parent == NONE)
        .for_each(|parent| *parent = root);
    parents.push(NONE);
    spans.push(Span {
        id: "(root)".into(),
        name: "(root)".into(),
        label: "(root)".into(),
        kind: Kind::Virtual,
        ..Span::default()
    });
    root
}

/// Returns the index of the span for each row, and the nodes.
fn walk(spans: &[Span], parents: &[u32], root: u32) -> (Vec<u32>, Vec<Node>) {
    let mut by_parent: Vec<(u32, u64, u32)> = (0..)
        .zip(spans)
        .map(|(index, span)| (parents[index as usize], span.start, index))
        .collect();
    by_parent.sort_unstable();
    let mut first_child = vec![by_parent.len() as u32; spans.len()];
    for (position, (parent, ..)) in by_parent
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, (parent, ..))| *parent != NONE)
    {
        first_child[*parent as usize] = position as u32;
    }
    let (mut order, mut nodes) = (
        Vec::with_capacity(spans.len()),
        Vec::with_capacity(spans.len()),
    );
    order.push(root);
    nodes.push(Node::default());
    // Each open row, with the position of its next child.
    let mut stack = vec![(0, first_child[root as usize])];
    while let Some((row, next)) = stack.last_mut() {
        let (row, index) = (*row, order[*row as usize]);
        let Some(&(_, _, child)) = by_parent
            .get(*next as usize)
            .filter(|(parent, ..)| *parent == index)
        else {
            nodes[row as usize].end = order.len() as u32;
            stack.pop();
            continue;
        };
        *next += 1;
        let (above, kind) = (nodes[row as usize], spans[index as usize].kind);
        let is_agent = matches!(kind, Kind::Session | Kind::Agent | Kind::Tool);
        let (agent, owner) = (
            if is_agent { row } else { above.agent },
            if is_agent || kind == Kind::Turn {
                row
            } else {
                above.owner
            },
        );
        nodes.push(Node {
            parent: row,
            depth: above.depth + 1,
            agent,
            owner,
            ..Node::default()
        });
        stack.push((order.len() as u32, first_child[child as usize]));
        order.push(child);
    }
    (order, nodes)
}

/// Moves `spans[order[row]]` to each row, in place: a second list would double the memory of a large run.
fn permute(spans: &mut [Span], mut order: Vec<u32>) {
    for start in 0..spans.len() {
        let mut row = start;
        while order[row] != NONE {
            let source = std::mem::replace(&mut order[row], NONE) as usize;
            if source != start {
                spans.swap(row, source);
                row = source;
            }
        }
    }
}
