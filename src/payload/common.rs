//! What the data of several kinds of page has in common.

use super::schema::{object, row, words};
use crate::markdown;
use crate::model::{ChunkUse, Kind, Span, State, Usage};

words!(Kind: Session, Virtual, Agent, Turn, Step, Group, Model, Tool, Wait, Echo, Other);
words!(State: Recovered, Error, Interrupted, Unfinished);

/// The browser counts in microseconds, which a JavaScript number holds exactly for centuries.
pub fn micros(nanoseconds: u64) -> u64 {
    nanoseconds / 1000
}

object! {
    pub struct Notes<'a> {
        text: &'a str,
        /// Its Markdown tokens as JSON, if it has any.
        markup: String,
    }
}

impl<'a> Notes<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        if text.trim().is_empty() {
            return None;
        }
        let markup = markdown::tokens(text).unwrap_or_default();
        Some(Self { text, markup })
    }
}

object! {
    /// A chunk with some of a run's text.
    pub struct TextChunk {
        name: String,
        /// What marks the run's parts among those of others.
        slot: u32,
    }
}

pub fn text_chunks(chunks: &[ChunkUse]) -> Vec<TextChunk> {
    let listed = chunks.iter().map(|chunk| TextChunk {
        name: chunk.name.to_string(),
        slot: chunk.slot,
    });
    listed.collect()
}

row! {
    /// Where the last part of a span's text is. Each part links to the one before it.
    pub struct BodyRow {
        /// Among the run's chunks.
        chunk_index: u32,
        position: u32,
        /// The same for the text that follows, if the span was continued in another file.
        continuation: Option<PlaceRow>,
    }
}

row! {
    struct PlaceRow {
        chunk_index: u32,
        position: u32,
    }
}

impl BodyRow {
    pub fn of(span: &Span) -> Option<Self> {
        let mut last_parts = span.last_parts.iter().flatten();
        let first = last_parts.next()?;
        let continuation = last_parts.next().map(|part| PlaceRow {
            chunk_index: part.chunk,
            position: part.position(),
        });
        Some(Self {
            chunk_index: first.chunk,
            position: first.position(),
            continuation,
        })
    }
}

row! {
    /// Tokens in disjoint classes. A class that the log does not count is 0.
    pub struct TokenRow {
        uncached: u64,
        cache_read: u64,
        cache_write_5m: u64,
        cache_write_1h: u64,
        output: u64,
    }
}

impl TokenRow {
    pub fn of(usage: Usage) -> Self {
        Self {
            uncached: usage.uncached,
            cache_read: usage.cache_read,
            cache_write_5m: usage.cache_write_5m,
            cache_write_1h: usage.cache_write_1h,
            output: usage.output,
        }
    }
}
