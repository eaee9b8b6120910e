//! A secret that is found once is hidden everywhere in its run: in earlier text, and in the run's
//! other files. Few runs have one, so just their files are read a second time, before any page
//! leads to them.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::file_reader::{FileRead, FileReader};
use crate::assembly;
use crate::hash::hash;
use crate::model::Map;
use crate::redact::{Found, Known};

/// There is a read for each reader.
pub fn hide_everywhere(readers: &[FileReader], reads: &mut [FileRead]) -> Result<()> {
    if reads
        .iter()
        .all(|read| read.own_secrets.is_none() && read.looked_for.is_none())
    {
        return Ok(());
    }
    let fragments: Vec<_> = reads.iter().map(|read| &*read.contents.fragments).collect();
    let numbers = assembly::families(&fragments);

    let mut families = Map::<usize, Family>::default();
    for (index, read) in reads.iter_mut().enumerate() {
        let family = families.entry(numbers[index]).or_default();
        family.files.push((&readers[index], read));
    }
    let mut families: Vec<Family> = families.into_values().collect();
    families.retain(Family::is_out_of_date);
    families
        .into_par_iter()
        .with_max_len(1)
        .map(Family::read_again)
        .collect()
}

/// Files that have runs in common.
#[derive(Default)]
struct Family<'a> {
    files: Vec<(&'a FileReader<'a>, &'a mut FileRead)>,
}

impl Family<'_> {
    /// Of all its secrets.
    fn digest(&self) -> Option<u64> {
        let digests = self.files.iter().filter_map(|(_, read)| read.own_secrets);
        digests.reduce(|so_far, digest| hash((so_far, digest)))
    }

    fn is_out_of_date(&self) -> bool {
        let digest = self.digest();
        self.files.iter().any(|(_, read)| read.looked_for != digest)
    }

    fn read_again(self) -> Result<()> {
        let digest = self.digest();
        let known = digest.map(|_| Arc::new(Known::of(&self.secrets())));
        self.files
            .into_par_iter()
            .filter(|(_, read)| read.looked_for != digest)
            .map(|(reader, read)| reader.read_again(read, known.as_ref(), digest))
            .collect()
    }

    fn secrets(&self) -> Found {
        let mut all = Found::default();
        for (reader, read) in &self.files {
            match &read.found {
                Some(found) => all.absorb(found),
                None if read.own_secrets.is_some() => all.absorb(&reader.find_secrets()),
                None => {}
            }
        }
        all
    }
}
