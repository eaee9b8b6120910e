//! The identity of a run, a thread, a span or a task, which redaction does not change.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::scan::MARK_OPENING;
use super::text::Text;

const KEY_DIGITS: usize = 16;

/// An id from a log. Two are equal if they were equal in the logs, whatever was hidden of either.
///
/// An id that is published as it was written is just that text. One that was redacted or cut is
/// followed by `~` and its key, a hash of what the log had.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Id(Text);

impl Id {
    /// `shown` is what may be published of the id `written`.
    pub(super) fn new(written: &str, shown: Text) -> Self {
        if *shown == *written {
            return Self(shown);
        }
        Self::with_key(&shown, xxh3_64(written.as_bytes()))
    }

    pub(super) fn with_key(shown: &Text, key: u64) -> Self {
        Self(Text::composed(format_args!("{shown}~{key:016x}")))
    }

    /// Takes a redacted id apart into what is shown and its key.
    pub(super) fn split(id: &str) -> Option<(&str, u64)> {
        let digits_from = id.len().checked_sub(KEY_DIGITS)?;
        let (rest, digits) = id.split_at_checked(digits_from)?;
        let shown = rest.strip_suffix('~')?;
        let key = u64::from_str_radix(digits, 16).ok()?;
        let was_changed = shown.contains(MARK_OPENING) || shown.ends_with('…');
        was_changed.then_some((shown, key))
    }

    /// The XXH3 hash of the id as the log has it.
    pub fn key(&self) -> u64 {
        match Self::split(&self.0) {
            Some((_, key)) => key,
            None => xxh3_64(self.0.as_bytes()),
        }
    }

    pub fn text(&self) -> &Text {
        &self.0
    }

    /// An id of its own for the second or a later use of this one.
    pub fn numbered(&self, number: u32) -> Self {
        Self(Text::composed(format_args!("{self}+{number}")))
    }
}

impl From<&'static str> for Id {
    fn from(literal: &'static str) -> Self {
        Self(literal.into())
    }
}

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.key() == other.key()
    }
}

impl Eq for Id {}

impl std::hash::Hash for Id {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.key());
    }
}

impl Deref for Id {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}
