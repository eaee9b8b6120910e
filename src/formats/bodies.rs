//! The text of spans: messages, arguments, results and attributes. It is redacted, measured, and
//! leaves memory at once.

use std::borrow::Cow;
use std::num::NonZeroU32;

use super::messages::Piece;
use super::recorder::{At, Recorder};
use crate::archive::{NewPart, TextWriter};
use crate::hash::hash;
use crate::model::signature::{self, mask, without_folder};
use crate::model::{Map, PartRef, Prompt, Role};
use crate::redact::{Redactor, shorten};

/// A target is one line, and the rest of a longer one need not be looked at.
const TARGET_CHARS: usize = 1000;

pub struct Bodies<'a> {
    /// `None` if no text is kept. It is then only measured.
    pub writer: Option<TextWriter<'a>>,
    /// Messages already stored, so that the history which each call repeats refers to them.
    stored: Map<u64, PartRef>,
    pub secrets: usize,
}

impl<'a> Bodies<'a> {
    pub fn new(writer: Option<TextWriter<'a>>) -> Self {
        Self {
            writer,
            stored: Map::default(),
            secrets: 0,
        }
    }
}

impl Recorder<'_> {
    /// Whether the text of spans is published at all.
    pub fn keeps_text(&self) -> bool {
        self.bodies.writer.is_some()
    }

    /// The text as it is published, and how many secrets it had.
    fn redacted<'t>(&self, role: Role, text: &'t str) -> (Cow<'t, str>, usize) {
        let is_data = matches!(
            role,
            Role::Arguments | Role::ToolCall | Role::ToolResult | Role::Result | Role::Error
        );
        if is_data && let Some(readable) = readable_json(text) {
            let hidden = self.redactor.hide(&readable);
            if let Cow::Owned(text) = hidden.text {
                return (Cow::Owned(text), hidden.secrets);
            }
            return (Cow::Owned(readable), 0);
        }
        let hidden = self.redactor.hide(text);
        (hidden.text, hidden.secrets)
    }

    fn hide<'t>(&mut self, role: Role, text: &'t str) -> Cow<'t, str> {
        let (hidden, secrets) = self.redacted(role, text);
        self.bodies.secrets += secrets;
        hidden
    }

    /// Writes redacted text to the chunk.
    fn write(
        &mut self,
        at: At,
        role: Role,
        label: &str,
        text: &str,
        previous: Option<PartRef>,
    ) -> Option<PartRef> {
        let writer = self.bodies.writer.as_mut()?;
        Some(writer.add(&NewPart {
            slot: at.thread,
            span: &self.threads[at.thread].body.spans[at.span].id,
            role,
            label: &self.redactor.name(label),
            previous,
            text,
        }))
    }

    /// Adds redacted text to a span's own.
    fn append(&mut self, at: At, role: Role, label: &str, text: &str) {
        if let Some(direction) = role.direction() {
            let relative = without_folder(text, &self.folder);
            let span = &mut self.threads[at.thread].body.spans[at.span];
            span.measure_mut(direction).add(text.len(), &relative);
        }
        let previous = self[at].last_parts[0];
        self[at].last_parts[0] = self.write(at, role, label, text, previous);
    }

    /// Adds a piece to a span's text.
    pub fn piece(&mut self, at: At, piece: &Piece) {
        if !piece.text.trim().is_empty() || !piece.label.is_empty() {
            let text = self.hide(piece.role, &piece.text);
            self.append(at, piece.role, &piece.label, &text);
        }
    }

    pub fn say(&mut self, at: At, role: Role, text: &str) {
        self.piece(at, &Piece::new(role, text));
    }

    /// Adds a piece of a model's answer that later calls will repeat as history.
    pub fn answer(&mut self, at: At, piece: &Piece) {
        self.piece(at, piece);
        if let Some(part) = self[at].last_parts[0]
            && !piece.text.trim().is_empty()
        {
            self.bodies.stored.insert(message_key(at, piece), part);
        }
    }

    /// Adds the messages that a model call was sent. Each is stored once for the thread, and
    /// referred to after that. Those since the last answer are the call's own input.
    pub fn history(&mut self, at: At, pieces: &[Piece]) {
        if pieces.is_empty() {
            return;
        }
        if let Some(asked) = pieces.iter().find(|piece| piece.role == Role::User) {
            self.note_prompt(at, &asked.text);
        }
        let last_answer = pieces.iter().rposition(|piece| {
            matches!(
                piece.role,
                Role::Assistant | Role::Reasoning | Role::ToolCall
            )
        });
        let first_new = last_answer.map_or(0, |index| index + 1);

        let mut parts = Vec::with_capacity(pieces.len());
        for (index, piece) in pieces.iter().enumerate() {
            if index >= first_new || self.keeps_text() {
                parts.extend(self.message(at, piece, index >= first_new));
            }
        }
        if let Some(writer) = &mut self.bodies.writer {
            let links = writer.history(at.thread, &parts);
            let new_messages = pieces.len() - first_new;
            self.append(at, Role::History, &new_messages.to_string(), &links);
        }
    }

    /// Where one message of a history is stored.
    fn message(&mut self, at: At, piece: &Piece, is_new: bool) -> Option<PartRef> {
        let key = message_key(at, piece);
        let stored = self.bodies.stored.get(&key).copied();
        if stored.is_some() && !is_new {
            return stored;
        }
        let (text, secrets) = self.redacted(piece.role, &piece.text);
        if is_new {
            self[at].input.add(text.len(), &text);
        }
        if stored.is_some() {
            return stored;
        }
        self.bodies.secrets += secrets;
        let part = self.write(at, piece.role, &piece.label, &text, None)?;
        self.bodies.stored.insert(key, part);
        Some(part)
    }

    /// Adds what the user asked, which also titles the span and, if it is the first, names the task.
    pub fn prompt(&mut self, at: At, text: &str) {
        self.say(at, Role::User, text);
        self.note_prompt(at, text);
        let line = self.redactor.quote(text);
        self[at].target.fill(&line);
    }

    fn note_prompt(&mut self, at: At, text: &str) {
        let time = self[at].start;
        if text.trim().is_empty() || !self.head(at).about.would_be_first_prompt(time) {
            return;
        }
        let identity = Redactor::without_credentials(text);
        let identity = without_folder(identity.trim(), &self.folder);
        self.head(at).about.prompt = Some(Prompt {
            time,
            exact_hash: hash(&identity),
            masked_hash: hash(mask(&identity)),
            text: self.redactor.quote(text),
        });
    }

    /// Adds a tool call's arguments, which give it its target and its signature.
    pub fn arguments(&mut self, at: At, arguments: &str) {
        let arguments = self.hide(Role::Arguments, arguments);
        let target = signature::target(&arguments);
        let shown = without_folder(&target.shown, &self.folder);
        let identity = match &target.identity {
            Some(all) => without_folder(all, &self.folder),
            None => shown.clone(),
        };
        let line = self.redactor.quote(&shorten(&shown, TARGET_CHARS));

        let span = &mut self[at];
        span.target = line;
        span.signature = hash((&span.label, mask(&identity)));
        // What the user's patterns hide is often just what tells two calls apart.
        if !Redactor::has_custom_mark(&arguments) {
            span.digest = NonZeroU32::new(hash((&span.label, &arguments)) as u32);
        }
        if !arguments.is_empty() {
            self.append(at, Role::Arguments, "", &arguments);
        }
    }

    pub fn result(&mut self, at: At, result: &str) {
        if result.trim().is_empty() {
            return;
        }
        let result = self.hide(Role::Result, result);
        if let Some(digest) = self[at].digest {
            self[at].digest = NonZeroU32::new(hash((digest.get(), &result)) as u32);
        }
        self.append(at, Role::Result, "", &result);
    }
}

fn message_key(at: At, piece: &Piece) -> u64 {
    hash((at.thread, piece))
}

/// JSON without its layout and its needless escapes, so that it reads, searches and compares the
/// same however the file was saved. `None` for any other text.
fn readable_json(text: &str) -> Option<String> {
    if !text.starts_with(['{', '[']) || serde_json::from_str::<serde::de::IgnoredAny>(text).is_err()
    {
        return None;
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
    Some(readable)
}
