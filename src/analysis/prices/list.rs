//! Finds a model's rates in the `genai-prices` list.
//!
//! Costs are summed exactly and split by token class, so a rate is needed for each class. The
//! crate, as of 0.2, gives none: its price tables (`ModelPrice`, `Tier`) and its bundled JSON are
//! private, and `ModelInfo` tells only a model's id, name and context window. All that it offers is
//! the cost of a whole request. So rates are found by pricing made-up requests, and the start of
//! each tier by bisecting the size of their prompt.

use std::sync::{Arc, Once};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use genai_prices::{Calculator, PriceRequest, Usage, UsageKey};
use serde::{Deserialize, Serialize};

use crate::model::units::SECOND;
use crate::model::{Money, Rates, ServiceTier};
use crate::redact::Text;

/// No tier starts beyond a prompt of this many tokens.
const LONGEST_PROMPT: u64 = 1 << 22;

pub fn decode_in_background() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        rayon::spawn(|| {
            let _ = Calculator::bundled();
        });
    });
}

/// A half hour since 1970. List prices change no more often: by date, and by time of day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot(u64);

impl Slot {
    const SECONDS: u64 = 1800;
    /// Noon UTC on 1 January 2100.
    const LATEST: Self = Self(4_102_488_000 / Self::SECONDS);
    /// 15 October 2026. The list has the rates of service tiers only from then on.
    const FIRST_WITH_TIERS: Self = Self(1_792_022_400 / Self::SECONDS);
    /// A time in the first half of 1970 counts from the start of its log, and is no date.
    const EARLIEST_DATE: u64 = SECOND << 24;

    /// A log with no clock gets the latest prices.
    pub fn at(unix_nanoseconds: u64) -> Self {
        if unix_nanoseconds < Self::EARLIEST_DATE {
            return Self::LATEST;
        }
        Self(unix_nanoseconds / SECOND / Self::SECONDS)
    }

    fn start(self) -> SystemTime {
        UNIX_EPOCH + Duration::from_secs(self.0 * Self::SECONDS)
    }
}

/// A model's rates at one time, by ascending size of prompt. Empty if the model is unknown.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tiers(Arc<[Tier]>);

#[derive(Serialize, Deserialize)]
struct Tier {
    shortest_prompt: u64,
    rates: Arc<Rates>,
    /// In millionths of a dollar; 0 if the list has none.
    search_fee: u32,
}

impl Tiers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn search_fee(&self) -> u32 {
        self.0.first().map_or(0, |tier| tier.search_fee)
    }

    pub fn rates_for(&self, prompt: u64) -> Option<Arc<Rates>> {
        let tier = self.0.iter().rfind(|tier| tier.shortest_prompt <= prompt)?;
        Some(tier.rates.clone())
    }
}

/// A model as a log names it, and when it was called.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lookup {
    pub provider: Text,
    pub model: Text,
    pub slot: Slot,
    pub tier: ServiceTier,
}

impl Lookup {
    pub fn once_tiers_are_listed(&self) -> Self {
        Self {
            slot: self.slot.max(Slot::FIRST_WITH_TIERS),
            ..self.clone()
        }
    }

    /// Tries the ways in which logs name a provider, then lets the model's name tell it.
    pub fn search(&self) -> Tiers {
        let provider: &str = &self.provider;
        let model: &str = &self.model;
        let (prefix, unprefixed) = model.split_once('/').unwrap_or(("", model));
        let is_local = provider == "ollama" || prefix.starts_with("ollama");
        if model.is_empty() || is_local {
            return Tiers::default();
        }

        // The `openai` of `openai.chat`.
        let family = provider.split('.').next().unwrap_or_default();
        let by_name = host_by_name(model).unwrap_or_default();
        for (provider, model) in [
            by_name,
            (provider, model),
            (family, model),
            (prefix, unprefixed),
        ] {
            if !provider.is_empty()
                && let Some(tiers) = self.listing(Some(provider), model).tiers()
            {
                return tiers;
            }
        }
        for model in [model, without_provider(model)] {
            if let Some(tiers) = self.listing(None, model).tiers() {
                return tiers;
            }
        }
        Tiers::default()
    }

    fn listing<'a>(&self, provider: Option<&'a str>, model: &'a str) -> Listing<'a> {
        Listing {
            provider,
            model,
            time: self.slot.start(),
            tier: self.tier,
        }
    }
}

/// The host that alone has such names, whatever client or framework the log gives as the provider,
/// and the name as that host lists it.
fn host_by_name(model: &str) -> Option<(&str, &str)> {
    const BEDROCK_VENDORS: [&str; 5] = ["anthropic.", "amazon.", "meta.", "mistral.", "openai."];

    if let Some(name) = model.strip_prefix("openrouter/") {
        return Some(("openrouter", name));
    }
    if model.contains('/') && model.ends_with(":free") {
        return Some(("openrouter", model));
    }
    // An ARN, or a router's prefix, stands before the last slash.
    let name = without_provider(model);
    let after_region = name.split_once('.').map_or(name, |(_, rest)| rest);
    let has_vendor = |name: &str| BEDROCK_VENDORS.iter().any(|start| name.starts_with(start));
    (has_vendor(name) || has_vendor(after_region)).then_some(("aws", name))
}

/// The `gpt-5` of `openrouter/openai/gpt-5`.
pub fn without_provider(model: &str) -> &str {
    model.rsplit('/').next().unwrap_or(model)
}

/// One entry that the list may have.
struct Listing<'a> {
    provider: Option<&'a str>,
    model: &'a str,
    time: SystemTime,
    tier: ServiceTier,
}

#[derive(PartialEq)]
struct TokenPrices {
    input: Money,
    output: Money,
}

impl Listing<'_> {
    fn tiers(&self) -> Option<Tiers> {
        let base = self.rates(1)?;
        // The list has models whose price it does not know, and gives 0 for them.
        if base == Rates::default() && !self.model.ends_with(":free") {
            return None;
        }
        let search_fee = self.search_fee().unwrap_or(0);
        let mut tiers = vec![Tier {
            shortest_prompt: 0,
            rates: Arc::new(base),
            search_fee,
        }];

        let last_prices = self.token_prices(LONGEST_PROMPT, &[]);
        let mut prompt = 1;
        while self.token_prices(prompt, &[]) != last_prices {
            prompt = self.start_of_next_tier(prompt);
            tiers.push(Tier {
                shortest_prompt: prompt,
                rates: Arc::new(self.rates(prompt)?),
                search_fee,
            });
        }
        Some(Tiers(tiers.into()))
    }

    /// The shortest prompt that is longer than this one and has other prices.
    fn start_of_next_tier(&self, prompt: u64) -> u64 {
        let prices = self.token_prices(prompt, &[]);
        let mut within = prompt;
        let mut beyond = LONGEST_PROMPT;
        while within + 1 < beyond {
            let middle = within.midpoint(beyond);
            if self.token_prices(middle, &[]) == prices {
                within = middle;
            } else {
                beyond = middle;
            }
        }
        beyond
    }

    fn rates(&self, prompt: u64) -> Option<Rates> {
        const READ: UsageKey = UsageKey::CACHE_READ_TOKENS;
        const WRITE: UsageKey = UsageKey::CACHE_WRITE_TOKENS;
        const WRITE_1H: UsageKey = UsageKey::CACHE_WRITE_1H_TOKENS;

        let uncached = self.token_prices(prompt, &[])?;
        let read = self.token_prices(prompt, &[READ])?;
        let write = self.token_prices(prompt, &[WRITE])?;
        let write_1h = self.token_prices(prompt, &[WRITE, WRITE_1H])?;
        Some(Rates([
            uncached.input,
            read.input,
            write.input,
            write_1h.input,
            uncached.output,
        ]))
    }

    /// Prices a request with one output token and a prompt whose tokens are all in these classes.
    fn token_prices(&self, prompt: u64, classes: &[UsageKey]) -> Option<TokenPrices> {
        let prompt = prompt as f64;
        let mut usage = Usage::new();
        usage.insert(UsageKey::INPUT_TOKENS, prompt);
        usage.insert(UsageKey::OUTPUT_TOKENS, 1.0);
        for class in classes {
            usage.insert(class.clone(), prompt);
        }

        let cost = genai_prices::calculate(&self.request(&usage)).ok()?;
        Some(TokenPrices {
            input: Money::from_usd(cost.input_price / prompt),
            output: Money::from_usd(cost.output_price),
        })
    }

    fn search_fee(&self) -> Option<u32> {
        let usage = Usage::from([(UsageKey::WEB_SEARCHES, 1.0)]);
        let cost = genai_prices::calculate(&self.request(&usage)).ok()?;
        Some((cost.total_price * 1e6).round() as u32)
    }

    fn request<'r>(&'r self, usage: &'r Usage) -> PriceRequest<'r> {
        let mut request = PriceRequest::new(self.model, usage).with_timestamp(self.time);
        request.provider_id = self.provider;
        match self.tier {
            ServiceTier::Standard | ServiceTier::Other => request,
            ServiceTier::Fast => request.with_price_context("service_tier", "fast"),
            ServiceTier::Priority => request.with_price_context("service_tier", "priority"),
            ServiceTier::Flex => request.with_price_context("service_tier", "flex"),
            ServiceTier::Batch => request.with_price_context("processing", "batch"),
        }
    }
}
