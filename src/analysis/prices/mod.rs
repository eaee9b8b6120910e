//! Prices each call: by the user's config, else by what the producer was billed, else by the
//! `genai-prices` list, else by the producer's estimate.

mod list;
mod terms;

use std::sync::{Arc, Mutex};

use crate::lock;
use crate::model::{Billing, Call, Kind, Map, Rates, Run, ServiceTier, Usage};
use crate::redact::Text;
use list::{Lookup, Slot, Tiers};

/// Lookups in the price list, with their answers.
pub type Listed = Vec<(Lookup, Tiers)>;

#[derive(Default)]
pub struct Prices {
    /// By lower-case model name.
    configured: Map<String, Arc<Rates>>,
    listed: Mutex<Map<Lookup, Tiers>>,
    /// How many of `listed` came from earlier commands.
    remembered: usize,
}

/// What prices one model's calls.
enum Tariff {
    Configured(Arc<Rates>),
    Listed(Tiers),
}

/// All that decides a call's tariff.
#[derive(PartialEq)]
struct TariffKey {
    /// The model that answered.
    answered: Lookup,
    requested: Text,
}

impl Prices {
    pub fn new(configured: impl Iterator<Item = (String, Rates)>, remembered: Listed) -> Self {
        Self {
            configured: configured
                .map(|(model, rates)| (model, Arc::new(rates)))
                .collect(),
            remembered: remembered.len(),
            listed: Mutex::new(remembered.into_iter().collect()),
        }
    }

    /// Decodes the price list on another core, ahead of the first call that will need it.
    pub fn prepare(&self) {
        if self.remembered == 0 {
            list::decode_in_background();
        }
    }

    /// All lookups so far, if any is new.
    pub fn to_remember(&self) -> Option<Listed> {
        let listed = lock(&self.listed);
        if listed.len() <= self.remembered {
            return None;
        }
        Some(listed.clone().into_iter().collect())
    }

    pub fn apply(&self, run: &mut Run) {
        // Most calls have the tariff of the one before, which saves taking the lock.
        let mut previous: Option<(TariffKey, Tariff)> = None;

        for span in &mut run.spans {
            let Some(call) = span.call.as_deref_mut() else {
                continue;
            };
            if span.kind != Kind::Model && !call.is_remainder {
                continue;
            }
            let Some(usage) = call.usage() else {
                continue;
            };

            let key = TariffKey::of(call, Slot::at(span.start));
            let tariff = match previous {
                Some((previous_key, tariff)) if previous_key == key => tariff,
                _ => self.tariff(&key),
            };
            tariff.apply(call, &usage);
            if call.billing.is_some() && call.billing().billed.is_none() {
                self.apply_terms(call, &usage, &key.answered, &tariff);
            }
            previous = Some((key, tariff));
        }
    }

    fn apply_terms(&self, call: &mut Call, usage: &Usage, model: &Lookup, tariff: &Tariff) {
        let billing = call.billing();
        let Some(mut rates) = call.rates.as_deref().copied() else {
            return;
        };
        if billing.tier != ServiceTier::Standard {
            let prompt = if call.is_remainder { 0 } else { usage.input() };
            let is_discount = matches!(billing.tier, ServiceTier::Flex | ServiceTier::Batch);
            match terms::of_tier(model, billing.tier, prompt, |lookup| self.listed(lookup)) {
                Some(factors) => rates = terms::scaled(&rates, factors),
                None if matches!(tariff, Tariff::Configured(_)) => {}
                None if is_discount => {
                    call.rates = None;
                    return;
                }
                None => call.may_cost_more = true,
            }
        }
        if billing.is_regional {
            rates = terms::scaled(&rates, [terms::REGIONAL; 5]);
        }
        call.rates = Some(Arc::new(rates));

        if billing.searches > 0 {
            let fee = self.listed(model).search_fee();
            call.fees = fee.saturating_mul(billing.searches);
            call.may_cost_more |= fee == 0;
        }
    }

    fn tariff(&self, key: &TariffKey) -> Tariff {
        if let Some(rates) = self.configured(&key.answered.model) {
            return Tariff::Configured(rates);
        }
        let tiers = self.listed(&key.answered);
        if !tiers.is_empty() {
            return Tariff::Listed(tiers);
        }
        if let Some(rates) = self.configured(&key.requested) {
            return Tariff::Configured(rates);
        }

        // An unknown model that answered for a listed one has that one's price only if it is a
        // version of it.
        if key.answered.model.starts_with(&*key.requested) {
            let requested = Lookup {
                model: key.requested.clone(),
                ..key.answered.clone()
            };
            return Tariff::Listed(self.listed(&requested));
        }
        Tariff::Listed(tiers)
    }

    fn configured(&self, model: &str) -> Option<Arc<Rates>> {
        let model = model.to_lowercase();
        let bare = list::without_provider(&model);
        let names = [&model, bare, without_date(&model), without_date(bare)];
        let rates = names.iter().find_map(|&name| self.configured.get(name));
        rates.cloned()
    }

    fn listed(&self, lookup: &Lookup) -> Tiers {
        if let Some(tiers) = lock(&self.listed).get(lookup) {
            return tiers.clone();
        }

        // The search is slow, so other threads are not kept waiting for the lock.
        let tiers = lookup.search();
        let mut listed = lock(&self.listed);
        listed.entry(lookup.clone()).or_insert(tiers).clone()
    }
}

impl Tariff {
    fn apply(&self, call: &mut Call, usage: &Usage) {
        match self {
            Self::Configured(rates) => {
                call.rates = Some(rates.clone());
                call.set_billing(Billing {
                    billed: None,
                    ..call.billing()
                });
            }
            Self::Listed(tiers) if call.is_remainder => {
                // A sum does not tell whether any one prompt was long enough for a higher rate.
                call.rates = tiers.rates_for(0);
                let may_be_long = tiers.rates_for(usage.input()) != call.rates;
                call.may_cost_more = call.billing().billed.is_none()
                    && (may_be_long || may_hide_cache_writes(call, usage));
            }
            Self::Listed(tiers) => call.rates = tiers.rates_for(usage.input()),
        }
    }
}

/// Whether a total shows that the cache was used, but not what was written to it at a higher rate.
fn may_hide_cache_writes(call: &Call, usage: &Usage) -> bool {
    let Some(&Rates([uncached, _, write, ..])) = call.rates.as_deref() else {
        return false;
    };
    write > uncached && usage.cache_read > 0 && !call.reported.known().cache_write
}

impl TariffKey {
    fn of(call: &Call, slot: Slot) -> Self {
        Self {
            answered: Lookup {
                provider: call.provider.clone(),
                model: call.model().clone(),
                slot,
                tier: ServiceTier::Standard,
            },
            requested: call.requested.clone(),
        }
    }
}

/// A model's name without a closing `-2025-08-07` or `-20250929`.
fn without_date(model: &str) -> &str {
    for length in ["-YYYY-MM-DD".len(), "-YYYYMMDD".len()] {
        if let Some(start) = model.len().checked_sub(length)
            && let Some((name, ending)) = model.split_at_checked(start)
            && is_date(ending)
        {
            return name;
        }
    }
    model
}

fn is_date(ending: &str) -> bool {
    ending.starts_with("-20") && ending.chars().all(|c| c.is_ascii_digit() || c == '-')
}
