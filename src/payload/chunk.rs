//! Chunks: compressed data in a script, since a script is all that a page on `file://` may load.
//!
//! A chunk of bodies is a list of parts with seven fields each, and a NUL after every field: the fragment's slot, the
//! span's id, the role, a label, the span's previous part, the text, and the text as Markdown tokens.

use std::cell::RefCell;
use std::fmt::Write;

use base64::Engine;
use base64::engine::{Simd, general_purpose};
use libdeflater::{CompressionLvl, Compressor};

use super::markdown;
use crate::model::{PartRef, Role};

const CHUNK_BYTES: usize = 256 << 10;

/// Puts a chunk in the site, given its name and its content.
pub type WriteChunk<'a> = &'a (dyn Fn(u64, &str) + Sync);

/// Names a chunk by its content, and writes it.
pub fn write(content: &str, write: WriteChunk) -> u64 {
    let name = xxhash_rust::xxh3::xxh3_64(content.as_bytes());
    write(name, content);
    name
}

pub fn script(name: &str, content: &str) -> String {
    thread_local! {
        static COMPRESSOR: RefCell<Compressor> = RefCell::new(Compressor::new(CompressionLvl::new(1).expect("1 is a level")));
    }
    COMPRESSOR.with_borrow_mut(|compressor| {
        let mut packed = vec![0; compressor.zlib_compress_bound(content.len())];
        let length = compressor
            .zlib_compress(content.as_bytes(), &mut packed)
            .expect("the bound is enough");
        let mut script = String::with_capacity(length / 3 * 4 + 64);
        script.extend(["tracesite(\"", name, "\",\""]);
        Simd::standard(general_purpose::PAD).encode_string(&packed[..length], &mut script);
        script + "\")\n"
    })
}

pub struct Part<'a> {
    pub slot: usize,
    pub span: &'a str,
    pub role: Role,
    pub label: &'a str,
    pub previous: PartRef,
    pub text: &'a str,
}

pub struct ChunkWriter<'a> {
    write: WriteChunk<'a>,
    names: Vec<u64>,
    content: String,
    parts: u32,
}

impl<'a> ChunkWriter<'a> {
    pub fn new(write: WriteChunk<'a>) -> Self {
        Self {
            write,
            names: Vec::new(),
            content: String::with_capacity(32 << 10),
            parts: 0,
        }
    }

    pub fn add(&mut self, part: &Part) -> PartRef {
        let is_prose = matches!(part.role, Role::User | Role::Assistant | Role::Reasoning);
        let markup = is_prose.then(|| markdown::tokens(part.text)).flatten();
        let slot = part.slot.to_string();
        for field in [
            &slot,
            part.span,
            role_name(part.role),
            part.label,
            &self.list(&[part.previous]),
            part.text,
            &markup.unwrap_or_default(),
        ] {
            match memchr::memchr(0, field.as_bytes()) {
                Some(_) => self.content.push_str(&field.replace('\0', "␀")),
                None => self.content.push_str(field),
            }
            self.content.push('\0');
        }
        let stored = PartRef {
            chunk: self.names.len() as u32 + 1,
            position: self.parts,
        };
        self.parts += 1;
        if self.content.len() >= CHUNK_BYTES {
            self.seal();
        }
        stored
    }

    /// References as the next part would spell them: a position in its own chunk, or `name:position` in another.
    pub fn list(&self, parts: &[PartRef]) -> String {
        let mut list = String::new();
        for part in parts.iter().filter(|part| part.chunk > 0) {
            let separator = if list.is_empty() { "" } else { " " };
            let _ = match self.names.get(part.chunk as usize - 1) {
                Some(name) => write!(list, "{separator}{name:016x}:{}", part.position),
                None => write!(list, "{separator}{}", part.position),
            };
        }
        list
    }

    fn seal(&mut self) {
        self.names.push(write(&self.content, self.write));
        self.content.clear();
        self.parts = 0;
    }

    /// The names of all chunks, in order.
    pub fn finish(mut self) -> Vec<u64> {
        if self.parts > 0 {
            self.seal();
        }
        self.names
    }
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::System => "system",
        Role::User => "user",
        Role::Context => "context",
        Role::Assistant => "assistant",
        Role::Reasoning => "reasoning",
        Role::ToolCall => "tool call",
        Role::ToolResult => "tool result",
        Role::Arguments => "arguments",
        Role::Result => "result",
        Role::Error => "error",
        Role::Attributes => "attributes",
        Role::Event => "event",
        Role::History => "history",
    }
}
