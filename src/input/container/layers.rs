//! Takes off one layer of packing after another, until plain bytes or an archive are left.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::allowance::Allowance;
use super::frames::{Unframed, is_framed};
use super::shared_file::SharedFile;
use super::stream::{Stream, read_opening};

const DEEPEST: u32 = 4;

pub enum Opened<'a> {
    Stream(Stream<'a>),
    Archive(Archive),
}

impl<'a> Opened<'a> {
    /// For where an archive makes no sense.
    pub fn into_stream(self) -> io::Result<Stream<'a>> {
        match self {
            Self::Stream(stream) => Ok(stream),
            Self::Archive(_) => Err(io::Error::other("a ZIP archive")),
        }
    }
}

pub fn open(path: &Path, size: u64) -> io::Result<Opened<'_>> {
    let layer = Layer::outermost(size);
    let mut file = File::open(path)?;
    let opening = read_opening(&mut file)?;
    if Packing::of(&opening) == Some(Packing::Zip) {
        return Archive::in_file(file, layer.inner()).map(Opened::Archive);
    }
    let mut stream = Stream::new(opening, file);
    stream.path = Some(path);
    layer.open(stream)
}

pub fn open_bytes(mut bytes: &[u8]) -> io::Result<Opened<'_>> {
    let layer = Layer::outermost(bytes.len() as u64);
    let opening = read_opening(&mut bytes)?;
    layer.open(Stream::new(opening, bytes))
}

#[derive(PartialEq)]
enum Packing {
    Zstd,
    Gzip,
    Zip,
    Framed,
}

impl Packing {
    fn of(opening: &[u8]) -> Option<Self> {
        match opening {
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            // A skippable frame, which parallel compressors put first.
            [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'P', b'K', 3, 4, ..] => Some(Self::Zip),
            _ => is_framed(opening).then_some(Self::Framed),
        }
    }
}

/// How far into a file the unpacking has come.
struct Layer {
    depth: u32,
    allowance: Allowance,
}

impl Layer {
    fn outermost(size: u64) -> Self {
        Self {
            depth: 0,
            allowance: Allowance::for_size(size),
        }
    }

    fn inner(&self) -> Self {
        Self {
            depth: self.depth + 1,
            allowance: self.allowance.clone(),
        }
    }

    fn open<'a>(&self, mut stream: Stream<'a>) -> io::Result<Opened<'a>> {
        if self.depth > DEEPEST {
            return Err(io::Error::other(format!(
                "is packed more than the limit of {DEEPEST} layers deep"
            )));
        }
        match Packing::of(&stream.opening) {
            None => Ok(Opened::Stream(stream)),
            Some(Packing::Zstd) => self.inner().unpack(zstd::Decoder::new(stream.reader)?),
            Some(Packing::Gzip) => self.inner().unpack(MultiGzDecoder::new(stream.reader)),
            Some(Packing::Framed) => self.inner().unpack(Unframed::new(stream.reader)),
            Some(Packing::Zip) => {
                // A ZIP has its table of contents at its end.
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut stream.reader, &mut copy)?;
                Archive::in_file(copy, self.inner()).map(Opened::Archive)
            }
        }
    }

    fn unpack<'a>(&self, decoder: impl Read + 'a) -> io::Result<Opened<'a>> {
        let mut reader = self.allowance.limit(decoder);
        let opening = read_opening(&mut reader)?;
        let mut stream = Stream::new(opening, reader);
        stream.was_packed = true;
        self.open(stream)
    }
}

pub struct Archive {
    zip: ZipArchive<SharedFile>,
    /// That of its members.
    layer: Layer,
}

/// A file in an archive.
pub struct Member {
    /// With `/` between the parts.
    pub name: String,
    index: usize,
}

impl Archive {
    fn in_file(file: File, layer: Layer) -> io::Result<Self> {
        let zip = ZipArchive::new(SharedFile::new(file))?;
        Ok(Self { zip, layer })
    }

    /// In the order of their names. Where a name repeats, the last entry wins.
    pub fn members(&self) -> Vec<Member> {
        let mut by_name = BTreeMap::new();
        for index in 0..self.zip.len() {
            let Some(Ok(name)) = self.zip.name_for_index(index) else {
                continue;
            };
            let is_folder = name.ends_with('/');
            if !is_folder && !name.starts_with("__MACOSX/") {
                by_name.insert(name.replace('\\', "/"), index);
            }
        }
        by_name
            .into_iter()
            .map(|(name, index)| Member { name, index })
            .collect()
    }

    pub fn open<T>(
        &self,
        member: &Member,
        read: impl FnOnce(Opened) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut zip = self.zip.clone();
        let opened = self.layer.unpack(zip.by_index(member.index)?)?;
        read(opened)
    }
}
