//! The fields that are read from an ATIF trajectory.

use serde::Deserialize;
use serde_json::Value;

use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::formats::messages::Content;
use crate::model::Reported;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Trajectory<'a> {
    pub schema_version: Str<'a>,
    pub session_id: Str<'a>,
    pub trajectory_id: Str<'a>,
    pub agent: Obj<Agent<'a>>,
    pub steps: List<Obj<Step<'a>>>,
    pub final_metrics: Obj<Metrics>,
    pub subagent_trajectories: List<Obj<Trajectory<'a>>>,
    pub continued_trajectory_ref: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Agent<'a> {
    pub name: Str<'a>,
    pub model_name: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Step<'a> {
    pub source: Str<'a>,
    pub timestamp: Str<'a>,
    pub model_name: Str<'a>,
    pub message: Content<'a>,
    pub reasoning_content: Str<'a>,
    pub tool_calls: List<Obj<ToolCall<'a>>>,
    pub observation: Obj<Observation<'a>>,
    pub metrics: Obj<Metrics>,
    pub llm_call_count: Num,
    pub is_copied_context: Str<'a>,
    pub extra: Obj<Extra>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolCall<'a> {
    pub tool_call_id: Str<'a>,
    pub function_name: Str<'a>,
    pub arguments: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Observation<'a> {
    pub results: List<Obj<Outcome<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Outcome<'a> {
    pub source_call_id: Str<'a>,
    pub content: Content<'a>,
    pub subagent_trajectory_ref: List<Obj<Reference<'a>>>,
    pub extra: Obj<Extra>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Reference<'a> {
    pub trajectory_id: Str<'a>,
    pub trajectory_path: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metrics {
    #[serde(alias = "total_prompt_tokens")]
    pub prompt_tokens: Num,
    #[serde(alias = "total_completion_tokens")]
    pub completion_tokens: Num,
    #[serde(alias = "total_cached_tokens")]
    pub cached_tokens: Num,
    #[serde(alias = "total_cost_usd")]
    pub cost_usd: Num,
    pub extra: Obj<Extra>,
}

/// What the Claude Code adapter adds, since ATIF has no field for either.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Extra {
    pub cache_creation_input_tokens: Num,
    pub tool_result_is_error: Option<Value>,
}

impl Extra {
    pub fn is_error(&self) -> bool {
        self.tool_result_is_error == Some(Value::Bool(true))
    }
}

impl Metrics {
    pub fn reported(&self) -> Reported {
        Reported {
            input: self.prompt_tokens.count(),
            cache_read: self.cached_tokens.count(),
            cache_write: self.extra.cache_creation_input_tokens.count(),
            output: self.completion_tokens.count(),
            ..Reported::default()
        }
    }
}
