//! Opens a file by its first bytes: plain, zstd, gzip or ZIP, and these inside each other.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use zip::ZipArchive;

const DEEPEST: u32 = 4;
/// A file may unpack to this much, or to `MOST_GROWTH` times its size if that is more.
const UNPACKED_BYTES: u64 = 1 << 30;
const MOST_GROWTH: u64 = 1000;

pub enum Opened<'a> {
    Stream(Stream<'a>),
    Archive(Archive),
}

pub struct Stream<'a> {
    /// The first bytes, which `reader` gives again.
    pub opening: Vec<u8>,
    pub reader: Box<dyn Read + 'a>,
    pub was_compressed: bool,
}

pub struct Archive {
    zip: ZipArchive<SharedFile>,
    depth: u32,
    allowance: Arc<AtomicU64>,
}

pub fn open(path: &Path, size: u64) -> io::Result<Opened<'static>> {
    let allowance = Arc::new(AtomicU64::new(
        UNPACKED_BYTES.max(size.saturating_mul(MOST_GROWTH)),
    ));
    let mut file = File::open(path)?;
    let opening = first_bytes(&mut file)?;
    if is_zip(&opening) {
        return Archive::in_file(file, 1, allowance);
    }
    unwrap(opening, Box::new(file), 0, allowance)
}

pub fn open_bytes(mut bytes: &[u8]) -> io::Result<Opened<'_>> {
    unwrap(
        first_bytes(&mut bytes)?,
        Box::new(bytes),
        0,
        Arc::new(AtomicU64::new(UNPACKED_BYTES)),
    )
}

fn first_bytes(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut opening = Vec::with_capacity(512);
    match reader.take(512).read_to_end(&mut opening) {
        // A short log whose last frame is torn still has its first records.
        Err(error) if opening.is_empty() || error.kind() != io::ErrorKind::UnexpectedEof => {
            Err(error)
        }
        _ => Ok(opening),
    }
}

fn is_zip(opening: &[u8]) -> bool {
    opening.starts_with(b"PK\x03\x04")
}

fn unwrap<'a>(
    opening: Vec<u8>,
    rest: Box<dyn Read + 'a>,
    depth: u32,
    left: Arc<AtomicU64>,
) -> io::Result<Opened<'a>> {
    if depth > DEEPEST {
        return Err(io::Error::other(format!(
            "is packed more than the limit of {DEEPEST} layers deep"
        )));
    }
    let mut reader = Cursor::new(opening.clone()).chain(rest);
    let decoder: Box<dyn Read> = match opening.as_slice() {
        // The second is a skippable frame, which parallel compressors put first.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::new(reader)?)
        }
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(reader)),
        _ if is_zip(&opening) => {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut reader, &mut copy)?;
            return Archive::in_file(copy, depth + 1, left);
        }
        _ => {
            return Ok(Opened::Stream(Stream {
                opening,
                reader: Box::new(reader),
                was_compressed: depth > 0,
            }));
        }
    };
    unpack(decoder, depth + 1, left)
}

fn unpack<'a>(decoder: impl Read + 'a, depth: u32, left: Arc<AtomicU64>) -> io::Result<Opened<'a>> {
    let mut reader = Limited {
        decoder,
        left: left.clone(),
    };
    unwrap(first_bytes(&mut reader)?, Box::new(reader), depth, left)
}

impl Archive {
    fn in_file(file: File, depth: u32, allowance: Arc<AtomicU64>) -> io::Result<Opened<'static>> {
        let zip = ZipArchive::new(SharedFile {
            file: Arc::new(Mutex::new(file)),
            position: 0,
        })?;
        Ok(Opened::Archive(Self {
            zip,
            depth,
            allowance,
        }))
    }

    /// The names of the files inside, sorted, each with its index. Where a name repeats, the last entry wins.
    pub fn members(&self) -> Vec<(String, usize)> {
        let names = (0..self.zip.len())
            .filter_map(|index| Some((self.zip.name_for_index(index)?.ok()?, index)));
        let files =
            names.filter(|(name, _)| !name.ends_with('/') && !name.starts_with("__MACOSX/"));
        let by_name: std::collections::BTreeMap<_, _> = files
            .map(|(name, i)| (name.replace('\\', "/"), i))
            .collect();
        by_name.into_iter().collect()
    }

    pub fn open<T>(&self, index: usize, read: impl FnOnce(Opened) -> T) -> io::Result<T> {
        let mut zip = self.zip.clone();
        Ok(read(unpack(
            zip.by_index(index)?,
            self.depth,
            self.allowance.clone(),
        )?))
    }
}

/// Stops a decompression bomb.
struct Limited<R> {
    decoder: R,
    left: Arc<AtomicU64>,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        let spend = |left: u64| left.checked_sub(count as u64);
        self.left
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend)
            .map(|_| count)
            .map_err(|_| {
                io::Error::other(format!(
                    "unpacks to more than the limit of 1 GiB and {MOST_GROWTH} times its size"
                ))
            })
    }
}

/// One open file with a position for each reader, so that an archive's members are read in parallel.
#[derive(Clone)]
struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl SharedFile {
    fn at_position<T>(&self, act: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = crate::lock(&self.file);
        file.seek(SeekFrom::Start(self.position))?;
        act(&mut file)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.at_position(|file| file.read(buffer))?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.at_position(|file| file.seek(to))?;
        Ok(self.position)
    }
}
