//! One event of a session, with what it takes to name the spans that it opens.

use super::records::Data;

/// Families of events that say nothing about calls, time or tokens.
const BOOKKEEPING: &[&str] = &[
    "permission",
    "sandbox",
    "approval",
    "agent",
    "session",
    "session-log-deepseek",
    "hook",
    "command",
    "todo",
    "goal",
    "team",
    "feedback",
    "developer",
    "job",
    "compaction",
    "subagent",
    "tool-workflow",
    "request",
];

pub struct Event<'e> {
    pub kind: &'e str,
    pub seq: u64,
    pub time: u64,
    pub data: &'e Data<'e>,
    /// Goes before the id of each span, since turn numbers and call ids repeat in subagents.
    pub id_prefix: &'e str,
}

impl Event<'_> {
    /// For a span that has no id or number of its own.
    pub fn span_id(&self) -> String {
        format!("{}seq-{}", self.id_prefix, self.seq)
    }

    pub fn is_bookkeeping(&self) -> bool {
        let (family, _) = self.kind.split_once('/').unwrap_or_default();
        BOOKKEEPING.contains(&family)
    }
}
