//! The types that the stages hand to each other. Nothing here reads or writes a file.

mod about;
mod billing;
mod call;
mod check;
mod difference;
mod failure;
mod fragment;
mod identity;
pub mod mask;
mod money;
mod notice;
mod run;

mod span;
pub mod target;
mod text;
mod totals;
pub mod units;
mod usage;
mod warning;

pub use about::{About, FromRoot, Prompt};
pub use billing::{Billing, ServiceTier};
pub use call::{Believed, Call};
pub use check::Check;
pub use difference::{Bound, CostDifference};
pub use failure::{Cause, Failure};
pub use fragment::{Blob, Body, Fragment, Head, Launch, Outline, Place, Rank, StatedTotal};
pub use identity::{Alias, BatchLabel, RequestId, RunKey};
pub use money::{Money, Rates};
pub use notice::{Notice, Notices, RecordType};
pub use run::{Node, Run, State};
pub use span::{Kind, Span, Timing};
pub use text::{ChunkName, ChunkUse, Direction, Measure, PartRef, Role};
pub use totals::Totals;
pub use usage::{Count, Counters, KnownCounters, Reported, Usage};
pub use warning::{Warning, WarningKind, Warnings};

pub type Map<K, V> = foldhash::HashMap<K, V>;
pub type Set<T> = foldhash::HashSet<T>;

/// A hash of any value, for this version of the program alone: cache keys, and telling whether
/// something has changed. What is published uses [`crate::hash`].
pub fn hash_value(value: &impl serde::Serialize) -> u64 {
    let bytes = postcard::to_stdvec(value).expect("hashed values have known lengths");
    xxhash_rust::xxh3::xxh3_64(&bytes)
}
