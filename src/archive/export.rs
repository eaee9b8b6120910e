//! Makes the archive's packs and its index. The text is in chunks already.

use std::io::{self, Write};

use super::contents::Annotation;
use super::records::{FragmentRecord, Hex, Index, Pack};
use crate::model::{Body, ChunkName, Fragment, Head, Notices};
use crate::redact::Id;

/// A pack has about this many spans: enough to compress well, and few enough to write again
/// whenever one of its sessions grows.
const SPANS_IN_A_PACK: u64 = 4096;
const COMPRESSION_LEVEL: i32 = 3;

/// Every pack begins with this skippable zstd frame, which marks it as a file of ours.
pub const PACK_MARK: &[u8] = b"\x50\x2a\x4d\x18\x09\0\0\0tracesite";

/// Whether a pack ends after this fragment. That depends on the fragment alone, so a new or
/// changed one leaves all other packs as they are.
pub fn ends_pack(fragment: &Fragment) -> bool {
    fragment.body.0 % SPANS_IN_A_PACK < fragment.outline.spans as u64
}

/// A pack's JSON, which names it.
pub struct PackFile(String);

impl PackFile {
    pub fn of_fragments<'a>(fragments: impl Iterator<Item = (&'a Head, &'a Body)>) -> Self {
        let records = fragments.map(|(head, body)| FragmentRecord::of(head, body));
        Self::of(&Pack::of_fragments(records.collect()))
    }

    /// What the user and the readers had to say about the batch's runs and files.
    pub fn of_remarks<'a>(
        annotations: impl Iterator<Item = (&'a Id, &'a Annotation)>,
        notes: &'a [String],
        notices: &'a Notices,
    ) -> Self {
        Self::of(&Pack::of_remarks(annotations, notes, notices))
    }

    fn of(pack: &Pack) -> Self {
        Self(serde_json::to_string(pack).expect("records have no maps"))
    }

    pub fn name(&self) -> ChunkName {
        ChunkName::of(&self.0)
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let packed = zstd::bulk::compress(self.0.as_bytes(), COMPRESSION_LEVEL)?;
        out.write_all(&[PACK_MARK, &packed].concat())
    }
}

pub fn index(packs: &[ChunkName]) -> String {
    let index = Index {
        generator: "tracesite".into(),
        format: super::FORMAT,
        packs: packs.iter().map(|name| Hex(name.0)).collect(),
    };
    serde_json::to_string(&index).expect("the index has no maps") + "\n"
}
