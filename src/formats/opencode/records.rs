//! The fields that are read from OpenCode's sessions, messages and parts, of both releases. Times
//! are Unix milliseconds.

use serde::Deserialize;

use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::formats::messages::Content;
use crate::model::Reported;
use crate::model::units::MILLISECOND;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Info<'a> {
    pub id: Str<'a>,
    #[serde(rename = "parentID")]
    pub parent: Str<'a>,
    pub title: Str<'a>,
    pub version: Str<'a>,
    pub directory: Str<'a>,
    pub location: Obj<Location<'a>>,
    pub fork: Obj<Fork<'a>>,
    pub time: Obj<Moments>,
    pub tokens: Obj<Tokens>,
    pub cost: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Location<'a> {
    pub directory: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Fork<'a> {
    #[serde(rename = "sessionID")]
    pub original: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Str<'a>,
    pub role: Str<'a>,
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub time: Obj<Moments>,
    pub model: Obj<ModelName<'a>>,
    #[serde(rename = "modelID")]
    pub model_id: Str<'a>,
    #[serde(rename = "providerID")]
    pub provider_id: Str<'a>,
    pub tokens: Obj<Tokens>,
    pub cost: Num,
    pub finish: Str<'a>,
    pub error: Obj<Failure<'a>>,
    pub text: Str<'a>,
    /// A compaction's text in release 2. In release 1 it is `true` on a compaction's answer.
    pub summary: Str<'a>,
    pub outcome: Str<'a>,
    pub content: List<Obj<Part<'a>>>,
    /// An export of release 1 wraps each message with its parts.
    pub info: Raw<'a>,
    pub parts: List<Obj<Part<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ModelName<'a> {
    pub id: Str<'a>,
    #[serde(rename = "providerID")]
    pub provider: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Failure<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub name: Str<'a>,
    pub message: Str<'a>,
    pub status: Str<'a>,
    pub data: Obj<FailureData<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct FailureData<'a> {
    pub message: Str<'a>,
    pub status_code: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Part<'a> {
    pub id: Str<'a>,
    #[serde(rename = "messageID")]
    pub message_id: Str<'a>,
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub text: Str<'a>,
    pub synthetic: Str<'a>,
    pub filename: Str<'a>,
    pub time: Obj<Moments>,
    #[serde(rename = "callID")]
    pub call_id: Str<'a>,
    pub tool: Str<'a>,
    pub name: Str<'a>,
    pub state: Obj<ToolState<'a>>,
    pub tokens: Obj<Tokens>,
    pub cost: Num,
    pub reason: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolState<'a> {
    pub status: Str<'a>,
    pub input: Raw<'a>,
    pub output: Str<'a>,
    pub content: Content<'a>,
    /// A string, or a [`Failure`].
    pub error: Raw<'a>,
    pub metadata: Obj<Metadata<'a>>,
    pub time: Obj<Moments>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Metadata<'a> {
    pub exit: Num,
    #[serde(rename = "sessionID")]
    pub subagent: Str<'a>,
    #[serde(rename = "sessionId")]
    pub subagent_of_release_1: Str<'a>,
    /// A stream of release 2 has the same once more in here.
    pub metadata: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Moments {
    pub created: Num,
    pub streamed: Num,
    pub ran: Num,
    pub completed: Num,
    pub start: Num,
    pub end: Num,
}

/// The five do not overlap, unless the output includes the reasoning.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tokens {
    pub input: Num,
    pub output: Num,
    pub reasoning: Num,
    pub cache: Obj<Cache>,
    pub total: Num,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Cache {
    pub read: Num,
    pub write: Num,
}

pub fn time(milliseconds: Num) -> u64 {
    milliseconds.time(MILLISECOND)
}

impl Tokens {
    /// With the output as the log has it.
    pub fn logged(&self) -> Reported {
        let reported = Reported {
            input: self.input.count(),
            cache_read: self.cache.read.count(),
            cache_write: self.cache.write.count(),
            output: self.output.count(),
            reasoning: self.reasoning.count(),
            ..Reported::default()
        };
        reported.with_cache_added().unless_all_zero()
    }

    /// `is_old` if it is from before 1.3.16, when the output still included the reasoning.
    pub fn reported(&self, is_old: bool) -> Reported {
        let logged = self.logged();
        let includes_reasoning = match self.total.whole() {
            Some(total) => total == logged.input.or_zero() + logged.output.or_zero(),
            None => is_old && logged.reasoning.or_zero() <= logged.output.or_zero(),
        };
        if includes_reasoning {
            logged
        } else {
            logged.with_reasoning_added()
        }
    }
}
