//! The bytes of a file, whose start can be looked at before they are read.

use std::io::{self, Cursor, Read};
use std::path::Path;

const OPENING_BYTES: usize = 512;

pub struct Stream<'a> {
    /// The first bytes, which `reader` gives again.
    pub opening: Vec<u8>,
    pub reader: Box<dyn Read + 'a>,
    /// It was compressed, or in an archive.
    pub was_packed: bool,
    /// The file that has just these bytes.
    pub path: Option<&'a Path>,
}

impl<'a> Stream<'a> {
    pub(super) fn new(opening: Vec<u8>, rest: impl Read + 'a) -> Self {
        Self {
            reader: Box::new(Cursor::new(opening.clone()).chain(rest)),
            opening,
            was_packed: false,
            path: None,
        }
    }
}

pub(super) fn read_opening(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut opening = Vec::with_capacity(OPENING_BYTES);
    if let Err(error) = reader.take(OPENING_BYTES as u64).read_to_end(&mut opening) {
        // A short log whose last frame is torn still has its first records.
        let is_torn = error.kind() == io::ErrorKind::UnexpectedEof;
        if !is_torn || opening.is_empty() {
            return Err(error);
        }
    }
    Ok(opening)
}
