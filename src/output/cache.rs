//! What makes builds incremental. Each job of a build (read a file, write a page) is remembered by
//! a hash of its inputs, with its result and the site files that it wrote. It is skipped while
//! those files are untouched.
//!
//! The cache holds only what the last build used. Whatever goes wrong with it only costs time.

use std::cell::LazyCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cache_folder::{self, INDEX, NEW_STORE, STORE, seal, unseal};
use super::files::Render;
use super::site::Site;
use super::store::{Extents, Store};
use crate::archive::chunk;
use crate::layout;
use crate::lock;
use crate::model::{Blob, ChunkName, Map, Set};

/// A store is written anew once it has this much more than twice what is in use.
const SLACK_BYTES: u64 = 1 << 20;

/// What one job made.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Entry {
    result: Blob,
    blobs: Vec<Blob>,
    files: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// A hash of the settings that decide what text is kept. If it changes, nothing old may stay.
    settings: u64,
    entries: Map<u64, Entry>,
    extents: Extents,
    /// Of the site's files.
    stamps: Map<String, u64>,
}

#[derive(Default)]
pub struct Cache<'s> {
    pub store: Store,
    site: Option<&'s Site>,
    /// `None` if nothing is remembered.
    folder: Option<PathBuf>,
    old: Index,
    used: Mutex<Map<u64, Entry>>,
    has_new: AtomicBool,
    /// The store has something that is not to stay on disk.
    needs_purge: AtomicBool,
}

impl<'s> Cache<'s> {
    /// Remembers nothing. With no site, the chunks that jobs write go to the store.
    pub fn forgetful(site: Option<&'s Site>) -> Self {
        Self {
            store: Store::in_file(tempfile::tempfile().ok(), Vec::new()),
            site,
            ..Self::default()
        }
    }

    /// The site's lock also guards its cache.
    pub fn open(site: &'s Site, settings: u64) -> Self {
        Self::try_open(site, settings).unwrap_or_else(|| Self::forgetful(Some(site)))
    }

    fn try_open(site: &'s Site, settings: u64) -> Option<Self> {
        let folder = cache_folder::of_site(&site.root)?;
        let old = read_index(&folder).filter(|index| index.settings == settings);
        if old.is_none() {
            let _ = fs::remove_file(folder.join(INDEX));
        }
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(old.is_none())
            .open(folder.join(STORE))
            .ok()?;
        let mut old = old.unwrap_or_default();
        old.settings = settings;
        Some(Self {
            store: Store::in_file(Some(file), std::mem::take(&mut old.extents)),
            site: Some(site),
            folder: Some(folder),
            old,
            ..Self::default()
        })
    }

    /// Makes the next build of this site start afresh.
    pub fn discard(site: &Site) {
        if let Some(folder) = cache_folder::of_site(&site.root) {
            let _ = fs::remove_file(folder.join(INDEX));
        }
    }

    /// Keeps these files in the site if they are all as the last build left them.
    fn keep_if_untouched(&self, paths: &[String]) -> bool {
        let Some(site) = self.site else {
            return false;
        };
        let mut files = Vec::with_capacity(paths.len());
        for path in paths {
            let Some(&stamp) = self.old.stamps.get(path) else {
                return false;
            };
            match site.look_at(path) {
                Ok(file) if file.stamp == stamp => files.push((path, file)),
                _ => return false,
            }
        }
        for (path, file) in files {
            site.keep(path, file);
        }
        true
    }

    pub fn recall<T: DeserializeOwned>(&self, key: u64) -> Option<T> {
        let entry = self.old.entries.get(&key)?;
        if !entry.blobs.iter().all(|&blob| self.store.has(blob)) {
            return None;
        }
        let result = self.store.get(entry.result).ok()?;
        if !self.keep_if_untouched(&entry.files) {
            return None;
        }
        lock(&self.used).insert(key, entry.clone());
        Some(result)
    }

    /// Does a job, and remembers it if it has a key.
    pub fn run<T: Serialize>(
        &self,
        key: Option<u64>,
        work: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<T> {
        let job = Job {
            cache: self,
            made: Mutex::default(),
            fault: Mutex::default(),
        };
        let result = work(&job)?;
        if let Some(fault) = lock(&job.fault).take() {
            return Err(fault);
        }
        if let Some(key) = key {
            let mut entry = std::mem::take(&mut *lock(&job.made));
            if self.folder.is_some() {
                entry.result = self.store.put(&result);
            }
            lock(&self.used).insert(key, entry);
            self.has_new.store(true, Ordering::Relaxed);
        }
        Ok(result)
    }

    /// Does a job of this build again, and takes out of the site what only its first run wrote.
    pub fn redo<T: Serialize>(&self, key: u64, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        let first = lock(&self.used).remove(&key).unwrap_or_default();
        let result = self.run(Some(key), work)?;
        if let Some(site) = self.site {
            for path in &first.files {
                site.withdraw(path)?;
            }
        }
        Ok(result)
    }

    /// Leaves nothing in the store but what this build has used in the end.
    pub fn purge(&self) {
        self.needs_purge.store(true, Ordering::Relaxed);
    }

    /// Makes the next build do a job again.
    pub fn forget(&self, key: u64) {
        lock(&self.used).remove(&key);
    }

    /// The result of a job, which is done only if it is not remembered.
    pub fn memo<T: Serialize + DeserializeOwned>(
        &self,
        key: u64,
        work: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<T> {
        match self.recall(key) {
            Some(result) => Ok(result),
            None => self.run(Some(key), work),
        }
    }

    /// The content of a chunk that a job has written.
    pub fn read_chunk(&self, name: ChunkName) -> Result<String> {
        let Some(site) = self.site else {
            return Ok(String::from_utf8(self.store.get_bytes(Blob(name.0))?)?);
        };
        let path = site.root.join(layout::chunk(name));
        let failed = || format!("cannot read {} back", path.display());
        chunk::unpack(name, &fs::read(&path).with_context(failed)?).with_context(failed)
    }

    pub fn save(self) {
        let (Some(site), Some(folder)) = (self.site, self.folder) else {
            return;
        };
        let entries = std::mem::take(&mut *lock(&self.used));
        if !self.has_new.into_inner() && entries.len() == self.old.entries.len() {
            return;
        }
        let mut live = Set::default();
        for entry in entries.values() {
            live.insert(entry.result);
            live.extend(&entry.blobs);
        }
        let kept = site.kept();
        let stamps = kept.iter().map(|(path, file)| (path.clone(), file.stamp));
        let index = Index {
            settings: self.old.settings,
            entries,
            extents: close_store(self.store, &live, &folder, self.needs_purge.into_inner()),
            stamps: stamps.collect(),
        };
        let _ = fs::write(folder.join(INDEX), seal(&index));
    }
}

fn read_index(folder: &Path) -> Option<Index> {
    unseal(&fs::read(folder.join(INDEX)).ok()?)
}

/// Returns where the live blobs are in the store's file, which is written anew if it is mostly
/// dead or has to be purged.
fn close_store(store: Store, live: &Set<Blob>, folder: &Path, needs_purge: bool) -> Extents {
    let settled = store.settle(live);
    let live_bytes: u64 = settled
        .extents
        .iter()
        .map(|(_, extent)| extent.length)
        .sum();
    if !needs_purge && settled.file_length <= 2 * live_bytes + SLACK_BYTES {
        return settled.extents;
    }

    let compact = Store::in_file(File::create(folder.join(NEW_STORE)).ok(), Vec::new());
    for &blob in live {
        if let Ok(bytes) = store.get_bytes(blob) {
            compact.put_bytes(&bytes);
        }
    }
    let extents = compact.settle(live).extents;

    // Windows does not rename an open file.
    drop(compact);
    drop(store);
    let _ = fs::rename(folder.join(NEW_STORE), folder.join(STORE));
    extents
}

/// Notes what one job stores and writes.
pub struct Job<'c> {
    cache: &'c Cache<'c>,
    made: Mutex<Entry>,
    /// The first write that failed, and so fails the job.
    fault: Mutex<Option<anyhow::Error>>,
}

impl Job<'_> {
    pub fn store(&self, value: &impl Serialize) -> Blob {
        let blob = self.cache.store.put(value);
        lock(&self.made).blobs.push(blob);
        blob
    }

    pub fn write_rendered(&self, path: String, render: Render) {
        if let Some(site) = self.cache.site
            && let Err(error) = site.put_rendered(&path, render)
        {
            lock(&self.fault).get_or_insert(error);
        }
        lock(&self.made).files.push(path);
    }

    pub fn write(&self, path: String, content: &str) {
        self.write_rendered(path, &|file| file.write_all(content.as_bytes()));
    }

    /// Writes a file that is named by its content. One that is there already need not even be
    /// rendered.
    pub fn write_once(&self, path: String, render: Render) {
        if self.cache.keep_if_untouched(std::slice::from_ref(&path)) {
            lock(&self.made).files.push(path);
        } else {
            self.write_rendered(path, render);
        }
    }

    pub fn write_chunk(&self, name: ChunkName, content: &str) {
        if self.cache.site.is_none() {
            self.cache.store.put_bytes(content.as_bytes());
            return;
        }
        let script = LazyCell::new(|| chunk::script(&name.to_string(), content));
        self.write_once(layout::chunk(name), &|file| {
            file.write_all(script.as_bytes())
        });
    }
}
