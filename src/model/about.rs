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
    /// Shared by the traces of one conversation.
    pub conversation: Option<Id>,
    pub forked_from: Option<Id>,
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
        fill(&mut self.task, &other.task);
        fill(&mut self.passed, &other.passed);
        fill(&mut self.score, &other.score);
        fill(&mut self.conversation, &other.conversation);
        fill(&mut self.forked_from, &other.forked_from);
        if let Some(prompt) = &other.prompt
            && self.would_be_first_prompt(prompt.time)
        {
            self.prompt = Some(prompt.clone());
        }
    }

    pub fn would_be_first_prompt(&self, time: u64) -> bool {
        self.prompt.as_ref().is_none_or(|first| time < first.time)
    }
}

fn fill<T: Clone>(field: &mut Option<T>, other: &Option<T>) {
    if field.is_none() {
        field.clone_from(other);
    }
}
