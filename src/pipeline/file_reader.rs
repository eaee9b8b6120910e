//! The job that reads one file or site.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::context::Context;
use crate::archive::{Contents, Writer};
use crate::formats::{self, Reading};
use crate::hash::hash;
use crate::input::discover::InputFile;
use crate::input::users;
use crate::model::{Blob, hash_value};
use crate::output::cache::Job;
use crate::redact::{Found, Known, Redactor};

pub struct FileReader<'a> {
    file: &'a InputFile,
    key: u64,
    context: Context<'a>,
}

/// The cache holds no secret, only digests of them.
#[derive(Serialize, Deserialize)]
pub struct FileRead {
    pub contents: Contents,
    /// Of the secrets in the file that have to be looked for elsewhere.
    pub own_secrets: Option<u64>,
    /// Of those that were looked for in it.
    pub looked_for: Option<u64>,
    /// `None` if the file was not read just now.
    #[serde(skip)]
    pub found: Option<Found>,
}

impl<'a> FileReader<'a> {
    pub fn each_of(files: &'a [InputFile], context: Context<'a>) -> Vec<Self> {
        let users = users::of_projects(files);
        for user in &users {
            context.settings.redactor.add_user(user.clone());
        }
        let users = hash_value(&users);
        let reader = |file: &'a InputFile| Self {
            file,
            key: hash((
                hash((file.path.to_string_lossy(), &file.name, file.stamp)),
                users,
            )),
            context,
        };
        files.iter().map(reader).collect()
    }

    pub fn recall_or_read(&self) -> Result<FileRead> {
        let mut read = self.context.cache.memo(self.key, |job| {
            self.context.settings.prices.prepare();
            let (contents, found) = self.read(None, job);
            Ok(FileRead {
                contents,
                own_secrets: found.digest(),
                looked_for: None,
                found: Some(found),
            })
        })?;
        self.context.progress.advance(self.file.size);
        self.tell_inputs_apart(&mut read.contents);
        Ok(read)
    }

    /// Reads the file again, and hides these secrets in it too.
    pub fn read_again(
        &self,
        read: &mut FileRead,
        known: Option<&Arc<Known>>,
        digest: Option<u64>,
    ) -> Result<()> {
        let cache = self.context.cache;
        let mut again = cache.redo(self.key, |job| {
            let (contents, _) = self.read(known.cloned(), job);
            Ok(FileRead {
                contents,
                own_secrets: read.own_secrets,
                looked_for: digest,
                found: None,
            })
        })?;
        self.tell_inputs_apart(&mut again.contents);
        if hash_value(&again.contents) != hash_value(&read.contents) {
            cache.purge();
        }
        *read = again;
        Ok(())
    }

    /// Reads the file only for its secrets.
    pub fn find_secrets(&self) -> Found {
        let redactor = self.context.settings.redactor.for_file(None);
        // A site's text is read only if it has somewhere to go.
        let writer = Writer {
            content: self.context.settings.content,
            write_chunk: Some(&|_, _| {}),
            store_body: &|_| Blob::default(),
        };
        self.read_with(&redactor, writer);
        redactor.into_found()
    }

    pub fn finish(&self, read: FileRead) -> Contents {
        if self.file.is_fresh || read.contents.was_given_up {
            self.context.cache.forget(self.key);
        }
        read.contents
    }

    fn read(&self, known: Option<Arc<Known>>, job: &Job) -> (Contents, Found) {
        let redactor = self.context.settings.redactor.for_file(known);
        let contents = self
            .context
            .with_writer(job, |writer| self.read_with(&redactor, writer));
        (contents, redactor.into_found())
    }

    fn read_with(&self, redactor: &Redactor, writer: Writer) -> Contents {
        let reading = Reading {
            redactor,
            verdicts: &self.context.settings.config.verdicts,
            writer,
        };
        formats::read_file(self.file, &reading)
    }

    fn tell_inputs_apart(&self, contents: &mut Contents) {
        for fragment in &mut contents.fragments {
            fragment.head.input = hash((self.file.input, fragment.head.input));
        }
    }
}
