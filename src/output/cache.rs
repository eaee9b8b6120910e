//! What makes builds incremental. Each job of a build (read a file, write a page) is remembered by a hash of its
//! inputs, with its result and the site files that it wrote. It is skipped while those files are untouched.
//!
//! The cache lives in the user's cache folder, one for each site, and holds only what the last build used. Whatever
//! goes wrong with it only costs time.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::site::{Render, Site};
use super::store::{Extent, Store};
use crate::lock;
use crate::model::{Blob, Map, Set, hash};
use crate::payload::{chunk, links};

const UNUSED_FOR: Duration = Duration::from_secs(30 * 86_400);
const MOST_SITES: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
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
    extents: Vec<(Blob, Extent)>,
    stamps: Map<String, u64>,
}

#[derive(Default)]
pub struct Cache<'s> {
    pub store: Store,
    site: Option<&'s Site>,
    folder: Option<PathBuf>,
    old: Index,
    used: Mutex<Map<u64, Entry>>,
    has_new: AtomicBool,
}

/// Notes what one job stores and writes.
pub struct Job<'c> {
    cache: &'c Cache<'c>,
    blobs: Mutex<Vec<Blob>>,
    files: Mutex<Vec<String>>,
    fault: Mutex<Option<anyhow::Error>>,
}

/// Where all of this user's caches are.
pub fn home() -> Option<PathBuf> {
    std::env::var_os("TRACESITE_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("tracesite")))
}

impl<'s> Cache<'s> {
    /// Writes to a site, and remembers nothing.
    pub fn forgetful(site: Option<&'s Site>) -> Self {
        Self {
            site,
            ..Self::default()
        }
    }

    /// The site's lock also guards its cache.
    pub fn open(site: &'s Site, settings: u64, start_afresh: bool) -> Self {
        let folder = make_folder(&site.root);
        let read = |folder: &PathBuf| unseal::<Index>(&fs::read(folder.join("index")).ok()?);
        let old = folder
            .as_ref()
            .and_then(read)
            .filter(|index| index.settings == settings && !start_afresh);
        if let Some(folder) = folder.as_ref().filter(|_| old.is_none()) {
            let _ = fs::remove_file(folder.join("index"));
        }
        let open = |folder: &PathBuf| {
            File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(old.is_none())
                .open(folder.join("store"))
                .ok()
        };
        let (file, mut old) = (
            folder.as_ref().and_then(open),
            old.unwrap_or(Index {
                settings,
                ..Index::default()
            }),
        );
        let folder = folder.filter(|_| file.is_some());
        let store = Store::in_file(
            file.or_else(|| tempfile::tempfile().ok()),
            std::mem::take(&mut old.extents)
                .into_iter()
                .filter(|_| folder.is_some())
                .collect(),
        );
        Self {
            store,
            site: Some(site),
            folder,
            old,
            ..Self::default()
        }
    }

    /// Keeps these files if they are all as the last build left them.
    fn keep(&self, paths: &[String]) -> Option<()> {
        let unchanged = |path: &String| self.site?.unchanged(path, *self.old.stamps.get(path)?);
        let files: Vec<_> = paths.iter().map(unchanged).collect::<Option<_>>()?;
        self.site.into_iter().for_each(|site| {
            paths
                .iter()
                .zip(&files)
                .for_each(|(path, kept)| site.keep(path.clone(), *kept))
        });
        Some(())
    }

    pub fn recall<T: DeserializeOwned>(&self, key: u64) -> Option<T> {
        let entry = self
            .old
            .entries
            .get(&key)
            .filter(|entry| entry.blobs.iter().all(|&blob| self.store.has(blob)))?;
        let result = self.store.get(entry.result).ok()?;
        self.keep(&entry.files)?;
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
            blobs: Mutex::default(),
            files: Mutex::default(),
            fault: Mutex::default(),
        };
        let result = work(&job)?;
        lock(&job.fault).take().map_or(Ok(()), Err)?;
        if let Some(key) = key.filter(|_| self.folder.is_some()) {
            let (blobs, files) = (
                std::mem::take(&mut *lock(&job.blobs)),
                std::mem::take(&mut *lock(&job.files)),
            );
            let entry = Entry {
                result: self.store.put(&result),
                blobs,
                files,
            };
            lock(&self.used).insert(key, entry);
            self.has_new.store(true, Ordering::Relaxed);
        }
        Ok(result)
    }

    pub fn memo<T: Serialize + DeserializeOwned>(
        &self,
        key: u64,
        work: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<T> {
        self.recall(key)
            .map_or_else(|| self.run(Some(key), work), Ok)
    }

    pub fn save(self) {
        let (Some(site), Some(folder)) = (self.site, &self.folder) else {
            return;
        };
        let entries = std::mem::take(&mut *lock(&self.used));
        if !self.has_new.load(Ordering::Relaxed) && entries.len() == self.old.entries.len() {
            return;
        }
        let live: Set<Blob> = entries
            .values()
            .flat_map(|entry| entry.blobs.iter().copied().chain([entry.result]))
            .collect();
        let (extents, length) = self.store.settle(&live);
        let mut index = Index {
            settings: self.old.settings,
            entries,
            extents,
            stamps: Map::default(),
        };
        if length
            > 2 * index
                .extents
                .iter()
                .map(|(_, (_, length))| length)
                .sum::<u64>()
                + (1 << 20)
        {
            let compact = Store::in_file(File::create(folder.join("store.new")).ok(), Vec::new());
            for bytes in live
                .iter()
                .filter_map(|&blob| self.store.get_bytes(blob).ok())
            {
                compact.put_bytes(&bytes);
            }
            index.extents = compact.settle(&live).0;
            drop((compact, self.store));
            let _ = fs::rename(folder.join("store.new"), folder.join("store"));
        }
        index.stamps = site
            .kept()
            .iter()
            .map(|(path, kept)| (path.clone(), kept.stamp))
            .collect();
        let _ = fs::write(folder.join("index"), seal(&index));
    }
}

impl Job<'_> {
    pub fn has_site(&self) -> bool {
        self.cache.site.is_some()
    }

    pub fn stash(&self, value: &impl Serialize) -> Blob {
        let blob = self.cache.store.put(value);
        lock(&self.blobs).push(blob);
        blob
    }

    /// Writes a file of the site. If that fails, so does the job.
    pub fn write_rendered(&self, path: String, render: Render) {
        if let Some(Err(error)) = self.cache.site.map(|site| site.put_rendered(&path, render)) {
            lock(&self.fault).get_or_insert(error);
        }
        lock(&self.files).push(path);
    }

    pub fn write(&self, path: String, content: &str) {
        self.write_rendered(path, &|file| file.write_all(content.as_bytes()));
    }

    /// A chunk is named by its content, so one that is already there need not even be compressed.
    pub fn write_chunk(&self, name: u64, content: &str) {
        let path = links::chunk(name);
        match self.cache.keep(std::slice::from_ref(&path)) {
            Some(()) => lock(&self.files).push(path),
            None => self.write(path, &chunk::script(&format!("{name:016x}"), content)),
        }
    }
}

/// A value's bytes with their checksum.
pub fn seal(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_stdvec(value).unwrap_or_default();
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

pub fn unseal<T: DeserializeOwned>(sealed: &[u8]) -> Option<T> {
    let (bytes, checksum) = sealed.split_last_chunk()?;
    (xxh3_64(bytes).to_le_bytes() == *checksum).then(|| postcard::from_bytes(bytes).ok())?
}

pub fn make_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// The site's own cache folder.
fn make_folder(site: &Path) -> Option<PathBuf> {
    let (home, site) = (home()?, site.canonicalize().ok()?);
    let folder = home.join(format!(
        "{:016x}",
        hash(site.as_os_str().as_encoded_bytes())
    ));
    if !folder.join("site").exists() {
        evict(&home);
        make_private_folder(&folder).ok()?;
        fs::write(folder.join("site"), site.to_string_lossy().as_bytes()).ok()?;
    }
    Some(folder)
}

/// Removes the caches of sites that are gone or long unchanged, and the oldest of too many.
fn evict(home: &Path) {
    let survey = |entry: fs::DirEntry| {
        let folder = Some(entry.path()).filter(|_| entry.file_name().len() == 16)?;
        let site = fs::read_to_string(folder.join("site"))
            .ok()
            .filter(|site| !site.is_empty())?;
        let age = folder
            .join("store")
            .metadata()
            .ok()?
            .modified()
            .ok()?
            .elapsed()
            .unwrap_or_default();
        Some((
            if Path::new(&site).exists() {
                age
            } else {
                Duration::MAX
            },
            folder,
        ))
    };
    let mut caches: Vec<_> = home
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(survey)
        .collect();
    caches.sort();
    for (_, (_, folder)) in caches
        .iter()
        .enumerate()
        .filter(|(rank, (age, _))| *rank + 1 >= MOST_SITES || *age > UNUSED_FOR)
    {
        ["index", "store", "store.new", "site"]
            .iter()
            .for_each(|file| drop(fs::remove_file(folder.join(file))));
        let _ = fs::remove_dir(folder);
    }
}
