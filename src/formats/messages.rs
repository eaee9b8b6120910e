//! Chat messages in every dialect: Anthropic, OpenAI, OpenTelemetry, Vercel, Inspect and the agents' own.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, SeqAccess};

use super::fields::{Lenient, List, Obj, Raw, Str, first, lenient, parse};
use crate::model::Role;

/// A string, one block, or a list of either.
#[derive(Default)]
pub struct Content<'a>(pub Vec<Block<'a>>);
lenient!(Content<'a>, 'a);

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub id: Str<'a>,
    #[serde(alias = "thinking", alias = "reasoning")]
    pub text: Str<'a>,
    pub content: Content<'a>,
    #[serde(alias = "toolName")]
    pub name: Str<'a>,
    /// Inspect's tool name, or OpenAI's name and arguments.
    function: Raw<'a>,
    #[serde(alias = "args")]
    pub input: Raw<'a>,
    arguments: Raw<'a>,
    #[serde(alias = "response", alias = "output")]
    result: Raw<'a>,
    pub tool_use_id: Str<'a>,
    #[serde(alias = "isError")]
    pub is_error: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub role: Str<'a>,
    pub content: Content<'a>,
    parts: Content<'a>,
    reasoning_content: Str<'a>,
    tool_calls: Content<'a>,
}

/// One part of a message, ready to be stored.
#[derive(Clone)]
pub struct Piece<'a> {
    pub role: Role,
    /// The tool's name, for a tool call.
    pub label: Cow<'a, str>,
    pub text: Cow<'a, str>,
}

impl<'a> Piece<'a> {
    pub fn new(role: Role, text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            role,
            label: Cow::Borrowed(""),
            text: text.into(),
        }
    }

    pub fn into_owned<'any>(self) -> Piece<'any> {
        Piece {
            role: self.role,
            label: self.label.into_owned().into(),
            text: self.text.into_owned().into(),
        }
    }
}

impl<'de: 'a, 'a> Lenient<'de> for Content<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self(vec![Block {
            text: Str(text),
            ..Block::default()
        }])
    }

    fn from_list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        Ok(Self(
            List::<Self>::from_list(items)?
                .0
                .into_iter()
                .flat_map(|content| content.0)
                .collect(),
        ))
    }

    fn from_object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        Ok(Self(vec![Block::deserialize(MapAccessDeserializer::new(
            fields,
        ))?]))
    }
}

pub fn role(name: &str) -> Role {
    match name.to_ascii_lowercase().as_str() {
        "system" | "developer" => Role::System,
        "assistant" | "ai" | "model" | "agent" => Role::Assistant,
        "tool" | "function" | "tool-response" => Role::ToolResult,
        _ => Role::User,
    }
}

impl Block<'_> {
    fn words(&self) -> Cow<'_, str> {
        match &*self.kind {
            _ if !self.text.is_empty() => Cow::Borrowed(&self.text),
            kind if ["image", "audio", "video", "file", "document", "blob"]
                .iter()
                .any(|medium| kind.contains(medium)) =>
            {
                format!("[{kind}]").into()
            }
            _ if self.content.0.is_empty() => self.result.text(),
            _ => self.content.text(),
        }
    }

    fn tool_call(&self) -> Piece<'_> {
        let function: Obj<Block> = parse(self.function.json());
        let label = first([&self.name, &function.name, &self.function.text()])
            .to_owned()
            .into();
        Piece {
            role: Role::ToolCall,
            label,
            text: self.input.or(self.arguments).or(function.arguments).text(),
        }
    }

    fn piece(&self, role: Role) -> Piece<'_> {
        match &*self.kind {
            "tool_use" | "server_tool_use" | "tool_call" | "tool-call" => self.tool_call(),
            "tool_result" | "tool-result" | "tool_call_response" => {
                Piece::new(Role::ToolResult, self.words())
            }
            "thinking" | "reasoning" => Piece::new(Role::Reasoning, self.words()),
            _ => Piece::new(role, self.words()),
        }
    }
}

impl Content<'_> {
    /// The text of all blocks, with a mention in place of each image or file.
    pub fn text(&self) -> Cow<'_, str> {
        match self.0.as_slice() {
            [only] => only.words(),
            blocks => blocks
                .iter()
                .map(Block::words)
                .filter(|words| !words.is_empty())
                .collect::<Vec<_>>()
                .join("\n")
                .into(),
        }
    }

    pub fn pieces(&self, role: Role) -> impl Iterator<Item = Piece<'_>> {
        self.0
            .iter()
            .map(move |block| block.piece(role))
            .filter(|piece| !piece.text.is_empty() || !piece.label.is_empty())
    }

    /// What was said and thought, for logs whose tool calls are spans with their own arguments.
    pub fn spoken(&self, role: Role) -> impl Iterator<Item = Piece<'_>> {
        self.pieces(role)
            .filter(|piece| !matches!(piece.role, Role::ToolCall | Role::ToolResult))
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = Piece<'_>> {
        self.0.iter().map(Block::tool_call)
    }
}

impl Message<'_> {
    pub fn pieces(&self, unless_named: Role) -> impl Iterator<Item = Piece<'_>> {
        let role = if self.role.is_empty() {
            unless_named
        } else {
            role(&self.role)
        };
        let reasoning = (!self.reasoning_content.is_empty())
            .then(|| Piece::new(Role::Reasoning, &*self.reasoning_content));
        reasoning
            .into_iter()
            .chain(self.content.pieces(role))
            .chain(self.parts.pieces(role))
            .chain(self.tool_calls.tool_calls())
    }
}

impl crate::hash::Stable for Piece<'_> {
    fn write(&self, hasher: &mut crate::hash::Hasher) {
        (self.role as u8, &self.label, &self.text).write(hasher);
    }
}
