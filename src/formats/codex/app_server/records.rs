//! The fields that are read from each of the app-server's notifications and replies.

use serde::Deserialize;

use crate::formats::codex::item::Item;
use crate::formats::codex::records::{Error, Usage};
use crate::formats::fields::{Num, Obj, Str};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    pub method: Str<'a>,
    pub id: Str<'a>,
    #[serde(alias = "result")]
    pub params: Obj<Params<'a>>,
    pub emitted_at_ms: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Params<'a> {
    pub thread_id: Str<'a>,
    pub turn_id: Str<'a>,
    pub item_id: Str<'a>,
    pub request_id: Str<'a>,
    pub service_tier: Str<'a>,
    pub thread: Obj<ThreadInfo<'a>>,
    pub thread_settings: Obj<ThreadInfo<'a>>,
    #[serde(alias = "toModel")]
    pub model: Str<'a>,
    pub turn: Obj<Turn<'a>>,
    pub item: Obj<Item<'a>>,
    pub token_usage: Obj<TokenUsage>,
    pub error: Obj<Error<'a>>,
    #[serde(alias = "completedAtMs")]
    pub started_at_ms: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ThreadInfo<'a> {
    pub id: Str<'a>,
    pub model: Str<'a>,
    pub model_provider: Str<'a>,
    pub service_tier: Str<'a>,
    pub cwd: Str<'a>,
    pub forked_from_id: Str<'a>,
    pub parent_thread_id: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Turn<'a> {
    pub id: Str<'a>,
    pub status: Str<'a>,
    pub error: Obj<Error<'a>>,
    pub completed_at: Num,
    pub duration_ms: Num,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TokenUsage {
    pub last: Obj<Usage>,
    pub total: Obj<Usage>,
}
