//! One module a producer, and the table that tells them apart by content.
//!
//! A reader turns what it is given into calls on a recorder. It knows nothing of other files,
//! prices or pages.

// What readers are made of.
mod anthropic_usage;
mod dialogue;
mod fields;
mod format;
mod lookup;
mod members;
mod messages;
mod reading;
mod recorder;
mod score;
mod shape;
mod source;
mod trial;

// The readers.
mod atif;
mod chat;
mod claude_code;
mod codex;
mod copilot;
mod dsh;
mod gemini;
mod harbor;
mod inspect;
mod opencode;
mod openhands;
mod otel;
mod pi;
mod swe;
mod verifier;

// From a file to its reader, and what is said of the file.
mod database;
mod file;
mod outcome;
mod sites;
mod unrecognised;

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
    Format::Records(gemini::SESSION),
    Format::Records(gemini::STREAM),
    Format::Records(pi::SESSION),
    Format::Records(copilot::EVENTS),
    Format::Records(copilot::STREAM),
    Format::Database(opencode::DATABASE),
    Format::Records(opencode::STORAGE),
    Format::Records(opencode::STREAM),
    Format::Records(swe::MINI),
    Format::Records(opencode::EXPORT),
    Format::Records(swe::SWE_AGENT),
    Format::Records(swe::RUN_REPORT),
    Format::Records(openhands::CONVERSATION),
    Format::Records(openhands::BENCHMARK),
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
    Format::Records(chat::TAU),
    Format::Records(chat::TAU2),
    Format::Records(chat::TAU2_SIMULATION),
    Format::Records(swe::TASK_REPORT),
    Format::Records(chat::LISTS),
    Format::Text(verifier::VERIFIER_OUTPUT),
    Format::Text(verifier::CTRF),
    Format::Text(verifier::AGENT_OUTPUT),
    Format::Text(verifier::SWE_BENCH_OUTPUT),
];

pub fn read_file(file: &InputFile, reading: &Reading) -> Contents {
    file::read_input(file, FORMATS, reading)
}

/// Reads bytes that are in no file.
pub fn read_stream(name: &'static str, bytes: &[u8], reading: &Reading) -> Contents {
    file::read_bytes(name, bytes, FORMATS, reading)
}
