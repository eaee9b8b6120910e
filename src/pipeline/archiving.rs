//! Puts a batch's archive in the site. Its text went there as it was read.

use anyhow::Result;
use rayon::prelude::*;

use super::batch::Batch;
use super::context::Context;
use crate::archive::export::{self, PackFile};
use crate::assembly::{Member, Plan};
use crate::layout::{self, ARCHIVE_INDEX};
use crate::model::{Body, ChunkName, Head, Notices, hash_value};
use crate::output::cache::Job;

/// Writes the fragments as they were read. Assembly changes and drops some, but would decide
/// otherwise if other shards joined them.
pub fn write_fragments(members: &[Member], context: Context) -> Result<Vec<ChunkName>> {
    let packs: Vec<&[Member]> = members
        .split_inclusive(|member| export::ends_pack(&member.fragment))
        .collect();
    packs
        .par_iter()
        .with_max_len(1)
        .map(|members| write_pack(members, context))
        .collect()
}

fn write_pack(members: &[Member], context: Context) -> Result<ChunkName> {
    let fragments: Vec<_> = members
        .iter()
        .map(|member| (member.head(), member.fragment.body))
        .collect();
    context.cache.memo(hash_value(&("pack", fragments)), |job| {
        let bodies: Vec<Body> = members
            .iter()
            .map(|member| context.load_body(member.fragment.body))
            .collect::<Result<_>>()?;
        let heads = members.iter().map(Member::head);
        Ok(write(&PackFile::of_fragments(heads.zip(&bodies)), job))
    })
}

/// Completes the archive, given the packs of its fragments.
pub fn write_index(batch: &Batch, mut packs: Vec<ChunkName>, context: Context) -> Result<()> {
    let annotations = batch
        .plans
        .iter()
        .filter_map(|plan| Some((&plan.id, plan.annotation.as_deref()?)));
    let remarks = PackFile::of_remarks(annotations, &batch.notes, &batch.file_notices);
    packs.push(remarks.name());
    context.cache.memo(hash_value(&("archive", &packs)), |job| {
        write(&remarks, job);
        job.write(ARCHIVE_INDEX.into(), &export::index(&packs));
        Ok(())
    })
}

/// The packs of one run alone.
pub fn packs_of(plan: &Plan, context: Context) -> Result<[PackFile; 2]> {
    let mut heads = Vec::new();
    let mut bodies = Vec::new();
    for member in &plan.members {
        // They are of one input, and the same packs come of reading them back.
        heads.push(Head {
            input: 0,
            ..member.head().clone()
        });
        bodies.push(context.load_body(member.fragment.body)?);
    }
    let annotation = plan
        .annotation
        .as_deref()
        .map(|annotation| (&plan.id, annotation));
    Ok([
        PackFile::of_fragments(heads.iter().zip(&bodies)),
        PackFile::of_remarks(annotation.into_iter(), &[], &Notices::default()),
    ])
}

pub fn write(pack: &PackFile, job: &Job) -> ChunkName {
    let name = pack.name();
    job.write_once(layout::pack(name), &|file| pack.write(file));
    name
}
