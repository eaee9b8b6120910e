//! The fields that are read from each line of a Claude Code session.

use serde::Deserialize;

use super::totals::UsageByModel;
use crate::formats::anthropic_usage::Usage;
use crate::formats::fields::{Num, Obj, Raw, Str};
use crate::formats::messages::Content;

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
    pub attachment: Obj<Attachment<'a>>,
    /// These three are of an `api-request`, and the lines of its answer refer to its id.
    pub id: Str<'a>,
    pub query_source: Str<'a>,
    pub params: Obj<Details<'a>>,
    pub request_ref: Str<'a>,
    /// Of a `call-started`.
    pub tool_use_id: Str<'a>,
    pub permission_decision: Obj<Details<'a>>,
    /// Of a `cost-state`.
    pub model_usage: UsageByModel<'a>,
    /// It is from a stream that gives it no time.
    #[serde(skip)]
    pub is_untimed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Details<'a> {
    pub agent_id: Str<'a>,
    pub session_id: Str<'a>,
    pub trigger: Str<'a>,
    pub model: Str<'a>,
    pub source: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Str<'a>,
    pub model: Str<'a>,
    pub content: Content<'a>,
    pub stop_reason: Str<'a>,
    pub usage: Obj<Usage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    /// Of a `queued_command`.
    pub prompt: Content<'a>,
    #[serde(rename = "commandMode")]
    pub command_mode: Str<'a>,
    /// These three are of a `model_call`.
    pub source: Str<'a>,
    pub sent: Obj<Details<'a>>,
    pub came: Obj<Answer<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Answer<'a> {
    pub request_id: Str<'a>,
    pub usage: Obj<Usage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ApiError<'a> {
    pub status: Str<'a>,
    pub code: Str<'a>,
    #[serde(rename = "requestId")]
    pub request_id: Str<'a>,
    pub cause: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct TaskInput<'a> {
    pub prompt: Str<'a>,
}
