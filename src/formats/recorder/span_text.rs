//! A span's own text: prompts, answers, arguments and results. It is redacted, measured, and
//! leaves memory at once.

use std::borrow::Cow;

use super::piece::Piece;
use super::span::SpanHandle;
use crate::archive::NewPart;
use crate::hash::{hash, short_hash};
use crate::model::mask::mask;
use crate::model::target::Target;
use crate::model::{PartRef, Prompt, Role};
use crate::redact::{Content, Redactor, shorten};

/// A target is one line, and the rest of a longer one need not be looked at.
const TARGET_CHARS: usize = 1000;

impl SpanHandle<'_, '_> {
    pub fn add_text(&mut self, role: Role, text: &str) {
        self.add_piece(&Piece::new(role, text));
    }

    pub fn add_piece(&mut self, piece: &Piece) {
        if piece.text.trim().is_empty() && piece.label.is_empty() {
            return;
        }
        let text = self.texts.hide(piece.role, &piece.text);
        self.append(piece.role, &piece.label, &text);
    }

    /// What the user asked. It also titles the span and, if it is the first, names the task.
    pub fn add_prompt(&mut self, text: &str) {
        self.add_text(Role::User, text);
        self.note_prompt(text);
        let line = self.texts.redactor.quote(text);
        self.span_mut().target.fill(&line);
    }

    /// A tool call's arguments, which give it its target and its signature.
    pub fn add_arguments(&mut self, arguments: &str) {
        let arguments = self.texts.hide(Role::Arguments, arguments);
        let target = Target::of(&arguments);
        let shown = self.texts.folder.remove_from(&target.shown);
        let identity = match &target.identity {
            Some(all) => self.texts.folder.remove_from(all),
            None => Cow::Borrowed(&*shown),
        };
        let line = self.texts.redactor.quote(&shorten(&shown, TARGET_CHARS));

        let span = self.span_mut();
        span.target_in_preview = chars_in_preview(&line, &arguments);
        span.target = line;
        span.signature = hash((&span.label, mask(&identity)));
        // What the user's patterns hide is often just what tells two calls apart.
        if !Redactor::has_custom_mark(&arguments) {
            span.digest = short_hash((&span.label, &arguments));
        }
        if !arguments.is_empty() {
            self.append(Role::Arguments, "", &arguments);
        }
    }

    pub fn add_result(&mut self, result: &str) {
        if result.trim().is_empty() {
            return;
        }
        let result = self.texts.hide(Role::Result, result);
        let span = self.span_mut();
        if let Some(so_far) = span.digest {
            span.digest = short_hash((so_far.get(), &result));
        }
        self.append(Role::Result, "", &result);
    }

    /// What it works on, when that is not in a tool's arguments.
    pub fn set_target(&mut self, target: &str) {
        let redactor = self.texts.redactor;
        let target = redactor.hide(target).text;
        let span = self.span_mut();
        span.signature = hash((&span.label, mask(&target)));
        span.target = redactor.quote(&target);
    }

    /// Marks it as failed, and keeps the whole message as part of its text.
    pub fn fail_with_text(&mut self, code: &str, message: &str) {
        self.fail(code, message);
        self.add_text(Role::Error, message);
    }

    /// Makes this the thread's prompt, unless it has an earlier one.
    pub(super) fn note_prompt(&mut self, text: &str) {
        let time = self.start();
        let about = &mut self.draft.head.about;
        if text.trim().is_empty() || !about.would_be_first_prompt(time) {
            return;
        }
        let identity = Redactor::without_credentials(text);
        let identity = self.texts.folder.remove_from(identity.trim());
        about.prompt = Some(Prompt {
            time,
            exact_hash: hash(&identity),
            masked_hash: hash(mask(&identity)),
            text: self.texts.redactor.quote(text),
        });
    }

    /// Adds redacted text to the span's own.
    pub(super) fn append(&mut self, role: Role, label: &str, text: &str) {
        if let Some(direction) = role.direction() {
            let relative = self.texts.folder.remove_from(text);
            let measure = self.span_mut().measure_mut(direction);
            measure.add(direction, text.len(), &relative);
        }
        let previous = self.last_part();
        self.span_mut().last_parts[0] = self.write(role, label, text, previous);
    }

    pub(super) fn last_part(&self) -> Option<PartRef> {
        self.span().last_parts[0]
    }

    /// Writes redacted text to the open chunk, if text is kept.
    pub(super) fn write(
        &mut self,
        role: Role,
        label: &str,
        text: &str,
        previous: Option<PartRef>,
    ) -> Option<PartRef> {
        let writer = self.texts.writer.as_mut()?;
        Some(writer.add(&NewPart {
            slot: self.at.slot(),
            span: &self.draft.body.spans[self.at.index()].id,
            role,
            label: &self.texts.redactor.name(label),
            previous,
            text,
        }))
    }
}

/// A target is picked from anywhere in the arguments. This counts its characters up to the first
/// word that their preview lacks, if there is one.
fn chars_in_preview(target: &str, arguments: &str) -> Option<u8> {
    let (cut, _) = arguments.char_indices().nth(Content::PREVIEW_CHARS)?;
    let preview = &arguments[..cut];
    let mut chars = 0;
    for word in target.split(|c: char| !c.is_alphanumeric()) {
        if !preview.contains(word) {
            return u8::try_from(chars).ok();
        }
        chars += word.chars().count() + 1;
    }
    None
}
