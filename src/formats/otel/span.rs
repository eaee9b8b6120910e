//! Records one span, with its text and what it says about its trace.

use super::attributes::{Attributes, Listing};
use super::call::call_of;
use super::dialects::Fact;
use super::envelope::Envelope;
use super::facts::Facts;
use super::kinds::Class;
use super::raw_span::{RawSpan, Times};
use super::{claude_code, conversation, outcome};
use crate::formats::recorder::{Piece, Recorder, SpanRef, TracedSpan};
use crate::hash::hash;
use crate::input::json::Flaw;
use crate::model::units::iso_time;
use crate::model::{Kind, Role};

/// `resource` is that of the nearest envelope that has one.
pub fn record_span(
    mut raw: RawSpan,
    envelope: &Envelope,
    resource: Option<&Attributes>,
    recorder: &mut Recorder,
) -> Result<(), Flaw> {
    raw.attributes.0.append(&mut raw.tags.0);
    let mut facts = Facts::of(&raw.attributes);
    let at = add_span(&raw, &facts, envelope, recorder)?;
    let resource = resource.unwrap_or(&raw.resource.attributes);

    conversation::record(at, &mut facts, &raw, recorder);
    if recorder.span(at).kind() == Kind::Model
        && let Some(event) = raw.event("First Token Stream Event")
    {
        recorder.call(at).note_token(event.time());
    }
    outcome::record_failure(at, &raw, &facts, recorder);
    claude_code::record(at, &raw, recorder);
    outcome::record_verdict(at, &raw, resource, recorder);
    describe_trace(at, &facts, envelope, recorder);

    let mut listing = Listing::new();
    for attribute in facts.remaining() {
        listing.add(&attribute.key, &attribute.value);
    }
    if recorder.span(at).is_root() {
        listing.add_all(resource);
    }
    list_origin(&raw, envelope, &mut listing);
    recorder.span(at).add_text(Role::Attributes, listing.text());
    record_events(at, &raw, recorder);
    Ok(())
}

fn add_span(
    raw: &RawSpan,
    facts: &Facts,
    envelope: &Envelope,
    recorder: &mut Recorder,
) -> Result<SpanRef, Flaw> {
    let Times { start, end } = raw.times();
    let mut id = raw.own_id();
    if id.is_empty() {
        if start == 0 {
            return Err(Flaw::Other("a span with no id and no time".into()));
        }
        id = format!("{:016x}", hash((&raw.name, start, end))).into();
    }
    let mut trace = raw.trace();
    if trace.is_empty() {
        trace = envelope.trace_id();
    }

    let class = claude_code::class_of(raw).unwrap_or_else(|| Class::of(&raw.name, facts));
    Ok(recorder.traced(&TracedSpan {
        trace: &trace,
        id: &id,
        parent: &raw.parent(),
        name: &raw.name,
        label: class.label,
        label_is_free_text: class.label_is_free_text,
        kind: class.kind,
        start,
        end,
        http_status: facts.number(Fact::HttpStatus).ordinal() as u16,
        turn: facts.number(Fact::Turn).ordinal(),
        step: facts.number(Fact::Step).ordinal(),
        call: call_of(facts, &class, &envelope.scope),
    }))
}

fn describe_trace(at: SpanRef, facts: &Facts, envelope: &Envelope, recorder: &mut Recorder) {
    let is_root = recorder.span(at).is_root();
    let mut trace = recorder.thread(at);
    trace.offer_title(&envelope.title);

    // A subagent may make up an id of its own, so the root's wins.
    let conversation = facts.get(Fact::Conversation);
    if is_root {
        trace.set_conversation(conversation);
    } else {
        trace.offer_conversation(conversation);
    }
}

/// The service and the instrumentation that made the span.
fn list_origin(raw: &RawSpan, envelope: &Envelope, listing: &mut Listing) {
    if let Some(service) = envelope.services.get(raw.process_id.as_str()) {
        listing.add("service.name", service);
    }
    if !envelope.scope.is_empty() {
        listing.add("otel.scope.name", &envelope.scope);
    }
}

fn record_events(at: SpanRef, raw: &RawSpan, recorder: &mut Recorder) {
    for event in raw.events.iter() {
        let mut listing = Listing::new();
        listing.add("time", &iso_time(event.time()));
        listing.add_all(&event.attributes);
        let piece = Piece::labelled(Role::Event, event.name(), listing.text());
        recorder.span(at).add_piece(&piece);
    }
}
