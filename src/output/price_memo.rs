//! The list prices that earlier commands looked up.
//!
//! Decoding the whole list takes some 40 ms, which is most of a small command's time, so the few
//! entries that a user's traces need are kept in the cache folder.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::cache_folder;
use crate::analysis::prices::Listed;

const FILE: &str = "prices";
const MOST_ENTRIES: usize = 2000;

#[derive(Serialize, Deserialize)]
struct Memo {
    /// Tells the build of tracesite that wrote this, and so its price list, from others.
    program: u64,
    listed: Listed,
}

pub fn load(program: u64) -> Listed {
    match read() {
        Some(memo) if memo.program == program => memo.listed,
        _ => Listed::new(),
    }
}

fn read() -> Option<Memo> {
    let path = cache_folder::home()?.join(FILE);
    let bytes = std::fs::read(path).ok()?;
    cache_folder::unseal(&bytes)
}

/// Keeps the latest entries.
pub fn save(program: u64, mut listed: Listed) {
    let Some(home) = cache_folder::home() else {
        return;
    };
    listed.sort_by_key(|(lookup, _)| Reverse(lookup.slot));
    listed.truncate(MOST_ENTRIES);

    // A memo that cannot be written only costs time.
    let _ = write(&home, &Memo { program, listed });
}

fn write(home: &Path, memo: &Memo) -> io::Result<()> {
    cache_folder::make_private(home)?;
    let mut file = NamedTempFile::new_in(home)?;
    file.write_all(&cache_folder::seal(memo))?;
    file.persist(home.join(FILE))?;
    Ok(())
}
