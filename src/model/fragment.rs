//! A fragment is what one file says about one thread: a trace, a session or a subagent.
//!
//! Its small [`Head`] stays in memory and decides which run it joins. Its [`Body`] waits in the store until then.

use serde::{Deserialize, Serialize};

use super::{Role, Span, Warnings};
use crate::redact::Text;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fragment {
    pub head: Head,
    pub body: Blob,
}

/// Names a value in the store by the hash of its bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Blob(pub u64);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Head {
    pub thread: Text,
    pub format: Text,
    /// Relative to its input.
    pub file: Text,
    /// The thread that this one is a subagent of.
    pub parent: Text,
    /// Subagents that this thread names, by thread or by file.
    pub children: Vec<Text>,
    /// A session log rather than a trace: its first span is the session, and other files may repeat its history.
    pub is_session: bool,
    /// Where two kinds of log hold the same turn of a thread, the higher rank wins.
    pub rank: u32,
    /// A fragment is dropped if the same thread has one of a higher edition.
    pub edition: Option<u32>,
    /// Each turn's usage is the thread's total so far.
    pub cumulative: bool,
    pub place: Place,
    /// The `request` of each span that has one.
    pub requests: Vec<u64>,
    /// Has a failed call with no id, which only its time can match with another instrumentation's record of it.
    pub has_failed_call: bool,
    /// Its root is a model call, as a second instrumentation leaves them.
    pub is_stray: bool,
    pub spans: usize,
    pub last_moment: u64,
    pub about: About,
}

/// What a fragment's folder means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    #[default]
    Anywhere,
    /// Its folder holds one session, perhaps in several editions.
    SessionFolder,
    /// A trial's result, with a hash of its token totals. Every log below its folder belongs to it.
    Trial(u64),
    /// A trial's own record of its agent, with the same hash. It stands for the agent's native logs beside it.
    Trajectory(u64),
}

impl Place {
    /// What a trial calls the agents in its folder, in its [`Launch`].
    pub const AGENT_OF_TRIAL: &str = "the agent of this trial";
}

/// What a run is called and how it was judged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct About {
    pub title: Text,
    pub prompt: Option<Prompt>,
    pub task: Text,
    pub passed: Option<bool>,
    pub score: Option<f64>,
    /// Shared by the traces of one conversation.
    pub conversation: Text,
    pub forked_from: Text,
}

impl About {
    /// Fills what is missing from another fragment of the same thread.
    pub fn absorb(&mut self, other: &Self) {
        for (mine, theirs) in [
            (&mut self.title, &other.title),
            (&mut self.task, &other.task),
            (&mut self.conversation, &other.conversation),
            (&mut self.forked_from, &other.forked_from),
        ] {
            mine.fill(theirs);
        }
        self.passed = self.passed.or(other.passed);
        self.score = self.score.or(other.score);
        self.prompt = self
            .prompt
            .take()
            .into_iter()
            .chain(other.prompt.clone())
            .min_by_key(|prompt| prompt.at);
    }
}

/// The first thing that the user asked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prompt {
    pub at: u64,
    pub hash: u64,
    pub text: Text,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    pub spans: Vec<Span>,
    /// The chunks that the spans' `bodies` count into.
    pub chunks: Vec<ChunkUse>,
    pub launches: Vec<Launch>,
    /// For a subagent, hashes of what its parent may have called it: its label or its prompt.
    pub aliases: Vec<u64>,
    pub warnings: Warnings,
    /// Only when a file is read for the evidence behind suspects.
    pub excerpts: Vec<Excerpt>,
}

/// A chunk may hold parts of many fragments; `slot` marks this one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChunkUse {
    pub name: u64,
    pub slot: u32,
}

/// A span that started a subagent, with a hash of the subagent's thread, file, label or prompt.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub span: Text,
    pub child: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    pub span: Text,
    pub role: Role,
    pub text: String,
}
