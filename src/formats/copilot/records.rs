//! The fields that are read from Copilot's events.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::formats::fields::{Num, Obj, Raw, Str};
use crate::model::Reported;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub id: Str<'a>,
    pub timestamp: Str<'a>,
    pub agent_id: Str<'a>,
    pub data: Obj<Data<'a>>,
}

/// Those of all types of event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Data<'a> {
    pub session_id: Str<'a>,
    pub context: Obj<Context<'a>>,
    pub selected_model: Str<'a>,
    pub new_model: Str<'a>,
    pub model: Str<'a>,
    pub content: Str<'a>,
    pub reasoning_text: Str<'a>,
    pub api_call_id: Str<'a>,
    pub output_tokens: Num,
    pub usage: Obj<Usage<'a>>,
    pub outcome: Str<'a>,
    pub tool_call_id: Str<'a>,
    pub parent_tool_call_id: Str<'a>,
    pub tool_name: Str<'a>,
    pub arguments: Raw<'a>,
    pub success: Str<'a>,
    pub result: Obj<ToolResult<'a>>,
    pub error: Obj<ToolResult<'a>>,
    pub shell_execution: Obj<Shell>,
    pub agent_name: Str<'a>,
    pub summary_content: Str<'a>,
    pub compaction_tokens_used: Obj<Usage<'a>>,
    pub info_type: Str<'a>,
    pub error_type: Str<'a>,
    pub status_code: Str<'a>,
    pub message: Str<'a>,
    pub error_message: Str<'a>,
    pub model_metrics: Obj<BTreeMap<String, Obj<Metrics<'a>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Context<'a> {
    pub cwd: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolResult<'a> {
    pub content: Str<'a>,
    pub message: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Shell {
    pub exit_code: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Metrics<'a> {
    pub requests: Obj<Requests>,
    pub usage: Obj<Usage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Requests {
    pub count: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Usage<'a> {
    pub model: Str<'a>,
    pub api_call_id: Str<'a>,
    pub duration: Num,
    pub time_to_first_token_ms: Num,
    pub finish_reason: Str<'a>,
    input_tokens: Num,
    output_tokens: Num,
    cache_read_tokens: Num,
    cache_write_tokens: Num,
    reasoning_tokens: Num,
    /// The names in an early release's compaction.
    input: Num,
    output: Num,
    cached_input: Num,
}

impl Usage<'_> {
    pub fn reported(&self) -> Reported {
        Reported {
            input: self.input_tokens.count().or(self.input.count()),
            cache_read: self.cache_read_tokens.count().or(self.cached_input.count()),
            cache_write: self.cache_write_tokens.count(),
            output: self.output_tokens.count().or(self.output.count()),
            reasoning: self.reasoning_tokens.count(),
            ..Reported::default()
        }
    }
}
