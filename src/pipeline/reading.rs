//! Reads the files and sites of a batch into fragments, a job for each.

use anyhow::Result;
use rayon::prelude::*;

use super::context::Context;
use super::file_reader::{FileRead, FileReader};
use super::inputs::Inputs;
use super::second_pass;

use crate::archive::Contents;
use crate::assembly::{self, Member};
use crate::input::discover::PassedOver;
use crate::model::{Notice, Set};

/// All that the files of a batch hold.
pub struct Gathered {
    pub members: Vec<Member>,
    /// Without the fragments, which are the members.
    pub rest: Contents,
}

pub fn gather(inputs: &Inputs, context: Context) -> Result<Gathered> {
    let listing = &inputs.listing;
    context.progress.begin("Reading", inputs.bytes());
    let readers = FileReader::each_of(&listing.files, context);
    let mut reads: Vec<FileRead> = readers
        .par_iter()
        .with_max_len(1)
        .map(FileReader::recall_or_read)
        .collect::<Result<_>>()?;
    second_pass::hide_everywhere(&readers, &mut reads)?;

    let mut rest = Contents::default();
    for notice in notices(&listing.unreadable, context) {
        rest.absorb(Contents::problem(notice));
    }
    rest.notices.skipped = notices(&listing.skipped, context);
    let count = reads.iter().map(|read| read.contents.fragments.len()).sum();
    let mut members = Vec::with_capacity(count);
    for (index, read) in reads.into_iter().enumerate() {
        let mut contents = readers[index].finish(read);
        for fragment in std::mem::take(&mut contents.fragments) {
            members.push(Member::new(fragment, index));
        }
        rest.absorb(contents);
    }
    if members.iter().any(|member| member.fragment.is_from_site) {
        assembly::drop_archived_twins(&mut members);
        drop_repeated_remarks(&mut rest);
    }
    assembly::excuse_artifacts(&members, &mut rest.notices);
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
