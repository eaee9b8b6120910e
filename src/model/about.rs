//! What a run is called, what it was asked, and how it was judged.

use serde::{Deserialize, Serialize};

use crate::redact::{Id, Text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct About {
    pub title: Text,
    /// The title is a harness's name for the run rather than free text, so `--content none`
    /// keeps it.
    pub title_is_name: bool,
    pub prompt: Option<Prompt>,
    pub task: Option<Id>,
    pub passed: Option<bool>,
    pub score: Option<f64>,
    pub from_root: FromRoot,
    /// Shared by the traces of one conversation.
    pub conversation: Option<Id>,
    pub forked_from: Option<Id>,
}

/// What the root of a trace has stated itself, or the user. No other span overrules that.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct FromRoot {
    pub task: bool,
    pub passed: bool,
    pub score: bool,
}

/// The first thing that the user asked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prompt {
    pub time: u64,
    /// Equal for two prompts with the same words.
    pub exact_hash: u64,
    /// Equal also if they differ in UUIDs, times or temp folders.
    pub masked_hash: u64,
    pub text: Text,
}

impl About {
    /// The task's name, or an empty one.
    pub fn task_name(&self) -> &str {
        self.task.as_deref().unwrap_or_default()
    }

    /// Fills what is missing from another fragment of the same thread.
    pub fn absorb(&mut self, other: &Self) {
        if self.title.is_empty() {
            self.title = other.title.clone();
            self.title_is_name = other.title_is_name;
        }
        self.absorb_verdict(other);
        fill(&mut self.conversation, &other.conversation);
        fill(&mut self.forked_from, &other.forked_from);
        if let Some(prompt) = &other.prompt
            && self.would_be_first_prompt(prompt.time)
        {
            self.prompt = Some(prompt.clone());
        }
    }

    /// Takes in another's task and verdict, with the same outcome in whatever order they come. The
    /// root's stand. Among equals, any failure does, and the lowest score.
    pub fn absorb_verdict(&mut self, other: &Self) {
        let own_task = self.task.as_deref();
        if overrules(
            own_task,
            other.task.as_deref(),
            &mut self.from_root.task,
            other.from_root.task,
        ) {
            self.task.clone_from(&other.task);
        }
        if overrules(
            self.passed,
            other.passed,
            &mut self.from_root.passed,
            other.from_root.passed,
        ) {
            self.passed = other.passed;
        }
        if overrules(
            self.score,
            other.score,
            &mut self.from_root.score,
            other.from_root.score,
        ) {
            self.score = other.score;
        }
    }

    pub fn would_be_first_prompt(&self, time: u64) -> bool {
        self.prompt.as_ref().is_none_or(|first| time < first.time)
    }
}

/// Whether the other value is to replace the own one. If so, `is_from_root` becomes the other's.
fn overrules<T: PartialOrd>(
    own: Option<T>,
    other: Option<T>,
    is_from_root: &mut bool,
    other_is_from_root: bool,
) -> bool {
    let overrules = match (own, other) {
        (_, None) => false,
        (None, Some(_)) => true,
        (Some(own), Some(other)) if *is_from_root == other_is_from_root => other < own,
        (Some(_), Some(_)) => other_is_from_root,
    };
    if overrules {
        *is_from_root = other_is_from_root;
    }
    overrules
}

fn fill<T: Clone>(field: &mut Option<T>, other: &Option<T>) {
    if field.is_none() {
        field.clone_from(other);
    }
}
