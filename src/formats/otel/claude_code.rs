//! Claude Code's own spans, which tell what they are by their names and have plain attributes.

use super::attributes::Attributes;
use super::kinds::Class;
use super::raw_span::RawSpan;
use crate::formats::fields::{Num, first_non_empty};
use crate::formats::recorder::{Recorder, SpanRef};
use crate::model::{Billing, Kind, Reported, RequestId, ServiceTier};

const PREFIX: &str = "claude_code.";

/// `None` for any other span.
pub fn class_of<'s>(raw: &'s RawSpan) -> Option<Class<'s>> {
    let (kind, label) = match raw.name.strip_prefix(PREFIX)? {
        "interaction" => (Kind::Turn, "turn"),
        "llm_request" => (Kind::Model, "chat"),
        "tool" => (
            Kind::Tool,
            first_non_empty([raw.attributes.get("tool_name"), "tool"]),
        ),
        "tool.blocked_on_user" => (Kind::Wait, "permission"),
        "tool.execution" => (Kind::Other, "execution"),
        _ => return None,
    };
    Some(Class::named(kind, label))
}

/// What the tool worked on, if Claude Code was set to log that.
pub fn arguments<'s>(raw: &'s RawSpan) -> &'s str {
    if !raw.name.starts_with(PREFIX) {
        return "";
    }
    first_non_empty(["full_command", "file_path"].map(|key| raw.attributes.get(key)))
}

pub fn record(at: SpanRef, raw: &RawSpan, recorder: &mut Recorder) {
    if class_of(raw).is_none() {
        return;
    }
    let attributes = &raw.attributes;
    let mut span = recorder.span(at);
    if attributes.get("success") == "false" {
        span.fail_with_text(attributes.get("status_code"), attributes.get("error"));
    } else if attributes.get("decision") == "reject" {
        span.fail("declined", "");
    }
    match span.kind() {
        Kind::Turn if attributes.get("user_prompt") != "<REDACTED>" => {
            span.add_prompt(attributes.get("user_prompt"));
        }
        // The spans inside it have that.
        Kind::Tool if !span.has_failed() => span.mark_outcome_unknown(),
        Kind::Model => record_request(at, attributes, recorder),
        _ => {}
    }
}

fn record_request(at: SpanRef, attributes: &Attributes, recorder: &mut Recorder) {
    let id = attributes.get("request_id");
    let mut span = recorder.span(at);
    if span.request().is_none() && !id.is_empty() {
        span.identify(RequestId::of(id));
    }

    let count = |key| Num::parse(attributes.get(key)).count();
    let usage = Reported {
        input: count("input_tokens"),
        cache_read: count("cache_read_tokens"),
        cache_write: count("cache_creation_tokens"),
        output: count("output_tokens"),
        ..Reported::default()
    };
    let mut call = recorder.call(at);
    call.set_usage(usage.with_cache_added().or(call.usage()));
    call.add_billing(Billing::in_tier(ServiceTier::named(
        attributes.get("speed"),
    )));
    if !attributes.get("model").is_empty() {
        call.answered_by(attributes.get("model"));
    }
}
