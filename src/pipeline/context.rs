//! What every stage of a command works with.

use anyhow::Result;

use super::progress::Progress;
use super::settings::Settings;
use crate::archive::Writer;
use crate::model::{Blob, Body, ChunkName, Notice};
use crate::output::cache::{Cache, Job};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub cache: &'a Cache<'a>,
    pub progress: &'a Progress,
    /// Whether the text of spans is kept, for pages or for the analysis.
    pub wants_text: bool,
}

impl Context<'_> {
    pub fn load_body(&self, blob: Blob) -> Result<Body> {
        self.cache.store.get(blob)
    }

    pub fn notice(&self, file: &str, cause: &str) -> Notice {
        let redactor = &self.settings.redactor;
        Notice::new(redactor.path(file), redactor.name(cause))
    }

    /// Gives `read` a writer that puts fragments and their text where this job does.
    pub fn with_writer<T>(&self, job: &Job, read: impl FnOnce(Writer) -> T) -> T {
        let write_chunk = |name: ChunkName, content: &str| job.write_chunk(name, content);
        let mut writer = Writer {
            content: self.settings.content,
            write_chunk: None,
            store_body: &|body| job.store(body),
        };
        if self.wants_text {
            writer.write_chunk = Some(&write_chunk);
        }
        read(writer)
    }
}
