//! A span's messages, arguments and results, from attributes that hold JSON or spell it out key by key.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::dialects::{Fact, Facts};
use super::span::Event;
use crate::formats::fields::{List, Obj, Raw, first, parse};
use crate::formats::messages::{Content, Message, Piece, role};
use crate::formats::recorder::{At, Recorder};
use crate::model::{Kind, Role};

/// OpenLLMetry wraps a Python function's arguments.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PythonCall<'a> {
    args: List<Raw<'a>>,
    kwargs: Raw<'a>,
}

pub fn record(at: At, facts: &mut Facts, events: &[Obj<Event>], recorder: &mut Recorder) {
    let has_messages = messages(at, facts, events, recorder);
    match recorder[at].kind {
        Kind::Tool => {
            let is_wrapped = facts.key(Fact::Arguments) == "traceloop.entity.input";
            let arguments = facts.take(Fact::Arguments);
            let call: PythonCall = if is_wrapped {
                parse(arguments)
            } else {
                PythonCall::default()
            };
            recorder.arguments(
                at,
                if call.args.is_empty() {
                    first([call.kwargs.json(), arguments])
                } else {
                    arguments
                },
            );
            return recorder.result(at, &unquoted(facts.take(Fact::Result)));
        }
        // The raw request holds the whole history once more.
        Kind::Model if has_messages => return facts.omit(Fact::Arguments),
        Kind::Model => {}
        Kind::Agent if recorder[at].label.ends_with(facts.get(Fact::AgentName)) => {}
        Kind::Agent => recorder.aim(at, facts.get(Fact::AgentName)),
        _ => recorder.aim(at, facts.get(Fact::Target)),
    }
    recorder.say(at, Role::Arguments, facts.take(Fact::Arguments));
    recorder.say(at, Role::Result, &unquoted(facts.take(Fact::Result)));
}

/// OpenLLMetry and Vercel encode even a plain string as JSON.
fn unquoted(text: &str) -> Cow<'_, str> {
    if text.starts_with('"') {
        serde_json::from_str::<String>(text).map_or(text.into(), Cow::Owned)
    } else {
        text.into()
    }
}

/// Returns whether the span has any.
fn messages(at: At, facts: &mut Facts, events: &[Obj<Event>], recorder: &mut Recorder) -> bool {
    let system: Content = parsed(facts, Fact::SystemPrompt);
    let (sent, received): (List<Obj<Message>>, List<Obj<Message>>) = (
        parsed(facts, Fact::InputMessages),
        parsed(facts, Fact::OutputMessages),
    );
    let tool_calls: Content = parsed(facts, Fact::OutputToolCalls);

    let mut history: Vec<_> = system
        .pieces(Role::System)
        .chain(sent.iter().flat_map(|m| m.pieces(Role::User)))
        .collect();
    let mut answer: Vec<_> = received
        .iter()
        .flat_map(|message| message.pieces(Role::Assistant))
        .collect();
    if recorder[at].kind == Kind::Model {
        let spelled_history =
            spelled_out(facts, ["llm.input_messages.", "gen_ai.prompt."], Role::User);
        let spelled_answer = spelled_out(
            facts,
            ["llm.output_messages.", "gen_ai.completion."],
            Role::Assistant,
        );
        history.extend(if sent.is_empty() {
            spelled_history
        } else {
            Vec::new()
        });
        answer.extend(if received.is_empty() {
            spelled_answer
        } else {
            Vec::new()
        });
        if history.is_empty() {
            history.extend(events.iter().filter_map(message_event));
        }
    }
    if answer.is_empty() {
        let text = Some(facts.take(Fact::OutputText)).filter(|text| !text.is_empty());
        answer.extend(
            text.map(|text| Piece::new(Role::Assistant, text))
                .into_iter()
                .chain(tool_calls.tool_calls()),
        );
    }
    recorder.history(at, &history);
    answer.iter().for_each(|piece| recorder.answer(at, piece));
    !history.is_empty()
}

/// An attribute's JSON. One that was cut by a length limit does not parse, and stays among the plain attributes.
fn parsed<'s, T: Deserialize<'s> + Default>(facts: &mut Facts<'s>, fact: Fact) -> T {
    let json = Some(facts.get(fact)).filter(|json| !json.is_empty());
    let value = json.and_then(|json| serde_json::from_str(json).ok());
    value.inspect(|_| facts.omit(fact)).unwrap_or_default()
}

/// Early conventions sent each message as an event, such as `gen_ai.user.message`.
fn message_event<'e>(event: &'e Obj<Event>) -> Option<Piece<'e>> {
    let speaker = event
        .name
        .strip_prefix("gen_ai.")?
        .strip_suffix(".message")?;
    Some(Piece::new(role(speaker), event.attributes.get("content")))
        .filter(|piece| !piece.text.is_empty())
}

#[derive(Default)]
struct Spelled<'s> {
    role: &'s str,
    texts: BTreeMap<usize, &'s str>,
    /// Names and arguments.
    tool_calls: BTreeMap<usize, [&'s str; 2]>,
}

/// Messages in keys such as `llm.input_messages.2.message.tool_calls.0.tool_call.function.name`.
fn spelled_out<'s>(
    facts: &mut Facts<'s>,
    prefixes: [&str; 2],
    unless_named: Role,
) -> Vec<Piece<'s>> {
    fn numbered(key: &str) -> Option<(usize, &str)> {
        key.split_once('.')
            .and_then(|(number, rest)| Some((number.parse().ok()?, rest)))
    }
    let mut messages = BTreeMap::<usize, Spelled>::new();
    for ((key, value), shown) in facts.attributes.iter().zip(&mut facts.shown) {
        let Some((number, field)) = prefixes
            .iter()
            .find_map(|prefix| numbered(key.strip_prefix(prefix)?))
        else {
            continue;
        };
        let (message, field) = (
            messages.entry(number).or_default(),
            field.strip_prefix("message.").unwrap_or(field),
        );
        let listed = field
            .split_once('.')
            .and_then(|(list, rest)| Some((list, numbered(rest)?)));
        *shown = true;
        match (field, listed) {
            ("role", _) => message.role = value,
            ("content", _) => drop(message.texts.insert(0, value)),
            (_, Some(("contents", (index, "message_content.text")))) => {
                drop(message.texts.insert(index, value))
            }
            (_, Some(("tool_calls", (index, part))))
                if part.ends_with("name") || part.ends_with("arguments") =>
            {
                message.tool_calls.entry(index).or_default()
                    [usize::from(part.ends_with("arguments"))] = value;
            }
            _ => {}
        }
    }
    let mut pieces = Vec::new();
    for message in messages.into_values() {
        let role = if message.role.is_empty() {
            unless_named
        } else {
            role(message.role)
        };
        for text in message.texts.into_values().filter(|text| !text.is_empty()) {
            // Old OpenLLMetry writes a list of content blocks as one string.
            let blocks: Content = if text.starts_with("[{\"") {
                parse(text)
            } else {
                Content::default()
            };
            let is_blocks =
                !blocks.0.is_empty() && blocks.0.iter().all(|block| !block.kind.is_empty());
            if is_blocks {
                pieces.extend(blocks.pieces(role).map(Piece::into_owned))
            } else {
                pieces.push(Piece::new(role, text))
            }
        }
        let tool_call = |[name, arguments]: [&'s str; 2]| Piece {
            role: Role::ToolCall,
            label: name.into(),
            text: arguments.into(),
        };
        pieces.extend(message.tool_calls.into_values().map(tool_call));
    }
    pieces
}
