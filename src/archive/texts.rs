//! Reads the text of a run's spans back from its chunks, as the pages do.

use anyhow::{Context, Result};

use super::part::{Part, Parts};
use crate::model::{ChunkName, Map, PartRef, Role, Run, Span};

/// The spans of a run are mostly read in the order that they were written.
const MOST_CHUNKS_HELD: usize = 32;

/// Gives the content of a chunk that this command has written.
pub type ReadChunk<'a> = &'a (dyn Fn(ChunkName) -> Result<String> + Sync);

pub struct Texts<'a> {
    run: &'a Run,
    read: ReadChunk<'a>,
    held: Map<ChunkName, Parts>,
}

impl<'a> Texts<'a> {
    pub fn new(run: &'a Run, read: ReadChunk<'a>) -> Self {
        Self {
            run,
            read,
            held: Map::default(),
        }
    }

    /// A span's text in this role, as far as it was kept, with a line break between its parts. Of
    /// the messages that a model call was sent, only those since the last answer are its own.
    pub fn get(&mut self, span: &Span, role: Role) -> Result<String> {
        let mut texts = Vec::new();
        for &last in span.last_parts.iter().flatten() {
            for place in self.parts_up_to(last)? {
                let part = self.part(place)?;
                if part.role == role {
                    texts.push(part.text.to_owned());
                }
            }
        }
        Ok(texts.join("\n"))
    }

    /// Whether [`get`](Self::get) is sure to give all that the log had. If not, the span's
    /// measures still tell whether two texts differ.
    pub fn is_whole(&self, span: &Span, role: Role) -> bool {
        let Some(direction) = role.direction() else {
            return false;
        };
        let bytes = span.measure(direction).bytes;
        self.run.content.keeps_whole(bytes as usize)
    }

    /// A chain of parts from its start, with the new messages in place of a history.
    fn parts_up_to(&mut self, last: PartRef) -> Result<Vec<PartRef>> {
        let mut places = Vec::new();
        let mut next = Some(last);
        while let Some(place) = next {
            let part = self.part(place)?;
            if part.role == Role::History {
                let new_messages = part.label.parse().unwrap_or(0);
                let messages = part.history(place.position())?;
                for link in messages.into_iter().rev().take(new_messages) {
                    places.push(link.follow(place)?);
                }
            } else {
                places.push(place);
            }
            next = part.previous.map(|link| link.follow(place)).transpose()?;
        }
        places.reverse();
        Ok(places)
    }

    fn part(&mut self, place: PartRef) -> Result<Part<'_>> {
        let chunk = self.run.chunks.get(place.chunk as usize);
        let name = chunk.context("a span's text is in no chunk")?.name;
        if !self.held.contains_key(&name) {
            if self.held.len() == MOST_CHUNKS_HELD {
                self.held.clear();
            }
            self.held.insert(name, Parts::of((self.read)(name)?));
        }
        let part = self.held[&name].get(place.position());
        part.with_context(|| format!("the chunk {name}"))
    }
}
