//! The one span model that every format converts to.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::units::MILLISECOND;
use super::{Failure, Money, Rates, Reported, Totals, Usage};
use crate::redact::Text;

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
pub enum Timing {
    #[default]
    Recorded,
    /// The log has no start or no end for it; the neighbouring events stand in.
    Inferred,
    /// The log gives only its place in the order of events.
    Unknown,
}

/// What a piece of a span's body is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    System,
    User,
    /// Text that the harness put into the conversation.
    Context,
    Assistant,
    Reasoning,
    /// A tool call as it appears in a message.
    ToolCall,
    /// A tool result as it appears in a message.
    ToolResult,
    Arguments,
    Result,
    Error,
    Attributes,
    Event,
    /// References to the messages that a model call was sent.
    History,
}

/// Where the last part of a body is. Each part points to the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartRef {
    /// Counts from 1; 0 means that there is no body.
    pub chunk: u32,
    pub position: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Span {
    pub id: Text,
    /// Empty for a root.
    pub parent: Text,
    /// The name in the source.
    pub name: Text,
    /// The name in the waterfall: `chat`, or the tool.
    pub label: Text,
    /// What the span worked on: a command, a path, a URL, a prompt.
    pub target: Text,
    pub kind: Kind,
    /// Unix nanoseconds; 0 if the log has no clock.
    pub start: u64,
    pub end: u64,
    pub timing: Timing,
    pub unfinished: bool,
    /// A turn that the user cancelled, which is not a failure.
    pub interrupted: bool,
    /// A copy of a call that another thread made.
    pub inherited: bool,
    /// Housekeeping, such as naming the session: counted and drawn, but not a step of the task.
    pub aside: bool,
    pub failure: Option<Box<Failure>>,
    pub http_status: u16,
    pub exit_code: Option<i32>,
    /// Both count from 1. The analysis numbers what the log does not.
    pub turn: u32,
    pub step: u32,
    /// Equal for two spans that do the same thing to the same target.
    pub signature: u64,
    /// Equal for two tool calls with the same arguments and the same result.
    pub digest: u64,
    /// A hash of the provider's id for this request or tool call; 0 if there is none.
    pub request: u64,
    /// The second is for a span that was continued in another file.
    pub bodies: [PartRef; 2],
    /// On a model call, and on a container that reports usage.
    pub call: Option<Box<Call>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Call {
    pub requested: Text,
    pub answered: Text,
    pub provider: Text,
    pub finish_reason: Text,
    pub reported: Reported,
    /// The log holds a count from before the answer ended.
    pub partial_output: bool,
    /// Nanoseconds from the start.
    pub first_token: Option<u64>,
    /// Dollars that the producer says it was billed.
    pub billed: Option<f64>,
    /// Counts from 1. The analysis numbers what the log does not.
    pub attempt: u16,
    /// A hash of the instrumentation that recorded the call; 0 if unknown.
    pub scope: u32,
    #[serde(skip)]
    pub rates: Option<Arc<Rates>>,
}

impl Call {
    /// The model that answered, else the one requested.
    pub fn model(&self) -> &Text {
        if self.answered.is_empty() {
            &self.requested
        } else {
            &self.answered
        }
    }

    /// The model that was asked for. Unlike [`Self::model`], it is the same whether or not the call succeeded.
    pub fn asked_model(&self) -> &Text {
        if self.requested.is_empty() {
            &self.answered
        } else {
            &self.requested
        }
    }

    pub fn usage(&self) -> Option<Usage> {
        self.reported.usage()
    }

    pub fn cost(&self) -> Option<Money> {
        self.billed
            .map(Money::from_usd)
            .or_else(|| Some(self.rates.as_ref()?.cost(&self.usage()?)))
    }

    /// The rates that give this call's cost. A billed cost is spread as list prices would spread it, else evenly.
    pub fn effective_rates(&self) -> Option<Rates> {
        let Some(billed) = self.billed else {
            return self.rates.as_deref().copied();
        };
        let shape = self
            .rates
            .as_deref()
            .copied()
            .unwrap_or(Rates([Money(1); 5]));
        let listed = shape.cost(&self.usage()?).usd();
        Some(Rates(shape.0.map(|rate| rate.share(billed, listed))))
    }
}

impl Span {
    pub fn failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Model | Kind::Tool)
    }

    pub fn call_mut(&mut self) -> &mut Call {
        self.call.get_or_insert_default()
    }

    pub fn usage(&self) -> Option<Usage> {
        self.call.as_ref()?.usage()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.start < other.end && other.start < self.end || self.start == other.start
    }

    /// Whether `inner` lies within this span, give or take a millisecond.
    pub fn contains(&self, inner: &Self) -> bool {
        self.start <= inner.start + MILLISECOND && inner.end <= self.end + MILLISECOND
    }

    /// Whether two model spans are two instrumentations' records of one request.
    pub fn is_same_request(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (&self.call, &other.call) else {
            return false;
        };
        if self.request == 0 || other.request == 0 {
            let is_nested = self.contains(other) || other.contains(self);
            return self.failed() && other.failed() && a.scope != b.scope && is_nested;
        }
        // Mock servers and caches repeat ids, but one instrumentation does not record a request twice in a row.
        let may_be_twice =
            a.reported.input == b.reported.input && (a.scope == 0 || self.overlaps(other));
        self.request == other.request && (a.scope != b.scope || may_be_twice)
    }

    /// The label and the target, as one line.
    pub fn title(&self) -> String {
        format!("{} {}", self.label, self.target)
            .trim_end()
            .to_owned()
    }

    /// What this span alone adds to its run, once the analysis has left usage only where it counts.
    pub fn totals(&self) -> Totals {
        let (failed, mut totals) = (self.failed(), Totals::default());
        if self.kind == Kind::Tool {
            totals.tool_calls = 1;
            totals.failed_tool_calls = failed.into();
        }
        let Some(call) = self.call.as_deref() else {
            return totals;
        };
        let (usage, cost) = (call.usage(), call.cost());
        if self.kind == Kind::Model {
            totals.model_calls = 1;
            totals.failed_model_calls = failed.into();
            totals.calls_without_usage = usage.is_none().into();
            // A request that was refused outright is not billed; one that had begun to answer may be.
            let may_be_billed = !failed || call.first_token.is_some();
            let counters_missing = call
                .reported
                .input
                .get()
                .and(call.reported.output.get())
                .is_none();
            totals.undercounted_calls =
                (call.partial_output || counters_missing && may_be_billed).into();
        }
        (totals.has_input, totals.has_output) = (
            call.reported.input.get().is_some(),
            call.reported.output.get().is_some(),
        );
        totals.has_cache = call
            .reported
            .cache_read
            .or(call.reported.cache_write)
            .get()
            .is_some();
        totals.usage = usage.unwrap_or_default();
        totals.cost = cost.unwrap_or_default();
        totals.priced_calls = cost.is_some().into();
        totals.unpriced_calls = (usage.is_some() && cost.is_none()).into();
        totals
    }
}
