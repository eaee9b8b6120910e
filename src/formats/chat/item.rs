//! One entry of a list of messages, in any of the three dialects. It may also be a whole response.

use std::borrow::Cow;

use serde::Deserialize;

use crate::formats::fields::{List, Num, Obj, Raw, Str, first_non_empty};
use crate::formats::messages::{Content, role_named};
use crate::hash::hash;
use crate::model::Role;
use crate::model::units::{MILLISECOND, SECOND};

/// A larger Unix time is in milliseconds.
const LARGEST_SECONDS: u64 = 100_000_000_000;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Item<'a> {
    pub role: Str<'a>,
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub id: Str<'a>,
    pub content: Content<'a>,
    pub refusal: Str<'a>,
    pub reasoning_content: Str<'a>,
    pub reasoning: Str<'a>,
    pub summary: Content<'a>,
    pub tool_calls: Content<'a>,
    /// The one tool call of the Chat API's first form.
    pub function_call: Raw<'a>,
    pub name: Str<'a>,
    arguments: Raw<'a>,
    input: Raw<'a>,
    action: Raw<'a>,
    tool_call_id: Str<'a>,
    call_id: Str<'a>,
    /// A result's text, or a response's items.
    pub output: Raw<'a>,
    pub error: Str<'a>,
    timestamp: Str<'a>,

    object: Str<'a>,
    pub model: Str<'a>,
    pub usage: Raw<'a>,
    pub service_tier: Str<'a>,
    pub stop_reason: Str<'a>,
    pub choices: List<Obj<Choice<'a>>>,
    created: Num,
    created_at: Num,

    /// What mini-swe-agent adds.
    pub extra: Raw<'a>,
    /// What τ²-bench adds.
    pub raw_data: Raw<'a>,
    pub cost: Num,
    pub generation_time_seconds: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Choice<'a> {
    pub message: Obj<Item<'a>>,
    pub finish_reason: Str<'a>,
}

impl Item<'_> {
    /// Tells conversations apart by what was said in them, so that a copy of one counts once. With
    /// no ids, two runs may well say the same, and only their files differ.
    pub fn fingerprint(items: &[Obj<Self>], file: &str) -> u64 {
        let mut fingerprint = 0;
        let mut has_ids = false;
        for item in items {
            let blocks = item.tool_calls.blocks.iter().chain(&item.content.blocks);
            let mut ids: Vec<&Str> = blocks.clone().map(|block| &block.id).collect();
            ids.extend([&item.id, &item.call_id]);
            has_ids |= ids.iter().any(|id| !id.is_empty());

            let mut arguments = hash_of_words(&item.tool_arguments());
            for block in blocks {
                arguments = hash((arguments, hash_of_words(&block.tool_call().text)));
            }
            fingerprint = hash((fingerprint, hash_of_words(&item.text()), ids, arguments));
        }
        if has_ids {
            fingerprint
        } else {
            hash((fingerprint, file))
        }
    }

    pub fn speaker(&self) -> Role {
        if self.kind.ends_with("_call_output") {
            return Role::ToolResult;
        }
        if self.is_whole_response() || self.kind == "reasoning" || self.is_tool_call() {
            return Role::Assistant;
        }
        role_named(&self.role, Role::Context)
    }

    pub fn is_whole_response(&self) -> bool {
        matches!(&*self.object, "response" | "chat.completion")
    }

    /// In the Responses API, one answer is a run of such items and the messages between them.
    pub fn is_part_of_answer(&self) -> bool {
        self.kind == "reasoning" || self.is_tool_call()
    }

    pub fn is_tool_call(&self) -> bool {
        self.kind.ends_with("_call")
    }

    pub fn tool_name(&self) -> &str {
        first_non_empty([&self.name, self.kind.trim_end_matches("_call")])
    }

    pub fn tool_arguments(&self) -> Cow<'_, str> {
        self.arguments.or(self.input).or(self.action).text()
    }

    /// What links a tool call and its result.
    pub fn link(&self) -> &str {
        first_non_empty([&self.call_id, &self.tool_call_id, &self.id, &self.name])
    }

    pub fn text(&self) -> Cow<'_, str> {
        if self.content.is_empty() {
            return self.output.text();
        }
        self.content.text()
    }

    /// When it was complete, or 0.
    pub fn time(&self) -> u64 {
        match Num::parse(&self.timestamp) {
            Num::Absent => self.timestamp.time(),
            number if number.whole() > Some(LARGEST_SECONDS) => number.time(MILLISECOND),
            number => number.time(SECOND),
        }
    }

    /// When the provider made the response, to the second, or 0.
    pub fn created(&self) -> u64 {
        self.created.time(SECOND).max(self.created_at.time(SECOND))
    }
}

/// The same for JSON in any layout and order.
fn hash_of_words(text: &str) -> u64 {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(hash).fold(0, u64::wrapping_add)
}
