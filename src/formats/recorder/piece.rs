//! The unit in which messages are handed to the recorder.

use std::borrow::Cow;

use crate::hash::{Hasher, Stable};
use crate::model::Role;

/// One part of a message: some words, some reasoning, a tool call or a result.
pub struct Piece<'a> {
    pub role: Role,
    /// The name of a tool call's tool, or of an event.
    pub label: Cow<'a, str>,
    pub text: Cow<'a, str>,
}

impl<'a> Piece<'a> {
    pub fn new(role: Role, text: impl Into<Cow<'a, str>>) -> Self {
        Self::labelled(role, "", text)
    }

    pub fn labelled(
        role: Role,
        label: impl Into<Cow<'a, str>>,
        text: impl Into<Cow<'a, str>>,
    ) -> Self {
        Self {
            role,
            label: label.into(),
            text: text.into(),
        }
    }

    pub fn is_from_model(&self) -> bool {
        matches!(
            self.role,
            Role::Assistant | Role::Reasoning | Role::ToolCall
        )
    }

    pub fn borrowed(&self) -> Piece<'_> {
        Piece::labelled(self.role, &*self.label, &*self.text)
    }

    pub fn into_owned<'any>(self) -> Piece<'any> {
        Piece::labelled(self.role, self.label.into_owned(), self.text.into_owned())
    }
}

impl Stable for Piece<'_> {
    fn write(&self, hasher: &mut Hasher) {
        (self.role as u8, &self.label, &self.text).write(hasher);
    }
}
