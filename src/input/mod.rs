//! From paths to JSON values: finding files, opening containers, and streaming records.

pub mod container;
pub mod discover;
pub mod json;
mod repair;
pub mod results;

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Reads a small file whole: the config, notes or results. A byte order mark selects UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    const LARGEST: u64 = 256 << 20;
    let failed = || format!("cannot read {}", path.display());
    let metadata = path.metadata().with_context(failed)?;
    ensure!(
        metadata.is_file(),
        "{} is not a regular file",
        path.display()
    );
    ensure!(
        metadata.len() <= LARGEST,
        "{} is larger than the limit of 256 MiB",
        path.display()
    );
    Ok(encoding_rs::UTF_8
        .decode(&std::fs::read(path).with_context(failed)?)
        .0
        .into_owned())
}
