//! The fields that are read from each line of a Claude Code session.

use serde::Deserialize;

use crate::formats::fields::{Num, Obj, Raw, Str};
use crate::formats::messages::Content;
use crate::model::Reported;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub subtype: Str<'a>,
    pub uuid: Str<'a>,
    pub parent_uuid: Str<'a>,
    pub session_id: Str<'a>,
    pub agent_id: Str<'a>,
    /// The provider's own. A relay gives none.
    pub request_id: Str<'a>,
    pub timestamp: Str<'a>,
    pub cwd: Str<'a>,
    pub is_sidechain: Str<'a>,
    pub is_meta: Str<'a>,
    pub is_compact_summary: Str<'a>,
    pub is_api_error_message: Str<'a>,
    pub forked_from: Obj<Details<'a>>,
    pub message: Obj<Message<'a>>,
    /// Also holds a subagent's last usage, which its own file has too.
    pub tool_use_result: Obj<Details<'a>>,
    /// Of a `progress` line. It embeds copies of subagent messages, which are not read.
    pub data: Obj<Details<'a>>,
    #[serde(rename = "parentToolUseID")]
    pub parent_tool_use_id: Str<'a>,
    pub compact_metadata: Obj<Details<'a>>,
    pub error: Raw<'a>,
    pub retry_in_ms: Num,
    pub retry_attempt: Num,
    #[serde(rename = "costUSD")]
    pub cost_usd: Num,
    pub custom_title: Str<'a>,
    pub ai_title: Str<'a>,
    pub summary: Str<'a>,
    pub leaf_uuid: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Details<'a> {
    pub agent_id: Str<'a>,
    pub session_id: Str<'a>,
    pub trigger: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Str<'a>,
    pub model: Str<'a>,
    pub content: Content<'a>,
    pub stop_reason: Str<'a>,
    pub usage: Obj<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input_tokens: Num,
    pub cache_read_input_tokens: Num,
    pub cache_creation_input_tokens: Num,
    pub cache_creation: Obj<CacheCreation>,
    pub output_tokens: Num,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CacheCreation {
    pub ephemeral_1h_input_tokens: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ApiError<'a> {
    pub status: Str<'a>,
    pub code: Str<'a>,
    pub cause: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct TaskInput<'a> {
    pub prompt: Str<'a>,
}

impl Usage {
    pub fn reported(&self) -> Reported {
        let reported = Reported {
            input: self.input_tokens.count(),
            cache_read: self.cache_read_input_tokens.count(),
            cache_write: self.cache_creation_input_tokens.count(),
            cache_write_1h: self.cache_creation.ephemeral_1h_input_tokens.count(),
            output: self.output_tokens.count(),
            ..Reported::default()
        };
        reported.with_cache_added()
    }

    /// The size of the prompt, with its cached part.
    pub fn prompt_size(&self) -> u64 {
        let parts = [
            self.input_tokens,
            self.cache_read_input_tokens,
            self.cache_creation_input_tokens,
        ];
        parts.iter().map(|tokens| tokens.count().or_zero()).sum()
    }
}
