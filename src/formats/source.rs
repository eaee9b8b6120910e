//! A file to be read, wherever it lies: on disk, or in an archive.

use std::io;

use super::reading::{LogFile, Reading};
use crate::input::container::{self, Archive, Member, Opened};
use crate::input::discover::InputFile;

pub struct Source<'a> {
    pub file: LogFile<'a>,
    place: Place<'a>,
}

enum Place<'a> {
    Disk(&'a InputFile),
    Archive(&'a Archive, &'a Member),
}

impl<'a> Source<'a> {
    pub fn on_disk(input: &'a InputFile, reading: &'a Reading<'a>) -> Self {
        Self {
            file: LogFile::new(&input.name, reading),
            place: Place::Disk(input),
        }
    }

    pub fn in_archive(outer: &LogFile<'a>, archive: &'a Archive, member: &'a Member) -> Self {
        Self {
            file: outer.member(&member.name),
            place: Place::Archive(archive, member),
        }
    }

    pub fn open<T>(&self, read: impl FnOnce(Opened) -> io::Result<T>) -> io::Result<T> {
        match self.place {
            Place::Disk(input) => read(container::open(&input.path, input.size)?),
            Place::Archive(archive, member) => archive.open(member, read),
        }
    }
}
