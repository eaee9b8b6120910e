//! The archive's JSON. These types are the stored format, and so are kept apart from the model,
//! which may change freely. Only the model's plain enums are used as they are; the tests pin
//! their spelling.
//!
//! Each record is made `of` a part of the model, and can `restore` it. A site is as untrusted as
//! a trace, so restoring redacts every string again and bounds every number.

mod added;
mod batch;
mod call;
mod check;
mod fragment;
mod span;

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use added::{AddedDiff, AddedDiffs, AddedRun};
pub use batch::{Index, Pack, Version};
pub use fragment::FragmentRecord;

use crate::redact::Id;

/// A bound that the readers of logs keep too, and that the analysis relies on.
const LATEST_TIME: u64 = i64::MAX as u64;

/// A field that has its default value is left out.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// An id that is not there is an empty string.
fn id_text(id: Option<&Id>) -> Cow<'_, str> {
    Cow::Borrowed(id.map_or("", |id| id))
}

/// A hash, in hex digits: many readers of JSON would round it as a number.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Hex(pub u64);

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:x}", self.0))
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digits = <&str>::deserialize(deserializer)?;
        let hash = u64::from_str_radix(digits, 16).map_err(D::Error::custom)?;
        Ok(Self(hash))
    }
}
