//! What tells one thing from another. None of it depends on the text that is shown, which
//! redaction may have made alike. Ids that a reader sees are [`Id`]s.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use crate::hash::{Hasher, Stable, hash};
use crate::redact::{Id, Redactor, Text};

/// The part that a batch plays in a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum BatchLabel {
    Current,
    Baseline,
}

/// A run among all of a site's. Its id alone is unique only within its batch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunKey {
    pub batch: BatchLabel,
    pub id: Id,
}

/// This names the run's page, so that links to it outlive rebuilds and releases.
impl Stable for RunKey {
    fn write(&self, hasher: &mut Hasher) {
        let batch: u8 = match self.batch {
            BatchLabel::Current => 0,
            BatchLabel::Baseline => 1,
        };
        hasher.first_string(self.id.key());
        batch.write(hasher);
    }
}

/// A model request or a tool call that other files may hold too. Spans with the same one count
/// once, so it must be made of all that makes the call unique, not only of an id that a relay
/// may give out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RequestId(pub NonZeroU64);

impl RequestId {
    pub fn of(identity: impl Stable) -> Self {
        Self(NonZeroU64::new(hash(identity)).unwrap_or(NonZeroU64::MIN))
    }

    /// A tool call in this response. Its own id is unique at best within the response.
    pub fn tool_call(self, call_id: &str) -> Self {
        Self::of((self.0.get(), call_id))
    }
}

/// What a parent calls a subagent: by its thread, its file, or a label or prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Alias(pub u64);

impl Alias {
    pub fn of_thread(thread: &Id) -> Self {
        Self(thread.key())
    }

    pub fn of_file(path: &Text) -> Self {
        Self(hash(("file", path)))
    }

    pub fn of_label(label: &str) -> Self {
        Self(hash(("label", Redactor::without_credentials(label))))
    }

    /// What a trial calls the agents in its folder.
    pub fn agent_of_trial() -> Self {
        Self(hash("agent of the trial"))
    }
}
