//! The fields that are read from a conversation's state, a benchmark's line, and their events.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::formats::messages::Content;
use crate::model::Reported;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct State<'a> {
    pub id: Str<'a>,
    pub persistence_dir: Str<'a>,
    pub workspace: Obj<Workspace<'a>>,
    pub stats: Obj<Stats<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Workspace<'a> {
    pub working_dir: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Stats<'a> {
    /// By what the model was used for.
    pub usage_to_metrics: Obj<BTreeMap<Str<'a>, Obj<Metrics<'a>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct BenchmarkLine<'a> {
    pub instance_id: Str<'a>,
    pub attempt: Str<'a>,
    pub history: List<Obj<Event<'a>>>,
    pub metrics: Obj<Metrics<'a>>,
    pub error: Str<'a>,
    pub test_result: Obj<Submission<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Submission<'a> {
    pub git_patch: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Metrics<'a> {
    pub token_usages: List<Obj<TokenUsage<'a>>>,
    pub response_latencies: List<Obj<Latency<'a>>>,
    /// In the order of the usages, unless some were free.
    pub costs: List<Obj<Cost>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct TokenUsage<'a> {
    pub response_id: Str<'a>,
    pub model: Str<'a>,
    prompt_tokens: Num,
    cache_read_tokens: Num,
    cache_write_tokens: Num,
    completion_tokens: Num,
    reasoning_tokens: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Latency<'a> {
    pub response_id: Str<'a>,
    pub latency: Num,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Cost {
    pub cost: Num,
    pub timestamp: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    pub id: Str<'a>,
    pub kind: Str<'a>,
    pub source: Str<'a>,
    /// Local time, with no zone.
    pub timestamp: Str<'a>,
    pub llm_response_id: Str<'a>,
    pub system_prompt: Content<'a>,
    pub llm_message: Obj<Message<'a>>,
    pub thought: Content<'a>,
    pub reasoning_content: Str<'a>,
    pub tool_name: Str<'a>,
    pub tool_call_id: Str<'a>,
    pub tool_call: Obj<ToolCall<'a>>,
    pub action: Obj<Action<'a>>,
    pub observation: Obj<Observation<'a>>,
    pub error: Str<'a>,
    pub rejection_reason: Str<'a>,
    pub summary: Str<'a>,
    pub code: Str<'a>,
    pub detail: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub content: Content<'a>,
    pub reasoning_content: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolCall<'a> {
    pub arguments: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Action<'a> {
    /// What a subagent is asked.
    pub prompt: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Observation<'a> {
    pub content: Content<'a>,
    pub is_error: Str<'a>,
    pub exit_code: Num,
}

impl TokenUsage<'_> {
    pub fn reported(&self) -> Reported {
        Reported {
            input: self.prompt_tokens.count(),
            cache_read: self.cache_read_tokens.count(),
            cache_write: self.cache_write_tokens.count(),
            output: self.completion_tokens.count(),
            reasoning: self.reasoning_tokens.count(),
            ..Reported::default()
        }
    }
}
