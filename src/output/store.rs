//! Holds values outside memory, in one file that is only appended to. Each is named by the hash of its bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::lock;
use crate::model::{Blob, Map};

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

#[derive(Clone)]
enum Place {
    Filed(Extent),
    /// Where there is no file, or the disk is full.
    Held(Arc<Vec<u8>>),
}

#[derive(Default)]
pub struct Store {
    file: Option<Mutex<File>>,
    places: Mutex<Map<Blob, Place>>,
}

impl Store {
    pub fn in_file(file: Option<File>, extents: Vec<(Blob, Extent)>) -> Self {
        let places =
            extents.into_iter().filter(|_| file.is_some()).map(|(blob, extent)| (blob, Place::Filed(extent))).collect();
        Self { file: file.map(Mutex::new), places: Mutex::new(places) }
    }

    pub fn put(&self, value: &impl Serialize) -> Blob {
        self.put_bytes(postcard::to_stdvec(value).expect("stored values have known lengths"))
    }

    pub fn put_bytes(&self, bytes: Vec<u8>) -> Blob {
        let blob = Blob(xxh3_64(&bytes));
        if !lock(&self.places).contains_key(&blob) {
            let append = |file: &Mutex<File>| {
                let mut file = lock(file);
                let offset = file.seek(SeekFrom::End(0)).ok()?;
                file.write_all(&bytes).ok().map(|()| Place::Filed((offset, bytes.len() as u64)))
            };
            let place = self.file.as_ref().and_then(append).unwrap_or_else(|| Place::Held(Arc::new(bytes)));
            lock(&self.places).insert(blob, place);
        }
        blob
    }

    pub fn get<T: DeserializeOwned>(&self, blob: Blob) -> Result<T> {
        Ok(postcard::from_bytes(&self.get_bytes(blob)?).map_err(|_| Damaged)?)
    }

    pub fn get_bytes(&self, blob: Blob) -> Result<Arc<Vec<u8>>> {
        let place = lock(&self.places).get(&blob).cloned();
        let bytes = match (place, &self.file) {
            (Some(Place::Held(bytes)), _) => return Ok(bytes),
            (Some(Place::Filed(extent)), Some(file)) => read(&mut lock(file), extent).ok(),
            _ => None,
        };
        let intact = bytes.filter(|bytes| xxh3_64(bytes) == blob.0);
        if intact.is_none() {
            lock(&self.places).remove(&blob);
        }
        Ok(Arc::new(intact.ok_or(Damaged)?))
    }

    pub fn extent(&self, blob: Blob) -> Option<Extent> {
        if let Place::Filed(extent) = lock(&self.places).get(&blob)? { Some(*extent) } else { None }
    }

    pub fn file_size(&self) -> u64 {
        self.file.as_ref().and_then(|file| lock(file).metadata().ok()).map_or(0, |metadata| metadata.len())
    }
}

fn read(file: &mut File, (offset, length): Extent) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}
