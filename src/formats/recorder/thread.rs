//! What a log can state about a whole thread: its kin, its name and verdict, and what sort of log
//! it is.

use super::draft::Draft;
use crate::formats::reading::Reading;
use crate::formats::score::Score;
use crate::model::{About, Alias, Check, FromRoot, Place, Rank, WarningKind};

pub struct ThreadHandle<'r> {
    pub(super) draft: &'r mut Draft,
    pub(super) reading: &'r Reading<'r>,
}

/// One try at a task, as an evaluation harness describes it.
pub struct Trial<'t> {
    pub name: &'t str,
    pub task: &'t str,
    pub score: Score,
}

/// What one span of a trace says about the run's task and outcome.
pub struct Verdict<'t> {
    pub task: &'t str,
    pub passed: Option<bool>,
    pub score: &'t Score,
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
        self.add_verdict(&Verdict {
            task: trial.task,
            passed: None,
            score: &trial.score,
            is_from_root: false,
        });
    }

    /// A test or a scorer, to be listed. It gives no verdict.
    pub fn add_check(&mut self, name: &str, passed: bool, message: &str) {
        let check = Check::new(name, passed, message, self.reading.redactor);
        self.draft.body.checks.push(check);
    }

    /// The same for one that gives a label or a score, if it gave either.
    pub fn add_scored_check(&mut self, name: &str, label: Option<bool>, score: &Score, why: &str) {
        if let Some(passed) = label.or(self.passes(score)) {
            self.add_check(name, passed, why);
        }
    }

    fn passes(&self, score: &Score) -> Option<bool> {
        match score {
            Score::Number(score) => Some(self.reading.verdicts.passes(*score)),
            Score::Absent | Score::OneOf(_) => None,
        }
    }

    /// One of the verdicts on it.
    pub fn add_verdict(&mut self, verdict: &Verdict) {
        let score = match verdict.score {
            Score::Number(score) => Some(*score),
            Score::Absent => None,
            Score::OneOf(keys) => {
                if verdict.passed.is_none() {
                    self.warn(WarningKind::AmbiguousScore, &keys.join(", "));
                }
                None
            }
        };
        let reading = self.reading;
        let by_score = self.passes(verdict.score);
        self.draft.head.about.absorb_verdict(&About {
            task: reading.redactor.optional_id(verdict.task),
            passed: verdict.passed.or(by_score),
            score,
            from_root: FromRoot {
                task: verdict.is_from_root,
                passed: verdict.is_from_root,
                score: verdict.is_from_root,
            },
            ..About::default()
        });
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

    /// Where to draw the spans that came before the log's first time.
    pub fn place_untimed_at(&mut self, time: u64) {
        for span in &mut self.draft.body.spans {
            if span.start == 0 {
                span.start = time;
                span.end = time;
            }
        }
    }

    /// Forgets all of a session but its root.
    pub fn restart(&mut self) {
        self.draft.keep_only_root();
    }
}
