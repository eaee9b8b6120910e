//! What a span says about a request to a model.

use std::num::NonZeroU32;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Counters, Money, Rates, Reported, Usage};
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
    /// Dollars that the producer says it was billed.
    pub billed: Option<f64>,
    /// Counts from 1. The analysis numbers what the log does not.
    pub attempt: u16,
    /// A hash of the instrumentation that recorded the call.
    pub scope: Option<NonZeroU32>,
    /// It has no usage, but the harness's total for its agent is that of the other calls.
    #[serde(skip)]
    pub is_within_total: bool,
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

    pub fn cost(&self) -> Option<Money> {
        if let Some(billed) = self.billed {
            return Some(Money::from_usd(billed));
        }
        let rates = self.rates.as_ref()?;
        Some(rates.cost(&self.usage()?))
    }

    /// The rates that give this call's cost. A billed cost is spread as list prices would spread
    /// it, else evenly.
    pub fn effective_rates(&self) -> Option<Rates> {
        let listed = self.rates.as_deref().copied();
        let Some(billed) = self.billed else {
            return listed;
        };
        let shape = listed.unwrap_or(Rates([Money(1); 5]));
        let unscaled = shape.cost(&self.usage()?).usd();
        Some(Rates(shape.0.map(|rate| rate.share(billed, unscaled))))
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
        self.billed = self.billed.or(later.billed);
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
