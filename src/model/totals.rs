//! Tokens, cost and calls, added up.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Counters, KnownCounters, Money, Usage};

/// What a set of spans adds up to: a turn, a run, a model's calls or a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub usage: Usage,
    pub cost: Money,
    pub model_calls: u64,
    pub failed_model_calls: u64,
    pub tool_calls: u64,
    pub failed_tool_calls: u64,
    pub priced_calls: u64,
    pub unpriced_calls: u64,
    pub calls_without_usage: u64,
    /// Calls whose tokens are missing or were logged before the answer ended, so that the bill
    /// may be higher.
    pub undercounted_calls: u64,
    /// Those of them that did the task and were answered, yet have no count of their input or
    /// output. They may have cost anything.
    pub unmetered_calls: u64,
    /// Records that were cut off or unreadable, and may have been calls.
    pub lost_records: u64,
    pub known: KnownCounters,
}

impl Totals {
    pub fn has_usage(&self) -> bool {
        self.priced_calls + self.unpriced_calls > 0
    }

    /// A log may have a cost and no tokens.
    pub fn has_tokens(&self) -> bool {
        self.known.input || self.known.output
    }

    pub fn tokens_are_lower_bound(&self) -> bool {
        self.undercounted_calls + self.lost_records > 0
    }

    pub fn counters(&self) -> Counters {
        // A provider that counts its cache reads leaves out the writes if it has none to bill.
        let has_cache = self.known.cache_read || self.known.cache_write;
        self.usage.counters(KnownCounters {
            cache_read: has_cache,
            cache_write: has_cache,
            ..self.known
        })
    }

    pub fn cost_is_lower_bound(&self) -> bool {
        self.tokens_are_lower_bound() || self.unpriced_calls > 0
    }

    /// Whether whole calls may be missing from the tokens, rather than the ends of some answers.
    pub fn lacks_tokens(&self) -> bool {
        !self.has_usage() || self.unmetered_calls + self.lost_records > 0
    }

    /// Whether whole calls may be missing from the cost.
    pub fn lacks_costs(&self) -> bool {
        self.lacks_tokens() || self.unpriced_calls > 0
    }

    /// Unless the log has tokens but not the calls that used them.
    pub fn known_model_calls(&self) -> Option<u64> {
        (self.model_calls > 0 || !self.has_usage()).then_some(self.model_calls)
    }

    /// The cost in dollars, unless no call has a price.
    pub fn known_usd(&self) -> Option<f64> {
        (self.priced_calls > 0).then(|| self.cost.usd())
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.usage += other.usage;
        self.cost += other.cost;
        self.model_calls += other.model_calls;
        self.failed_model_calls += other.failed_model_calls;
        self.tool_calls += other.tool_calls;
        self.failed_tool_calls += other.failed_tool_calls;
        self.priced_calls += other.priced_calls;
        self.unpriced_calls += other.unpriced_calls;
        self.calls_without_usage += other.calls_without_usage;
        self.undercounted_calls += other.undercounted_calls;
        self.unmetered_calls += other.unmetered_calls;
        self.lost_records += other.lost_records;
        self.known |= other.known;
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        for part in parts {
            sum += part;
        }
        sum
    }
}
