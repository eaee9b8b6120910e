//! Messages that are spelled out key by key, as in
//! `llm.input_messages.2.message.tool_calls.0.tool_call.function.name`.

use std::collections::BTreeMap;

use super::facts::Facts;
use crate::formats::fields::parse_or_default;
use crate::formats::messages::{Content, role_named};
use crate::formats::recorder::Piece;
use crate::model::Role;

pub fn sent<'s>(facts: &mut Facts<'s>) -> Vec<Piece<'s>> {
    pieces(facts, ["llm.input_messages.", "gen_ai.prompt."], Role::User)
}

pub fn received<'s>(facts: &mut Facts<'s>) -> Vec<Piece<'s>> {
    let prefixes = ["llm.output_messages.", "gen_ai.completion."];
    pieces(facts, prefixes, Role::Assistant)
}

fn pieces<'s>(facts: &mut Facts<'s>, prefixes: [&str; 2], unless_named: Role) -> Vec<Piece<'s>> {
    let mut messages = BTreeMap::<usize, Message>::new();
    for (index, attribute) in facts.attributes().iter().enumerate() {
        for prefix in prefixes {
            if let Some((number, field)) = item_of(prefix, &attribute.key) {
                let message = messages.entry(number).or_default();
                message.set(field, &attribute.value);
                facts.omit_at(index);
            }
        }
    }

    let mut pieces = Vec::new();
    for message in messages.into_values() {
        message.add_pieces(unless_named, &mut pieces);
    }
    pieces
}

/// For a key that goes into this list, the number of the item and the rest of the key.
fn item_of<'k>(list: &str, key: &'k str) -> Option<(usize, &'k str)> {
    let (number, rest) = key.strip_prefix(list)?.split_once('.')?;
    Some((number.parse().ok()?, rest))
}

#[derive(Default)]
struct Message<'s> {
    role: &'s str,
    texts: BTreeMap<usize, &'s str>,
    tool_calls: BTreeMap<usize, ToolCall<'s>>,
}

#[derive(Default)]
struct ToolCall<'s> {
    name: &'s str,
    arguments: &'s str,
}

impl<'s> Message<'s> {
    fn set(&mut self, field: &str, value: &'s str) {
        let field = field.strip_prefix("message.").unwrap_or(field);
        if field == "role" {
            self.role = value;
        } else if field == "content" {
            self.texts.insert(0, value);
        } else if let Some((number, "message_content.text")) = item_of("contents.", field) {
            self.texts.insert(number, value);
        } else if let Some((number, part)) = item_of("tool_calls.", field) {
            if part.ends_with("name") {
                self.tool_calls.entry(number).or_default().name = value;
            } else if part.ends_with("arguments") {
                self.tool_calls.entry(number).or_default().arguments = value;
            }
        }
    }

    fn add_pieces(self, unless_named: Role, pieces: &mut Vec<Piece<'s>>) {
        let role = role_named(self.role, unless_named);
        for text in self.texts.into_values() {
            if let Some(content) = content_blocks(text) {
                pieces.extend(content.pieces(role).map(Piece::into_owned));
            } else if !text.is_empty() {
                pieces.push(Piece::new(role, text));
            }
        }
        for call in self.tool_calls.into_values() {
            pieces.push(Piece::labelled(Role::ToolCall, call.name, call.arguments));
        }
    }
}

/// Old OpenLLMetry writes a list of content blocks as one string.
fn content_blocks(text: &str) -> Option<Content<'_>> {
    if !text.starts_with("[{\"") {
        return None;
    }
    let content: Content = parse_or_default(text);
    let all_have_types = content.blocks.iter().all(|block| !block.kind.is_empty());
    (all_have_types && !content.is_empty()).then_some(content)
}
