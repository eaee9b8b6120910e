//! The text of spans: messages, arguments, results and attributes. It is redacted and leaves memory at once.

use std::borrow::Cow;

use super::Keep;
use super::messages::Piece;
use super::recorder::{At, Recorder, Thread};
use crate::model::signature::{self, mask, without_folder};
use crate::model::units::plural;
use crate::model::{ChunkUse, Excerpt, Map, PartRef, Prompt, Role, hash};
use crate::payload::chunk::{ChunkWriter, Part};
use crate::redact::{Content, RECORD, shorten};

const PREVIEW_CHARS: usize = 200;
const EXCERPT_CHARS: usize = 32_000;

pub struct Bodies<'a> {
    writer: Option<ChunkWriter<'a>>,
    keeps_excerpts: bool,
    /// Messages already stored, so that the history which each call repeats refers to them.
    stored: Map<u64, PartRef>,
    /// The chunks that hold parts of each thread.
    used: Vec<Vec<u32>>,
    pub secrets: usize,
}

impl<'a> Bodies<'a> {
    pub fn new(keep: &Keep<'a>) -> Self {
        let writer = if let Keep::Chunks(write) = keep {
            Some(ChunkWriter::new(*write))
        } else {
            None
        };
        let keeps_excerpts = matches!(keep, Keep::Excerpts);
        Self {
            writer,
            keeps_excerpts,
            stored: Map::default(),
            used: Vec::new(),
            secrets: 0,
        }
    }

    /// Writes the last chunk, and gives each thread a table of only its own chunks.
    pub fn finish(self, threads: &mut [Thread]) {
        let Some(names) = self.writer.map(ChunkWriter::finish) else {
            return;
        };
        for (slot, (thread, used)) in threads.iter_mut().zip(self.used).enumerate() {
            for body in thread.body.spans.iter_mut().map(|span| &mut span.bodies[0]) {
                body.chunk = used
                    .binary_search(&body.chunk)
                    .map_or(0, |index| index as u32 + 1);
            }
            let chunk_use = |&chunk: &u32| ChunkUse {
                name: names[chunk as usize - 1],
                slot: slot as u32,
            };
            thread.body.chunks = used.iter().map(chunk_use).collect();
        }
    }
}

impl Recorder<'_> {
    /// Whether the text of bodies is wanted at all.
    pub fn keeps_text(&self) -> bool {
        self.bodies.writer.is_some() || self.bodies.keeps_excerpts
    }

    fn hide<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let (hidden, secrets) = self.redactor.hide(text);
        self.bodies.secrets += secrets;
        hidden
    }

    /// Writes redacted text to the chunk. Only a part that `follows` the span's last becomes part of its body.
    fn store(&mut self, at: At, role: Role, label: &str, text: &str, follows: bool) -> PartRef {
        let thread = &mut self.threads[at.thread].body;
        let span = &mut thread.spans[at.span];
        if self.bodies.keeps_excerpts
            && matches!(
                role,
                Role::Assistant | Role::Arguments | Role::Result | Role::User
            )
        {
            thread.excerpts.push(Excerpt {
                span: span.id.clone(),
                role,
                text: shorten(text, EXCERPT_CHARS).into(),
            });
        }
        let Some(writer) = &mut self.bodies.writer else {
            return PartRef::default();
        };
        let text = match role {
            _ if self.redactor.content == Content::Full || role == Role::History => {
                Cow::Borrowed(text)
            }
            Role::Attributes | Role::Event => text
                .split(RECORD)
                .map(preview)
                .collect::<Vec<_>>()
                .join("\x1e")
                .into(),
            _ => preview(text),
        };
        let previous = if follows {
            span.bodies[0]
        } else {
            PartRef::default()
        };
        let stored = writer.add(&Part {
            slot: at.thread,
            span: &span.id,
            role,
            label,
            previous,
            text: &text,
        });
        if follows {
            span.bodies[0] = stored;
        }
        self.bodies
            .used
            .resize_with(self.bodies.used.len().max(at.thread + 1), Vec::new);
        let used = &mut self.bodies.used[at.thread];
        used.extend((used.last() != Some(&stored.chunk)).then_some(stored.chunk));
        stored
    }

    fn redact_and_store(&mut self, at: At, piece: &Piece, follows: bool) -> PartRef {
        let is_data = matches!(
            piece.role,
            Role::ToolCall | Role::ToolResult | Role::Result | Role::Error
        );
        let text = if is_data {
            readable_json(&piece.text)
        } else {
            Cow::Borrowed(&*piece.text)
        };
        let (label, text) = (self.name(&piece.label), self.hide(&text));
        self.store(at, piece.role, &label, &text, follows)
    }

    /// Adds a piece to a span's body.
    pub fn piece(&mut self, at: At, piece: &Piece) {
        if self.keeps_text() && !(piece.text.trim().is_empty() && piece.label.is_empty()) {
            self.redact_and_store(at, piece, true);
        }
    }

    pub fn say(&mut self, at: At, role: Role, text: &str) {
        self.piece(at, &Piece::new(role, text));
    }

    /// Adds a piece of a model's answer that later calls will repeat as history.
    pub fn answer(&mut self, at: At, piece: &Piece) {
        self.piece(at, piece);
        if self.bodies.writer.is_some() && !piece.text.trim().is_empty() {
            self.bodies
                .stored
                .insert(hash((at.thread, piece)), self[at].bodies[0]);
        }
    }

    /// Adds the messages that a model call was sent. Each is stored once for the thread, and referred to after that.
    pub fn history(&mut self, at: At, pieces: &[Piece]) {
        if let Some(asked) = pieces.iter().find(|piece| piece.role == Role::User) {
            self.note_prompt(at, &asked.text);
        }
        let since_answer = |piece: &&Piece| {
            !matches!(
                piece.role,
                Role::Assistant | Role::Reasoning | Role::ToolCall
            )
        };
        let fresh = pieces.iter().rev().take_while(since_answer).count();
        if self.bodies.writer.is_none() || pieces.is_empty() {
            let asked = pieces[pieces.len() - fresh..]
                .iter()
                .filter(|piece| piece.role == Role::User);
            return asked.for_each(|piece| self.piece(at, piece));
        }
        let mut parts = Vec::with_capacity(pieces.len());
        for piece in pieces {
            let key = hash((at.thread, piece));
            let part = self
                .bodies
                .stored
                .get(&key)
                .copied()
                .unwrap_or_else(|| self.redact_and_store(at, piece, false));
            self.bodies.stored.insert(key, part);
            parts.push(part);
        }
        let list = self
            .bodies
            .writer
            .as_mut()
            .map(|writer| writer.list(&parts))
            .unwrap_or_default();
        self.store(at, Role::History, &fresh.to_string(), &list, true);
    }

    /// Adds what the user asked, which also titles the span and, if it is the first, names the task.
    pub fn prompt(&mut self, at: At, text: &str) {
        self.say(at, Role::User, text);
        self.note_prompt(at, text);
        let line = self.redactor.quote(text);
        self[at].target.fill(&line);
    }

    pub fn note_prompt(&mut self, at: At, text: &str) {
        let time = self[at].start;
        if !text.trim().is_empty()
            && self
                .head(at)
                .about
                .prompt
                .as_ref()
                .is_none_or(|first| time < first.at)
        {
            let text = self.redactor.hide(text).0;
            let hash = hash(mask(&without_folder(text.trim(), &self.folder)));
            self.head(at).about.prompt = Some(Prompt {
                at: time,
                hash,
                text: self.redactor.quote(&text),
            });
        }
    }

    /// Adds a tool call's arguments, which give it its target and its signature.
    pub fn arguments(&mut self, at: At, arguments: &str) {
        let arguments = readable_json(arguments);
        let arguments = self.hide(&arguments);
        let target = signature::target(&arguments);
        let shown = without_folder(&target.shown, &self.folder);
        let identity = target
            .identity
            .as_ref()
            .map_or(shown.clone(), |all| without_folder(all, &self.folder));
        let line = self.redactor.quote(&shorten(&shown, 1000));
        let span = &mut self[at];
        (span.signature, span.digest) = (
            hash((&span.label, mask(&identity))),
            hash((&span.label, &arguments)),
        );
        span.target = line;
        if self.bodies.keeps_excerpts {
            self.store(
                at,
                Role::Arguments,
                "",
                &without_folder(&arguments, &self.folder),
                true,
            );
        } else if !arguments.is_empty() {
            self.store(at, Role::Arguments, "", &arguments, true);
        }
    }

    pub fn result(&mut self, at: At, result: &str) {
        self[at].digest = hash((self[at].digest, result));
        if self.bodies.keeps_excerpts {
            return self.say(at, Role::Result, &without_folder(result, &self.folder));
        }
        self.say(at, Role::Result, result);
    }
}

fn preview(text: &str) -> Cow<'_, str> {
    match shorten(text, PREVIEW_CHARS) {
        Cow::Owned(start) => format!(
            "{start} [{} left out]",
            plural(text.chars().count() - PREVIEW_CHARS, "character")
        )
        .into(),
        whole => whole,
    }
}

/// JSON without its layout and its needless escapes, so that it reads, searches and compares the same however the file
/// was saved. Any other text is left alone.
fn readable_json(text: &str) -> Cow<'_, str> {
    if !text.starts_with(['{', '[']) || serde_json::from_str::<serde::de::IgnoredAny>(text).is_err()
    {
        return Cow::Borrowed(text);
    }
    let (mut readable, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(quote) = memchr::memchr(b'"', rest.as_bytes()) {
        readable.extend(rest[..quote].split_ascii_whitespace());
        let (mut end, mut has_needless_escape) = (quote + 1, false);
        while let Some(found) = memchr::memchr2(b'"', b'\\', &rest.as_bytes()[end..]) {
            end += found + 1;
            if rest.as_bytes()[end - 1] == b'"' {
                break;
            }
            has_needless_escape |= matches!(rest.as_bytes()[end], b'u' | b'/');
            end += 1;
        }
        let string = &rest[quote..end];
        let respelled =
            || serde_json::to_string(&serde_json::from_str::<String>(string).ok()?).ok();
        readable.push_str(
            has_needless_escape
                .then(respelled)
                .flatten()
                .as_deref()
                .unwrap_or(string),
        );
        rest = &rest[end..];
    }
    readable.extend(rest.split_ascii_whitespace());
    Cow::Owned(readable)
}
