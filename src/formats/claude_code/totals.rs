//! Claude Code's own count of what a session has used. It covers subagents, advisors and
//! compaction, and runs on through resumes and forks.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::formats::fields::{Num, Obj, Str};
use crate::formats::recorder::Total;
use crate::model::{Billing, Reported};

pub type UsageByModel<'a> = Obj<BTreeMap<Str<'a>, Obj<ModelUsage>>>;

/// Its `costUSD` is not read: Claude Code makes one up even for another vendor's model.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelUsage {
    input_tokens: Num,
    cache_read_input_tokens: Num,
    cache_creation_input_tokens: Num,
    #[serde(rename = "cacheCreationEphemeral1hInputTokens")]
    cache_creation_1h_input_tokens: Num,
    output_tokens: Num,
    web_search_requests: Num,
}

pub fn of_each_model(id: &str, by_model: &UsageByModel) -> Vec<Total> {
    let mut totals = Vec::new();
    for (model, used) in by_model.iter() {
        let usage = Reported {
            input: used.input_tokens.count(),
            cache_read: used.cache_read_input_tokens.count(),
            cache_write: used.cache_creation_input_tokens.count(),
            cache_write_1h: used.cache_creation_1h_input_tokens.count(),
            output: used.output_tokens.count(),
            ..Reported::default()
        };
        totals.push(Total {
            id: format!("{id} {model}"),
            // A response does not repeat the `[1m]` that asks for the long context.
            model: model.split('[').next().unwrap_or(model).to_owned(),
            usage: usage.with_cache_added(),
            billing: Billing::default().terms_for(used.web_search_requests.ordinal()),
            ..Total::default()
        });
    }
    totals
}
