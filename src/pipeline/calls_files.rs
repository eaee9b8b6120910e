//! Writes `calls.csv` from the lines that each run left in the store, in as many files as hosts
//! need it to be.

use std::cell::Cell;
use std::io::{self, Write};

use anyhow::Result;

use super::run_pages::{CsvLines, Runs};
use crate::layout;
use crate::output::cache::Job;
use crate::output::csv;
use crate::output::store::{Damaged, Store};

/// Cloudflare Pages refuses a file over 25 MiB.
const MOST_BYTES: usize = 25_000_000;

/// The lines of each file.
pub struct CallsFiles(Vec<Vec<CsvLines>>);

impl CallsFiles {
    pub fn of(runs: &Runs) -> Self {
        let mut files = Vec::new();
        let mut file = Vec::new();
        let mut bytes = 0;
        for lines in runs.csv_lines() {
            if bytes > 0 && bytes + lines.bytes > MOST_BYTES {
                files.push(std::mem::take(&mut file));
                bytes = 0;
            }
            file.push(lines);
            bytes += lines.bytes;
        }
        files.push(file);
        Self(files)
    }

    pub fn names(&self) -> Vec<String> {
        (1..=self.0.len()).map(layout::calls_file).collect()
    }

    /// A failure to write is the job's to report, but a damaged cache calls for a fresh start.
    pub fn write(&self, store: &Store, job: &Job) -> Result<()> {
        let is_damaged = Cell::new(false);
        for (name, file) in self.names().into_iter().zip(&self.0) {
            job.write_rendered(name, &|out| render(file, store, &is_damaged, out));
        }
        if is_damaged.get() {
            return Err(Damaged.into());
        }
        Ok(())
    }
}

fn render(
    file: &[CsvLines],
    store: &Store,
    is_damaged: &Cell<bool>,
    out: &mut dyn Write,
) -> io::Result<()> {
    out.write_all(csv::CALLS_HEADER.as_bytes())?;
    for stored in file {
        let Ok(lines) = store.get::<String>(stored.blob) else {
            is_damaged.set(true);
            return Err(io::Error::other(Damaged));
        };
        out.write_all(lines.as_bytes())?;
    }
    Ok(())
}
