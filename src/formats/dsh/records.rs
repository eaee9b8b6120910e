//! The fields that are read from each line of a DeepSeek Harness log.

use std::borrow::Cow;

use serde::Deserialize;

use crate::formats::fields::{List, Num, Obj, Raw, Str, first_non_empty};
use crate::formats::messages::Content;
use crate::model::Reported;

/// The header, an event, or a packed row of stream chunks.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    #[serde(alias = "seq0")]
    pub seq: Num,
    #[serde(alias = "time0", alias = "createdAt")]
    pub time: Num,
    pub data: Obj<Data<'a>>,
    pub surface_op: Raw<'a>,
    pub id: Str<'a>,
    pub version: Num,
    pub cwd: Str<'a>,
    pub parent_session: Str<'a>,
    pub origin: Str<'a>,
    pub is_seeded: Str<'a>,
    pub seed_length: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Data<'a> {
    pub turn: Num,
    pub step: Num,
    pub id: Str<'a>,
    pub message: Obj<Message<'a>>,
    pub content: Content<'a>,
    pub summary: Content<'a>,
    pub source: Obj<Origin<'a>>,
    pub header: Obj<Header<'a>>,
    pub route: Obj<Origin<'a>>,
    pub provider: Str<'a>,
    pub model: Str<'a>,
    pub usage: Obj<Usage>,
    pub llm_stream_call: Str<'a>,
    pub interrupted: Str<'a>,
    pub stream: List<Obj<Streamed<'a>>>,
    pub chunk: Obj<Chunk<'a>>,
    pub reason: Obj<Reason<'a>>,
    pub failure: Obj<Error<'a>>,
    pub error: Raw<'a>,
    pub is_error: Str<'a>,
    pub call_id: Str<'a>,
    pub sub_call_id: Str<'a>,
    pub parent_call_id: Str<'a>,
    pub name: Str<'a>,
    pub arguments: Raw<'a>,
    pub title: Str<'a>,
    pub label: Str<'a>,
    pub inherited: Str<'a>,
    // Of a packed row, as in `Streamed`.
    pub dt: List<Num>,
    #[serde(alias = "args")]
    pub texts: List<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub content: Content<'a>,
    pub source: Obj<Origin<'a>>,
    pub is_error: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Origin<'a> {
    pub kind: Str<'a>,
    pub provider: Str<'a>,
    pub model: Str<'a>,
    pub call_id: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Header<'a> {
    pub config: Obj<Origin<'a>>,
    pub system: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: Num,
    pub cache_read_tokens: Num,
    pub cache_write_tokens: Num,
    pub output_tokens: Num,
    pub reasoning_tokens: Num,
}

/// One chunk, or a packed run of deltas.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Streamed<'a> {
    #[serde(alias = "time0")]
    pub time: Num,
    pub chunk: Obj<Chunk<'a>>,
    pub dt: List<Num>,
    pub name: Str<'a>,
    #[serde(alias = "args")]
    pub texts: List<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Chunk<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub text: Str<'a>,
    pub name: Str<'a>,
    pub arguments_delta: Str<'a>,
    pub usage: Obj<Usage>,
    pub reason: Obj<Reason<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Reason<'a> {
    pub kind: Str<'a>,
    #[serde(alias = "error")]
    pub failure: Obj<Error<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Error<'a> {
    pub code: Str<'a>,
    pub message: Str<'a>,
    pub status: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Delegation<'a> {
    pub description: Str<'a>,
}

impl Line<'_> {
    /// The type of an event, as newer formats spell it.
    pub fn event(&self) -> Cow<'_, str> {
        if self.kind.contains("compact/") {
            return self.kind.replace("compact/", "compaction/").into();
        }
        Cow::Borrowed(&self.kind)
    }
}

impl Data<'_> {
    /// The id of the tool call that an event is about.
    pub fn tool_call_id(&self) -> &str {
        let in_message = &self.message.source.call_id;
        first_non_empty([&self.sub_call_id, &self.call_id, in_message])
    }
}

impl Usage {
    pub fn reported(&self) -> Reported {
        let reported = Reported {
            input: self.input_tokens.count(),
            cache_read: self.cache_read_tokens.count(),
            cache_write: self.cache_write_tokens.count(),
            output: self.output_tokens.count(),
            reasoning: self.reasoning_tokens.count(),
            ..Reported::default()
        };
        reported.with_cache_added()
    }
}
