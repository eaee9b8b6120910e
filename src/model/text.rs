//! Where a span's text is, and what is known of it without reading it.

use std::fmt;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::mask::{mask, mask_output};
use crate::hash::hash;

/// What a part of a span's text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    System,
    User,
    /// Text that the harness put into the conversation.
    Context,
    Assistant,
    Reasoning,
    /// A tool call as it appears in a message.
    ToolCall,
    /// A tool result as it appears in a message.
    ToolResult,
    Arguments,
    Result,
    Error,
    Attributes,
    Event,
    /// References to the messages that a model call was sent.
    History,
}

/// Whether a span was given a text, or gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
}

impl Role {
    /// `None` for what only describes the span.
    pub fn direction(self) -> Option<Direction> {
        match self {
            Self::System | Self::User | Self::Context | Self::ToolResult | Self::Arguments => {
                Some(Direction::Input)
            }
            Self::Assistant | Self::Reasoning | Self::ToolCall | Self::Result | Self::Error => {
                Some(Direction::Output)
            }
            Self::Attributes | Self::Event | Self::History => None,
        }
    }
}

/// The size and fingerprint of a span's input or output, which outlive `--content none`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Measure {
    pub bytes: u32,
    /// Equal for texts that differ only in what [`mask`] hides.
    pub masked_hash: u32,
}

impl Measure {
    /// Adds one more part of this length. `text` is redacted, and has its paths relative to the
    /// working folder.
    pub fn add(&mut self, direction: Direction, bytes: usize, text: &str) {
        let masked = match direction {
            Direction::Input => mask(text),
            Direction::Output => mask_output(text),
        };
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
        self.bytes = self.bytes.saturating_add(bytes);
        self.masked_hash = hash((self.masked_hash, masked)) as u32;
    }

    /// Adds the text that another file has for the same span.
    pub fn join(&mut self, other: Self) {
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.masked_hash = self.masked_hash.wrapping_add(other.masked_hash);
    }
}

/// Names a chunk by the XXH3 hash of its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChunkName(pub u64);

impl ChunkName {
    pub fn of(content: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(content.as_bytes()))
    }
}

impl fmt::Display for ChunkName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// A chunk may hold parts of many fragments; `slot` marks this one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChunkUse {
    pub name: ChunkName,
    pub slot: u32,
}

/// Where a part is. An earlier part has a lesser reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PartRef {
    /// An index into the chunks of the fragment, or of the run.
    pub chunk: u32,
    /// Counts from 1, so that a span with no text needs no extra word to say so.
    number: NonZeroU32,
}

impl PartRef {
    pub fn new(chunk: u32, position: u32) -> Self {
        let number = NonZeroU32::MIN.saturating_add(position);
        Self { chunk, number }
    }

    /// The part's index in its chunk.
    pub fn position(self) -> u32 {
        self.number.get() - 1
    }
}
