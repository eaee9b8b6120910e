//! What a log can state about a whole thread: its kin, its name and verdict, and what sort of log
//! it is.

use super::draft::Draft;
use crate::formats::reading::Reading;
use crate::model::{Alias, Place, Rank, WarningKind};

pub struct ThreadHandle<'r> {
    pub(super) draft: &'r mut Draft,
    pub(super) reading: &'r Reading<'r>,
}

/// One try at a task, as an evaluation harness describes it.
pub struct Trial<'t> {
    pub name: &'t str,
    pub task: &'t str,
    pub score: Option<f64>,
}

/// What one span of a trace says about the run's task and outcome.
pub struct Verdict<'t> {
    pub task: &'t str,
    pub passed: Option<bool>,
    pub score: Option<f64>,
    pub is_from_root: bool,
}

/// Its kin. An empty id means that it has none.
impl ThreadHandle<'_> {
    /// Stands for its id, in the identity of a call that is unique only within the thread.
    pub fn key(&self) -> u64 {
        self.draft.head.thread.key()
    }

    /// The thread that it is a subagent of.
    pub fn set_parent(&mut self, id: &str) {
        self.draft.head.parent = self.reading.redactor.optional_id(id);
    }

    pub fn set_forked_from(&mut self, id: &str) {
        self.draft.head.about.forked_from = self.reading.redactor.optional_id(id);
    }

    /// A label or a prompt by which its parent may have launched it.
    pub fn add_alias(&mut self, alias: &str) {
        self.draft.body.aliases.push(Alias::of_label(alias));
    }

    /// The conversation that a trace is part of, unless that is known already.
    pub fn offer_conversation(&mut self, id: &str) {
        if self.draft.head.about.conversation.is_none() {
            self.set_conversation(id);
        }
    }

    /// The same, from a span that knows better than the others, if it names one at all.
    pub fn set_conversation(&mut self, id: &str) {
        if let Some(id) = self.reading.redactor.optional_id(id) {
            self.draft.head.about.conversation = Some(id);
        }
    }
}

/// Its name and its verdict.
impl ThreadHandle<'_> {
    pub fn set_title(&mut self, title: &str) {
        self.draft.head.about.title = self.reading.redactor.quote(title);
    }

    /// Its title, unless it has one.
    pub fn offer_title(&mut self, title: &str) {
        if self.draft.head.about.title.is_empty() {
            self.set_title(title);
        }
    }

    pub fn describe_trial(&mut self, trial: &Trial) {
        let reading = self.reading;
        let about = &mut self.draft.head.about;
        about.title = reading.redactor.name(trial.name);
        about.title_is_name = true;
        about.task = reading.redactor.optional_id(trial.task);
        about.score = trial.score;
        about.passed = trial.score.map(|score| reading.verdicts.passes(score));
    }

    /// The first task and the first score are kept. The root's verdict stands; of several others,
    /// any failure fails the run.
    pub fn add_verdict(&mut self, verdict: &Verdict) {
        let reading = self.reading;
        let about = &mut self.draft.head.about;
        if about.task.is_none() {
            about.task = reading.redactor.optional_id(verdict.task);
        }
        about.score = about.score.or(verdict.score);

        let by_score = verdict.score.map(|score| reading.verdicts.passes(score));
        let has_failed = about.passed == Some(false);
        if let Some(passed) = verdict.passed.or(by_score)
            && (verdict.is_from_root || !has_failed)
        {
            about.passed = Some(passed);
        }
    }
}

/// What sort of log it is in.
impl ThreadHandle<'_> {
    /// Of several logs of one thread, only those of the highest edition are read.
    pub fn set_edition(&mut self, edition: u32) {
        self.draft.head.edition = Some(edition);
    }

    /// Where another kind of log holds the same turn, this one is believed.
    pub fn mark_preferred(&mut self) {
        self.draft.head.rank = Rank::Preferred;
    }

    /// Each turn's usage is the thread's total so far.
    pub fn mark_cumulative(&mut self) {
        self.draft.head.is_cumulative = true;
    }

    /// Its requests went through a relay, which may give the same ids to other sessions.
    pub fn mark_relayed(&mut self) {
        self.draft.head.is_relayed = true;
    }

    /// What the folder of its file means.
    pub fn set_place(&mut self, place: Place) {
        self.draft.head.place = place;
    }

    pub fn warn(&mut self, kind: WarningKind, example: &str) {
        let example = self.reading.redactor.name(example);
        self.draft.body.warnings.add_example(kind, 1, &example);
    }
}

/// What a later record puts right.
impl ThreadHandle<'_> {
    /// The model of the calls that were recorded before any was known.
    pub fn assume_model(&mut self, model: &str) {
        let model = self.reading.redactor.name(model);
        for span in &mut self.draft.body.spans {
            if let Some(call) = &mut span.call {
                call.requested.fill(&model);
            }
        }
    }

    /// Forgets all of a session but its root.
    pub fn restart(&mut self) {
        self.draft.keep_only_root();
    }
}
