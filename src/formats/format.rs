//! What an entry in the table of formats is: a name, a test, and a reader.
//!
//! Compression is taken off before any of them is asked, and the members of a ZIP archive that no
//! format claims are read as files of their own.

use std::io::Read;

use super::members::Members;
use super::recorder::Recorder;
use super::shape::Shape;
use crate::archive::Contents;
use crate::input::database::Database;
use crate::input::json::{Damage, Json};

/// A format, by what its reader is given.
pub enum Format {
    Records(RecordsFormat),
    Bytes(BytesFormat),
    Archive(ArchiveFormat),
    Database(DatabaseFormat),
    Text(TextFormat),
}

/// JSON in any layout.
pub struct RecordsFormat {
    pub name: &'static str,
    /// Is asked after each top-level key of the file's first records.
    pub recognise: fn(&Shape) -> bool,
    pub read: fn(&mut Json, &mut Recorder),
}

/// A binary format that can be read from start to end.
pub struct BytesFormat {
    pub name: &'static str,
    /// Is given the first few hundred bytes.
    pub recognise: fn(&[u8]) -> bool,
    pub read: fn(&mut dyn Read, &mut Recorder) -> Damage,
    /// What the positions in its damage count, since it has no lines.
    pub unit: &'static str,
}

/// A ZIP archive whose members make sense only together.
pub struct ArchiveFormat {
    /// How its files are named. One that is so named but is no archive is broken.
    pub ending: &'static str,
    /// What the message about such a file calls it, with its article.
    pub description: &'static str,
    pub recognise: fn(&Members) -> bool,
    pub read: fn(&Members) -> Contents,
}

/// An SQLite database.
pub struct DatabaseFormat {
    pub name: &'static str,
    pub recognise: fn(&Database) -> bool,
    pub read: fn(&Database, &mut Recorder) -> anyhow::Result<()>,
}

/// What a harness keeps beside a log. Only its path can tell it.
pub struct TextFormat {
    pub name: &'static str,
    /// Is given the name of the file's folder, and its own without the endings of compression.
    pub recognise: fn(&str, &str) -> bool,
    /// A file of its name may be a log, so the other formats are asked first.
    pub may_be_log: bool,
    pub read: fn(&str, &mut Recorder),
}
