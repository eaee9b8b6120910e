//! Where fragments and their text go, whether they come from a log or from another site.

use super::chunk::WriteChunk;
use super::{TextWriter, restrict};
use crate::model::{Blob, Body, Fragment, Head, Notices, Outline};
use crate::redact::Content;

pub struct Writer<'a> {
    pub content: Content,
    /// `None` for a command that shows no text.
    pub write_chunk: Option<WriteChunk<'a>>,
    pub store_body: &'a (dyn Fn(&Body) -> Blob + Sync),
}

impl<'a> Writer<'a> {
    /// `None` if no text is kept.
    pub(super) fn chunks(&self) -> Option<WriteChunk<'a>> {
        if self.content == Content::None {
            return None;
        }
        self.write_chunk
    }

    /// A writer for the text of one file, unless no text is kept.
    pub fn text(&self) -> Option<TextWriter<'a>> {
        Some(TextWriter::new(self.chunks()?, self.content))
    }

    /// Stores a fragment, without what `--content` leaves out.
    pub fn fragment(&self, mut head: Head, mut body: Body) -> Fragment {
        head.content = head.content.max(self.content);
        for check in &mut body.checks {
            check.restrict(self.content);
        }
        match self.content {
            Content::Full => {}
            Content::Preview => restrict::to_previews(&head, &mut body),
            Content::None => restrict::to_structure(&mut head, &mut body),
        }
        Fragment {
            outline: Outline::of(&head, &body.spans),
            head,
            body: (self.store_body)(&body),
            is_from_site: false,
        }
    }

    /// Takes out of a file's notices what `--content` leaves out.
    pub fn restrict(&self, notices: &mut Notices) {
        if self.content == Content::None {
            restrict::notices(notices);
        }
    }
}
