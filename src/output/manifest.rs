//! The list of the files that the last build wrote. It is held locked, so that builds take turns.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use super::ownership::MANIFEST_MARK;
use crate::layout::is_site_name;
use crate::redact::Content;

pub struct Manifest {
    file: File,
    /// What it held when it was opened.
    text: String,
}

impl Manifest {
    /// Waits for any other build of the site to end.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        if let Err(error) = file.lock()
            && error.kind() != io::ErrorKind::Unsupported
        {
            return Err(error);
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Self { file, text })
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.text.lines().filter(|line| is_site_name(line))
    }

    /// The `--content` that the site was last built with.
    pub fn content(&self) -> Option<Content> {
        let (_, level) = self.text.lines().next()?.split_once("--content ")?;
        clap::ValueEnum::from_str(level, false).ok()
    }

    pub fn write(&mut self, content: Content, mut paths: Vec<&str>) -> io::Result<()> {
        paths.sort_unstable();
        paths.dedup();
        let level = content.name();
        let text = format!(
            "{MANIFEST_MARK} with --content {level}\n{}\n",
            paths.join("\n")
        );
        if text == self.text {
            return Ok(());
        }
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)
    }
}
