//! What a span says about a request to a model.

use std::num::NonZeroU32;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Billing, Counters, Money, Rates, Reported, Usage};
use crate::redact::Text;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Call {
    pub requested: Text,
    pub answered: Text,
    pub provider: Text,
    pub finish_reason: Text,
    pub reported: Reported,
    /// The log holds a count from before the answer ended.
    pub partial_output: bool,
    /// Nanoseconds from the start.
    pub first_token: Option<u64>,
    /// Few calls have any, and a run may have a million calls.
    pub billing: Option<Box<Billing>>,
    /// Counts from 1. The analysis numbers what the log does not.
    pub attempt: u16,
    /// A hash of the instrumentation that recorded the call.
    pub scope: Option<NonZeroU32>,
    /// What it lacks of its usage is in a total that the log states, and is counted from there.
    #[serde(skip)]
    pub is_within_total: bool,
    /// It is what such a total has above the calls. With no usage, it says that there was more.
    #[serde(skip)]
    pub is_remainder: bool,
    /// A rate that applies to it is unknown, and is no lower than the one in `rates`.
    #[serde(skip)]
    pub may_cost_more: bool,
    /// For its searches, in millionths of a dollar.
    #[serde(skip)]
    pub fees: u32,
    #[serde(skip)]
    pub rates: Option<Arc<Rates>>,
}

impl Call {
    /// The model that answered, else the one requested.
    pub fn model(&self) -> &Text {
        if self.answered.is_empty() {
            &self.requested
        } else {
            &self.answered
        }
    }

    /// The model that was asked for. Unlike [`Self::model`], it is the same whether or not the
    /// call succeeded.
    pub fn asked_model(&self) -> &Text {
        if self.requested.is_empty() {
            &self.answered
        } else {
            &self.requested
        }
    }

    pub fn usage(&self) -> Option<Usage> {
        self.reported.usage()
    }

    pub fn counters(&self) -> Counters {
        self.reported.counters()
    }

    pub fn billing(&self) -> Billing {
        self.billing.as_deref().copied().unwrap_or_default()
    }

    pub fn set_billing(&mut self, billing: Billing) {
        self.billing = (billing != Billing::default()).then(|| Box::new(billing));
    }

    /// A producer's estimate stands only where there are no rates.
    pub fn cost(&self) -> Option<Money> {
        let billing = self.billing();
        if let Some(billed) = billing.billed {
            return Some(Money::from_usd(billed));
        }
        match (&self.rates, self.usage()) {
            (Some(rates), Some(usage)) => Some(rates.cost(&usage) + Money::from_micros(self.fees)),
            _ => billing.estimated.map(Money::from_usd),
        }
    }

    /// The rates that give this call's cost. A cost that is not from rates alone is spread as they
    /// would spread it, else evenly.
    pub fn effective_rates(&self) -> Option<Rates> {
        let listed = self.rates.as_deref().copied();
        if self.billing.is_none() {
            return listed;
        }
        let cost = self.cost()?.usd();
        let shape = listed.unwrap_or(Rates([Money(1); 5]));
        let unscaled = shape.cost(&self.usage()?).usd();
        Some(Rates(shape.0.map(|rate| rate.share(cost, unscaled))))
    }

    /// Takes in a later record of the same request, which started `delay` after this one.
    /// Whatever only one of the two has is kept.
    pub(super) fn merge(&mut self, later: &Self, delay: u64, believed: Believed) {
        if believed == Believed::Furthest && later.progress() < self.progress() {
            self.reported = self.reported.or(later.reported);
        } else {
            self.reported = later.reported.or(self.reported);
            self.partial_output = later.partial_output;
        }
        self.requested.fill(&later.requested);
        self.answered.fill(&later.answered);
        self.provider.fill(&later.provider);
        self.finish_reason.fill(&later.finish_reason);
        self.set_billing(self.billing().or(later.billing()));
        if self.first_token.is_none() {
            self.first_token = later.first_token.map(|wait| wait.saturating_add(delay));
        }
    }

    /// How much of the answer the record has seen.
    fn progress(&self) -> impl Ord {
        (self.reported.output.get(), !self.partial_output)
    }
}

/// Whose counters are believed where the records of one request disagree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Believed {
    /// For the copies in session logs, some of which were written before the answer ended.
    Furthest,
    /// For instrumentations: the span that starts last is the nearest to the network.
    Innermost,
}
