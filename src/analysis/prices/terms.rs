//! What a service tier or a region does to a model's standard rates.

use super::list::{Lookup, Tiers};
use crate::model::{Money, Rates, ServiceTier};

/// Anthropic's for `inference_geo: "us"`.
pub const REGIONAL: f64 = 1.1;

/// Anthropic's fast mode, which the price list lacks, by a part of the model's name.
const FAST_MODE: [(&str, f64); 3] = [("opus-4-6", 6.0), ("opus-4-7", 6.0), ("opus-4-8", 2.0)];

/// What the rate of each class is multiplied by.
pub type Factors = [f64; 5];

/// `None` if nothing tells what the tier costs for this model. `listed` answers lookups.
pub fn of_tier(
    standard: &Lookup,
    tier: ServiceTier,
    prompt: u64,
    listed: impl Fn(&Lookup) -> Tiers,
) -> Option<Factors> {
    let name = standard.model.replace('.', "-");
    let fast_mode = FAST_MODE.iter().find(|(part, _)| name.contains(part));
    if let (ServiceTier::Fast, Some(&(_, factor))) = (tier, fast_mode) {
        return Some([factor; 5]);
    }

    let standard = standard.once_tiers_are_listed();
    let usual = listed(&standard).rates_for(prompt)?;
    let special = listed(&Lookup { tier, ..standard }).rates_for(prompt)?;
    // The list answers with the standard rates for a tier that it does not know.
    if special == usual {
        return None;
    }
    let mut factors = [1.0; 5];
    for (class, factor) in factors.iter_mut().enumerate() {
        if usual.0[class] > Money(0) {
            *factor = special.0[class].0 as f64 / usual.0[class].0 as f64;
        }
    }
    Some(factors)
}

pub fn scaled(rates: &Rates, factors: Factors) -> Rates {
    Rates(std::array::from_fn(|class| {
        rates.0[class].share(factors[class], 1.0)
    }))
}
