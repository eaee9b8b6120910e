//! The fields that are read from each line of a rollout.

use serde::Deserialize;

use crate::formats::codex::item::Item;
use crate::formats::codex::records::{Error, Usage};
use crate::formats::fields::{Num, Obj, Raw, Str};
use crate::formats::messages::Content;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    pub timestamp: Str<'a>,
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub payload: Obj<Payload<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub id: Str<'a>,
    pub thread_id: Str<'a>,
    pub turn_id: Str<'a>,
    pub forked_from_id: Str<'a>,
    pub source: Obj<Origin<'a>>,
    /// Of a thread that reviews another's actions.
    pub parent_thread_id: Str<'a>,
    pub thread_settings: Obj<Settings<'a>>,
    pub service_tier: Str<'a>,
    pub cwd: Str<'a>,
    pub model: Str<'a>,
    pub model_provider: Str<'a>,
    pub base_instructions: Content<'a>,
    pub response_id: Str<'a>,
    pub usage: Obj<Usage>,
    pub info: Obj<TokenCount>,
    pub error: Obj<Error<'a>>,
    pub item: Obj<Item<'a>>,
    pub started_at_ms: Num,
    pub completed_at_ms: Num,
    pub time_to_first_token_ms: Num,
    pub message: Str<'a>,
    pub role: Str<'a>,
    pub content: Content<'a>,
    pub summary: Content<'a>,
    pub name: Str<'a>,
    pub call_id: Str<'a>,
    #[serde(alias = "input", alias = "action")]
    pub arguments: Raw<'a>,
    pub output: Content<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Settings<'a> {
    pub service_tier: Str<'a>,
}

/// `{subagent: {thread_spawn: {parent_thread_id}}}`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Origin<'a> {
    #[serde(alias = "subagent")]
    pub thread_spawn: Raw<'a>,
    pub parent_thread_id: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TokenCount {
    pub last_token_usage: Obj<Usage>,
    pub total_token_usage: Obj<Usage>,
}

/// The parts of a tool's arguments or output that matter here, where those are JSON.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolData<'a> {
    pub session_id: Str<'a>,
    pub agent_id: Str<'a>,
    pub metadata: Raw<'a>,
    pub exit_code: Num,
}

impl Line<'_> {
    /// What the line is about. Events and response items have their type in their payload.
    pub fn subject(&self) -> &str {
        match &*self.kind {
            "event_msg" | "response_item" => &self.payload.kind,
            other => other,
        }
    }
}

impl<'a> Origin<'a> {
    /// Empty unless the thread is a subagent.
    pub fn parent_thread(&self) -> Str<'a> {
        let subagent: Obj<Self> = self.thread_spawn.parse();
        let spawn: Obj<Self> = subagent.thread_spawn.parse();
        spawn.fields.parent_thread_id
    }
}
