//! The files in a ZIP archive, each of which is read on a core and by a recorder of its own.

use rayon::prelude::*;

use super::reading::LogFile;
use super::recorder::Recorder;
use super::shape::{self, Shape};
use super::source::Source;
use super::{outcome, unrecognised};
use crate::archive::Contents;
use crate::input::bundles::{self, Bundle};
use crate::input::container::{Archive, Member};
use crate::input::json::Json;

#[derive(Clone)]
pub struct Members<'a> {
    file: &'a LogFile<'a>,
    archive: &'a Archive,
    members: Vec<&'a Member>,
}

impl<'a> Members<'a> {
    pub fn new(file: &'a LogFile<'a>, archive: &'a Archive, members: &'a [Member]) -> Self {
        Self {
            file,
            archive,
            members: members.iter().collect(),
        }
    }

    /// Those whose names start like this.
    pub fn under(&self, folder: &str) -> Self {
        let mut some = self.clone();
        some.members
            .retain(|member| member.name.starts_with(folder));
        some
    }

    pub fn has(&self, name: &str) -> bool {
        self.members.iter().any(|member| member.name == name)
    }

    /// Reads one member that is no log itself, such as a header. Nothing is said of its faults.
    pub fn consult<T>(&self, name: &str, read: impl FnOnce(&mut Json) -> T) -> Option<T> {
        let member = self.members.iter().find(|member| member.name == name)?;
        let outcome = self.archive.open(member, |opened| {
            let stream = opened.into_stream()?;
            Ok(read(&mut Json::new(stream.reader)))
        });
        outcome.ok()
    }

    /// Reads each as JSON of one format, and reports those that are not.
    pub fn read_records(
        &self,
        format: &'static str,
        recognise: fn(&Shape) -> bool,
        read: impl Fn(&mut Json, &mut Recorder) + Sync,
    ) -> Contents {
        self.read_each(|bundle| {
            let file = &bundle.leader.file;
            file.unless_failed(bundle.leader.open(|opened| {
                let stream = opened.into_stream()?;
                let mut json = Json::new(stream.reader);
                let found = shape::recognise(&mut json, |shape| recognise(shape).then_some(format));
                Ok(match found {
                    Ok(format) => outcome::of_records(file, format, &mut json, &read),
                    Err(survey) => {
                        unrecognised::explain(file, &mut json, &survey, stream.was_packed, None)
                    }
                })
            }))
        })
    }

    pub fn read_each(&self, read: impl Fn(&Bundle<Source>) -> Contents + Sync) -> Contents {
        let members = self.members.iter();
        let sources = members.map(|member| Source::in_archive(self.file, self.archive, member));
        let bundles = bundles::gather(sources.collect(), |source| &source.file.name);
        let of_each: Vec<Contents> = bundles.par_iter().map(&read).collect();

        let mut all = Contents::default();
        for contents in of_each {
            all.absorb(contents);
        }
        all
    }
}
