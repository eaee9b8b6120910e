//! The fields that are read from an Inspect log.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::formats::messages::{Content, Message};

use crate::model::{Map, Reported};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct HeaderPart<'a> {
    pub task: Str<'a>,
    pub scorers: List<Obj<Scorer<'a>>>,
    #[serde(alias = "headline_metric")]
    pub headline: Obj<Headline<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Scorer<'a> {
    pub name: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Headline<'a> {
    pub scorer: Str<'a>,
    /// The key, if the scorer gives several values.
    pub score: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Sample<'a> {
    pub id: Str<'a>,
    pub epoch: Num,
    pub uuid: Str<'a>,
    pub input: Content<'a>,
    pub scores: Obj<BTreeMap<Str<'a>, Obj<Score<'a>>>>,
    pub model_usage: Obj<BTreeMap<Str<'a>, Obj<Usage>>>,
    pub started_at: Str<'a>,
    pub completed_at: Str<'a>,
    pub error: Raw<'a>,
    pub events: List<Obj<Event<'a>>>,
    /// The attempts that ended in an error. Each has only its last events.
    pub error_retries: List<Obj<Attempt<'a>>>,
    pub limit: Obj<Limit<'a>>,
    pub events_data: Obj<Pool<'a>>,
    pub attachments: Obj<Map<Str<'a>, Str<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Limit<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub limit: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attempt<'a> {
    pub message: Str<'a>,
    pub events: List<Obj<Event<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Pool<'a> {
    pub messages: List<Obj<Message<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Score<'a> {
    pub value: Raw<'a>,
    pub explanation: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    pub event: Str<'a>,
    pub uuid: Str<'a>,
    pub timestamp: Str<'a>,
    pub completed: Str<'a>,
    pub span_id: Str<'a>,
    pub id: Str<'a>,
    pub parent_id: Str<'a>,
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub name: Str<'a>,
    pub model: Str<'a>,
    pub origin: Str<'a>,
    pub cache: Str<'a>,
    pub retries: Num,
    pub input: List<Obj<Message<'a>>>,
    pub input_refs: List<List<Num>>,
    pub output: Obj<Output<'a>>,
    /// A string on a model event, an object on a tool event.
    pub error: Raw<'a>,
    pub function: Str<'a>,
    pub arguments: Raw<'a>,
    pub result: Content<'a>,
    pub score: Obj<Score<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Output<'a> {
    pub model: Str<'a>,
    pub choices: List<Obj<Choice<'a>>>,
    pub usage: Obj<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Choice<'a> {
    pub message: Obj<Message<'a>>,
    pub stop_reason: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Error<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub message: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input_tokens: Num,
    pub input_tokens_cache_read: Num,
    pub input_tokens_cache_write: Num,
    pub output_tokens: Num,
    pub reasoning_tokens: Num,
    pub total_tokens: Num,
    /// From a price table of the user's.
    pub total_cost: Num,
}

impl Usage {
    pub fn reported(&self) -> Reported {
        let reported = Reported {
            input: self.input_tokens.count(),
            cache_read: self.input_tokens_cache_read.count(),
            cache_write: self.input_tokens_cache_write.count(),
            output: self.output_tokens.count(),
            reasoning: self.reasoning_tokens.count(),
            ..Reported::default()
        };
        // Until early 2026, some providers' input included the cache. The total tells.
        let sum = reported.input.or_zero() + reported.output.or_zero();
        let includes_cache = self.total_tokens.whole() == Some(sum);
        if includes_cache {
            reported
        } else {
            reported.with_cache_added()
        }
    }
}
