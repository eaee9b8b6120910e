//! A fragment is what one file says about one thread: a trace, a session or a subagent.
//!
//! Its small [`Head`] stays in memory and decides which run it joins. Its [`Body`] waits in the
//! store until then.

use serde::{Deserialize, Serialize};

use super::{About, Alias, Billing, Check, ChunkUse, Kind, Reported, RequestId, Span, Warnings};
use crate::redact::{Content, Id, Text};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fragment {
    pub head: Head,
    pub outline: Outline,
    pub body: Blob,
    /// It was read from a built site rather than from its log.
    pub is_from_site: bool,
}

/// Names a value in the store by the hash of its bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Blob(pub u64);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Head {
    pub thread: Id,
    pub format: Text,
    /// Relative to its input.
    pub file: Text,
    /// Tells the inputs apart, since two of them may have folders of the same name.
    pub input: u64,
    /// How much of its text was kept.
    pub content: Content,
    /// The thread that this one is a subagent of.
    pub parent: Option<Id>,
    /// Subagents that this thread names, by thread or by file.
    pub children: Vec<Alias>,
    /// A session log rather than a trace: its first span is the session, and other files may
    /// repeat its history.
    pub is_session: bool,
    pub rank: Rank,
    /// A fragment is dropped if the same thread has one of a higher edition.
    pub edition: Option<u32>,
    /// Each turn's usage is the thread's total so far.
    pub is_cumulative: bool,
    /// Its requests went through a relay, which may give the same ids to other sessions. A call
    /// in another thread is then the same only if it has the same time too.
    pub is_relayed: bool,
    pub place: Place,
    pub about: About,
}

/// Which of two kinds of log is believed where both hold the same turn of a thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rank {
    #[default]
    Usual,
    Preferred,
}

/// What a fragment's folder means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    #[default]
    Anywhere,
    /// Its folder holds one session, perhaps in several editions.
    SessionFolder,
    /// A trial's result, with a hash of its token totals. Every log below its folder belongs to it.
    Trial { totals: Option<u64> },
    /// A trial's own record of its agent, with the same hash. It stands for the agent's native
    /// logs beside it.
    Trajectory { totals: Option<u64> },
    /// An agent's native log that tells its calls apart better than a trajectory made from it, and
    /// so stands for that.
    Original,
    /// A plain list of messages. Among a trial's outputs, it is what the agent worked on.
    MayBeData,
    /// No log, but a verdict on the nearest run of its task.
    Report,
    /// No log, but what a trial's verifier printed, or an agent that kept none.
    Output,
}

impl Place {
    /// It is no log, but tells of another's run.
    pub fn is_appendix(self) -> bool {
        matches!(self, Self::Report | Self::Output)
    }
}

/// What assembly needs to know of a fragment's spans without loading them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub spans: usize,
    pub last_moment: u64,
    pub requests: Vec<RequestId>,
    /// Has a failed call with no id, which only its time can match with another instrumentation's
    /// record of it.
    pub has_failed_call: bool,
    /// Its root is a model call, as a second instrumentation leaves them.
    pub is_stray: bool,
}

impl Outline {
    pub fn of(head: &Head, spans: &[Span]) -> Self {
        let mut outline = Self {
            spans: spans.len(),
            ..Self::default()
        };
        for span in spans {
            outline.last_moment = outline.last_moment.max(span.end);
            outline.requests.extend(span.request);
            if span.kind == Kind::Model && !head.is_session {
                outline.has_failed_call |= span.failed() && span.request.is_none();
                outline.is_stray |= span.parent.is_none();
            }
        }
        outline
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    pub spans: Vec<Span>,
    /// The chunks that hold the spans' text, in the order that they were written.
    pub chunks: Vec<ChunkUse>,
    /// The folder that the agent began its work in.
    pub folder: Text,
    pub launches: Vec<Launch>,
    /// For a subagent, what its parent may have called it.
    pub aliases: Vec<Alias>,
    pub totals: Vec<StatedTotal>,
    pub checks: Vec<Check>,
    pub warnings: Warnings,
}

/// What a log says that a thread and its subagents used of one model, or of all if it names none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StatedTotal {
    /// Totals with the same key are one running total. Those with different keys add up.
    pub key: u64,
    /// Where what it has above the calls is shown.
    pub span: Id,
    pub model: Text,
    pub usage: Reported,
    pub billing: Billing,
    /// It covers the calls that start from this time on.
    pub from: u64,
    /// And before this one, if there is one.
    pub until: Option<u64>,
}

impl StatedTotal {
    /// It has no figure, and says only that calls are missing.
    pub fn is_only_a_gap(&self) -> bool {
        self.until == Some(0)
    }

    pub fn covers(&self, start: u64) -> bool {
        start >= self.from && self.until.is_none_or(|until| start < until)
    }
}

/// A span that started a subagent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub span: Id,
    pub child: Alias,
}
