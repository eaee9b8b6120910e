//! Chat messages in every dialect: Anthropic, OpenAI, OpenTelemetry, Vercel, Inspect and the
//! agents' own.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, SeqAccess};

use super::fields::{FromAnyJson, Obj, Raw, Str, deserialize_from_any_json, first_non_empty};
use super::recorder::Piece;
use crate::model::Role;

/// A block whose type has one of these words is only mentioned, not shown.
const MEDIA: [&str; 6] = ["image", "audio", "video", "file", "document", "blob"];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub role: Str<'a>,
    pub content: Content<'a>,
    parts: Content<'a>,
    reasoning_content: Str<'a>,
    tool_calls: Content<'a>,
}

/// A string, one block, or a list of either.
#[derive(Default)]
pub struct Content<'a> {
    pub blocks: Vec<Block<'a>>,
}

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

/// The role of a speaker, whatever the dialect calls it.
pub fn role_named(name: &str, unless_named: Role) -> Role {
    match name.to_ascii_lowercase().as_str() {
        "" => unless_named,
        "system" | "developer" => Role::System,
        "assistant" | "ai" | "model" | "agent" => Role::Assistant,
        "tool" | "function" | "tool-response" => Role::ToolResult,
        _ => Role::User,
    }
}

impl Message<'_> {
    pub fn pieces(&self, unless_named: Role) -> impl Iterator<Item = Piece<'_>> {
        let role = role_named(&self.role, unless_named);
        self.reasoning()
            .into_iter()
            .chain(self.content.pieces(role))
            .chain(self.parts.pieces(role))
            .chain(self.tool_calls.as_tool_calls())
    }

    fn reasoning(&self) -> Option<Piece<'_>> {
        if self.reasoning_content.is_empty() {
            return None;
        }
        Some(Piece::new(Role::Reasoning, &*self.reasoning_content))
    }
}

impl<'a> Content<'a> {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn blocks_of_type(&self, kind: &str) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    /// The text of all blocks, with a mention in place of each image or file.
    pub fn text(&self) -> Cow<'_, str> {
        if let [only] = self.blocks.as_slice() {
            return only.words();
        }
        let texts = self.blocks.iter().map(Block::words);
        let texts: Vec<_> = texts.filter(|words| !words.is_empty()).collect();
        texts.join("\n").into()
    }

    pub fn pieces(&self, role: Role) -> impl Iterator<Item = Piece<'_>> {
        self.blocks
            .iter()
            .map(move |block| block.piece(role))
            .filter(|piece| !piece.text.is_empty() || !piece.label.is_empty())
    }

    /// What was said and thought, for logs whose tool calls are spans with their own arguments.
    pub fn spoken(&self, role: Role) -> impl Iterator<Item = Piece<'_>> {
        self.pieces(role)
            .filter(|piece| !matches!(piece.role, Role::ToolCall | Role::ToolResult))
    }

    /// For a list that holds nothing else, whose blocks need not say what they are.
    pub fn as_tool_calls(&self) -> impl Iterator<Item = Piece<'_>> {
        self.blocks.iter().map(Block::tool_call)
    }
}

impl Block<'_> {
    pub fn is_tool_call(&self) -> bool {
        self.kind.ends_with("tool_use")
            || matches!(&*self.kind, "tool_call" | "tool-call" | "toolCall")
    }

    pub fn is_tool_result(&self) -> bool {
        self.kind.ends_with("tool_result")
            || matches!(&*self.kind, "tool-result" | "tool_call_response")
    }

    fn piece(&self, role: Role) -> Piece<'_> {
        match &*self.kind {
            _ if self.is_tool_call() => self.tool_call(),
            _ if self.is_tool_result() => Piece::new(Role::ToolResult, self.words()),
            "thinking" | "reasoning" => Piece::new(Role::Reasoning, self.words()),
            _ => Piece::new(role, self.words()),
        }
    }

    pub fn words(&self) -> Cow<'_, str> {
        if !self.text.is_empty() {
            return Cow::Borrowed(&self.text);
        }
        if MEDIA.iter().any(|medium| self.kind.contains(medium)) {
            return format!("[{}]", self.kind).into();
        }
        if self.content.is_empty() {
            return self.result.text();
        }
        self.content.text()
    }

    pub fn tool_call(&self) -> Piece<'_> {
        let function: Obj<Block> = self.function.parse();
        let name = first_non_empty([&self.name, &function.name, &self.function.text()]).to_owned();
        let arguments = self.input.or(self.arguments).or(function.arguments);
        Piece::labelled(Role::ToolCall, name, arguments.text())
    }
}

deserialize_from_any_json!(Content<'a>, 'a);

impl<'de: 'a, 'a> FromAnyJson<'de> for Content<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        let block = Block {
            text: Str(text),
            ..Block::default()
        };
        let blocks = vec![block];
        Self { blocks }
    }

    fn from_list<A: SeqAccess<'de>>(mut items: A) -> Result<Self, A::Error> {
        let Some(mut content) = items.next_element::<Self>()? else {
            return Ok(Self::default());
        };
        while let Some(more) = items.next_element::<Self>()? {
            content.blocks.extend(more.blocks);
        }
        Ok(content)
    }

    fn from_object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        let blocks = vec![Block::deserialize(MapAccessDeserializer::new(fields))?];
        Ok(Self { blocks })
    }
}
