//! The one span model that every format converts to.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::units::MILLISECOND;
use super::{
    Believed, Call, Cause, Direction, Failure, Measure, PartRef, RequestId, Totals, Usage,
};
use crate::redact::{Id, Text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A conversation, or a subagent's. It lasts only while something in it is at work.
    Session,
    /// The root that tree repair adds above several roots.
    Virtual,
    Agent,
    Turn,
    Step,
    /// Any other pure container: a chain, a solver, a compaction.
    Group,
    Model,
    Tool,
    /// A pause before a retry, or for permission.
    Wait,
    /// A second instrumentation's record of a request that another span counts.
    Echo,
    /// Work of any other sort: an HTTP request, a query, a retrieval.
    #[default]
    Other,
}

/// How far a span's times can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    #[default]
    Recorded,
    /// The log has no start or no end for it; the neighbouring events stand in.
    Inferred,
    /// The log gives only its place in the order of events.
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Span {
    pub id: Id,
    pub parent: Option<Id>,
    /// The name in the source.
    pub name: Text,
    /// The name in the waterfall: `chat`, or the tool.
    pub label: Text,
    /// The label is from a tracer's name for the span, which may hold a query or a tool's
    /// arguments.
    pub label_is_free_text: bool,
    /// What the span worked on: a command, a path, a URL, a prompt.
    pub target: Text,
    /// If a preview of its arguments does not have all of the target, how many characters it has.
    pub target_in_preview: Option<u8>,
    pub kind: Kind,
    /// Unix nanoseconds; 0 if the log has no clock.
    pub start: u64,
    pub end: u64,
    pub timing: Timing,
    pub unfinished: bool,
    /// A turn that the user cancelled, which is not a failure.
    pub interrupted: bool,
    /// Housekeeping, such as naming the session: counted and drawn, but not a step of the task.
    pub aside: bool,
    /// The log says that it copied this call from the session that it is a fork of.
    pub from_fork: bool,
    /// The result of the tool call with this id, which is in another file.
    pub is_lone_result: bool,
    /// Assembly has found that another run made this call, and counts it.
    pub counted_elsewhere: bool,
    pub failure: Option<Box<Failure>>,
    /// A tool call of which the log does not tell whether it worked.
    pub outcome_unknown: bool,
    pub http_status: u16,
    pub exit_code: Option<i32>,
    /// Both count from 1. The analysis numbers what the log does not.
    pub turn: u32,
    pub step: u32,
    /// Equal for two spans that do the same thing to the same target.
    pub signature: u64,
    /// Equal for two tool calls with the same arguments and the same result.
    pub digest: Option<NonZeroU32>,
    pub request: Option<RequestId>,
    pub input: Measure,
    pub output: Measure,
    /// The last part of its text, which points to the one before it. The second is for a span
    /// that was continued in another file.
    pub last_parts: [Option<PartRef>; 2],
    /// On a model call, and on a container that reports usage.
    pub call: Option<Box<Call>>,
}

impl Span {
    /// The label of the span whose result is the patch that an agent handed in.
    pub const PATCH: &str = "submitted patch";
    /// And of the one whose result is all that judged the run has printed.
    pub const VERIFIER_OUTPUT: &str = "verifier output";

    pub fn failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn cause(&self) -> Option<Cause> {
        self.failure.as_ref()?.cause
    }

    pub fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Model | Kind::Tool)
    }

    /// Whether it has no name and no times of its own, but only holds other spans.
    pub fn only_holds(&self) -> bool {
        matches!(self.kind, Kind::Session | Kind::Virtual)
    }

    pub fn call_mut(&mut self) -> &mut Call {
        self.call.get_or_insert_default()
    }

    pub fn usage(&self) -> Option<Usage> {
        self.call.as_ref()?.usage()
    }

    pub fn measure(&self, direction: Direction) -> Measure {
        match direction {
            Direction::Input => self.input,
            Direction::Output => self.output,
        }
    }

    pub fn measure_mut(&mut self, direction: Direction) -> &mut Measure {
        match direction {
            Direction::Input => &mut self.input,
            Direction::Output => &mut self.output,
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.start < other.end && other.start < self.end) || self.start == other.start
    }

    /// Whether `inner` lies within this span, give or take a millisecond.
    pub fn contains(&self, inner: &Self) -> bool {
        self.start <= inner.start + MILLISECOND && inner.end <= self.end + MILLISECOND
    }

    /// Whether two model spans are two instrumentations' records of one request.
    pub fn is_same_request(&self, other: &Self) -> bool {
        let (Some(call), Some(other_call)) = (&self.call, &other.call) else {
            return false;
        };
        let is_same_scope = call.scope == other_call.scope;
        if self.request.is_none() || other.request.is_none() {
            let is_nested = self.contains(other) || other.contains(self);
            return self.failed() && other.failed() && !is_same_scope && is_nested;
        }
        if self.request != other.request {
            return false;
        }
        // Mock servers and caches repeat ids, but one instrumentation does not record a request
        // twice in a row.
        let is_same_input = call.reported.input == other_call.reported.input;
        let may_be_same_time = call.scope.is_none() || self.overlaps(other);
        !is_same_scope || (is_same_input && may_be_same_time)
    }

    /// The one call that several records of a request stand for. They come in the order of their
    /// starts, and the call's times count from the first.
    pub fn merge_calls<'a>(
        records: impl Iterator<Item = &'a Self>,
        believed: Believed,
    ) -> Option<Call> {
        let mut calls = records.filter_map(|span| Some((span.start, span.call.as_deref()?)));
        let (first_start, first) = calls.next()?;
        let mut merged = first.clone();
        for (start, call) in calls {
            merged.merge(call, start.saturating_sub(first_start), believed);
        }
        Some(merged)
    }

    /// What stands beside the label: a call's model, or any other span's target.
    pub fn subject(&self) -> &str {
        match &self.call {
            Some(call) if self.kind == Kind::Model => call.model(),
            _ => &self.target,
        }
    }

    /// The label and the target, as one line.
    pub fn title(&self) -> String {
        let title = format!("{} {}", self.label, self.target);
        title.trim_end().to_owned()
    }

    /// What this span alone adds to its run, once the analysis has left usage only where it counts.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        if self.kind == Kind::Tool {
            totals.tool_calls = 1;
            totals.failed_tool_calls = self.failed().into();
        }
        let Some(call) = self.call.as_deref() else {
            return totals;
        };
        let usage = call.usage();
        let cost = call.cost();
        if self.kind == Kind::Model {
            totals.model_calls = 1;
            totals.failed_model_calls = self.failed().into();
            totals.calls_without_usage = usage.is_none().into();
            totals.undercounted_calls = self.is_undercounted(call).into();
            totals.unmetered_calls = self.is_unmetered(call).into();
        } else if call.is_remainder {
            let is_unknown = usage.is_none() && cost.is_none() && !call.is_within_total;
            totals.undercounted_calls = (is_unknown || call.may_cost_more).into();
        }
        totals.known = call.reported.known();
        totals.usage = usage.unwrap_or_default();
        totals.cost = cost.unwrap_or_default();
        totals.priced_calls = cost.is_some().into();
        totals.unpriced_calls = (usage.is_some() && cost.is_none()).into();
        totals
    }

    fn is_unmetered(&self, call: &Call) -> bool {
        let was_answered = !self.failed() && !self.unfinished;
        let known = call.reported.known();
        let has_figures = call.billing().billed.is_some()
            || call.is_within_total
            || (known.input && known.output);
        was_answered && !self.aside && !has_figures
    }

    fn is_undercounted(&self, call: &Call) -> bool {
        // A request that was refused outright is not billed; one that had begun to answer may be.
        let may_be_billed = !self.failed() || call.first_token.is_some();
        let known = call.reported.known();
        let lacks_tokens = call.partial_output || (may_be_billed && !(known.input && known.output));
        (lacks_tokens && !call.is_within_total) || call.may_cost_more
    }
}
