//! Tells the files that tracesite wrote from everyone else's.
//!
//! The manifest could have been edited, or a build killed before it was updated, so it is never the
//! only evidence: a file is ours if it has one of our names and starts with one of our marks.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{csv, json, markdown};
use crate::archive::{chunk, export};
use crate::templates;

pub const MANIFEST_MARK: &str = "# tracesite wrote these files";

/// The longest mark is shorter than this.
const OPENING_BYTES: u64 = 300;

/// The archive's index begins as `summary.json` does.
const MARKS: [&[u8]; 9] = [
    templates::PAGE_MARK.as_bytes(),
    templates::ASSET_MARK.as_bytes(),
    chunk::MARK.as_bytes(),
    export::PACK_MARK,
    json::MARK.as_bytes(),
    markdown::MARK.as_bytes(),
    csv::RUNS_HEADER.as_bytes(),
    csv::CALLS_HEADER.as_bytes(),
    MANIFEST_MARK.as_bytes(),
];

/// Whether a regular file starts as ours do.
pub fn has_our_mark(path: &Path) -> bool {
    if file_size(path).is_none() {
        return false;
    }
    let mut opening = Vec::new();
    let read = File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut opening));
    read.is_ok() && MARKS.iter().any(|mark| opening.starts_with(mark))
}

/// Whether it is a regular file with nothing in it, as a build that was killed may leave one.
pub fn is_empty_file(path: &Path) -> bool {
    file_size(path) == Some(0)
}

/// `None` for anything but a regular file. A link is never followed.
pub fn file_size(path: &Path) -> Option<u64> {
    let metadata = path.symlink_metadata().ok()?;
    metadata.is_file().then_some(metadata.len())
}
