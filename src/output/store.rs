//! Holds values outside memory, in one file that is only appended to. Each is named by the
//! hash of its bytes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::lock;
use crate::model::{Blob, Map, Set};

/// A value is not what was stored. The build starts again without its cache.
#[derive(Debug)]
pub struct Damaged;

impl std::fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("the cache was damaged while it was in use; run the command again")
    }
}

impl std::error::Error for Damaged {}

/// Where a value is in the file.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Extent {
    offset: u64,
    pub length: u64,
}

pub type Extents = Vec<(Blob, Extent)>;

/// What a store's file holds once nothing is pending.
pub struct Settled {
    /// Of the values that were asked for. One that could not be written has none.
    pub extents: Extents,
    pub file_length: u64,
}

const BUFFER_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Store(Mutex<Log>);

impl Store {
    /// `extents` are where earlier commands put their values in this file.
    pub fn in_file(file: Option<File>, extents: Extents) -> Self {
        let mut log = Log::default();
        if let Some(file) = &file
            && let Ok(metadata) = file.metadata()
        {
            log.file_length = metadata.len();
        }
        log.file = file;

        for (blob, extent) in extents {
            if extent.offset + extent.length <= log.file_length {
                log.extents.insert(blob, extent);
            }
        }
        Self(Mutex::new(log))
    }

    pub fn put(&self, value: &impl Serialize) -> Blob {
        let bytes = postcard::to_extend(value, Vec::with_capacity(4096))
            .expect("stored values have known lengths");
        self.put_bytes(&bytes)
    }

    pub fn put_bytes(&self, bytes: &[u8]) -> Blob {
        let blob = Blob(xxh3_64(bytes));
        let mut log = lock(&self.0);
        if !log.extents.contains_key(&blob) {
            log.append(blob, bytes);
        }
        blob
    }

    pub fn get<T: DeserializeOwned>(&self, blob: Blob) -> Result<T> {
        let bytes = self.get_bytes(blob)?;
        postcard::from_bytes(&bytes).map_err(|_| Damaged.into())
    }

    pub fn get_bytes(&self, blob: Blob) -> Result<Vec<u8>> {
        let bytes = lock(&self.0).read(blob);
        if let Some(bytes) = bytes
            && xxh3_64(&bytes) == blob.0
        {
            return Ok(bytes);
        }

        // Once it is forgotten, the value can be stored again.
        lock(&self.0).extents.remove(&blob);
        Err(Damaged.into())
    }

    pub fn has(&self, blob: Blob) -> bool {
        lock(&self.0).extents.contains_key(&blob)
    }

    /// Writes what is pending, and tells where these blobs are in the file.
    pub fn settle(&self, blobs: &Set<Blob>) -> Settled {
        let mut log = lock(&self.0);
        log.flush();

        let mut extents = Vec::new();
        for (&blob, &extent) in &log.extents {
            if blobs.contains(&blob) && extent.offset < log.file_length {
                extents.push((blob, extent));
            }
        }
        Settled {
            extents,
            file_length: log.file_length,
        }
    }
}

#[derive(Default)]
struct Log {
    file: Option<File>,
    file_length: u64,
    /// The bytes that come after the file's. With no file, or a full disk, they stay in memory.
    tail: Vec<u8>,
    extents: Map<Blob, Extent>,
}

impl Log {
    fn append(&mut self, blob: Blob, bytes: &[u8]) {
        // A tail that is already too long is one that could not be written.
        let is_stuck = self.tail.len() >= BUFFER_BYTES;

        let extent = Extent {
            offset: self.file_length + self.tail.len() as u64,
            length: bytes.len() as u64,
        };
        self.extents.insert(blob, extent);
        self.tail.extend_from_slice(bytes);
        if self.tail.len() >= BUFFER_BYTES && !is_stuck {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if let Some(file) = &mut self.file
            && file.seek(SeekFrom::Start(self.file_length)).is_ok()
            && file.write_all(&self.tail).is_ok()
        {
            self.file_length += self.tail.len() as u64;
            self.tail = Vec::new();
        }
    }

    fn read(&mut self, blob: Blob) -> Option<Vec<u8>> {
        let Extent { offset, length } = *self.extents.get(&blob)?;
        let length = length as usize;
        if offset >= self.file_length {
            let start = (offset - self.file_length) as usize;
            let bytes = self.tail.get(start..start + length)?;
            return Some(bytes.to_vec());
        }

        let file = self.file.as_mut()?;
        let mut bytes = vec![0; length];
        file.seek(SeekFrom::Start(offset)).ok()?;
        file.read_exact(&mut bytes).ok()?;
        Some(bytes)
    }
}
