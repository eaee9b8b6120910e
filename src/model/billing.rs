//! What a log says about the price of a request, beyond its tokens.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Billing {
    /// Dollars that the producer says it was billed.
    pub billed: Option<f64>,
    /// Dollars that the producer worked out from a price list of its own.
    pub estimated: Option<f64>,
    pub tier: ServiceTier,
    /// The request was kept within one region, at a surcharge.
    pub is_regional: bool,
    /// Web searches that the provider made for it, each at a fee.
    pub searches: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServiceTier {
    #[default]
    Standard,
    Fast,
    Priority,
    Flex,
    Batch,
    /// One with a price by contract, or one that is newer than this program.
    Other,
}

impl Billing {
    pub fn billed(usd: Option<f64>) -> Self {
        Self {
            billed: usd,
            ..Self::default()
        }
    }

    pub fn estimated(usd: Option<f64>) -> Self {
        Self {
            estimated: usd,
            ..Self::default()
        }
    }

    pub fn in_tier(tier: ServiceTier) -> Self {
        Self {
            tier,
            ..Self::default()
        }
    }

    /// The same tier and region, for other usage.
    pub fn terms_for(self, searches: u32) -> Self {
        Self {
            billed: None,
            estimated: None,
            searches,
            ..self
        }
    }

    /// This, with what it lacks taken from another record of the same request.
    pub fn or(self, other: Self) -> Self {
        Self {
            billed: self.billed.or(other.billed),
            estimated: self.estimated.or(other.estimated),
            tier: self.tier.or(other.tier),
            is_regional: self.is_regional || other.is_regional,
            searches: self.searches.max(other.searches),
        }
    }
}

impl ServiceTier {
    /// From a provider's `service_tier` or `speed`.
    pub fn named(name: &str) -> Self {
        match name {
            "" | "standard" | "standard_only" | "default" | "auto" | "normal" | "on_demand" => {
                Self::Standard
            }
            "fast" => Self::Fast,
            "priority" => Self::Priority,
            "flex" => Self::Flex,
            "batch" => Self::Batch,
            _ => Self::Other,
        }
    }

    /// This one, unless it is the standard.
    pub fn or(self, other: Self) -> Self {
        if self == Self::Standard { other } else { self }
    }
}
