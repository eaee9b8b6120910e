//! Token counts: as a producer reported them, as disjoint classes, and added up.

use std::num::NonZeroU64;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::Money;

/// A token counter that a log may leave out. Stored plus one, so that "unknown" costs no extra word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Count(Option<NonZeroU64>);

impl Count {
    /// A larger count is a producer's bug. It reads as unknown, which also keeps every sum from overflowing.
    pub const MAX: u64 = 100_000_000_000;

    pub fn get(self) -> Option<u64> {
        self.0.map(|stored| stored.get() - 1)
    }

    pub fn or_zero(self) -> u64 {
        self.get().unwrap_or(0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }
}

impl From<Option<u64>> for Count {
    fn from(tokens: Option<u64>) -> Self {
        Self(
            tokens
                .filter(|&tokens| tokens <= Self::MAX)
                .and_then(|tokens| NonZeroU64::new(tokens + 1)),
        )
    }
}

/// The counters of one request. `input` includes the cache, `cache_write` includes `cache_write_1h`, and `output`
/// includes `reasoning`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reported {
    pub input: Count,
    pub cache_read: Count,
    pub cache_write: Count,
    pub cache_write_1h: Count,
    pub output: Count,
    pub reasoning: Count,
}

impl Reported {
    /// For producers whose input counter leaves out cache reads and writes.
    pub fn with_cache_added(self) -> Self {
        let cached = self.cache_read.or_zero() + self.cache_write.or_zero();
        Self {
            input: self.input.get().map(|input| input + cached).into(),
            ..self
        }
    }

    fn zip(self, other: Self, combine: impl Fn(Count, Count) -> Count) -> Self {
        Self {
            input: combine(self.input, other.input),
            cache_read: combine(self.cache_read, other.cache_read),
            cache_write: combine(self.cache_write, other.cache_write),
            cache_write_1h: combine(self.cache_write_1h, other.cache_write_1h),
            output: combine(self.output, other.output),
            reasoning: combine(self.reasoning, other.reasoning),
        }
    }

    /// These counters, with the missing ones taken from `other`.
    pub fn or(self, other: Self) -> Self {
        self.zip(other, Count::or)
    }

    /// What a running total grew by since `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        self.zip(earlier, |now, then| {
            now.get()
                .map(|now| now.saturating_sub(then.or_zero()))
                .into()
        })
    }

    pub fn usage(&self) -> Option<Usage> {
        self.input.or(self.output).get()?;
        let (input, cache_read, written) = (
            self.input.or_zero(),
            self.cache_read.or_zero(),
            self.cache_write.or_zero(),
        );
        let cache_write_1h = self.cache_write_1h.or_zero().min(written);
        Some(Usage {
            // An input smaller than its cached part can only be a producer that leaves the cache out.
            uncached: input.checked_sub(cache_read + written).unwrap_or(input),
            cache_read,
            cache_write_5m: written - cache_write_1h,
            cache_write_1h,
            output: self.output.or_zero(),
        })
    }
}

/// Tokens in disjoint classes, each with a price of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub uncached: u64,
    pub cache_read: u64,
    pub cache_write_5m: u64,
    pub cache_write_1h: u64,
    pub output: u64,
}

impl Usage {
    pub const CLASS_NAMES: [&str; 5] = [
        "Uncached input",
        "Cache read",
        "Cache write 5m",
        "Cache write 1h",
        "Output",
    ];

    pub fn classes(&self) -> [u64; 5] {
        [
            self.uncached,
            self.cache_read,
            self.cache_write_5m,
            self.cache_write_1h,
            self.output,
        ]
    }

    pub fn cache_write(&self) -> u64 {
        self.cache_write_5m + self.cache_write_1h
    }

    pub fn input(&self) -> u64 {
        self.uncached + self.cache_read + self.cache_write()
    }

    pub fn total(&self) -> u64 {
        self.input() + self.output
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.uncached += other.uncached;
        self.cache_read += other.cache_read;
        self.cache_write_5m += other.cache_write_5m;
        self.cache_write_1h += other.cache_write_1h;
        self.output += other.output;
    }
}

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
    /// Calls whose tokens are missing or were logged before the answer ended, so that the bill may be higher.
    pub undercounted_calls: u64,
    /// Records that were cut off or unreadable, and may have been calls.
    pub lost_records: u64,
    /// Whether any call recorded its input, a cache counter, and its output.
    pub has_input: bool,
    pub has_cache: bool,
    pub has_output: bool,
}

impl Totals {
    pub fn has_usage(&self) -> bool {
        self.priced_calls + self.unpriced_calls > 0
    }

    pub fn tokens_are_lower_bound(&self) -> bool {
        self.undercounted_calls + self.lost_records > 0
    }

    /// Input, cache reads, cache writes and output, where they are known.
    pub fn counters(&self) -> [Option<u64>; 4] {
        let cached = |tokens| self.has_cache.then_some(tokens);
        let (input, output) = (
            self.has_input.then(|| self.usage.input()),
            self.has_output.then_some(self.usage.output),
        );
        [
            input,
            cached(self.usage.cache_read),
            cached(self.usage.cache_write()),
            output,
        ]
    }

    pub fn cost_is_lower_bound(&self) -> bool {
        self.tokens_are_lower_bound() || self.unpriced_calls > 0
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
        self.lost_records += other.lost_records;
        self.has_input |= other.has_input;
        self.has_cache |= other.has_cache;
        self.has_output |= other.has_output;
    }
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}
