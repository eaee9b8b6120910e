//! What a command was given to read.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::input::discover::{self, Listing};
use crate::input::users;
use crate::model::BatchLabel;
use crate::output::cache_folder;

/// The files of one batch.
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
    fn list(label: BatchLabel, paths: &[PathBuf], excluded: &[&Path]) -> Result<Self> {
        let excluded: Vec<PathBuf> = excluded
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let shown: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let mut listing = discover::list(paths, &excluded)?;
        users::rename_home_projects(&mut listing.files);
        Ok(Self {
            label,
            shown: shown.join(", "),
            listing,
            results: None,
        })
    }

    /// The one file or folder that `show` or `diff` was given.
    pub fn of_path(label: BatchLabel, path: &Path) -> Result<Self> {
        Self::list(label, &[path.to_owned()], &[])
    }

    pub fn bytes(&self) -> u64 {
        self.listing.files.iter().map(|file| file.size).sum()
    }
}

/// What a build was asked to read, and where to write.
pub struct Request<'a> {
    pub inputs: Vec<PathBuf>,
    pub baseline: Option<&'a Path>,
    pub results: Option<&'a Path>,
    pub out: &'a Path,
}

impl Request<'_> {
    /// The inputs of the batch, and of its baseline. Each is left out of the other if it lies
    /// inside it, and so is all that the build writes.
    pub(super) fn list(&self) -> Result<(Inputs, Option<Inputs>)> {
        let inputs = self.inputs.iter().map(PathBuf::as_path);
        if let Ok(out) = self.out.canonicalize() {
            let mut given = inputs.clone().chain(self.baseline);
            if given.any(|input| input.canonicalize().is_ok_and(|input| input == out)) {
                bail!(
                    "{} is both an input and the output; choose another folder with -o",
                    self.out.display()
                );
            }
        }
        let cache = cache_folder::home();
        let mut excluded = vec![self.out];
        excluded.extend(cache.as_deref());
        excluded.extend(self.results);

        let outside_batch = [&excluded, self.baseline.as_slice()].concat();
        let mut batch = Inputs::list(BatchLabel::Current, &self.inputs, &outside_batch)?;
        batch.results = self.results.map(Path::to_owned);
        let Some(baseline) = self.baseline else {
            return Ok((batch, None));
        };
        excluded.extend(inputs);
        let baseline = Inputs::list(BatchLabel::Baseline, &[baseline.into()], &excluded)?;
        Ok((batch, Some(baseline)))
    }
}
