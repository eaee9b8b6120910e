//! Gathers the text of one file's fragments into chunks, so that it leaves memory as it is read.

use super::chunk::{self, WriteChunk};
use super::part::{Entry, Link, Part};
use crate::model::{ChunkName, ChunkUse, PartRef, Role};
use crate::redact::{Content, Id};

const CHUNK_BYTES: usize = 256 << 10;

/// Redacted text, and whose it is.
pub struct NewPart<'a> {
    /// The number of its fragment among those of the file.
    pub slot: usize,
    pub span: &'a Id,
    pub role: Role,
    pub label: &'a str,
    /// The part of the same span that it follows.
    pub previous: Option<PartRef>,
    pub text: &'a str,
}

pub struct TextWriter<'a> {
    write: WriteChunk<'a>,
    content: Content,
    sealed: Vec<ChunkName>,
    open: String,
    open_parts: u32,
    /// For each slot, the chunks that hold its parts, as indexes into `sealed`.
    used: Vec<Vec<usize>>,
}

impl<'a> TextWriter<'a> {
    pub(super) fn new(write: WriteChunk<'a>, content: Content) -> Self {
        Self {
            write,
            content,
            sealed: Vec::new(),
            open: String::with_capacity(32 << 10),
            open_parts: 0,
            used: Vec::new(),
        }
    }

    pub fn add(&mut self, new: &NewPart) -> PartRef {
        let place = self.next_place(new.slot);
        let part = Part {
            slot: new.slot as u32,
            span: new.span,
            role: new.role,
            label: new.label,
            previous: new.previous.map(|earlier| Link::between(place, earlier)),
            text: new.text,
        };
        part.write(self.content, &mut self.open);
        self.open_parts += 1;
        if self.open.len() >= CHUNK_BYTES {
            self.seal();
        }
        place
    }

    /// The text of a [`Role::History`] part with these messages, if it is the next to be added.
    pub fn history(&mut self, slot: usize, messages: &[Entry<PartRef>]) -> String {
        let place = self.next_place(slot);
        let mut links = Vec::with_capacity(messages.len());
        for message in messages {
            let entry = Entry {
                place: Link::between(place, message.place),
                count: message.count,
            };
            links.push(entry.to_string());
        }
        links.join(" ")
    }

    /// Where the next part goes, as this slot's fragment will refer to it.
    fn next_place(&mut self, slot: usize) -> PartRef {
        if self.used.len() <= slot {
            self.used.resize_with(slot + 1, Vec::new);
        }
        let used = &mut self.used[slot];
        let open_chunk = self.sealed.len();
        if used.last() != Some(&open_chunk) {
            used.push(open_chunk);
        }
        PartRef::new(used.len() as u32 - 1, self.open_parts)
    }

    /// Writes the open chunk. Do so before asking for the [`chunks`](Self::chunks).
    pub fn seal(&mut self) {
        if self.open_parts > 0 {
            self.sealed.push(chunk::write(&self.open, self.write));
            self.open.clear();
            self.open_parts = 0;
        }
    }

    /// The chunks that a fragment's references count into.
    pub fn chunks(&self, slot: usize) -> Vec<ChunkUse> {
        let used = self.used.get(slot).into_iter().flatten();
        used.map(|&index| ChunkUse {
            name: self.sealed[index],
            slot: slot as u32,
        })
        .collect()
    }
}
