//! A field that should be a string, a flag or a written time.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::ops::Deref;

use jiff::Timestamp;
use jiff::tz::Offset;

use super::any_json::{FromAnyJson, deserialize_from_any_json};
use super::number::Num;
use crate::hash::{Hasher, Stable};

/// A string, or a scalar as a string. Empty if absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Str<'a>(pub Cow<'a, str>);

impl Str<'_> {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_true(&self) -> bool {
        self.eq_ignore_ascii_case("true")
    }

    /// Unix nanoseconds of an ISO 8601 time. 0 if it is none, or is not from 1970 to 2262.
    pub fn time(&self) -> u64 {
        let Some(timestamp) = self.timestamp() else {
            return 0;
        };
        let nanoseconds = i64::try_from(timestamp.as_nanosecond()).unwrap_or(0);
        u64::try_from(nanoseconds).unwrap_or(0)
    }

    /// A time is in UTC unless it says otherwise.
    fn timestamp(&self) -> Option<Timestamp> {
        if let Ok(timestamp) = self.parse() {
            return Some(timestamp);
        }
        let without_zone = self.parse().ok()?;
        Offset::UTC.to_timestamp(without_zone).ok()
    }
}

/// For a fact that producers put in one of several fields.
pub fn first_non_empty<const N: usize>(choices: [&str; N]) -> &str {
    let found = choices.into_iter().find(|choice| !choice.is_empty());
    found.unwrap_or_default()
}

deserialize_from_any_json!(Str<'a>, 'a);

impl<'de: 'a, 'a> FromAnyJson<'de> for Str<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self(text)
    }

    fn from_number(number: Num) -> Self {
        let digits = match number {
            Num::Whole(whole) => whole.to_string(),
            other => other.float().unwrap_or_default().to_string(),
        };
        Self(digits.into())
    }

    fn from_bool(value: bool) -> Self {
        let word = if value { "true" } else { "false" };
        Self(word.into())
    }
}

impl<'a> From<&'a str> for Str<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl Deref for Str<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Str<'_> {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for Str<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl fmt::Display for Str<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self)
    }
}

impl Stable for Str<'_> {
    fn write(&self, hasher: &mut Hasher) {
        self.0.write(hasher);
    }
}
