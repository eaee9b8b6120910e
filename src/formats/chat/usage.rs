//! The usage of a whole response, in any of the three dialects or LiteLLM's blend of them.

use serde::Deserialize;

use super::item::Item;
use crate::formats::anthropic_usage::{self, CacheCreation};
use crate::formats::fields::{Num, Obj, Str, first_non_empty};
use crate::formats::recorder::{Model, Recorder, SpanRef};
use crate::model::{Billing, Reported, ServiceTier};

/// Its input includes the cache.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct OpenAiUsage<'a> {
    prompt_tokens: Num,
    completion_tokens: Num,
    prompt_tokens_details: Obj<Details>,
    completion_tokens_details: Obj<Details>,
    input_tokens: Num,
    output_tokens: Num,
    input_tokens_details: Obj<Details>,
    output_tokens_details: Obj<Details>,
    total_tokens: Num,
    cache_read_input_tokens: Num,
    cache_creation_input_tokens: Num,
    prompt_cache_hit_tokens: Num,
    /// OpenRouter's bill, which is only its fee if the user brought a key.
    cost: Num,
    is_byok: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    cached_tokens: Num,
    cache_write_tokens: Num,
    cache_creation_token_details: Obj<CacheCreation>,
    reasoning_tokens: Num,
}

impl OpenAiUsage<'_> {
    fn has_own_fields(&self) -> bool {
        self.prompt_tokens.whole().is_some() || self.input_tokens_details.is_present
    }

    fn reported(&self) -> Reported {
        let of_chat =
            Details::reported(&self.prompt_tokens_details, &self.completion_tokens_details);
        let of_responses =
            Details::reported(&self.input_tokens_details, &self.output_tokens_details);
        let cache_read = self.cache_read_input_tokens.count();
        let at_top = Reported {
            input: self.prompt_tokens.count().or(self.input_tokens.count()),
            output: self
                .completion_tokens
                .count()
                .or(self.output_tokens.count()),
            cache_read: cache_read.or(self.prompt_cache_hit_tokens.count()),
            cache_write: self.cache_creation_input_tokens.count(),
            ..Reported::default()
        };
        let reported = of_chat.or(of_responses).or(at_top);
        reported.up_to_total(self.total_tokens.count())
    }

    fn billed(&self) -> Option<f64> {
        if self.is_byok.is_true() {
            return None;
        }
        self.cost.billed()
    }
}

impl Details {
    fn reported(input: &Self, output: &Self) -> Reported {
        let by_lifetime = &input.cache_creation_token_details;
        Reported {
            cache_read: input.cached_tokens.count(),
            cache_write: input.cache_write_tokens.count(),
            cache_write_1h: by_lifetime.ephemeral_1h_input_tokens.count(),
            reasoning: output.reasoning_tokens.count(),
            ..Reported::default()
        }
    }
}

/// Gives a call the usage of its response, and returns that.
pub fn record(response: &Item, call: SpanRef, recorder: &mut Recorder) -> Reported {
    let openai: Obj<OpenAiUsage> = response.usage.parse();
    let anthropic: Obj<anthropic_usage::Usage> = response.usage.parse();
    let reported = if openai.has_own_fields() {
        openai.reported()
    } else {
        anthropic.reported()
    };
    let mut handle = recorder.call(call);
    handle.set_usage(reported);
    handle.add_billing(anthropic.billing());
    handle.add_billing(Billing::in_tier(ServiceTier::named(&response.service_tier)));
    handle.add_billing(Billing::billed(openai.billed()));

    if !openai.has_own_fields() {
        for (index, label, further) in anthropic.further_requests() {
            let id = format!("{}-{label}-{index}", recorder.span(call).id());
            let model = Model::named(first_non_empty([&further.model, &response.model]));
            let extra = recorder.call_beside(call, &id, label, model);
            recorder.call(extra).set_usage(further.reported());
            recorder
                .call(extra)
                .add_billing(anthropic.billing().terms_for(0));
        }
    }
    reported
}
