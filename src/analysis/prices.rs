//! Prices each call: by the user's config, else by what the producer was billed, else by the `genai-prices` list.

use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, UNIX_EPOCH};

use genai_prices::{PriceRequest, Usage, UsageKey};

use crate::lock;
use crate::model::units::SECOND;
use crate::model::{Call, Kind, Map, Money, Rates, Run};
use crate::redact::Text;

/// List prices change on the half hour at most: by date, and by time of day.
const SLOT_SECONDS: u64 = 1800;
/// A log with no clock gets the latest prices, at noon UTC.
const LATEST_SLOT: u64 = 4_102_488_000 / SLOT_SECONDS;

/// A model's rates at one time, each with the size of prompt from which it applies. Empty if the model is unknown.
type Tiers = Arc<[(u64, Arc<Rates>)]>;
/// A provider, a model and a slot of time.
type Lookup = (Text, Text, u64);

/// Lookups in the price list, with their answers.
pub type Listed = Vec<(Lookup, Tiers)>;

#[derive(Default)]
pub struct Prices {
    configured: Map<String, Arc<Rates>>,
    listed: Mutex<Map<Lookup, Tiers>>,
    remembered: usize,
}

/// Where one model's price comes from.
enum Source {
    Config(Arc<Rates>),
    List(Tiers),
}

impl Prices {
    pub fn new(configured: impl Iterator<Item = (String, Rates)>, remembered: Listed) -> Self {
        let configured = configured
            .map(|(model, rates)| (model, Arc::new(rates)))
            .collect();
        Self {
            configured,
            remembered: remembered.len(),
            listed: Mutex::new(remembered.into_iter().collect()),
        }
    }

    /// Decodes the price list on another core, ahead of the first call that will need it.
    pub fn prepare(&self) {
        static STARTED: Once = Once::new();
        if self.remembered == 0 {
            STARTED.call_once(|| rayon::spawn(|| _ = genai_prices::Calculator::bundled()));
        }
    }

    /// All lookups so far, if any is new.
    pub fn to_remember(&self) -> Option<Listed> {
        let listed = lock(&self.listed);
        (listed.len() > self.remembered).then(|| listed.clone().into_iter().collect())
    }

    /// Only single calls are priced: a sum of calls could fall in the wrong tier.
    pub fn apply(&self, run: &mut Run) {
        let mut latest: Option<((Lookup, Text), Source)> = None;
        for span in run.spans.iter_mut().filter(|span| span.kind == Kind::Model) {
            let slot = if span.start < SECOND << 24 {
                LATEST_SLOT
            } else {
                span.start / SECOND / SLOT_SECONDS
            };
            let call = span.call_mut();
            let Some(usage) = call.usage() else { continue };
            let key = (
                (call.provider.clone(), call.model().clone(), slot),
                call.requested.clone(),
            );
            let known = latest.take().filter(|(known, _)| *known == key);
            match &latest
                .insert(known.unwrap_or_else(|| (key, self.source(call, slot))))
                .1
            {
                Source::Config(rates) => (call.rates, call.billed) = (Some(rates.clone()), None),
                Source::List(tiers) => {
                    call.rates = tiers
                        .iter()
                        .rfind(|(from, _)| *from <= usage.input())
                        .map(|tier| tier.1.clone())
                }
            }
        }
    }

    fn source(&self, call: &Call, slot: u64) -> Source {
        if let Some(rates) = self.configured(call.model()) {
            return Source::Config(rates);
        }
        let tiers = self.listed((call.provider.clone(), call.model().clone(), slot));
        match self.configured(&call.requested) {
            _ if !tiers.is_empty() => Source::List(tiers),
            Some(rates) => Source::Config(rates),
            // An unknown model that answered for a known one is priced as that one only if it is a version of it.
            None if call.model().starts_with(&*call.requested) => {
                Source::List(self.listed((call.provider.clone(), call.requested.clone(), slot)))
            }
            None => Source::List(tiers),
        }
    }

    fn configured(&self, model: &str) -> Option<Arc<Rates>> {
        let model = model.to_lowercase();
        let bare = model.rsplit('/').next().unwrap_or_default();
        [&model, bare, undated(&model), undated(bare)]
            .into_iter()
            .find_map(|name| self.configured.get(name))
            .cloned()
    }

    fn listed(&self, lookup: Lookup) -> Tiers {
        let known = lock(&self.listed).get(&lookup).cloned();
        known.unwrap_or_else(|| {
            let tiers = list_prices(&lookup.0, &lookup.1, lookup.2);
            lock(&self.listed).entry(lookup).or_insert(tiers).clone()
        })
    }
}

/// A model's name without a closing `-20250929` or `-2025-08-07`.
fn undated(model: &str) -> &str {
    let is_date = |date: &&str| {
        date.starts_with("-20")
            && date
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'-')
    };
    let date = [11, 9]
        .into_iter()
        .filter_map(|length| model.get(model.len().checked_sub(length)?..))
        .find(is_date);
    &model[..model.len() - date.map_or(0, str::len)]
}

fn list_prices(provider: &str, model: &str, slot: u64) -> Tiers {
    let (prefix, rest) = model.split_once('/').unwrap_or(("", model));
    if model.is_empty() || provider == "ollama" || prefix.starts_with("ollama") {
        return Tiers::default();
    }
    let family = provider.split('.').next().unwrap_or_default();
    let readings = [
        (provider, model),
        (family, model),
        (prefix, rest),
        ("", model),
        ("", rest.rsplit('/').next().unwrap_or(rest)),
    ];
    let named_or_last = readings
        .iter()
        .enumerate()
        .filter(|(index, (provider, _))| !provider.is_empty() || *index >= 3);
    let mut listings = named_or_last.map(|(_, &(provider, model))| Listing {
        provider,
        model,
        slot,
    });
    listings
        .find_map(|listing| listing.tiers())
        .unwrap_or_default()
}

/// One entry of the price list. The crate prices whole requests, so rates are found by pricing made-up ones.
struct Listing<'a> {
    provider: &'a str,
    model: &'a str,
    slot: u64,
}

impl Listing<'_> {
    /// The prices of one input token and one output token, for a prompt whose tokens are all in these classes.
    fn probe(&self, prompt: u64, classes: &[UsageKey]) -> Option<(Money, Money)> {
        let mut usage = Usage::from([
            (UsageKey::INPUT_TOKENS, prompt as f64),
            (UsageKey::OUTPUT_TOKENS, 1.0),
        ]);
        for class in classes {
            usage.insert(class.clone(), prompt as f64);
        }
        let mut request = PriceRequest::new(self.model, &usage)
            .with_timestamp(UNIX_EPOCH + Duration::from_secs(self.slot * SLOT_SECONDS));
        request.provider_id = Some(self.provider).filter(|provider| !provider.is_empty());
        let price = genai_prices::calculate(&request).ok()?;
        Some((
            Money::from_usd(price.input_price / prompt as f64),
            Money::from_usd(price.output_price),
        ))
    }

    fn rates(&self, prompt: u64) -> Option<Rates> {
        let (uncached, output) = self.probe(prompt, &[])?;
        let input = |classes: &[UsageKey]| self.probe(prompt, classes).map(|(input, _)| input);
        let (read, write) = (
            input(&[UsageKey::CACHE_READ_TOKENS])?,
            input(&[UsageKey::CACHE_WRITE_TOKENS])?,
        );
        let write_1h = input(&[
            UsageKey::CACHE_WRITE_TOKENS,
            UsageKey::CACHE_WRITE_1H_TOKENS,
        ])?;
        Some(Rates([uncached, read, write, write_1h, output]))
    }

    fn tiers(&self) -> Option<Tiers> {
        const LONGEST_PROMPT: u64 = 1 << 22;
        // The list has models whose price it does not know, and gives 0 for them.
        let base = self
            .rates(1)
            .filter(|rates| *rates != Rates::default() || self.model.ends_with(":free"))?;
        let (mut tiers, mut from, top) = (
            vec![(0, Arc::new(base))],
            1,
            self.probe(LONGEST_PROMPT, &[]),
        );
        while let Some(current) = Some(self.probe(from, &[])).filter(|current| *current != top) {
            let mut beyond = LONGEST_PROMPT;
            while from + 1 < beyond {
                let middle = from.midpoint(beyond);
                *(if self.probe(middle, &[]) == current {
                    &mut from
                } else {
                    &mut beyond
                }) = middle;
            }
            from = beyond;
            tiers.push((from, Arc::new(self.rates(from)?)));
        }
        Some(tiers.into())
    }
}
