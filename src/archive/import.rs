//! Reads a built site as an input.
//!
//! Nothing of it is copied as it is. Its text is taken apart, redacted by today's rules and config,
//! cut to today's `--content`, and written again, so a site can bring in neither a script nor a
//! secret that its traces could not.

use std::io;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::chunk::{self, WriteChunk};
use super::part::{Part, Parts};
use super::records::{AddedRun, FragmentRecord, Hex, Index, Pack, Version};
use super::{Contents, FORMAT, Writer};
use crate::hash::hash;
use crate::layout::{self, ADDED_DIFFS, ARCHIVE_INDEX, MANIFEST};
use crate::lock;
use crate::model::{Body, ChunkName, Map, Notice, PartRef, Role};
use crate::redact::{Content, Redactor};

const REMEDY: &str = "copy the site again, or build it again from its traces";

/// Gives the bytes of a file of the site, unpacked if it is in zstd, by its path in the site.
pub type ReadFile<'a> = &'a (dyn Fn(&str) -> io::Result<Vec<u8>> + Sync);

/// `name` is the site's folder, for messages. Whatever is damaged is a problem, and costs only
/// what it held.
pub fn read_site(name: &str, read: ReadFile, redactor: &Redactor, writer: &Writer) -> Contents {
    let site = Site::new(name, read, redactor, writer);
    match site.index() {
        Ok(index) => site.packs(&index.packs),
        Err(error) => Contents::problem(site.notice(&error.to_string())),
    }
}

/// Reads a run that `diff -o` has added to a site.
pub fn read_added(
    run: &AddedRun,
    read: ReadFile,
    redactor: &Redactor,
    writer: &Writer,
) -> Contents {
    Site::new(ADDED_DIFFS, read, redactor, writer).packs(&run.packs)
}

struct Site<'a> {
    name: &'a str,
    read: ReadFile<'a>,
    redactor: &'a Redactor,
    writer: &'a Writer<'a>,
    /// By their old names. The fragments of one file share their chunks.
    rewritten: Mutex<Map<ChunkName, Rewritten>>,
}

#[derive(Clone, Copy)]
struct Rewritten {
    name: ChunkName,
    parts: u32,
    new_secrets: usize,
}

impl<'a> Site<'a> {
    fn new(name: &'a str, read: ReadFile<'a>, redactor: &'a Redactor, writer: &'a Writer) -> Self {
        Self {
            name,
            read,
            redactor,
            writer,
            rewritten: Mutex::default(),
        }
    }

    fn notice(&self, cause: &str) -> Notice {
        Notice::new(self.redactor.path(self.name), self.redactor.name(cause))
    }

    fn damage(&self, path: &str, error: &anyhow::Error) -> Notice {
        self.notice(&damaged(path, error))
    }

    fn file(&self, path: &str) -> Result<Vec<u8>> {
        match (self.read)(path) {
            Ok(bytes) => Ok(bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => bail!("is missing"),
            Err(error) => bail!("cannot be read ({error})"),
        }
    }

    fn index(&self) -> Result<Index> {
        let bytes = match self.file(ARCHIVE_INDEX) {
            Ok(bytes) => bytes,
            Err(error) if self.had_archive() => bail!(damaged(ARCHIVE_INDEX, &error)),
            Err(_) => bail!(
                "is a site with no archive, as those of tracesite 0.1.0 and of `diff -o` are; \
                 give its traces instead, or build it again from them"
            ),
        };
        let (json, ..) = encoding_rs::UTF_8.decode(&bytes);
        if let Ok(Version { format }) = serde_json::from_str(&json) {
            ensure!(
                format <= FORMAT,
                "is a site in format {format}, and this tracesite reads up to format {FORMAT}; \
                 upgrade tracesite"
            );
        }
        match serde_json::from_str(&json).context("is not an index") {
            Ok(index) => Ok(index),
            Err(error) => bail!(damaged(ARCHIVE_INDEX, &error)),
        }
    }

    /// Unless its manifest says that it never had one.
    fn had_archive(&self) -> bool {
        let Ok(manifest) = self.file(MANIFEST) else {
            return true;
        };
        memchr::memmem::find(&manifest, ARCHIVE_INDEX.as_bytes()).is_some()
    }

    fn packs(&self, names: &[Hex]) -> Contents {
        let packs: Vec<Contents> = names
            .par_iter()
            .map(|name| self.pack(ChunkName(name.0)))
            .collect();

        let mut contents = Contents::default();
        for pack in packs {
            contents.absorb(pack);
        }
        let rewritten = lock(&self.rewritten);
        let secrets: usize = rewritten.values().map(|chunk| chunk.new_secrets).sum();
        contents.notices.secrets += secrets;
        self.writer.restrict(&mut contents.notices);
        contents
    }

    fn pack(&self, name: ChunkName) -> Contents {
        let path = layout::pack(name);
        match self.try_pack(name, &path) {
            Ok(contents) => contents,
            Err(error) => Contents::problem(self.damage(&path, &error)),
        }
    }

    fn try_pack(&self, name: ChunkName, path: &str) -> Result<Contents> {
        let json = String::from_utf8(self.file(path)?).context("has been changed")?;
        ensure!(ChunkName::of(&json) == name, "has been changed");
        let pack: Pack = serde_json::from_str(&json).context("is not a pack")?;

        let mut contents = pack.restore_remarks(self.redactor);
        let fragments: Vec<Contents> = pack
            .fragments
            .par_iter()
            .map(|record| self.fragment(record))
            .collect::<Result<_>>()?;
        for fragment in fragments {
            contents.absorb(fragment);
        }
        Ok(contents)
    }

    fn fragment(&self, record: &FragmentRecord) -> Result<Contents> {
        let mut head = record.restore_head(self.redactor);
        let mut body = record.restore_body(self.redactor);
        ensure!(!body.spans.is_empty(), "has a fragment with no spans");
        head.input = hash((self.name, head.input));

        let mut contents = Contents::default();
        if let Err(problem) = self.rewrite_text(&mut body, head.content) {
            contents.notices.problems.push(problem);
            contents.was_given_up = true;
            head.content = Content::None;
            forget_text(&mut body);
        }
        let mut fragment = self.writer.fragment(head, body);
        fragment.is_from_site = true;
        contents.fragments.push(fragment);
        Ok(contents)
    }

    /// Writes a fragment's chunks again, and points it to them. `kept` is how much they hold.
    fn rewrite_text(&self, body: &mut Body, kept: Content) -> Result<(), Notice> {
        let Some(write) = self.writer.chunks() else {
            forget_text(body);
            return Ok(());
        };
        let mut counts = Vec::new();
        for chunk in &mut body.chunks {
            let rewritten = self
                .chunk(chunk.name, kept, write)
                .map_err(|error| self.damage(&layout::chunk(chunk.name), &error))?;
            chunk.name = rewritten.name;
            counts.push(rewritten.parts);
        }
        let mut parts = body.spans.iter().flat_map(|span| span.last_parts).flatten();
        if !parts.all(|part| is_among(part, &counts)) {
            let error = anyhow::anyhow!("has text that is in no chunk");
            return Err(self.damage("a span", &error));
        }
        Ok(())
    }

    fn chunk(&self, name: ChunkName, kept: Content, write: WriteChunk) -> Result<Rewritten> {
        if let Some(&known) = lock(&self.rewritten).get(&name) {
            return Ok(known);
        }
        let script = self.file(&layout::chunk(name))?;
        let parts = Parts::of(chunk::unpack(name, &script)?);
        // A preview says how much it left out, which cutting it again would overwrite.
        let content = if kept < self.writer.content {
            self.writer.content
        } else {
            Content::Full
        };

        let mut text = String::new();
        let mut new_secrets = 0;
        for position in 0..parts.count() {
            let part = parts.get(position)?;
            new_secrets += self.rewrite_part(&part, position, content, &mut text)?;
        }
        let rewritten = Rewritten {
            name: chunk::write(&text, write),
            parts: parts.count(),
            new_secrets,
        };
        lock(&self.rewritten).insert(name, rewritten);
        Ok(rewritten)
    }

    /// Returns how many secrets were hidden that had not been before.
    fn rewrite_part(
        &self,
        part: &Part,
        position: u32,
        content: Content,
        chunk: &mut String,
    ) -> Result<usize> {
        let span = self.redactor.id(part.span);
        if part.role == Role::History {
            part.history(position)?;
            part.label.parse::<u32>().context("has a broken history")?;
            Part {
                span: &span,
                ..*part
            }
            .write(content, chunk);
            return Ok(0);
        }
        let hidden = self.redactor.hide(part.text);
        let redacted = Part {
            span: &span,
            label: &self.redactor.name(part.label),
            text: &hidden.text,
            ..*part
        };
        redacted.write(content, chunk);
        if hidden.text == part.text {
            return Ok(0);
        }
        Ok(hidden.secrets)
    }
}

fn damaged(what: &str, error: &anyhow::Error) -> String {
    format!("is a damaged site: {what} {error}; {REMEDY}")
}

/// `counts` has the number of parts in each chunk.
fn is_among(part: PartRef, counts: &[u32]) -> bool {
    let count = counts.get(part.chunk as usize);
    count.is_some_and(|&count| part.position() < count)
}

fn forget_text(body: &mut Body) {
    body.chunks.clear();
    for span in &mut body.spans {
        span.last_parts = [None, None];
    }
}
