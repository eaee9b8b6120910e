//! Makes one tree of whatever spans there are, and puts them in the waterfall's order.
//!
//! A run may have a million spans, nested to any depth. So nothing here recurses, the spans are
//! never copied, and each list beside them is dropped as soon as it has served.

use std::collections::hash_map::Entry;

use crate::model::{Kind, Map, Node, Run, Span, WarningKind};

pub fn repair(run: &mut Run) {
    let mut parents = find_parents(run);
    let cycles = cut_cycles(&mut parents);
    run.warnings.add(WarningKind::Cycle, cycles);

    let root = match own_root(&run.spans, &parents) {
        Some(root) => root,
        None => add_virtual_root(&mut run.spans, &mut parents),
    };
    let children = Children::of(&run.spans, parents);
    let layout = lay_out(&run.spans, children, root);
    permute(&mut run.spans, layout.order);
    run.nodes = layout.nodes;
}

/// The index of a span, or none, in half the space of an `Option<u32>`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Link(u32);

impl Link {
    const NONE: Self = Self(u32::MAX);

    fn to(index: usize) -> Self {
        Self(index as u32)
    }

    fn get(self) -> Option<usize> {
        (self != Self::NONE).then_some(self.0 as usize)
    }
}

/// Drops the spans with a repeated id, and returns the parent of each that is left.
fn find_parents(run: &mut Run) -> Vec<Link> {
    let by_id = index_by_id(run);
    let mut parents = Vec::with_capacity(run.spans.len());
    let mut orphans = 0;
    for span in &run.spans {
        let parent = span.parent.as_ref().and_then(|id| by_id.get(&id.key()));
        if span.parent.is_some() && parent.is_none() {
            orphans += 1;
        }
        parents.push(parent.copied().unwrap_or(Link::NONE));
    }
    run.warnings.add(WarningKind::Orphan, orphans);
    parents
}

/// Keeps the first span of each id.
fn index_by_id(run: &mut Run) -> Map<u64, Link> {
    let count = run.spans.len();
    let mut by_id = Map::with_capacity_and_hasher(count, Default::default());
    run.spans.retain(|span| {
        let link = Link::to(by_id.len());
        let Entry::Vacant(entry) = by_id.entry(span.id.key()) else {
            return false;
        };
        entry.insert(link);
        true
    });
    let repeats = count - run.spans.len();
    run.warnings.add(WarningKind::DuplicateSpanId, repeats);
    by_id
}

/// Cuts one edge of each cycle, and returns how many there were.
fn cut_cycles(parents: &mut [Link]) -> usize {
    let mut reached_from = vec![Link::NONE; parents.len()];
    let mut cycles = 0;
    for start in (0..parents.len()).map(Link::to) {
        let mut next = start;
        while let Some(index) = next.get() {
            if reached_from[index] == start {
                parents[index] = Link::NONE;
                cycles += 1;
            }
            if reached_from[index] != Link::NONE {
                break;
            }
            reached_from[index] = start;
            next = parents[index];
        }
    }
    cycles
}

/// The only span at the top, unless it is there for want of its parent.
fn own_root(spans: &[Span], parents: &[Link]) -> Option<usize> {
    let mut tops = (0..parents.len()).filter(|&index| parents[index] == Link::NONE);
    let first = tops.next()?;
    let is_root = tops.next().is_none() && spans[first].parent.is_none();
    is_root.then_some(first)
}

fn add_virtual_root(spans: &mut Vec<Span>, parents: &mut Vec<Link>) -> usize {
    let root = spans.len();
    for parent in parents.iter_mut() {
        if *parent == Link::NONE {
            *parent = Link::to(root);
        }
    }
    parents.push(Link::NONE);

    // A bare `push` may double the largest list of the build.
    spans.reserve_exact(1);
    spans.push(Span {
        id: "(root)".into(),
        name: "(root)".into(),
        label: "(root)".into(),
        kind: Kind::Virtual,
        ..Span::default()
    });
    root
}

/// Each span's children in the order of their starts, as linked lists.
struct Children {
    first: Vec<Link>,
    next_sibling: Vec<Link>,
}

impl Children {
    fn of(spans: &[Span], parents: Vec<Link>) -> Self {
        let mut by_start: Vec<usize> = (0..spans.len()).collect();
        by_start.sort_by_cached_key(|&index| spans[index].start);

        let mut first = vec![Link::NONE; spans.len()];
        let mut next_sibling = vec![Link::NONE; spans.len()];
        for child in by_start.into_iter().rev() {
            if let Some(parent) = parents[child].get() {
                next_sibling[child] = first[parent];
                first[parent] = Link::to(child);
            }
        }
        Self {
            first,
            next_sibling,
        }
    }

    fn take_first(&mut self, parent: usize) -> Option<usize> {
        let child = self.first[parent].get()?;
        self.first[parent] = self.next_sibling[child];
        Some(child)
    }
}

/// For each row, the index of its span and its place in the tree.
struct Layout {
    order: Vec<u32>,
    nodes: Vec<Node>,
}

/// Gives the spans their rows, depth first.
fn lay_out(spans: &[Span], mut children: Children, root: usize) -> Layout {
    let mut order = Vec::with_capacity(spans.len());
    let mut nodes = Vec::with_capacity(spans.len());
    order.push(root as u32);
    nodes.push(Node::default());

    let mut row = 0;
    loop {
        let index = order[row] as usize;
        if let Some(child) = children.take_first(index) {
            nodes.push(node_below(row as u32, nodes[row], spans[index].kind));
            order.push(child as u32);
            row = order.len() - 1;
        } else {
            nodes[row].end = order.len() as u32;
            if row == 0 {
                return Layout { order, nodes };
            }
            row = nodes[row].parent as usize;
        }
    }
}

/// The node of a child of the span that has this row, node and kind.
fn node_below(row: u32, parent: Node, kind: Kind) -> Node {
    let is_agent = matches!(kind, Kind::Session | Kind::Agent | Kind::Tool);
    let is_owner = is_agent || kind == Kind::Turn;
    Node {
        parent: row,
        depth: parent.depth + 1,
        agent: if is_agent { row } else { parent.agent },
        owner: if is_owner { row } else { parent.owner },
        ..Node::default()
    }
}

/// Moves `spans[order[row]]` to each row. It works in place, since a second list would double the
/// memory of a large run.
fn permute(spans: &mut [Span], mut order: Vec<u32>) {
    for start in 0..spans.len() {
        let mut row = start;
        loop {
            let source = order[row] as usize;
            // A row that has its span points to itself.
            order[row] = row as u32;
            if source == start {
                break;
            }
            spans.swap(row, source);
            row = source;
        }
    }
}
