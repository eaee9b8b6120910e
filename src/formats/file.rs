//! Takes one file from its container to the reader of its format.

use std::io;

use super::format::{ArchiveFormat, BytesFormat, FileFormat, Format, RecordsFormat};
use super::members::Members;
use super::reading::{LogFile, Reading};
use super::recorder::Recorder;
use super::shape::{self, Shape};
use super::{outcome, sites, unrecognised};
use crate::archive::Contents;
use crate::input::container::{self, Archive, Opened, Stream};
use crate::input::discover::InputFile;
use crate::input::json::{Damage, Json};

pub fn read_input(input: &InputFile, formats: &[Format], reading: &Reading) -> Contents {
    if input.is_site {
        return sites::read_folder(input, reading);
    }
    let file = LogFile::new(&input.name, reading);
    let opened = container::open(&input.path, input.size);
    file.unless_failed(opened.and_then(|opened| read(&file, opened, formats)))
}

pub fn read_bytes(name: &str, bytes: &[u8], formats: &[Format], reading: &Reading) -> Contents {
    let file = LogFile::new(name, reading);
    let opened = container::open_bytes(bytes);
    file.unless_failed(opened.and_then(|opened| read(&file, opened, formats)))
}

fn read(file: &LogFile, opened: Opened, formats: &[Format]) -> io::Result<Contents> {
    let stream = match opened {
        Opened::Archive(archive) => return Ok(read_archive(file, &archive, formats)),
        Opened::Stream(stream) => stream,
    };
    for format in formats {
        match format {
            Format::Bytes(format) if (format.recognise)(&stream.opening) => {
                return Ok(read_binary(file, stream, format));
            }
            Format::File(format) if (format.recognise)(&stream.opening) => {
                return read_on_disk(file, stream, format);
            }
            _ => {}
        }
    }
    Ok(read_json(file, stream, formats))
}

fn read_json(file: &LogFile, stream: Stream, formats: &[Format]) -> Contents {
    let mut json = Json::new(stream.reader);
    match shape::recognise(&mut json, |shape| format_of_shape(shape, formats)) {
        Ok(format) => outcome::of_records(file, format.name, &mut json, format.read),
        Err(survey) => {
            let named_as = archive_named_as(file, formats).map(|format| format.description);
            unrecognised::explain(file, &mut json, &survey, stream.was_packed, named_as)
        }
    }
}

fn read_binary(file: &LogFile, mut stream: Stream, format: &BytesFormat) -> Contents {
    let mut recorder = Recorder::new(file, format.name);
    let damage = (format.read)(&mut *stream.reader, &mut recorder);
    outcome::conclude(file, recorder, &damage, format.unit)
}

fn read_on_disk(file: &LogFile, stream: Stream, format: &FileFormat) -> io::Result<Contents> {
    let on_disk = stream.on_disk()?;
    let mut recorder = Recorder::new(file, format.name);
    let mut damage = Damage::default();
    if let Err(error) = (format.read)(on_disk.path(), &mut recorder) {
        damage.refusal = Some(format!("{error:#}"));
    }
    Ok(outcome::conclude(file, recorder, &damage, "record"))
}

fn read_archive(file: &LogFile, archive: &Archive, formats: &[Format]) -> Contents {
    let mut listed = archive.members();
    let sites = sites::take_zipped(&mut listed);
    let mut contents = sites::read_zipped(file, archive, &sites);

    let members = Members::new(file, archive, &listed);
    let logs = match format_of_archive(&members, formats) {
        Some(format) => (format.read)(&members),
        None => members.read_each(|member, opened| read(member, opened, formats)),
    };
    if sites.is_empty() && says_nothing(&logs) {
        return file.skipped("an archive with no trace");
    }
    contents.absorb(logs);
    contents
}

/// Every file that is read gives a fragment, a problem, or a reason for skipping it.
fn says_nothing(contents: &Contents) -> bool {
    let notices = &contents.notices;
    contents.fragments.is_empty() && notices.problems.is_empty() && notices.skipped.is_empty()
}

fn format_of_shape<'f>(shape: &Shape, formats: &'f [Format]) -> Option<&'f RecordsFormat> {
    formats.iter().find_map(|format| match format {
        Format::Records(format) if (format.recognise)(shape) => Some(format),
        _ => None,
    })
}

fn format_of_archive<'f>(members: &Members, formats: &'f [Format]) -> Option<&'f ArchiveFormat> {
    formats.iter().find_map(|format| match format {
        Format::Archive(format) if (format.recognise)(members) => Some(format),
        _ => None,
    })
}

/// The kind of archive that the file's name promises.
fn archive_named_as<'f>(file: &LogFile, formats: &'f [Format]) -> Option<&'f ArchiveFormat> {
    let name = file.name.to_ascii_lowercase();
    formats.iter().find_map(|format| match format {
        Format::Archive(format) if name.ends_with(format.ending) => Some(format),
        _ => None,
    })
}
