//! The fields that are read from an ATIF trajectory.

use serde::Deserialize;

use crate::formats::anthropic_usage::CacheCreation;
use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::formats::messages::Content;
use crate::model::{Billing, Reported, ServiceTier};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Trajectory<'a> {
    pub schema_version: Str<'a>,
    pub session_id: Str<'a>,
    pub trajectory_id: Str<'a>,
    pub agent: Obj<Agent<'a>>,
    pub steps: List<Obj<Step<'a>>>,
    pub final_metrics: Obj<Metrics<'a>>,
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
    pub metrics: Obj<Metrics<'a>>,
    pub llm_call_count: Num,
    pub is_copied_context: Str<'a>,
    pub extra: Obj<Extra<'a>>,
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
    pub extra: Obj<Extra<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Reference<'a> {
    pub trajectory_id: Str<'a>,
    pub trajectory_path: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Metrics<'a> {
    #[serde(alias = "total_prompt_tokens")]
    pub prompt_tokens: Num,
    #[serde(alias = "total_completion_tokens")]
    pub completion_tokens: Num,
    #[serde(alias = "total_cached_tokens")]
    pub cached_tokens: Num,
    #[serde(alias = "total_cost_usd")]
    pub cost_usd: Num,
    pub extra: Obj<Extra<'a>>,
}

/// What the Claude Code adapter adds, since ATIF has no field for these.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Extra<'a> {
    #[serde(alias = "total_cache_creation_input_tokens")]
    cache_creation_input_tokens: Num,
    cache_creation: Obj<CacheCreation>,
    cost_source: Str<'a>,
    service_tier: Str<'a>,
    speed: Str<'a>,
    pub tool_result_is_error: Str<'a>,
}

impl Metrics<'_> {
    pub fn reported(&self) -> Reported {
        Reported {
            input: self.prompt_tokens.count(),
            cache_read: self.cached_tokens.count(),
            cache_write: self.extra.cache_creation_input_tokens.count(),
            cache_write_1h: self.extra.cache_creation.ephemeral_1h_input_tokens.count(),
            output: self.completion_tokens.count(),
            ..Reported::default()
        }
    }

    /// Unless it is called an estimate, a cost knows of cache writes that the counters leave out.
    pub fn billing(&self) -> Billing {
        let extra = &self.extra;
        let mut billing = if extra.cost_source.contains("estimate") {
            Billing::estimated(self.cost_usd.billed())
        } else {
            Billing::billed(self.cost_usd.billed())
        };
        billing.tier = ServiceTier::named(&extra.speed).or(ServiceTier::named(&extra.service_tier));
        billing
    }
}
