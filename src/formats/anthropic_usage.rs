//! The `usage` of a response from Anthropic's API, whose input leaves out the cache.

use serde::Deserialize;

use super::fields::{List, Num, Obj, Str};
use crate::model::{Billing, Reported, ServiceTier};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Usage<'a> {
    input_tokens: Num,
    cache_read_input_tokens: Num,
    cache_creation_input_tokens: Num,
    cache_creation: Obj<CacheCreation>,
    output_tokens: Num,
    server_tool_use: Obj<ServerTools>,
    service_tier: Str<'a>,
    speed: Str<'a>,
    inference_geo: Str<'a>,
    /// The requests that the provider made for this one. Each has the fields below.
    iterations: List<Obj<Usage<'a>>>,
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub model: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CacheCreation {
    pub ephemeral_1h_input_tokens: Num,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServerTools {
    web_search_requests: Num,
}

impl Usage<'_> {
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

    pub fn billing(&self) -> Billing {
        Billing {
            tier: ServiceTier::named(&self.speed).or(ServiceTier::named(&self.service_tier)),
            is_regional: self.inference_geo == "us",
            searches: self.server_tool_use.web_search_requests.ordinal(),
            ..Billing::default()
        }
    }

    /// The iterations that the counters leave out, each with its position and what it was for.
    pub fn further_requests(&self) -> impl Iterator<Item = (usize, &'static str, &Self)> {
        let mut all = self.iterations.iter();
        let fallback = all.position(|iteration| iteration.kind == "fallback_message");
        let all = self.iterations.iter().enumerate();
        all.filter_map(move |(index, iteration)| {
            let was_declined = fallback.is_some_and(|fallback| index < fallback);
            let has_output = iteration.output_tokens.count().or_zero() > 0;
            let label = match &*iteration.kind {
                "advisor_message" => "advisor",
                "compaction" => "compaction",
                "message" if was_declined && has_output => "declined",
                _ => return None,
            };
            Some((index, label, &iteration.fields))
        })
    }
}
