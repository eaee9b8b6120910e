//! A run after the analysis: one repaired tree, with usage only where it counts.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::{About, Check, ChunkUse, Kind, Span, Timing, Warnings};
use crate::redact::{Content, Id, Text};

#[derive(Debug, Default)]
pub struct Run {
    pub id: Id,
    pub about: About,
    pub format: Text,
    pub files: Vec<Text>,
    /// How much of its text was kept: the strictest level among its files.
    pub content: Content,
    /// The folder that the agent began its work in.
    pub folder: Text,
    /// In the order of the waterfall: each span is followed by its descendants. The root is row 0.
    pub spans: Vec<Span>,
    /// One for each span.
    pub nodes: Vec<Node>,
    pub chunks: Vec<ChunkUse>,
    /// Spans that are in the chunks but belong to another run.
    pub dropped: Vec<Id>,
    pub warnings: Warnings,
    /// The failed ones first.
    pub checks: Vec<Check>,
    /// A harness ran it in a sandbox and judged what it left there, so words alone cannot pass.
    pub needs_tools: bool,
}

/// A span's place in the tree. The indexes are rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    /// The root is its own parent.
    pub parent: u32,
    /// One past its last descendant.
    pub end: u32,
    pub depth: u32,
    /// The nearest turn, agent or tool above. Calls with the same owner come from one agent in
    /// one turn.
    pub owner: u32,
    /// The nearest session, agent or tool above: as `owner`, but across turns.
    pub agent: u32,
    pub recovered: bool,
    pub duration: u64,
    pub self_time: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It failed, and a later call made up for that.
    Recovered,
    Error,
    Interrupted,
    Unfinished,
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl Run {
    pub fn rows(&self) -> Range<usize> {
        0..self.spans.len()
    }

    pub fn descendants(&self, row: usize) -> Range<usize> {
        row + 1..self.nodes[row].end as usize
    }

    pub fn children(&self, row: usize) -> impl Iterator<Item = usize> {
        let mut rest = self.descendants(row);
        std::iter::from_fn(move || {
            let child = rest.next()?;
            rest.start = self.nodes[child].end as usize;
            Some(child)
        })
    }

    pub fn of_kind(&self, kind: Kind) -> impl DoubleEndedIterator<Item = (usize, &Span)> + Clone {
        let spans = self.spans.iter().enumerate();
        spans.filter(move |(_, span)| span.kind == kind)
    }

    /// The model calls with which the main agent works on the task: neither housekeeping, nor
    /// made by a tool or by the subagent that a tool started.
    pub fn main_calls(&self) -> impl DoubleEndedIterator<Item = (usize, &Span)> + Clone {
        self.of_kind(Kind::Model)
            .filter(|&(row, span)| !span.aside && !self.is_delegated(row))
    }

    /// Whether it is the work of a tool, or of the subagent that a tool started.
    pub fn is_delegated(&self, row: usize) -> bool {
        let agent = self.nodes[row].agent as usize;
        let launcher = self.nodes[agent].agent as usize;
        self.spans[agent].kind == Kind::Tool || self.spans[launcher].kind == Kind::Tool
    }

    /// How a span ended, unless that was well.
    pub fn state(&self, row: usize) -> Option<State> {
        let span = &self.spans[row];
        if self.nodes[row].recovered {
            Some(State::Recovered)
        } else if span.failed() {
            Some(State::Error)
        } else if span.interrupted {
            Some(State::Interrupted)
        } else if span.unfinished {
            Some(State::Unfinished)
        } else {
            None
        }
    }

    /// A span's length, unless the log does not tell it.
    pub fn duration(&self, row: usize) -> Option<u64> {
        self.is_timed(row).then_some(self.nodes[row].duration)
    }

    pub fn self_time(&self, row: usize) -> Option<u64> {
        self.is_timed(row).then_some(self.nodes[row].self_time)
    }

    fn is_timed(&self, row: usize) -> bool {
        self.spans[row].timing != Timing::Unknown
    }

    /// The name of the root span, unless that only holds the others.
    pub fn root_name(&self) -> Option<&Text> {
        let root = &self.spans[0];
        (!root.only_holds()).then_some(&root.name)
    }

    pub fn name(&self) -> &Text {
        let names = [
            Some(&self.about.title),
            self.about.task.as_ref().map(Id::text),
            self.about.prompt.as_ref().map(|prompt| &prompt.text),
            self.root_name(),
        ];
        let best = names.into_iter().flatten().find(|name| !name.is_empty());
        best.unwrap_or(self.id.text())
    }
}
