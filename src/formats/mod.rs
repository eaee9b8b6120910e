//! One module a producer, and the table that tells them apart by content.
//!
//! A reader turns what it is given into calls on a recorder. It knows nothing of other files,
//! prices or pages.

// What readers are made of.
mod anthropic_usage;
mod fields;
mod format;
mod lookup;
mod members;
mod messages;
mod reading;
mod recorder;
mod score;
mod shape;
mod trial;

// The readers.
mod atif;
mod claude_code;
mod codex;
mod dsh;
mod harbor;
mod inspect;
mod otel;

// From a file to its reader, and what is said of the file.
mod file;
mod outcome;
mod sites;
mod unrecognised;

#[cfg(test)]
mod tests;

pub use format::Format;
pub use reading::Reading;
pub use sites::file_of_site;

use crate::archive::Contents;
use crate::input::discover::InputFile;

/// The first that recognises a file reads it. Those that go by its first bytes are asked before
/// those that go by its records.
const FORMATS: &[Format] = &[
    Format::Records(claude_code::SESSION),
    Format::Records(claude_code::STREAM),
    Format::Records(codex::APP_SERVER),
    Format::Records(codex::ROLLOUT),
    Format::Records(codex::EXEC),
    Format::Records(dsh::SESSION),
    Format::Bytes(otel::PROTOBUF),
    Format::Records(otel::OTLP),
    Format::Records(otel::JAEGER),
    Format::Records(otel::FLAT),
    Format::Records(otel::CONSOLE),
    Format::Archive(inspect::EVAL),
    Format::Records(inspect::LOG),
    Format::Records(inspect::SAMPLE),
    Format::Records(atif::TRAJECTORY),
    Format::Records(harbor::RESULT),
];

pub fn read_file(file: &InputFile, reading: &Reading) -> Contents {
    file::read_input(file, FORMATS, reading)
}

/// Reads bytes that are in no file.
pub fn read_stream(name: &'static str, bytes: &[u8], reading: &Reading) -> Contents {
    file::read_bytes(name, bytes, FORMATS, reading)
}
