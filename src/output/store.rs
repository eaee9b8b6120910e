//! Holds values outside memory, in one file that is only appended to. Each is named by the hash of its bytes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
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

/// An offset and a length.
pub type Extent = (u64, u64);

const BUFFER_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Store(Mutex<Log>);

#[derive(Default)]
struct Log {
    file: Option<File>,
    /// The length of the file, and the bytes that come after it. With no file, or a full disk, these stay in memory.
    filed: u64,
    tail: Vec<u8>,
    extents: Map<Blob, Extent>,
}

impl Log {
    fn flush(&mut self) {
        let append = |file: &mut File| {
            file.seek(SeekFrom::Start(self.filed))
                .and_then(|_| file.write_all(&self.tail))
        };
        if let Some(Ok(())) = self.file.as_mut().map(append) {
            self.filed += std::mem::take(&mut self.tail).len() as u64;
        }
    }

    fn read(&mut self, blob: Blob) -> Option<Vec<u8>> {
        let (offset, length) = *self.extents.get(&blob)?;
        if let Some(start) = offset.checked_sub(self.filed) {
            return Some(
                self.tail
                    .get(start as usize..)?
                    .get(..length as usize)?
                    .to_vec(),
            );
        }
        let (file, mut bytes) = (self.file.as_mut()?, vec![0; length as usize]);
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(&mut bytes))
            .ok()
            .map(|()| bytes)
    }
}

impl Store {
    pub fn in_file(file: Option<File>, extents: Vec<(Blob, Extent)>) -> Self {
        let filed = file
            .as_ref()
            .and_then(|file| file.metadata().ok())
            .map_or(0, |metadata| metadata.len());
        let extents = extents
            .into_iter()
            .filter(|(_, (offset, length))| offset + length <= filed)
            .collect();
        Self(Mutex::new(Log {
            file,
            filed,
            tail: Vec::new(),
            extents,
        }))
    }

    pub fn put(&self, value: &impl Serialize) -> Blob {
        self.put_bytes(
            &postcard::to_extend(value, Vec::with_capacity(4096))
                .expect("stored values have known lengths"),
        )
    }

    pub fn put_bytes(&self, bytes: &[u8]) -> Blob {
        let (blob, mut log) = (Blob(xxh3_64(bytes)), lock(&self.0));
        if !log.extents.contains_key(&blob) {
            let (before, offset) = (log.tail.len(), log.filed + log.tail.len() as u64);
            log.extents.insert(blob, (offset, bytes.len() as u64));
            log.tail.extend_from_slice(bytes);
            // A tail that is already too long is one that could not be written.
            if before < BUFFER_BYTES && log.tail.len() >= BUFFER_BYTES {
                log.flush();
            }
        }
        blob
    }

    pub fn get<T: DeserializeOwned>(&self, blob: Blob) -> Result<T> {
        Ok(postcard::from_bytes(&self.get_bytes(blob)?).map_err(|_| Damaged)?)
    }

    pub fn get_bytes(&self, blob: Blob) -> Result<Vec<u8>> {
        let bytes = lock(&self.0).read(blob);
        let intact = bytes.filter(|bytes| xxh3_64(bytes) == blob.0);
        if intact.is_none() {
            lock(&self.0).extents.remove(&blob);
        }
        Ok(intact.ok_or(Damaged)?)
    }

    pub fn has(&self, blob: Blob) -> bool {
        lock(&self.0).extents.contains_key(&blob)
    }

    /// Writes what is pending. Returns where these blobs are in the file, and the file's length.
    pub fn settle(&self, blobs: &Set<Blob>) -> (Vec<(Blob, Extent)>, u64) {
        let mut log = lock(&self.0);
        log.flush();
        let filed = log
            .extents
            .iter()
            .filter(|(blob, (offset, _))| blobs.contains(blob) && *offset < log.filed);
        (
            filed.map(|(blob, extent)| (*blob, *extent)).collect(),
            log.filed,
        )
    }
}
