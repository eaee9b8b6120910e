//! The types that the stages hand to each other. Nothing here reads or writes a file.

mod failure;
mod fragment;
mod money;
mod run;
pub mod signature;
mod span;
pub mod units;
mod usage;
mod warning;

pub use failure::{Cause, Failure};
pub use fragment::{About, Blob, Body, ChunkUse, Excerpt, Fragment, Head, Launch, Place, Prompt};
pub use money::{Money, Rates};
pub use run::{Node, Run};
pub use span::{Call, Kind, PartRef, Role, Span, Timing};
pub use usage::{Count, Reported, Totals, Usage};
pub use warning::{Notice, Notices, Warning, WarningKind, Warnings};

use std::hash::{Hash, Hasher};

pub type Map<K, V> = foldhash::HashMap<K, V>;
pub type Set<T> = foldhash::HashSet<T>;

/// A hash that is the same in every process, for names, cache keys and signatures.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = Chained(0);
    value.hash(&mut hasher);
    hasher.0
}

/// The same for a value that has floats in it.
pub fn hash_value(value: &impl serde::Serialize) -> u64 {
    hash(postcard::to_stdvec(value).expect("hashed values have known lengths"))
}

/// Seeds each write with the last result. XXH3's streaming state is slow to set up for the short keys hashed here.
struct Chained(u64);

impl Hasher for Chained {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxhash_rust::xxh3::xxh3_64_with_seed(bytes, self.0);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
