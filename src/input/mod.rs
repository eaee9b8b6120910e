//! From paths to JSON values: finding files, opening containers, and streaming records.

pub mod bundles;
pub mod container;
pub mod database;
pub mod discover;
pub mod json;
pub mod local;
pub mod results;
pub mod users;

use std::path::Path;

use anyhow::{Context, Result, bail};

const LARGEST_TEXT: u64 = 256 << 20;

/// Reads a small file whole: the config, notes or results. A byte order mark selects UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    let name = path.display();
    let metadata = path
        .metadata()
        .with_context(|| format!("cannot read {name}"))?;
    if !metadata.is_file() {
        bail!("{name} is not a regular file");
    }
    if metadata.len() > LARGEST_TEXT {
        bail!("{name} is larger than the limit of 256 MiB");
    }

    let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    Ok(decode(&bytes))
}

fn decode(bytes: &[u8]) -> String {
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}
