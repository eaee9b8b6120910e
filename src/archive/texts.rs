//! Reads the text of a run's spans back from its chunks, as the pages do.

use anyhow::Result;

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
                if let Some(part) = self.part(place)?
                    && part.role == role
                {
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
        while let Some(place) = next
            && let Some(part) = self.part(place)?
        {
            if part.role == Role::History {
                let new_messages = part.label.parse().unwrap_or(0);
                let messages = part.history(place.position())?;
                let last_first = messages.into_iter().rev().take(new_messages);
                places.extend(last_first.filter_map(|entry| entry.place.follow(place)));
            } else {
                places.push(place);
            }
            next = part.previous.and_then(|link| link.follow(place));
        }
        places.reverse();
        Ok(places)
    }

    /// `None` if there is no such part. Only a forged site has a link that leads nowhere.
    fn part(&mut self, place: PartRef) -> Result<Option<Part<'_>>> {
        let Some(chunk) = self.run.chunks.get(place.chunk as usize) else {
            return Ok(None);
        };
        if !self.held.contains_key(&chunk.name) {
            if self.held.len() == MOST_CHUNKS_HELD {
                self.held.clear();
            }
            self.held
                .insert(chunk.name, Parts::of((self.read)(chunk.name)?));
        }
        Ok(self.held[&chunk.name].get(place.position()).ok())
    }
}
