//! Token counts: as a producer reported them, and as disjoint classes.

use std::num::NonZeroU64;
use std::ops::{AddAssign, BitOrAssign};

use serde::{Deserialize, Serialize};

use crate::hash::{Hasher, Stable};

/// A token counter that a log may leave out. It is stored plus one, so that "unknown" costs no
/// extra word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Count(Option<NonZeroU64>);

impl Count {
    /// A larger count is a producer's bug. It reads as unknown, which also keeps every sum from
    /// overflowing.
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
        match tokens {
            Some(tokens) if tokens <= Self::MAX => Self(NonZeroU64::new(tokens + 1)),
            _ => Self(None),
        }
    }
}

/// The counters of one request. `input` includes the cache, `cache_write` includes
/// `cache_write_1h`, and `output` includes `reasoning`.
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

    /// A counter that only one of the two has is that one's.
    pub fn plus(self, other: Self) -> Self {
        self.zip(other, |one, other| match (one.get(), other.get()) {
            (Some(one), Some(other)) => Some((one + other).min(Count::MAX)).into(),
            _ => one.or(other),
        })
    }

    /// For producers whose output counter leaves out the reasoning.
    pub fn with_reasoning_added(self) -> Self {
        let reasoning = self.reasoning.or_zero();
        Self {
            output: self.output.get().map(|output| output + reasoning).into(),
            ..self
        }
    }

    /// What a request's stated total has above its input and output is the cache, if it is just
    /// that much. Otherwise it is reasoning that the output leaves out.
    pub fn up_to_total(self, total: Count) -> Self {
        let (Some(input), Some(output)) = (self.input.get(), self.output.get()) else {
            return self;
        };
        let excess = total.or_zero().saturating_sub(input + output);
        if excess == 0 {
            return self;
        }
        if excess == self.cache_read.or_zero() + self.cache_write.or_zero() {
            return self.with_cache_added();
        }
        Self {
            reasoning: Some(excess).into(),
            ..self
        }
        .with_reasoning_added()
    }

    /// For producers that write zeros for a request of which they have no count.
    pub fn unless_all_zero(self) -> Self {
        if self.input.or_zero() + self.output.or_zero() == 0 {
            return Self::default();
        }
        self
    }

    /// What a running total grew by since `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        self.zip(earlier, |now, then| {
            let growth = now.get().map(|now| now.saturating_sub(then.or_zero()));
            growth.into()
        })
    }

    pub fn known(&self) -> KnownCounters {
        KnownCounters {
            input: self.input.get().is_some(),
            cache_read: self.cache_read.get().is_some(),
            cache_write: self.cache_write.get().is_some(),
            output: self.output.get().is_some(),
        }
    }

    pub fn counters(&self) -> Counters {
        let usage = self.in_classes();
        usage.counters(self.known())
    }

    /// `None` if neither input nor output was counted.
    pub fn usage(&self) -> Option<Usage> {
        let known = self.known();
        (known.input || known.output).then(|| self.in_classes())
    }

    fn in_classes(&self) -> Usage {
        let input = self.input.or_zero();
        let cache_read = self.cache_read.or_zero();
        let cache_write = self.cache_write.or_zero();
        let cache_write_1h = self.cache_write_1h.or_zero().min(cache_write);
        Usage {
            // An input smaller than its cached part is from a producer that leaves the cache out.
            uncached: input.checked_sub(cache_read + cache_write).unwrap_or(input),
            cache_read,
            cache_write_5m: cache_write - cache_write_1h,
            cache_write_1h,
            output: self.output.or_zero(),
        }
    }
}

/// Logs with no ids of their own are told apart by their counters, each as one more than it is.
impl Stable for Reported {
    fn write(&self, hasher: &mut Hasher) {
        let counts = [
            self.input,
            self.cache_read,
            self.cache_write,
            self.cache_write_1h,
            self.output,
            self.reasoning,
        ];
        for count in counts {
            count.0.map(NonZeroU64::get).write(hasher);
        }
    }
}

/// Which counters a call recorded, or any of several calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownCounters {
    pub input: bool,
    pub cache_read: bool,
    pub cache_write: bool,
    pub output: bool,
}

impl BitOrAssign for KnownCounters {
    fn bitor_assign(&mut self, other: Self) {
        self.input |= other.input;
        self.cache_read |= other.cache_read;
        self.cache_write |= other.cache_write;
        self.output |= other.output;
    }
}

/// Token counts as they are shown and exported, where `None` is unknown.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Counters {
    /// With the cache.
    pub input: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_write: Option<u64>,
    pub output: Option<u64>,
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

    pub fn counters(&self, known: KnownCounters) -> Counters {
        Counters {
            input: known.input.then_some(self.input()),
            cache_read: known.cache_read.then_some(self.cache_read),
            cache_write: known.cache_write.then_some(self.cache_write()),
            output: known.output.then_some(self.output),
        }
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
