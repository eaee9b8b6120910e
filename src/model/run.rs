//! A run after the analysis: one repaired tree, with usage only where it counts.

use std::ops::Range;

use super::{About, ChunkUse, Kind, Span, Timing, Warnings};
use crate::redact::Text;

#[derive(Debug, Default)]
pub struct Run {
    pub id: Text,
    pub about: About,
    pub format: Text,
    pub files: Vec<Text>,
    /// In the order of the waterfall: each span is followed by its descendants. The root is row 0.
    pub spans: Vec<Span>,
    /// One for each span.
    pub nodes: Vec<Node>,
    pub chunks: Vec<ChunkUse>,
    /// Ids of spans that are in the chunks but belong to another run.
    pub dropped: Vec<Text>,
    pub warnings: Warnings,
}

/// A span's place in the tree. The indexes are rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    /// The root is its own parent.
    pub parent: u32,
    /// One past its last descendant.
    pub end: u32,
    pub depth: u32,
    /// The nearest turn, agent or tool above. Calls with the same owner come from one agent in one turn.
    pub owner: u32,
    /// The nearest session, agent or tool above: as `owner`, but across turns.
    pub agent: u32,
    pub recovered: bool,
    pub duration: u64,
    pub self_time: u64,
}

impl Run {
    pub fn rows(&self) -> Range<usize> {
        0..self.spans.len()
    }

    pub fn descendants(&self, row: usize) -> Range<usize> {
        row + 1..self.nodes[row].end as usize
    }

    pub fn children(&self, row: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[row].end as usize;
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(row + 1), move |&child| {
            within(self.nodes[child].end as usize)
        })
    }

    pub fn of_kind(&self, kind: Kind) -> impl DoubleEndedIterator<Item = (usize, &Span)> + Clone {
        self.spans
            .iter()
            .enumerate()
            .filter(move |(_, span)| span.kind == kind)
    }

    /// A span's length, unless the log does not tell it.
    pub fn duration(&self, row: usize) -> Option<u64> {
        (self.spans[row].timing != Timing::Unknown).then_some(self.nodes[row].duration)
    }

    pub fn self_time(&self, row: usize) -> Option<u64> {
        self.duration(row).map(|_| self.nodes[row].self_time)
    }

    pub fn name(&self) -> &Text {
        let (about, root) = (&self.about, &self.spans[0]);
        let prompt = about.prompt.as_ref().map(|prompt| &prompt.text);
        let root_name = (!matches!(root.kind, Kind::Session | Kind::Virtual)).then_some(&root.name);
        let names = [Some(&about.title), Some(&about.task), prompt, root_name];
        names
            .into_iter()
            .flatten()
            .find(|name| !name.is_empty())
            .unwrap_or(&self.id)
    }
}
