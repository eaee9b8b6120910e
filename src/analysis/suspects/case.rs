//! What every rule is given, and what it gives back.

use super::call::{Reply, ToolCall};
use super::passing::PassingRuns;
use super::transcript::Transcript;
use super::vocabulary::Vocabulary;
use crate::analysis::blame::Culprit;
use crate::analysis::quote::{quoted, quoted_error};
use crate::model::Span;

/// A failing run, and the passing runs that it is held against.
pub struct Case<'a> {
    pub run: &'a Transcript,
    pub passing: &'a PassingRuns<'a>,
    /// What the user said in the failing run.
    pub asked: Vocabulary,
    /// The row of its first command or edit that may have changed something.
    pub first_change: Option<usize>,
}

impl Case<'_> {
    /// Once a run has worked on its files, what its tools return is of its own making.
    pub fn can_compare_result(&self, call: &ToolCall) -> bool {
        self.first_change.is_none_or(|row| call.row < row)
    }
}

/// What a rule has against one call. The sentences are those of a `Suspect`.
pub struct Clue<'a> {
    pub span: &'a Span,
    pub side: Culprit,
    pub reason: String,
    pub evidence: String,
    pub pattern: String,
}

impl<'a> Clue<'a> {
    /// Against the model, with its reply as the evidence.
    pub fn in_reply(reply: &'a Reply, reason: &str, pattern: &str) -> Self {
        let evidence = if !reply.message.text.is_empty() {
            format!("It says {}.", quoted(&reply.message.text))
        } else if reply.message.is_whole {
            "Its text is not in the log.".into()
        } else {
            "Its text was not kept.".into()
        };
        Self {
            span: &reply.span,
            side: Culprit::Model,
            reason: reason.into(),
            evidence,
            pattern: pattern.into(),
        }
    }
}

/// What a call that failed gave: its result if any is at hand, else its error.
pub fn failure_evidence(call: &ToolCall) -> String {
    if call.result.text.is_empty() {
        format!("It gave {}.", quoted_error(&call.span))
    } else {
        format!("It gave {}.", quoted(&call.result.text))
    }
}
