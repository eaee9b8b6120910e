//! The output folder. Files are replaced whole and only if they differ, and nothing is removed
//! until the new index is in place, so the site opens whenever a build stops.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result, bail};

use super::files::{self, Render, TEMPORARY};
use super::manifest::Manifest;
use super::ownership::{file_size, has_our_mark, is_empty_file};
use crate::input::discover::stamp;
use crate::layout::{FOLDERS, MANIFEST, TOP_FILES, is_site_name, is_top_file};
use crate::lock;
use crate::model::{Map, Set};
use crate::redact::Content;

/// A file that is part of the site as this build leaves it.
#[derive(Clone, Copy, Default)]
pub struct Kept {
    pub size: u64,
    pub stamp: u64,
    /// How often it was asked for.
    uses: u32,
}

pub struct Site {
    pub root: PathBuf,
    manifest: Manifest,
    /// The files in the manifest.
    listed: Set<String>,
    /// The files with our names that were there at the start.
    found: Set<String>,
    kept: Mutex<Map<String, Kept>>,
    /// How many files were written or removed.
    changes: AtomicUsize,
}

impl Site {
    pub fn open(root: &Path) -> Result<Self> {
        for name in TOP_FILES.into_iter().chain([MANIFEST]) {
            if is_in_the_way(root, name) {
                return Err(not_ours(&root.join(name)));
            }
        }
        Self::take_over(root)
            .with_context(|| format!("cannot write the site to {}", root.display()))
    }

    fn take_over(root: &Path) -> Result<Self> {
        fs::create_dir_all(root)?;
        let manifest = Manifest::open(&root.join(MANIFEST))?;
        Ok(Self {
            root: root.into(),
            listed: manifest.paths().map(String::from).collect(),
            found: survey(root)?,
            manifest,
            kept: Mutex::default(),
            changes: AtomicUsize::new(0),
        })
    }

    /// For a build that begins again: what it has written so far counts as found.
    pub fn start_afresh(&mut self) -> Result<()> {
        self.kept().clear();
        self.found = survey(&self.root)?;
        Ok(())
    }

    /// The `--content` that the site was last built with.
    pub fn content(&self) -> Option<Content> {
        self.manifest.content()
    }

    /// Whether the file was there at the start.
    pub fn has(&self, path: &str) -> bool {
        self.found.contains(path)
    }

    /// The file as it is now.
    pub fn look_at(&self, path: &str) -> std::io::Result<Kept> {
        let metadata = self.root.join(path).symlink_metadata()?;
        Ok(Kept {
            size: metadata.len(),
            stamp: stamp(&metadata),
            uses: 0,
        })
    }

    pub fn put(&self, path: &str, content: &str) -> Result<()> {
        self.put_rendered(path, &|file| file.write_all(content.as_bytes()))
    }

    pub fn put_rendered(&self, path: &str, render: Render) -> Result<()> {
        // Two files with the same text make the same chunk.
        if self.add_use(path) > 1 {
            return Ok(());
        }
        let is_up_to_date = self.has(path) && files::has_content(&self.root.join(path), render);
        if !is_up_to_date {
            self.write(path, render)?;
        }
        self.note(path, self.look_at(path)?);
        Ok(())
    }

    /// Makes a file that is there already a part of the site.
    pub fn keep(&self, path: &str, file: Kept) {
        self.add_use(path);
        self.note(path, file);
    }

    fn add_use(&self, path: &str) -> u32 {
        let mut kept = self.kept();
        let file = kept.entry(path.into()).or_default();
        file.uses += 1;
        file.uses
    }

    fn note(&self, path: &str, as_seen: Kept) {
        if let Some(file) = self.kept().get_mut(path) {
            file.size = as_seen.size;
            file.stamp = as_seen.stamp;
        }
    }

    /// Takes back one use of a file. If that was the last, a new file goes at once, and an old one
    /// when the pages that load it do.
    pub fn withdraw(&self, path: &str) -> Result<()> {
        let mut kept = self.kept();
        let Some(file) = kept.get_mut(path) else {
            return Ok(());
        };
        file.uses -= 1;
        if file.uses > 0 {
            return Ok(());
        }
        kept.remove(path);
        if !self.has(path) {
            let target = self.root.join(path);
            fs::remove_file(&target)
                .with_context(|| format!("cannot remove {}", target.display()))?;
        }
        Ok(())
    }

    fn write(&self, path: &str, render: Render) -> Result<()> {
        let target = self.root.join(path);
        if self.has(path) && !has_our_mark(&target) && !self.is_damaged(path) {
            return Err(not_ours(&target));
        }
        let written = if self.has(path) || is_top_file(path) {
            files::replace(&target, render)
        } else {
            files::create(&target, render)
        };
        written.with_context(|| format!("cannot write {}", target.display()))?;
        self.changes.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    /// A damaged page or chunk has lost its mark, but its name is a hash that nobody else would
    /// choose.
    fn is_damaged(&self, path: &str) -> bool {
        let has_our_hash = self.listed.contains(path) && !is_top_file(path);
        file_size(&self.root.join(path)).is_some_and(|size| has_our_hash || size == 0)
    }

    /// Removes our files that this build did not make.
    pub fn prune(&mut self) -> Result<()> {
        let kept = lock(&self.kept);
        for path in self.found.iter().filter(|path| !kept.contains_key(*path)) {
            let target = self.root.join(path);
            if has_our_mark(&target) || is_empty_file(&target) {
                fs::remove_file(&target)
                    .with_context(|| format!("cannot remove {}", target.display()))?;
                self.changes.fetch_add(1, Ordering::Relaxed);
            }
        }
        if self.changes() > 0 {
            for folder in FOLDERS {
                // This removes only an empty one.
                let _ = fs::remove_dir(self.root.join(folder.name));
            }
        }
        self.listed.clear();
        Ok(())
    }

    /// Lists what was kept, and what was listed before and has not been pruned.
    pub fn write_manifest(&mut self, content: Content) -> Result<()> {
        let kept = lock(&self.kept);
        let paths = kept.keys().chain(&self.listed).map(String::as_str);
        let written = self.manifest.write(content, paths.collect());
        written.with_context(|| format!("cannot write {MANIFEST}"))
    }

    /// Leaves no trace of a site that was never built.
    pub fn abandon(self) {
        if self.manifest.is_empty() && self.found.is_empty() && self.changes() == 0 {
            drop(self.manifest);
            let _ = fs::remove_file(self.root.join(MANIFEST));
            let _ = fs::remove_dir(&self.root);
        }
    }

    pub fn kept(&self) -> MutexGuard<'_, Map<String, Kept>> {
        lock(&self.kept)
    }

    pub fn changes(&self) -> usize {
        self.changes.load(Ordering::Relaxed)
    }
}

/// Whether someone else's file has the name of one at the top of a site.
fn is_in_the_way(root: &Path, name: &str) -> bool {
    let path = root.join(name);
    if path.symlink_metadata().is_err() || has_our_mark(&path) {
        return false;
    }
    // An empty manifest is one that another build has only just made.
    if is_empty_file(&path) && root.join(MANIFEST).exists() {
        return false;
    }
    let is_edited_manifest = name == MANIFEST && has_our_mark(&root.join("index.html"));
    !is_edited_manifest || path.is_symlink()
}

fn not_ours(path: &Path) -> anyhow::Error {
    anyhow::anyhow!(
        "{} was not written by tracesite, so it is not overwritten; \
         move it, or choose another folder with -o",
        path.display()
    )
}

/// Lists the files that have our names, and removes the temporary ones of a build that was killed.
fn survey(root: &Path) -> Result<Set<String>> {
    let mut found = Set::default();
    survey_folder(root, "", &mut found)?;
    for folder in FOLDERS {
        let place = root.join(folder.name);
        let Ok(metadata) = place.symlink_metadata() else {
            continue;
        };
        if !metadata.is_dir() {
            bail!(
                "{} is a link or a file, where the site needs a folder",
                place.display()
            );
        }
        survey_folder(&place, &format!("{}/", folder.name), &mut found)?;
    }
    Ok(found)
}

fn survey_folder(place: &Path, prefix: &str, found: &mut Set<String>) -> Result<()> {
    for entry in place.read_dir()? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if is_site_name(&path) {
            found.insert(path);
        } else if path.strip_suffix(TEMPORARY).is_some_and(is_site_name) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
