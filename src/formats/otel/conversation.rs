//! A span's messages, arguments and results, from attributes that hold JSON or spell it out.

use std::borrow::Cow;

use serde::Deserialize;

use super::dialects::Fact;
use super::facts::Facts;
use super::raw_span::{Event, RawSpan};
use super::{claude_code, spelled_out};
use crate::formats::fields::{List, Obj, Raw, first_non_empty, parse_or_default};
use crate::formats::messages::{Content, Message, role_named};
use crate::formats::recorder::{Piece, Recorder, SpanRef};
use crate::model::{Kind, Role};

type Messages<'s> = List<Obj<Message<'s>>>;

/// OpenLLMetry wraps a Python function's arguments.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PythonCall<'a> {
    args: List<Raw<'a>>,
    kwargs: Raw<'a>,
}

pub fn record(at: SpanRef, facts: &mut Facts, raw: &RawSpan, recorder: &mut Recorder) {
    let has_history = record_messages(at, facts, &raw.events, recorder);
    let mut span = recorder.span(at);
    match span.kind() {
        Kind::Tool => {
            span.add_arguments(first_non_empty([
                tool_arguments(facts),
                claude_code::arguments(raw),
            ]));
            span.add_result(&unquoted(facts.take(Fact::Result)));
            return;
        }
        Kind::Model if has_history => {
            // The raw request holds the whole history once more.
            facts.omit(Fact::Arguments);
            return;
        }
        Kind::Model => {}
        Kind::Agent => {
            let agent = facts.get(Fact::AgentName);
            if !span.label().ends_with(agent) {
                span.set_target(agent);
            }
        }
        _ => span.set_target(facts.get(Fact::Target)),
    }
    span.add_text(Role::Arguments, facts.take(Fact::Arguments));
    span.add_text(Role::Result, &unquoted(facts.take(Fact::Result)));
}

fn tool_arguments<'s>(facts: &mut Facts<'s>) -> &'s str {
    let arguments = facts.take(Fact::Arguments);
    if facts.key(Fact::Arguments) != "traceloop.entity.input" {
        return arguments;
    }
    let call: PythonCall = parse_or_default(arguments);
    if !call.args.is_empty() {
        return arguments;
    }
    first_non_empty([call.kwargs.json(), arguments])
}

/// OpenLLMetry and Vercel encode even a plain string as JSON.
fn unquoted(text: &str) -> Cow<'_, str> {
    if text.starts_with('"')
        && let Ok(content) = serde_json::from_str::<String>(text)
    {
        return Cow::Owned(content);
    }
    Cow::Borrowed(text)
}

/// Returns whether the span has the messages that were sent.
fn record_messages(
    at: SpanRef,
    facts: &mut Facts,
    events: &[Obj<Event>],
    recorder: &mut Recorder,
) -> bool {
    let system: Content = take_json(facts, Fact::SystemPrompt);
    let sent: Messages = take_json(facts, Fact::InputMessages);
    let received: Messages = take_json(facts, Fact::OutputMessages);
    let tool_calls: Content = take_json(facts, Fact::OutputToolCalls);

    let mut history: Vec<Piece> = system.pieces(Role::System).collect();
    for message in sent.iter() {
        history.extend(message.pieces(Role::User));
    }
    let mut answer = Vec::new();
    for message in received.iter() {
        answer.extend(message.pieces(Role::Assistant));
    }

    let mut span = recorder.span(at);
    if span.kind() == Kind::Model {
        // These leave the plain list even where the JSON has said the same.
        let spelled_history = spelled_out::sent(facts);
        let spelled_answer = spelled_out::received(facts);
        if sent.is_empty() {
            history.extend(spelled_history);
        }
        if received.is_empty() {
            answer = spelled_answer;
        }
        if history.is_empty() {
            history.extend(events.iter().filter_map(message_event));
        }
    }
    if answer.is_empty() {
        let text = facts.take(Fact::OutputText);
        if !text.is_empty() {
            answer.push(Piece::new(Role::Assistant, text));
        }
        answer.extend(tool_calls.as_tool_calls());
    }

    span.add_history(&history);
    for piece in &answer {
        span.add_answer(piece);
    }
    !history.is_empty()
}

/// One that was cut by a length limit does not parse, and stays among the plain attributes.
fn take_json<'s, T: Deserialize<'s> + Default>(facts: &mut Facts<'s>, fact: Fact) -> T {
    let json = facts.get(fact);
    if !json.is_empty()
        && let Ok(value) = serde_json::from_str(json)
    {
        facts.omit(fact);
        return value;
    }
    T::default()
}

/// Early conventions sent each message as an event, such as `gen_ai.user.message`.
fn message_event<'e>(event: &'e Obj<Event>) -> Option<Piece<'e>> {
    let name = event.name.strip_prefix("gen_ai.")?;
    let speaker = name.strip_suffix(".message")?;
    let text = event.attributes.get("content");
    if text.is_empty() {
        return None;
    }
    Some(Piece::new(role_named(speaker, Role::User), text))
}
