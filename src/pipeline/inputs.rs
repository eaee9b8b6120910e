//! What a command was given to read as one batch.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::input::discover::{self, Listing};
use crate::model::BatchLabel;

pub struct Inputs {
    pub label: BatchLabel,
    /// The paths as the user gave them.
    pub shown: String,
    pub listing: Listing,
    /// The results file that was asked for.
    pub results: Option<PathBuf>,
}

impl Inputs {
    /// Lists these paths, but not what is `excluded` inside them.
    pub fn list(label: BatchLabel, paths: &[PathBuf], excluded: &[&Path]) -> Result<Self> {
        let excluded: Vec<PathBuf> = excluded
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let shown: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        Ok(Self {
            label,
            shown: shown.join(", "),
            listing: discover::list(paths, &excluded)?,
            results: None,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.listing.files.iter().map(|file| file.size).sum()
    }
}
