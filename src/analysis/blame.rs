//! Whose fault a failed run was, as far as the run alone can tell. With passing runs to hold it
//! against, `suspects` can tell more.

use serde::{Deserialize, Serialize};

use super::findings::was_cut_by_length;
use super::quote::{quoted, quoted_error};
use crate::model::{Kind, Run, Span};
use crate::redact::Id;

/// Whose fault a failure was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Culprit {
    Model,
    Tool,
}

impl Culprit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Tool => "tool",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blame {
    pub side: Culprit,
    pub span_id: Id,
    pub reason: String,
}

impl Blame {
    fn new(side: Culprit, span: &Span, reason: String) -> Self {
        Self {
            side,
            span_id: span.id.clone(),
            reason,
        }
    }
}

/// `None` unless the run failed its task, or has no verdict and ended in an error.
pub fn blame(run: &Run) -> Option<Blame> {
    let root = &run.spans[0];
    let last_call = run.main_calls().next_back().map(|(_, span)| span);
    let has_failed = match run.about.passed {
        Some(passed) => !passed,
        None => ended_in_error(run, last_call),
    };
    if !has_failed {
        return None;
    }

    if let Some(call) = last_call {
        if call.failed() {
            let reason = format!("The last request failed: {}.", quoted_error(call));
            return Some(Blame::new(Culprit::Model, call, reason));
        }
        if was_cut_by_length(call) {
            let reason = "The last answer stopped at the length limit.".into();
            return Some(Blame::new(Culprit::Model, call, reason));
        }
    }
    if let Some(tool) = last_unrecovered_tool(run) {
        let title = quoted(&tool.title());
        let error = quoted_error(tool);
        let reason = format!("{title} failed and was not recovered: {error}.");
        return Some(Blame::new(Culprit::Tool, tool, reason));
    }
    if root.failed() {
        let error = quoted_error(root);
        let reason = format!("No tool failed, and the agent stopped with {error}.");
        return Some(Blame::new(Culprit::Model, root, reason));
    }
    let reason = "No call failed, so the cause is likely in what the model chose to do.".into();
    let span = last_call.unwrap_or(root);
    Some(Blame::new(Culprit::Model, span, reason))
}

fn ended_in_error(run: &Run, last_call: Option<&Span>) -> bool {
    if run.spans[0].failed() {
        return true;
    }
    let children = run.children(0).map(|row| &run.spans[row]);
    let last_turn = children.filter(|span| span.kind == Kind::Turn).last();
    if last_turn.is_some_and(|turn| turn.interrupted) {
        return false;
    }
    last_turn.is_some_and(Span::failed) || last_call.is_some_and(Span::failed)
}

fn last_unrecovered_tool(run: &Run) -> Option<&Span> {
    let mut tools = run.of_kind(Kind::Tool);
    let (_, tool) = tools.rfind(|&(row, span)| span.failed() && !run.nodes[row].recovered)?;
    Some(tool)
}
