//! A thread while its file is being read. It becomes a fragment when the recorder finishes.

use crate::formats::lookup::ById;
use crate::hash::{Hasher, Stable};
use crate::model::{Body, Head, Kind, Span};
use crate::redact::{Id, Redactor};

/// Names a span of the recorder that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpanRef {
    thread: u32,
    span: u32,
}

impl SpanRef {
    pub(super) fn index(self) -> usize {
        self.span as usize
    }

    /// The number of its thread among those of the file.
    pub(super) fn slot(self) -> usize {
        self.thread as usize
    }
}

impl Stable for SpanRef {
    fn write(&self, hasher: &mut Hasher) {
        (self.thread, self.span).write(hasher);
    }
}

pub(super) struct Draft {
    pub head: Head,
    pub body: Body,
    slot: u32,
    /// How often each span id was asked for.
    id_uses: ById<u32>,
}

impl Draft {
    pub fn new(slot: usize, head: Head) -> Self {
        Self {
            head,
            body: Body::default(),
            slot: slot as u32,
            id_uses: ById::default(),
        }
    }

    pub fn root(&self) -> SpanRef {
        self.span_ref(0)
    }

    pub fn push(&mut self, span: Span) -> SpanRef {
        self.body.spans.push(span);
        self.span_ref(self.body.spans.len() - 1)
    }

    fn span_ref(&self, index: usize) -> SpanRef {
        SpanRef {
            thread: self.slot,
            span: index as u32,
        }
    }

    /// An id that is empty, or that the thread has used before, gets a number.
    pub fn unique_id(&mut self, id: &str, redactor: &Redactor) -> Id {
        let uses = self.id_uses.entry(id).or_default();
        *uses += 1;
        if *uses == 1 && !id.is_empty() {
            redactor.id(id)
        } else {
            redactor.id(&format!("{id}~{uses}"))
        }
    }

    pub fn keep_only_root(&mut self) {
        self.body.spans.truncate(1);
        self.body.launches.clear();
        self.id_uses = ById::default();
        self.head.about.prompt = None;
    }

    pub fn has_activity(&self) -> bool {
        let spans = &self.body.spans;
        spans.iter().any(|span| span.kind != Kind::Session) || !self.body.totals.is_empty()
    }
}
