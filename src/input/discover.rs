//! Finds the files under the inputs, in an order that does not depend on the file system.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::model::hash;

pub struct InputFile {
    pub path: PathBuf,
    /// Relative to its input, with `/` between the parts.
    pub name: String,
    /// Which of the inputs it is under.
    pub input: usize,
    pub size: u64,
    /// Changes when the file does.
    pub stamp: u64,
    /// It could change again without its stamp changing.
    pub is_fresh: bool,
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<InputFile>,
    /// `notes.md` and `NAME.notes.md`.
    pub notes: Vec<InputFile>,
    /// Names and causes.
    pub unreadable: Vec<(String, String)>,
    pub skipped: Vec<(String, String)>,
}

impl InputFile {
    /// `results.csv` and the like, at the top of an input.
    pub fn may_be_results(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        matches!(
            name.strip_prefix("results."),
            Some("csv" | "tsv" | "json" | "jsonl" | "ndjson" | "xml")
        )
    }
}

/// Lists the inputs, leaving out the canonical paths in `excluded` and any folder that holds a file named `site_mark`.
pub fn list(inputs: &[PathBuf], excluded: &[PathBuf], site_mark: &str) -> Result<Listing> {
    let mut listing = Listing::default();
    for (input, given) in inputs.iter().enumerate() {
        let unreadable = || format!("cannot read the input {}", given.display());
        let root = given.canonicalize().with_context(unreadable)?;
        if root.is_dir() {
            root.read_dir().with_context(unreadable)?;
        }
        let is_left_out = |entry: &walkdir::DirEntry| {
            let path = entry.path();
            let is_site = || entry.file_type().is_dir() && path.join(site_mark).exists();
            let links_out = || {
                entry.path_is_symlink()
                    && path.canonicalize().is_ok_and(|to| excluded.contains(&to))
            };
            entry.file_name() == ".git"
                || excluded.iter().any(|other| other == path)
                || links_out()
                || is_site()
        };
        let name = |path: &Path| relative_name(path, &root);
        let first = listing.files.len();
        let walk = WalkDir::new(&root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry)) {
            match entry.map(|entry| (entry.path().metadata(), entry.into_path())) {
                Ok((Ok(metadata), path)) if metadata.is_file() => {
                    let file = InputFile {
                        name: name(&path),
                        input,
                        size: metadata.len(),
                        stamp: stamp(&metadata),
                        is_fresh: changed_just_now(&metadata),
                        path,
                    };
                    let last = file
                        .name
                        .rsplit('/')
                        .next()
                        .unwrap_or_default()
                        .to_ascii_lowercase();
                    let is_notes = last == "notes.md" || last.ends_with(".notes.md");
                    if is_notes {
                        listing.notes.push(file)
                    } else {
                        listing.files.push(file)
                    }
                }
                Ok((Ok(metadata), _)) if metadata.is_dir() => {}
                Ok((Ok(_), path)) => listing
                    .skipped
                    .push((name(&path), "not a regular file".into())),
                Ok((Err(cause), path)) => listing.note_error(Some(&cause), &path, &root),
                Err(error) => {
                    listing.note_error(error.io_error(), error.path().unwrap_or(&root), &root)
                }
            }
        }
        listing.files[first..].sort_by(|a, b| a.name.cmp(&b.name));
    }
    Ok(listing)
}

impl Listing {
    fn note_error(&mut self, cause: Option<&std::io::Error>, path: &Path, root: &Path) {
        let name = relative_name(path, root);
        match cause {
            _ if path.is_symlink() && !path.exists() => self
                .skipped
                .push((name, "a link that leads nowhere".into())),
            None => self
                .skipped
                .push((name, "a link to a folder above it".into())),
            // Deleted since its folder was listed.
            Some(cause) if cause.kind() == std::io::ErrorKind::NotFound => {}
            Some(cause) => self.unreadable.push((name, cause.to_string())),
        }
    }
}

fn relative_name(path: &Path, root: &Path) -> String {
    let relative = path
        .strip_prefix(root)
        .ok()
        .filter(|relative| !relative.as_os_str().is_empty());
    let parts = relative
        .unwrap_or(Path::new(path.file_name().unwrap_or_default()))
        .iter();
    parts
        .map(|part| part.to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

/// A hash of what the file system knows about a file's last change.
pub fn stamp(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = metadata.created().ok();
    hash((metadata.len(), metadata.modified().ok(), identity))
}

/// File times advance in ticks, of up to 2 s.
fn changed_just_now(metadata: &Metadata) -> bool {
    let Ok(modified) = metadata.modified() else {
        return true;
    };
    let is_coarse = modified
        .duration_since(SystemTime::UNIX_EPOCH)
        .is_ok_and(|time| time.subsec_nanos() == 0);
    modified
        .elapsed()
        .is_ok_and(|age| age < Duration::from_millis(if is_coarse { 2000 } else { 16 }))
}
