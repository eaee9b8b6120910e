//! Takes one file from its container to the reader of its format.

use std::io;

use super::format::{ArchiveFormat, BytesFormat, Format, RecordsFormat, TextFormat};
use super::members::Members;
use super::reading::{LogFile, Reading};
use super::recorder::Recorder;
use super::shape::{self, Shape};
use super::source::Source;
use super::{database, outcome, sites, unrecognised};
use crate::archive::Contents;
use crate::input::bundles::{self, Bundle};
use crate::input::container::{self, Archive, Opened, Stream};
use crate::input::database::Database;
use crate::input::discover::InputFile;
use crate::input::json::Json;

pub fn read_input(input: &InputFile, formats: &[Format], reading: &Reading) -> Contents {
    if input.is_site {
        return sites::read_folder(input, reading);
    }
    let companions = input.companions.iter();
    let bundle = Bundle {
        leader: Source::on_disk(input, reading),
        companions: companions
            .map(|file| Source::on_disk(file, reading))
            .collect(),
    };
    read_bundle(&bundle, formats)
}

pub fn read_bytes(name: &str, bytes: &[u8], formats: &[Format], reading: &Reading) -> Contents {
    let file = LogFile::new(name, reading);
    let opened = container::open_bytes(bytes);
    file.unless_failed(opened.and_then(|opened| read(&file, opened, None, formats)))
}

fn read_bundle(bundle: &Bundle<Source>, formats: &[Format]) -> Contents {
    let Bundle { leader, companions } = bundle;
    let file = &leader.file;
    match companions.first() {
        Some(first) if !bundles::is_write_ahead_log(&first.file.name) => {
            read_joined(bundle, formats)
        }
        log => file.unless_failed(leader.open(|opened| read(file, opened, log, formats))),
    }
}

/// `log` is the write-ahead log beside it.
fn read(
    file: &LogFile,
    opened: Opened,
    log: Option<&Source>,
    formats: &[Format],
) -> io::Result<Contents> {
    let stream = match opened {
        Opened::Archive(archive) => return Ok(read_archive(file, &archive, formats)),
        Opened::Stream(stream) => stream,
    };
    if Database::recognise(&stream.opening) {
        return database::read(file, stream, log, formats);
    }
    for format in formats {
        if let Format::Bytes(format) = format
            && (format.recognise)(&stream.opening)
        {
            return Ok(read_binary(file, stream, format));
        }
    }
    Ok(read_json(
        file,
        Json::new(stream.reader),
        stream.was_packed,
        formats,
    ))
}

/// Reads the records of all its files as the leader's. Each answers for its own faults.
fn read_joined(bundle: &Bundle<Source>, formats: &[Format]) -> Contents {
    let mut contents = Contents::default();
    let mut joined = String::new();
    for source in std::iter::once(&bundle.leader).chain(&bundle.companions) {
        let faults = source.open(|opened| {
            let mut json = Json::new(opened.into_stream()?.reader);
            let records = json.owned_records();
            joined.extend(records.iter().map(String::as_str));
            Ok(outcome::of_part(&source.file, records.len(), &json.damage))
        });
        contents.absorb(source.file.unless_failed(faults));
    }
    let json = Json::new(joined.as_bytes());
    contents.absorb(read_json(&bundle.leader.file, json, false, formats));
    contents
}

fn read_json(file: &LogFile, mut json: Json, was_packed: bool, formats: &[Format]) -> Contents {
    let by_path = format_of_path(&file.name, formats);
    if let Some(format) = by_path.filter(|format| !format.may_be_log) {
        return read_text(file, json, format);
    }
    match shape::recognise(&mut json, |shape| format_of_shape(shape, formats)) {
        Ok(format) => outcome::of_records(file, format.name, &mut json, format.read),
        Err(survey) => {
            if let Some(format) = by_path {
                return read_text(file, json, format);
            }
            let named_as = archive_named_as(file, formats).map(|format| format.description);
            unrecognised::explain(file, &mut json, &survey, was_packed, named_as)
        }
    }
}

fn read_text(file: &LogFile, mut json: Json, format: &TextFormat) -> Contents {
    let mut recorder = Recorder::new(file, format.name);
    (format.read)(json.look_ahead(usize::MAX), &mut recorder);
    // A terminal's output may have any bytes.
    json.damage.has_invalid_text = false;
    outcome::conclude(file, recorder, &json.damage, "line")
}

fn read_binary(file: &LogFile, mut stream: Stream, format: &BytesFormat) -> Contents {
    let mut recorder = Recorder::new(file, format.name);
    let damage = (format.read)(&mut *stream.reader, &mut recorder);
    outcome::conclude(file, recorder, &damage, format.unit)
}

fn read_archive(file: &LogFile, archive: &Archive, formats: &[Format]) -> Contents {
    let mut listed = archive.members();
    let sites = sites::take_zipped(&mut listed);
    let mut contents = sites::read_zipped(file, archive, &sites);

    let members = Members::new(file, archive, &listed);
    let logs = match format_of_archive(&members, formats) {
        Some(format) => (format.read)(&members),
        None => members.read_each(|bundle| read_bundle(bundle, formats)),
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

fn format_of_path<'f>(path: &str, formats: &'f [Format]) -> Option<&'f TextFormat> {
    let mut names = bundles::unpacked(path).rsplit('/');
    let name = names.next()?;
    let folder = names.next()?;
    formats.iter().find_map(|format| match format {
        Format::Text(format) if (format.recognise)(folder, name) => Some(format),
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
