//! What the threads of one file share: the redactor, and the way out for their text.

use std::borrow::Cow;

use super::readable::readable_json;
use crate::archive::TextWriter;
use crate::formats::reading::Reading;
use crate::model::mask::Folder;
use crate::model::{Map, PartRef, Role};
use crate::redact::{Hidden, Redactor, Text};

pub(super) struct Texts<'a> {
    pub redactor: &'a Redactor,
    /// `None` if no text is kept. It is then only measured.
    pub writer: Option<TextWriter<'a>>,
    /// The agent's working folder, which targets are shown relative to. Redacted, as they are.
    pub folder: Folder,
    pub folder_as_logged: String,
    /// Messages already stored, so that the history which each call repeats refers to them.
    /// Where no text is kept, they have only been searched for secrets.
    pub stored_messages: Map<MessageKey, Option<PartRef>>,
    /// How many were hidden.
    pub secrets: usize,
    pub model: RepeatedName,
    pub provider: RepeatedName,
}

/// A hash of a message and its thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MessageKey(pub u64);

impl<'a> Texts<'a> {
    pub fn new(reading: &Reading<'a>) -> Self {
        Self {
            redactor: reading.redactor,
            writer: reading.writer.text(),
            folder: Folder::new(""),
            folder_as_logged: String::new(),
            stored_messages: Map::default(),
            secrets: 0,
            model: RepeatedName::default(),
            provider: RepeatedName::default(),
        }
    }

    /// The text as it is published. Its secrets are counted.
    pub fn hide<'t>(&mut self, role: Role, text: &'t str) -> Cow<'t, str> {
        let hidden = self.hide_uncounted(role, text);
        self.secrets += hidden.secrets;
        hidden.text
    }

    pub fn hide_uncounted<'t>(&self, role: Role, text: &'t str) -> Hidden<'t> {
        let is_data = matches!(
            role,
            Role::Arguments | Role::ToolCall | Role::ToolResult | Role::Result | Role::Error
        );
        if is_data && let Some(readable) = readable_json(text) {
            return self.hide_owned(readable);
        }
        self.redactor.hide(text)
    }

    fn hide_owned(&self, text: String) -> Hidden<'static> {
        let hidden = self.redactor.hide(&text);
        let secrets = hidden.secrets;
        let text = match hidden.text {
            Cow::Owned(changed) => changed,
            Cow::Borrowed(_) => text,
        };
        Hidden {
            text: Cow::Owned(text),
            secrets,
        }
    }
}

/// A name that is the same for call after call, and so is redacted only when it changes.
#[derive(Default)]
pub(super) struct RepeatedName {
    written: String,
    redacted: Text,
}

impl RepeatedName {
    pub fn redact(&mut self, name: &str, redactor: &Redactor) -> Text {
        if self.written != name {
            name.clone_into(&mut self.written);
            self.redacted = redactor.name(name);
        }
        self.redacted.clone()
    }
}
