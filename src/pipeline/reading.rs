//! Reads the files and sites of a batch into fragments, a job for each.

use anyhow::Result;
use rayon::prelude::*;

use super::inputs::Inputs;
use super::progress::Progress;
use super::settings::Settings;
use crate::archive::{Contents, Writer};
use crate::assembly::{self, Member};
use crate::formats::{self, Reading};
use crate::hash::hash;
use crate::input::discover::{InputFile, PassedOver};
use crate::model::{Blob, Body, ChunkName, Notice, Set};
use crate::output::cache::{Cache, Job};

/// What every stage of a command works with.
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
}

/// All that the files of a batch hold.
pub struct Gathered {
    pub members: Vec<Member>,
    /// Without the fragments, which are the members.
    pub rest: Contents,
}

pub fn gather(inputs: &Inputs, context: Context) -> Result<Gathered> {
    let listing = &inputs.listing;
    context.progress.begin("Reading", inputs.bytes());
    let of_each_file: Vec<Contents> = listing
        .files
        .par_iter()
        .with_max_len(1)
        .map(|file| recall_or_read(file, context))
        .collect::<Result<_>>()?;

    let mut rest = Contents::default();
    for notice in notices(&listing.unreadable, context) {
        rest.absorb(Contents::problem(notice));
    }
    rest.notices.skipped = notices(&listing.skipped, context);
    let count = of_each_file.iter().map(|file| file.fragments.len()).sum();
    let mut members = Vec::with_capacity(count);
    for (index, mut contents) in of_each_file.into_iter().enumerate() {
        for mut fragment in std::mem::take(&mut contents.fragments) {
            fragment.head.input = hash((listing.files[index].input, fragment.head.input));
            members.push(Member::new(fragment, index));
        }
        rest.absorb(contents);
    }
    if members.iter().any(|member| member.fragment.is_from_site) {
        assembly::drop_archived_twins(&mut members);
        drop_repeated_remarks(&mut rest);
    }
    Ok(Gathered { members, rest })
}

fn notices(passed_over: &[PassedOver], context: Context) -> Vec<Notice> {
    let notice = |entry: &PassedOver| context.notice(&entry.name, &entry.cause);
    passed_over.iter().map(notice).collect()
}

/// A site that is given beside its own traces says all that they do a second time.
fn drop_repeated_remarks(contents: &mut Contents) {
    for notices in contents.notices.lists_mut() {
        let mut seen = Set::default();
        notices.retain(|notice| seen.insert(notice.clone()));
    }
    let mut seen = Set::default();
    contents.notes.retain(|notes| seen.insert(notes.clone()));
}

fn recall_or_read(file: &InputFile, context: Context) -> Result<Contents> {
    let key = hash((file.path.to_string_lossy(), &file.name, file.stamp));
    let contents = match context.cache.recall(key) {
        Some(contents) => contents,
        None => {
            context.settings.prices.prepare();
            let contents = context
                .cache
                .run(Some(key), |job| Ok(read(file, context, job)))?;
            if file.is_fresh || contents.was_given_up {
                context.cache.forget(key);
            }
            contents
        }
    };
    context.progress.advance(file.size);
    Ok(contents)
}

fn read(file: &InputFile, context: Context, job: &Job) -> Contents {
    with_writer(context, job, |writer| {
        let reading = Reading {
            redactor: &context.settings.redactor,
            verdicts: &context.settings.config.verdicts,
            writer,
        };
        formats::read_file(file, &reading)
    })
}

/// Gives `read` a writer that puts fragments and their text where this job does.
pub fn with_writer<T>(context: Context, job: &Job, read: impl FnOnce(Writer) -> T) -> T {
    let write_chunk = |name: ChunkName, content: &str| job.write_chunk(name, content);
    let mut writer = Writer {
        content: context.settings.content,
        write_chunk: None,
        store_body: &|body| job.store(body),
    };
    if context.wants_text {
        writer.write_chunk = Some(&write_chunk);
    }
    read(writer)
}
