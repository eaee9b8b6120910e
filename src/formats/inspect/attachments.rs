//! Inspect moves long strings to a sample's `attachments`. This puts them back.

use std::borrow::Cow;

use serde_json::Value;

use super::records::Sample;
use crate::formats::messages::Message;
use crate::formats::recorder::Piece;
use crate::model::Role;

const SCHEME: &str = "attachment://";

impl Sample<'_> {
    /// `text` is plain, or JSON with references among its strings.
    pub fn with_attachments<'s>(&'s self, text: Cow<'s, str>) -> Cow<'s, str> {
        if let Some(key) = text.strip_prefix(SCHEME)
            && let Some(whole) = self.attachments.get(key)
        {
            return Cow::Borrowed(whole);
        }
        let Some((before, rest)) = text.split_once(SCHEME) else {
            return text;
        };
        let mut resolved = before.to_owned();
        for reference in rest.split(SCHEME) {
            self.resolve(reference, &mut resolved);
        }
        resolved.into()
    }

    /// Copies a text that starts with a key, with the attachment in place of that.
    fn resolve(&self, text: &str, resolved: &mut String) {
        let key_length = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let (key, after) = text.split_at(key_length);
        let is_in_json = after.starts_with('"');
        match self.attachments.get(key) {
            Some(attachment) if is_in_json => {
                let quoted = Value::from(attachment.as_str()).to_string();
                resolved.push_str(&quoted[1..quoted.len() - 1]);
            }
            Some(attachment) => resolved.push_str(attachment),
            None => resolved.extend([SCHEME, key]),
        }
        resolved.push_str(after);
    }

    /// The pieces of one of its messages, with their attachments.
    pub fn pieces<'s>(
        &'s self,
        message: &'s Message,
        unless_named: Role,
    ) -> impl Iterator<Item = Piece<'s>> {
        message.pieces(unless_named).map(|piece| Piece {
            text: self.with_attachments(piece.text),
            ..piece
        })
    }
}
