//! The fields that are read from each record of the stream.

use serde::Deserialize;

use crate::formats::anthropic_usage::Usage;
use crate::formats::claude_code::records::{Details, Line, Message};
use crate::formats::claude_code::totals::UsageByModel;
use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::formats::messages::Content;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub subtype: Str<'a>,
    pub uuid: Str<'a>,
    pub session_id: Str<'a>,
    pub agent_id: Str<'a>,
    pub parent_tool_use_id: Str<'a>,
    pub request_id: Str<'a>,
    pub timestamp: Str<'a>,
    pub written_at: Str<'a>,
    pub cwd: Str<'a>,
    pub model: Str<'a>,
    pub message: Obj<Message<'a>>,
    #[serde(rename = "isSynthetic")]
    pub is_synthetic: Str<'a>,
    pub is_api_error_message: Str<'a>,
    pub tool_use_result: Obj<SubagentResult<'a>>,
    pub compact_metadata: Obj<Details<'a>>,
    pub event: Obj<ApiEvent<'a>>,
    pub api_message_id: Str<'a>,
    pub error: Str<'a>,
    pub error_status: Str<'a>,
    pub attempt: Num,
    pub retry_delay_ms: Num,
    pub is_error: Str<'a>,
    pub terminal_reason: Str<'a>,
    pub result: Raw<'a>,
    pub errors: List<Str<'a>>,
    #[serde(rename = "modelUsage")]
    pub model_usage: UsageByModel<'a>,
    pub model_usage_since_last_result: UsageByModel<'a>,
}

/// A subagent's last response, which the stream leaves out if it is only text.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct SubagentResult<'a> {
    pub agent_id: Str<'a>,
    pub resolved_model: Str<'a>,
    pub content: Content<'a>,
    pub usage: Obj<Usage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ApiEvent<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub delta: Obj<Message<'a>>,
    pub usage: Obj<Usage<'a>>,
}

impl<'a> Record<'a> {
    /// 0 if it has none, as most records of older releases do.
    pub fn time(&self) -> u64 {
        match self.timestamp.time() {
            0 => self.written_at.time(),
            time => time,
        }
    }

    /// As a session file would have it.
    pub fn into_line(self) -> Line<'a> {
        let subagent = Details {
            agent_id: self.tool_use_result.fields.agent_id.clone(),
            ..Details::default()
        };
        Line {
            is_untimed: self.time() == 0,
            kind: self.kind,
            subtype: self.subtype,
            uuid: self.uuid,
            request_id: self.request_id,
            timestamp: self.timestamp,
            is_meta: self.is_synthetic,
            is_api_error_message: self.is_api_error_message,
            message: self.message,
            tool_use_result: subagent.into(),
            compact_metadata: self.compact_metadata,
            retry_attempt: self.attempt,
            retry_in_ms: self.retry_delay_ms,
            ..Line::default()
        }
    }
}
