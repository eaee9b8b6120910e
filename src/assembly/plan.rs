//! A plan says which fragments make a run, without loading them.

use anyhow::Result;
use serde::Serialize;

use crate::archive::Annotation;
use crate::model::{About, Blob, Body, Call, Fragment, Head};
use crate::redact::Id;

pub type LoadBody<'a> = &'a (dyn Fn(Blob) -> Result<Body> + Sync);

#[derive(Serialize)]
pub struct Plan {
    pub id: Id,
    pub about: About,
    /// The fragments of the run's own thread first, then each subagent's.
    pub members: Vec<Member>,
    /// What the user has said about the run. Its verdict is in `about` too.
    pub annotation: Option<Box<Annotation>>,
}

#[derive(Serialize)]
pub struct Member {
    pub fragment: Fragment,
    /// Which of the listed files it is from.
    #[serde(skip)]
    pub file_index: usize,
    /// The trial whose folder it is in.
    pub(super) trial: Option<Id>,
    /// Another log stands for all of it but its prompt.
    pub(super) only_lends_prompt: bool,
    /// By span, for the calls that another thread holds too.
    pub(super) shared_calls: Vec<(Id, Ownership)>,
}

#[derive(Serialize)]
pub(super) enum Ownership {
    /// The call counts in the other thread.
    Copy,
    /// It counts here, with the best figures that any copy has.
    Original(Box<Call>),
}

impl Member {
    pub fn new(fragment: Fragment, file_index: usize) -> Self {
        Self {
            fragment,
            file_index,
            trial: None,
            only_lends_prompt: false,
            shared_calls: Vec::new(),
        }
    }

    pub fn head(&self) -> &Head {
        &self.fragment.head
    }

    pub(super) fn head_mut(&mut self) -> &mut Head {
        &mut self.fragment.head
    }
}

impl Plan {
    /// Adds what the user has said, which goes before what the logs and earlier annotations say.
    pub fn annotate(&mut self, new: Annotation) {
        let annotation = self.annotation.get_or_insert_default();
        if new.task.is_some() {
            self.about.task.clone_from(&new.task);
            annotation.task = new.task;
        }
        if new.passed.is_some() {
            self.about.passed = new.passed;
            self.about.from_root.passed = true;
            annotation.passed = new.passed;
        }
        if new.score.is_some() {
            self.about.score = new.score;
            annotation.score = new.score;
        }
        if !new.checks.is_empty() {
            annotation.checks = new.checks;
        }
        if !new.notes.is_empty() {
            annotation.notes = new.notes;
        }
    }

    /// The fragments of the run's own thread or, if that has none, of its first subagent.
    pub fn own_members(&self) -> &[Member] {
        let thread = &self.members[0].head().thread;
        let own = self
            .members
            .iter()
            .take_while(|member| member.head().thread == *thread);
        &self.members[..own.count()]
    }

    /// The user's notes on the run, in Markdown.
    pub fn notes(&self) -> &str {
        self.annotation
            .as_ref()
            .map_or("", |annotation| &annotation.notes)
    }

    /// How many spans its fragments have, before any repeats are dropped.
    pub fn spans(&self) -> usize {
        let members = self.members.iter();
        members.map(|member| member.fragment.outline.spans).sum()
    }
}
