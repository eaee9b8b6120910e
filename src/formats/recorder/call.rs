//! What a log can state about a request to a model, or about the usage that a container claims
//! for the requests inside it.

use super::texts::Texts;
use crate::model::{Billing, Kind, Reported, Span};

pub struct CallHandle<'r, 'a> {
    pub(super) span: &'r mut Span,
    pub(super) texts: &'r mut Texts<'a>,
}

/// The model that a request was for.
#[derive(Clone, Copy)]
pub struct Model<'t> {
    pub name: &'t str,
    pub provider: &'t str,
}

impl<'t> Model<'t> {
    /// For a log that does not name the provider.
    pub fn named(name: &'t str) -> Self {
        Self { name, provider: "" }
    }
}

impl CallHandle<'_, '_> {
    pub fn usage(&self) -> Reported {
        match &self.span.call {
            Some(call) => call.reported,
            None => Reported::default(),
        }
    }

    pub fn set_usage(&mut self, usage: Reported) {
        self.span.call_mut().reported = usage;
    }

    /// Adds to what is known of its price.
    pub fn add_billing(&mut self, billing: Billing) {
        let call = self.span.call_mut();
        call.set_billing(billing.or(call.billing()));
    }

    /// One of several records that were written while the answer streamed. The one with the most
    /// output is believed, and its count is partial unless one of them says why the answer ended.
    pub fn add_snapshot(&mut self, usage: Reported, finish_reason: &str) {
        if usage.output.get() >= self.usage().output.get() {
            self.set_usage(usage);
        }
        let call = self.span.call_mut();
        if call.finish_reason.is_empty() {
            call.finish_reason = self.texts.redactor.name(finish_reason);
        }
        call.partial_output = call.finish_reason.is_empty();
    }

    /// The answer broke off, and may be billed for more than the log counts.
    pub fn mark_partial(&mut self) {
        self.span.call_mut().partial_output = true;
    }

    /// The model that answered, which may not be the one that was asked for.
    pub fn answered_by(&mut self, model: &str) {
        self.span.call_mut().answered = self.texts.redactor.name(model);
    }

    pub fn set_finish_reason(&mut self, reason: &str) {
        self.span.call_mut().finish_reason = self.texts.redactor.name(reason);
    }

    pub fn set_http_status(&mut self, status: u16) {
        self.span.http_status = status;
    }

    /// Counts from 1.
    pub fn set_attempt(&mut self, attempt: u16) {
        self.span.call_mut().attempt = attempt;
    }

    /// Some of the answer arrived at this time.
    pub fn note_token(&mut self, time: u64) {
        if self.span.call_mut().first_token.is_none() {
            self.set_first_token(time);
        }
    }

    pub fn set_first_token(&mut self, time: u64) {
        let wait = time.saturating_sub(self.span.start);
        self.span.call_mut().first_token = Some(wait);
    }

    /// A reply has turned out to be a request of its own, and is over.
    pub fn confirm(&mut self, model: Model) {
        self.span.kind = Kind::Model;
        self.span.label = "chat".into();
        self.span.name = self.span.label.clone();
        self.span.unfinished = false;
        self.ask(model);
    }

    /// The harness answered from its own cache, so there was no request.
    pub fn turn_into_cached_answer(&mut self) {
        self.span.kind = Kind::Other;
        self.span.label = "cached answer".into();
        self.span.call = None;
    }

    pub(super) fn ask(&mut self, model: Model) {
        let redactor = self.texts.redactor;
        let call = self.span.call_mut();
        call.requested = self.texts.model.redact(model.name, redactor);
        call.provider = self.texts.provider.redact(model.provider, redactor);
    }
}

/// For logs with no event for the start of a request: it began as soon as it could, which was at
/// `ready`, and no later than its answer.
pub fn inferred_start(ready: u64, answered: u64) -> u64 {
    if ready == 0 {
        return answered;
    }
    ready.min(answered)
}
