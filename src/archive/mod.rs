//! The archive: all that the logs of a batch said, redacted, in a form that both the browser and a
//! later build can read. It is part of the site, and `docs/archive.md` specifies its format.
//!
//! Text lies in `chunk`s, as `part`s. A reader stores it through a [`TextWriter`] and hands its
//! fragments to the [`Writer`]; [`Texts`] reads the text back for the analysis. `export` puts the
//! fragments in packs, spelled as `records` says, and `import` reads a whole site as an input.

pub mod chunk;
mod contents;
pub mod export;
pub mod import;
mod part;
mod records;
mod restrict;
mod text_writer;
mod texts;
mod writer;

pub use contents::{Annotation, Contents};
pub use part::Entry;
pub use records::{AddedDiff, AddedDiffs, AddedRun};
pub use text_writer::{NewPart, TextWriter};
pub use texts::{ReadChunk, Texts};
pub use writer::Writer;

/// Raise this for any change that an earlier release would misread, and keep reading the others.
pub const FORMAT: u32 = 1;
