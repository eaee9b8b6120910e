//! Spans that a tracer has made. Unlike those of a session log they come whole, in any order, and
//! name their parents by id.

use std::borrow::Cow;

use crate::hash::{hash, short_hash};
use crate::model::{Billing, Call, Kind, Reported, RequestId, Span, Timing};
use crate::redact::Redactor;

/// A string is empty, and a number is 0, where the tracer gives none.
pub struct TracedSpan<'t> {
    pub trace: &'t str,
    pub id: &'t str,
    pub parent: &'t str,
    pub name: &'t str,
    pub label: &'t str,
    /// The label is from the span's name, which may hold a query or a tool's arguments.
    pub label_is_free_text: bool,
    pub kind: Kind,
    pub start: u64,
    pub end: Option<u64>,
    pub http_status: u16,
    pub turn: u32,
    pub step: u32,
    pub call: Option<TracedCall<'t>>,
}

/// A model call's figures, or the usage that a wrapper claims.
pub struct TracedCall<'t> {
    pub request: Option<RequestId>,
    pub requested: Cow<'t, str>,
    pub answered: &'t str,
    pub provider: &'t str,
    pub finish_reason: Cow<'t, str>,
    pub usage: Reported,
    pub billing: Billing,
    /// Nanoseconds from the start.
    pub first_token: Option<u64>,
    pub attempt: u16,
    /// The instrumentation that recorded it.
    pub scope: &'t str,
}

impl TracedSpan<'_> {
    pub(super) fn redacted(&self, redactor: &Redactor) -> Span {
        let label = redactor.name(self.label);
        let mut name = redactor.quote(self.name);
        name.fill(&label);
        let mut span = Span {
            id: redactor.id(self.id),
            parent: redactor.optional_id(self.parent),
            name,
            signature: hash(&label),
            label,
            label_is_free_text: self.label_is_free_text,
            kind: self.kind,
            start: self.start,
            end: self.end.unwrap_or(self.start),
            unfinished: self.end.is_none(),
            http_status: self.http_status,
            turn: self.turn,
            step: self.step,
            ..Span::default()
        };
        if self.start == 0 && self.end.is_none() {
            span.timing = Timing::Unknown;
        }
        if let Some(call) = &self.call {
            span.request = call.request;
            span.call = Some(Box::new(call.redacted(redactor)));
        }
        span
    }
}

impl TracedCall<'_> {
    fn redacted(&self, redactor: &Redactor) -> Call {
        let mut call = Call {
            requested: redactor.name(&self.requested),
            answered: redactor.name(self.answered),
            provider: redactor.name(self.provider),
            finish_reason: redactor.name(&self.finish_reason),
            reported: self.usage,

            first_token: self.first_token,
            attempt: self.attempt,
            ..Call::default()
        };
        call.set_billing(self.billing);
        if !self.scope.is_empty() {
            call.scope = short_hash(self.scope);
        }
        call
    }
}
