//! The output folder. Files are replaced whole and only if they differ, and nothing is removed until the new index is
//! in place, so the site opens whenever a build stops.

use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail};

use super::ownership::{
    FOLDERS, MANIFEST, MANIFEST_MARK, TEMPORARY, TOP_FILES, has_our_mark, is_our_name,
};
use crate::input::discover::stamp;
use crate::lock;
use crate::model::{Map, Set};
use crate::redact::Content;

/// Writes a file's content. It may be called twice: to compare, and then to write.
pub type Render<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

#[derive(Clone, Copy, Default)]
pub struct Kept {
    pub size: u64,
    pub stamp: u64,
}

pub struct Site {
    pub root: PathBuf,
    /// Held locked, so that two builds take turns.
    manifest: File,
    old_manifest: String,
    listed: Set<String>,
    /// The files with our names that were there at the start.
    found: Set<String>,
    kept: Mutex<Map<String, Kept>>,
    written: AtomicUsize,
}

impl Site {
    pub fn open(root: &Path) -> Result<Self> {
        let failed = || format!("cannot write the site to {}", root.display());
        for name in TOP_FILES.into_iter().chain([MANIFEST]) {
            let path = root.join(name);
            // An empty manifest is one that another build has only just made.
            let is_foreign = |metadata: fs::Metadata| {
                !(has_our_mark(&path)
                    || metadata.is_file() && metadata.len() == 0 && root.join(MANIFEST).exists())
            };
            if path.symlink_metadata().is_ok_and(is_foreign)
                && (name != MANIFEST
                    || !has_our_mark(&root.join(TOP_FILES[0]))
                    || path.is_symlink())
            {
                return Err(not_ours(&path));
            }
        }
        fs::create_dir_all(root).with_context(failed)?;
        let mut manifest = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(root.join(MANIFEST))
            .with_context(failed)?;
        manifest
            .lock()
            .or_else(|error| {
                if error.kind() == io::ErrorKind::Unsupported {
                    Ok(())
                } else {
                    Err(error)
                }
            })
            .with_context(failed)?;
        let mut bytes = Vec::new();
        manifest.read_to_end(&mut bytes).with_context(failed)?;
        let old_manifest = String::from_utf8_lossy(&bytes).into_owned();
        let listed = old_manifest
            .lines()
            .filter(|path| is_our_name(path))
            .map(String::from)
            .collect();
        let found = survey(root).with_context(failed)?;
        Ok(Self {
            root: root.into(),
            manifest,
            old_manifest,
            listed,
            found,
            kept: Mutex::default(),
            written: AtomicUsize::new(0),
        })
    }

    /// The `--content` that the site was last built with.
    pub fn content(&self) -> Option<Content> {
        let (_, level) = self.old_manifest.lines().next()?.split_once("--content ")?;
        clap::ValueEnum::from_str(level, false).ok()
    }

    pub fn has(&self, path: &str) -> bool {
        self.found.contains(path)
    }

    /// The file as it is, if it has not changed since it had this stamp.
    pub fn unchanged(&self, path: &str, known_stamp: u64) -> Option<Kept> {
        let metadata = self.root.join(path).symlink_metadata().ok()?;
        (stamp(&metadata) == known_stamp).then_some(Kept {
            size: metadata.len(),
            stamp: known_stamp,
        })
    }

    pub fn keep(&self, path: String, kept: Kept) {
        lock(&self.kept).insert(path, kept);
    }

    pub fn put(&self, path: &str, content: &str) -> Result<()> {
        self.put_rendered(path, &|file| file.write_all(content.as_bytes()))
    }

    pub fn put_rendered(&self, path: &str, render: Render) -> Result<()> {
        // Two files with the same text make the same chunk.
        match lock(&self.kept).entry(path.into()) {
            Entry::Occupied(_) => return Ok(()),
            Entry::Vacant(entry) => entry.insert(Kept::default()),
        };
        let target = self.root.join(path);
        if !(self.has(path) && has_content(&target, render)) {
            // A damaged page or chunk has lost its mark, but its name is a hash that nobody else would choose.
            let is_ours = || has_our_mark(&target) || self.is_damaged(path);
            if self.has(path) && !is_ours() {
                return Err(not_ours(&target));
            }
            self.write(&target, self.has(path) || !path.contains('/'), render)
                .with_context(|| format!("cannot write {}", target.display()))?;
            self.written.fetch_add(1, Ordering::Relaxed);
        }
        self.note(path)
    }

    fn is_damaged(&self, path: &str) -> bool {
        let is_listed = self.listed.contains(path) && path.contains('/');
        self.root
            .join(path)
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_file() && (is_listed || metadata.len() == 0))
    }

    fn note(&self, path: &str) -> Result<()> {
        let metadata = self.root.join(path).symlink_metadata()?;
        self.keep(
            path.into(),
            Kept {
                size: metadata.len(),
                stamp: stamp(&metadata),
            },
        );
        Ok(())
    }

    /// A file that a reader could be looking at is written beside its place and then moved. Nothing links to a new one yet.
    fn write(&self, target: &Path, is_visible: bool, render: Render) -> io::Result<()> {
        let mut path = target.as_os_str().to_owned();
        path.push(if is_visible { TEMPORARY } else { "" });
        let file = File::create_new(&path).or_else(|_| {
            fs::create_dir_all(target.parent().unwrap_or(&self.root))?;
            File::create_new(&path)
        })?;
        let mut file = BufWriter::with_capacity(if is_visible { 256 << 10 } else { 0 }, file);
        let written = render(&mut file).and_then(|()| file.flush());
        drop(file);
        written
            .and_then(|()| {
                if is_visible {
                    fs::rename(&path, target)
                } else {
                    Ok(())
                }
            })
            .inspect_err(|_| drop(fs::remove_file(&path)))
    }

    /// Removes our files that this build did not make.
    pub fn prune(&mut self) -> Result<()> {
        let kept = lock(&self.kept);
        for path in self.found.iter().filter(|path| !kept.contains_key(*path)) {
            let target = self.root.join(path);
            if has_our_mark(&target)
                || target
                    .symlink_metadata()
                    .is_ok_and(|metadata| metadata.len() == 0)
            {
                fs::remove_file(&target)
                    .with_context(|| format!("cannot remove {}", target.display()))?;
                self.written.fetch_add(1, Ordering::Relaxed);
            }
        }
        if self.written.load(Ordering::Relaxed) > 0 {
            FOLDERS
                .iter()
                .for_each(|(folder, ..)| drop(fs::remove_dir(self.root.join(folder))));
        }
        self.listed.clear();
        Ok(())
    }

    pub fn write_manifest(&mut self, content: Content) -> Result<()> {
        let kept = lock(&self.kept);
        let mut paths: Vec<&str> = kept
            .keys()
            .chain(&self.listed)
            .map(String::as_str)
            .collect();
        paths.sort_unstable();
        paths.dedup();
        let text = format!(
            "{MANIFEST_MARK} with --content {}\n{}\n",
            content.name(),
            paths.join("\n")
        );
        if text != self.old_manifest {
            let written = self
                .manifest
                .rewind()
                .and_then(|()| self.manifest.write_all(text.as_bytes()));
            written
                .and_then(|()| self.manifest.set_len(text.len() as u64))
                .with_context(|| format!("cannot write {MANIFEST}"))?;
        }
        Ok(())
    }

    /// Leaves no trace of a site that was never built.
    pub fn abandon(self) {
        if self.old_manifest.is_empty() && self.found.is_empty() && self.written.into_inner() == 0 {
            drop(self.manifest);
            let _ =
                fs::remove_file(self.root.join(MANIFEST)).and_then(|()| fs::remove_dir(&self.root));
        }
    }

    pub fn kept(&self) -> std::sync::MutexGuard<'_, Map<String, Kept>> {
        lock(&self.kept)
    }

    /// How many files were written or removed.
    pub fn changes(&self) -> usize {
        self.written.load(Ordering::Relaxed)
    }
}

fn not_ours(path: &Path) -> anyhow::Error {
    anyhow::anyhow!(
        "{} was not written by tracesite, so it is not overwritten; move it, or choose another folder with -o",
        path.display()
    )
}

/// Lists the files that have our names, and removes the temporary ones of a build that was killed.
fn survey(root: &Path) -> Result<Set<String>> {
    let mut found = Set::default();
    for folder in FOLDERS.iter().map(|(folder, ..)| *folder).chain([""]) {
        let place = root.join(folder);
        match place.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() || folder.is_empty() => {}
            Ok(_) => bail!(
                "{} is a link or a file, where the site needs a folder",
                place.display()
            ),
            Err(_) => continue,
        }
        for entry in place.read_dir()? {
            let entry = entry?;
            let path = format!(
                "{folder}{}{}",
                if folder.is_empty() { "" } else { "/" },
                entry.file_name().to_string_lossy()
            );
            if is_our_name(&path) {
                found.insert(path);
            } else if path.strip_suffix(TEMPORARY).is_some_and(is_our_name) {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(found)
}

fn has_content(path: &Path, render: Render) -> bool {
    /// Fails at the first byte that differs from the file's.
    struct Comparer(BufReader<File>);

    impl Write for Comparer {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let old = self.0.fill_buf()?;
            let length = old.len().min(bytes.len());
            if old[..length] != bytes[..length] {
                return Err(io::ErrorKind::InvalidData.into());
            }
            self.0.consume(length);
            Ok(length)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let compare = || {
        let mut comparer = Comparer(BufReader::with_capacity(64 << 10, File::open(path)?));
        render(&mut comparer)?;
        io::Result::Ok(comparer.0.fill_buf()?.is_empty())
    };
    path.symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file())
        && compare().unwrap_or(false)
}
