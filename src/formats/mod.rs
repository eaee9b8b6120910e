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

use serde::{Deserialize, Serialize};

pub use file::{read_file, read_stream};
use recorder::Recorder;
use shape::Shape;

use crate::config::Verdicts;
use crate::input::json::Json;
use crate::model::{Blob, Body, Fragment, Notices};
use crate::payload::chunk::WriteChunk;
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
    pub keep: Keep<'a>,
    pub stash: &'a (dyn Fn(&Body) -> Blob + Sync),
}

/// What becomes of the text of spans.
pub enum Keep<'a> {
    Nothing,
    Chunks(WriteChunk<'a>),
    /// The start of each reply, argument and result stays in the fragment, as evidence for suspects.
    Excerpts,
}

/// A file, or a member of an archive.
struct Source<'a> {
    reading: &'a Reading<'a>,
    name: Text,
    /// The header of the Inspect log that it is a member of.
    suite: Option<&'a inspect::Suite>,
}

/// Everything that came of reading a file.
#[derive(Default, Serialize, Deserialize)]
pub struct Harvest {
    pub fragments: Vec<Fragment>,
    pub notices: Notices,
}

impl Harvest {
    pub fn absorb(&mut self, other: Self) {
        self.fragments.extend(other.fragments);
        self.notices.absorb(other.notices);
    }
}
