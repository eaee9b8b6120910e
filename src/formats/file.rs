//! Reads one file from its container to its fragments, and says what was wrong with it.

use std::io;

use rayon::prelude::*;

use super::recorder::Recorder;
use super::shape::{self, Unknown};
use super::{Reading, Source, inspect, otel, sites};
use crate::archive::Contents;
use crate::input::container::{self, Archive, Opened, Stream};
use crate::input::discover::InputFile;
use crate::input::json::{Damage, Json};
use crate::layout::SiteFolders;
use crate::model::units::plural;
use crate::model::{Notice, RecordType, WarningKind};

pub fn read_file(file: &InputFile, reading: &Reading) -> Contents {
    if file.is_site {
        return sites::read_folder(file, reading);
    }
    let source = Source {
        reading,
        name: reading.redactor.path(&file.name),
        suite: None,
    };
    source.unless_failed(container::open(&file.path, file.size).map(|opened| source.read(opened)))
}

/// Reads text that is in no file.
pub fn read_stream(name: &'static str, bytes: &[u8], reading: &Reading) -> Contents {
    let source = Source {
        reading,
        name: name.into(),
        suite: None,
    };
    source.unless_failed(container::open_bytes(bytes).map(|opened| source.read(opened)))
}

impl Source<'_> {
    fn notice(&self, cause: &str) -> Notice {
        Notice::new(self.name.clone(), self.reading.redactor.name(cause))
    }

    fn problem(&self, cause: &str) -> Contents {
        Contents::problem(self.notice(cause))
    }

    fn skipped(&self, cause: &str) -> Contents {
        Contents::skipped(self.notice(cause))
    }

    fn unless_failed(&self, contents: io::Result<Contents>) -> Contents {
        contents.unwrap_or_else(|error| self.problem(&error.to_string()))
    }

    fn read(&self, opened: Opened) -> Contents {
        match opened {
            Opened::Archive(archive) => self.read_archive(&archive),
            Opened::Stream(stream) if otel::is_protobuf(&stream.opening) => {
                let mut recorder = Recorder::new(self, "OTLP protobuf");
                let damage = otel::read_protobuf(stream.reader, &mut recorder);
                self.conclude(recorder, &damage, "span")
            }
            Opened::Stream(stream) => self.read_json(stream),
        }
    }

    fn read_archive(&self, archive: &Archive) -> Contents {
        let mut members = archive.members();
        let site_folders = SiteFolders::among(members.iter().map(|(name, _)| &**name));
        let site_files: Vec<_> = members
            .extract_if(.., |(name, _)| site_folders.owner(name).is_some())
            .collect();
        let suite = inspect::Suite::of_archive(archive, &mut members);
        let read_member = |(name, index): &(String, usize)| {
            let name = self.reading.redactor.path(&format!("{}/{name}", self.name));
            let member = Source {
                reading: self.reading,
                name,
                suite: suite.as_ref(),
            };
            member.unless_failed(archive.open(*index, |opened| member.read(opened)))
        };
        let mut contents = if members.is_empty() && site_files.is_empty() {
            self.skipped("an archive with no trace")
        } else {
            sites::read_zipped(
                &self.name,
                archive,
                &site_files,
                &site_folders,
                self.reading,
            )
        };
        members
            .par_iter()
            .map(read_member)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|member| contents.absorb(member));
        contents
    }

    fn read_json(&self, stream: Stream) -> Contents {
        let mut json = Json::new(stream.reader);
        match shape::recognise(&mut json) {
            Ok(format) => {
                let mut recorder = Recorder::new(self, format.name);
                (format.read)(&mut json, &mut recorder);
                self.conclude(recorder, &json.damage, "line")
            }
            Err(unknown) => self.explain(&mut json, &unknown, stream.was_compressed),
        }
    }

    /// `place` is what the numbers in `damage` count.
    fn conclude(&self, mut recorder: Recorder, damage: &Damage, place: &str) -> Contents {
        // In a file of many traces, there is no telling which one lost a record.
        let is_one_run = recorder.threads.len() == 1
            || recorder.threads.iter().all(|thread| thread.head.is_session);
        if let Some(thread) = recorder.threads.first_mut().filter(|_| is_one_run) {
            thread.body.warnings.add(
                WarningKind::BadRecord,
                damage.bad_records + usize::from(damage.refusal.is_some()),
            );
            thread
                .body
                .warnings
                .add(WarningKind::TornEnd, damage.torn_at.is_some().into());
        }
        let mut contents = recorder.finish();
        if let Some((line, cause)) = &damage.first_bad {
            let more = (damage.bad_records > 1).then(|| {
                format!(
                    " (and {})",
                    plural(damage.bad_records - 1, "more bad record")
                )
            });
            contents.notices.problems.push(self.notice(&format!(
                "{place} {line}: {cause}{}",
                more.unwrap_or_default()
            )));
        }
        match (&damage.refusal, damage.torn_at) {
            (Some(cause), _) => contents.notices.problems.push(self.notice(cause)),
            (None, Some(line)) => {
                // A log that is still being written ends like this. A document that does has lost data.
                let notices = if damage.whole_records > 0 {
                    &mut contents.notices.cautions
                } else {
                    &mut contents.notices.problems
                };
                notices.push(self.notice(&format!(
                    "{place} {line}: the file is cut off in the middle of a record"
                )));
            }
            _ if damage.has_invalid_text => contents
                .notices
                .cautions
                .push(self.notice("has bytes that are not UTF-8, shown as �")),
            _ => {}
        }
        if contents.fragments.is_empty() && contents.notices.problems.is_empty() {
            contents
                .notices
                .skipped
                .push(self.notice("a log with no activity"));
        }
        contents
    }

    /// Tells a broken trace from a file that is no trace.
    fn explain(&self, json: &mut Json, unknown: &Unknown, was_compressed: bool) -> Contents {
        let name = self.name.to_ascii_lowercase();
        let is_named_json = name
            .rsplit('/')
            .next()
            .is_some_and(|name| name.contains(".json") || name.contains(".ndjson"));
        let opening = json.peek();
        if was_compressed && !unknown.is_whole {
            // A decompression bomb has no line breaks, and is refused rather than passed over.
            json.skip_line();
        }
        let Damage {
            whole_records,
            first_bad,
            torn_at,
            ..
        } = &unknown.damage;
        let cut = torn_at
            .or(json.damage.torn_at)
            .filter(|_| unknown.is_whole)
            .map(|line| (line, "the file is cut off"));
        let fault = first_bad
            .as_ref()
            .map(|(line, cause)| (*line, cause.as_str()))
            .filter(|(_, cause)| cause.starts_with("invalid"));
        let is_broken_json =
            *whole_records == 0 && is_named_json && matches!(opening, Some(b'{' | b'['));
        match (&json.damage.refusal, fault.or(cut)) {
            (Some(cause), _) => self.problem(cause),
            (_, Some((line, cause))) if is_broken_json => {
                self.problem(&format!("line {line}: {cause}"))
            }
            _ if opening.is_none() => self.skipped("empty"),
            _ if name.ends_with(".eval") => self.problem("not a ZIP archive, as an Inspect log is"),
            _ if unknown.record_types.is_empty() => self.skipped("not a trace"),
            _ => {
                let mut notice = self.notice("not a known format");
                for (name, &count) in unknown.record_types.iter().take(40) {
                    let name = self.reading.redactor.name(name);
                    notice.record_types.push(RecordType { name, count });
                }
                let mut contents = Contents::skipped(notice);
                self.reading.writer.restrict(&mut contents.notices);
                contents
            }
        }
    }
}
