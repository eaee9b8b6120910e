//! One module a producer, and the table that tells them apart by content.
//!
//! A reader turns records into calls on a [`Recorder`]. It knows nothing of other files, prices or pages.

mod atif;
mod bodies;
mod claude_code;
mod codex;
mod dsh;
mod fields;
mod file;
mod harbor;
mod inspect;
mod messages;
mod otel;
mod recorder;
mod shape;
mod sites;

pub use file::{read_file, read_stream};
use recorder::Recorder;
use shape::Shape;

use crate::archive::Writer;
use crate::config::Verdicts;
use crate::input::json::Json;
use crate::redact::{Redactor, Text};

struct Format {
    name: &'static str,
    recognise: fn(&Shape) -> bool,
    read: fn(&mut Json, &mut Recorder),
}

/// The JSON formats. OTLP's protobuf, the one binary format, is told by its bytes before these are tried.
const FORMATS: &[Format] = &[
    claude_code::FORMAT,
    codex::app_server::FORMAT,
    codex::rollout::FORMAT,
    codex::exec::FORMAT,
    dsh::FORMAT,
    otel::OTLP,
    otel::JAEGER,
    otel::FLAT,
    otel::CONSOLE,
    inspect::LOG,
    inspect::SAMPLE,
    atif::FORMAT,
    harbor::FORMAT,
];

/// How files are to be read, and where what they hold goes.
pub struct Reading<'a> {
    pub redactor: &'a Redactor,
    pub verdicts: &'a Verdicts,
    pub writer: Writer<'a>,
}

/// A file, or a member of an archive.
struct Source<'a> {
    reading: &'a Reading<'a>,
    name: Text,
    /// The header of the Inspect log that it is a member of.
    suite: Option<&'a inspect::Suite>,
}
