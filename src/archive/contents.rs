//! What an archive holds, which is also what comes of reading any input.

use serde::{Deserialize, Serialize};

use crate::model::{Check, Fragment, Notice, Notices};
use crate::redact::Id;

#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    pub fragments: Vec<Fragment>,
    pub notices: Notices,
    pub annotations: Vec<(Id, Annotation)>,
    /// The user's notes on the whole batch, in Markdown.
    pub notes: Vec<String>,
    /// Reading broke off, perhaps for a cause that passes, such as a full disk or a mount that was
    /// away. So it is not to be remembered.
    pub was_given_up: bool,
}

/// What the user has said about a run, in a results file or in notes.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub task: Option<Id>,
    pub passed: Option<bool>,
    pub score: Option<f64>,
    pub checks: Vec<Check>,
    /// Markdown.
    pub notes: String,
}

impl Contents {
    /// A file of which nothing could be read.
    pub fn problem(notice: Notice) -> Self {
        let mut contents = Self::default();
        contents.notices.problems.push(notice.losing(1));
        contents.was_given_up = true;
        contents
    }

    pub fn skipped(notice: Notice) -> Self {
        let mut contents = Self::default();
        contents.notices.skipped.push(notice);
        contents
    }

    pub fn absorb(&mut self, other: Self) {
        self.fragments.extend(other.fragments);
        self.notices.absorb(other.notices);
        self.annotations.extend(other.annotations);
        self.notes.extend(other.notes);
        self.was_given_up |= other.was_given_up;
    }
}
