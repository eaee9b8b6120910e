//! Finds the files and the sites under the inputs, in an order that does not depend on the file
//! system.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::bundles;
use crate::hash::hash;
use crate::layout::{SiteFolders, split_folder};

/// File times advance in ticks. Those of a file system with whole seconds are up to this long.
const COARSE_TICK: Duration = Duration::from_secs(2);
const FINE_TICK: Duration = Duration::from_millis(16);

/// A link with one of these was meant to lead to a log.
const LOG_ENDINGS: [&str; 6] = ["json", "jsonl", "eval", "pb", "gz", "zst"];

/// A file, or all the files of a built site.
pub struct InputFile {
    pub path: PathBuf,
    /// Relative to its input, with `/` between the parts.
    pub name: String,
    /// Which of the inputs it is under.
    pub input: usize,
    /// It is that input, rather than in its folder.
    pub is_input: bool,
    pub is_site: bool,
    pub size: u64,
    /// Changes when the file does.
    pub stamp: u64,
    /// It could change again without its stamp changing.
    pub is_fresh: bool,
    /// The files that are read with it. Its stamp stands for theirs too.
    pub companions: Vec<InputFile>,
}

/// Something under an input that is not read.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct PassedOver {
    pub name: String,
    pub cause: String,
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<InputFile>,
    /// `notes.md` and `NAME.notes.md`.
    pub notes: Vec<InputFile>,
    pub unreadable: Vec<PassedOver>,
    pub skipped: Vec<PassedOver>,
}

impl InputFile {
    pub fn is_named_zip(&self) -> bool {
        let ending = self.path.extension().unwrap_or_default();
        !self.is_site && ending.eq_ignore_ascii_case("zip")
    }

    fn with_companions(mut self, companions: Vec<Self>) -> Self {
        for companion in &companions {
            self.stamp = hash((self.stamp, &companion.name, companion.stamp));
            self.is_fresh |= companion.is_fresh;
        }
        self.companions = companions;
        self
    }

    fn is_notes(&self) -> bool {
        let (_, name) = split_folder(&self.name);
        let name = name.to_ascii_lowercase();
        name == "notes.md" || name.ends_with(".notes.md")
    }
}

/// Lists the inputs, leaving out the canonical paths in `excluded`.
pub fn list(inputs: &[PathBuf], excluded: &[PathBuf]) -> Result<Listing> {
    let mut listing = Listing::default();
    for (input, given) in inputs.iter().enumerate() {
        let root = readable_root(given)
            .with_context(|| format!("cannot read the input {}", given.display()))?;
        let mut walk = Walk {
            root: &root,
            input,
            files: Vec::new(),
            listing: &mut listing,
        };
        walk.visit_all(excluded);
        walk.finish();
    }
    listing.unreadable.sort();
    listing.skipped.sort();
    Ok(listing)
}

fn readable_root(given: &Path) -> io::Result<PathBuf> {
    let root = given.canonicalize()?;
    if root.is_dir() {
        root.read_dir()?;
    }
    Ok(root)
}

/// The walk through one input.
struct Walk<'a> {
    root: &'a Path,
    input: usize,
    files: Vec<InputFile>,
    listing: &'a mut Listing,
}

impl Walk<'_> {
    fn visit_all(&mut self, excluded: &[PathBuf]) {
        let entries = WalkDir::new(self.root).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| !is_left_out(entry, excluded)) {
            match entry {
                Ok(entry) if entry.path_is_symlink() => self.visit_link(entry.into_path()),
                Ok(entry) => self.visit(entry.into_path()),
                Err(error) => self.note_error(error.path().unwrap_or(self.root), error.io_error()),
            }
        }
        if let Some(log) = bundles::write_ahead_log_of(self.root) {
            self.visit(log);
        }
    }

    /// A linked database has its write-ahead log where it really is.
    fn visit_link(&mut self, link: PathBuf) {
        let target = link.canonicalize().unwrap_or_default();
        if let Some(log) = bundles::write_ahead_log_of(&target)
            && let Ok(metadata) = log.metadata()
        {
            let name = format!("{}-wal", self.name(&link));
            self.add_file(name, log, &metadata);
        }
        self.visit(link);
    }

    fn add_file(&mut self, name: String, path: PathBuf, metadata: &Metadata) {
        self.files.push(InputFile {
            name,
            is_input: path == self.root,
            path,
            input: self.input,
            is_site: false,
            size: metadata.len(),
            stamp: stamp(metadata),
            is_fresh: changed_just_now(metadata),
            companions: Vec::new(),
        });
    }

    fn visit(&mut self, path: PathBuf) {
        let metadata = match path.metadata() {
            Ok(metadata) => metadata,
            Err(error) => return self.note_error(&path, Some(&error)),
        };
        if metadata.is_file() {
            self.add_file(self.name(&path), path, &metadata);
        } else if !metadata.is_dir() {
            self.skip(&path, "not a regular file");
        }
    }

    fn note_error(&mut self, path: &Path, error: Option<&io::Error>) {
        if path.is_symlink() && !path.exists() {
            let cause = "a link that leads nowhere";
            let ending = path.extension().unwrap_or_default();
            if LOG_ENDINGS.iter().any(|known| ending == *known) {
                self.note_unreadable(path, cause.into());
            } else {
                self.skip(path, cause);
            }
            return;
        }
        let Some(error) = error else {
            self.skip(path, "a link to a folder above it");
            return;
        };
        let was_just_deleted = error.kind() == io::ErrorKind::NotFound;
        if !was_just_deleted {
            self.note_unreadable(path, error.to_string());
        }
    }

    fn note_unreadable(&mut self, path: &Path, cause: String) {
        let name = self.name(path);
        self.listing.unreadable.push(PassedOver { name, cause });
    }

    fn skip(&mut self, path: &Path, cause: &str) {
        let name = self.name(path);
        let cause = cause.to_owned();
        self.listing.skipped.push(PassedOver { name, cause });
    }

    /// The path below the input or, for the input itself, its last name.
    fn name(&self, path: &Path) -> String {
        let mut relative = path.strip_prefix(self.root).unwrap_or(Path::new(""));
        if relative.as_os_str().is_empty() {
            relative = Path::new(path.file_name().unwrap_or_default());
        }
        let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        parts.join("/")
    }

    /// Adds the files to the listing, with one entry for all of each site's.
    fn finish(mut self) {
        let mut files = std::mem::take(&mut self.files);
        files.sort_by(|one, other| one.name.cmp(&other.name));
        let site_folders = SiteFolders::among(files.iter().map(|file| &*file.name));

        let mut sites = BTreeMap::<String, InputFile>::new();
        let mut logs = Vec::new();
        for file in files {
            if let Some(folder) = site_folders.owner(&file.name) {
                let site = sites
                    .entry(folder.to_owned())
                    .or_insert_with(|| self.site(folder));
                site.size += file.size;
                site.stamp = hash((site.stamp, &file.name, file.stamp));
                site.is_fresh |= file.is_fresh;
            } else if file.is_notes() {
                self.listing.notes.push(file);
            } else {
                logs.push(file);
            }
        }
        for bundle in bundles::gather(logs, |file| &file.name) {
            let file = bundle.leader.with_companions(bundle.companions);
            self.listing.files.push(file);
        }
        self.listing.files.extend(sites.into_values());
    }

    fn site(&self, folder: &str) -> InputFile {
        // An input may name a site by its archive's index or its manifest.
        let path = match self.root.parent() {
            Some(above) if self.root.is_file() => above.to_owned(),
            _ => self.root.join(folder),
        };
        InputFile {
            name: self.name(&path),
            path,
            input: self.input,
            is_input: folder.is_empty(),
            is_site: true,
            size: 0,
            stamp: 0,
            is_fresh: false,
            companions: Vec::new(),
        }
    }
}

fn is_left_out(entry: &DirEntry, excluded: &[PathBuf]) -> bool {
    if entry.depth() == 0 {
        return false;
    }
    if entry.file_name() == ".git" || excluded.iter().any(|path| path == entry.path()) {
        return true;
    }
    entry.path_is_symlink()
        && entry
            .path()
            .canonicalize()
            .is_ok_and(|to| excluded.contains(&to))
}

/// A hash of what the file system knows about a file's last change.
pub fn stamp(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = nanoseconds(metadata.created());
    hash((metadata.len(), nanoseconds(metadata.modified()), identity))
}

fn nanoseconds(time: io::Result<SystemTime>) -> Option<u64> {
    let since_epoch = time.ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    Some(since_epoch.as_nanos() as u64)
}

fn changed_just_now(metadata: &Metadata) -> bool {
    let Ok(modified) = metadata.modified() else {
        return true;
    };
    let since_epoch = modified.duration_since(SystemTime::UNIX_EPOCH);
    let tick = match since_epoch {
        Ok(time) if time.subsec_nanos() == 0 => COARSE_TICK,
        _ => FINE_TICK,
    };
    modified.elapsed().is_ok_and(|age| age < tick)
}
