//! Field types for typed records. Each reads any JSON value, so that a field of an unexpected shape is merely absent.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::model::Count;

/// How to make a field from each shape of value. A shape that it does not take gives the default.
pub trait Lenient<'de>: Default {
    fn from_text(_: Cow<'de, str>) -> Self {
        Self::default()
    }

    fn from_number(_: Num) -> Self {
        Self::default()
    }

    fn from_bool(_: bool) -> Self {
        Self::default()
    }

    fn from_list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Self::default())
    }

    fn from_object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(fields).map(|_| Self::default())
    }
}

pub struct AnyShape<T>(pub PhantomData<T>);

impl<'de, T: Lenient<'de>> Visitor<'de> for AnyShape<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<T, E> {
        Ok(T::from_text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(T::from_text(Cow::Owned(text.to_owned())))
    }

    fn visit_u64<E>(self, number: u64) -> Result<T, E> {
        Ok(T::from_number(Num::Whole(number)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<T, E> {
        Ok(T::from_number(Num::Other(number as f64)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<T, E> {
        Ok(T::from_number(Num::Other(number)))
    }

    fn visit_bool<E>(self, value: bool) -> Result<T, E> {
        Ok(T::from_bool(value))
    }

    fn visit_unit<E>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::from_list(items)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
        T::from_object(fields)
    }
}

/// Implements `Deserialize` for a [`Lenient`] type.
macro_rules! lenient {
    ($name:ty $(, $($bounds:tt)+)?) => {
        impl<'de, $($($bounds)+)?> serde::Deserialize<'de> for $name
        where
            Self: $crate::formats::fields::Lenient<'de>,
        {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any($crate::formats::fields::AnyShape(std::marker::PhantomData))
            }
        }
    };
}
pub(crate) use lenient;

/// Reads a JSON object or array held in a string or a raw value. Anything else gives the default.
pub fn parse<'a, T: Deserialize<'a> + Default>(json: &'a str) -> T {
    serde_json::from_str(json).unwrap_or_default()
}

/// A string, or a scalar as a string. Empty if absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Str<'a>(pub Cow<'a, str>);
lenient!(Str<'a>, 'a);

impl<'de: 'a, 'a> Lenient<'de> for Str<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self(text)
    }

    fn from_number(number: Num) -> Self {
        let float = || number.float().unwrap_or_default().to_string();
        Self(
            number
                .whole_exactly()
                .map_or_else(float, |whole| whole.to_string())
                .into(),
        )
    }

    fn from_bool(value: bool) -> Self {
        Self(if value { "true" } else { "false" }.into())
    }
}

impl Deref for Str<'_> {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Str<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self)
    }
}

impl Str<'_> {
    pub fn is_true(&self) -> bool {
        self.eq_ignore_ascii_case("true")
    }

    /// Unix nanoseconds of an ISO 8601 time, which is in UTC unless it says otherwise. 0 if it is none.
    pub fn time(&self) -> u64 {
        let in_utc = || jiff::tz::Offset::UTC.to_timestamp(self.parse().ok()?).ok();
        let timestamp = self.parse::<jiff::Timestamp>().ok().or_else(in_utc);
        timestamp
            .and_then(|timestamp| {
                i64::try_from(timestamp.as_nanosecond())
                    .ok()?
                    .try_into()
                    .ok()
            })
            .unwrap_or(0)
    }
}

/// The first of these that is not empty.
pub fn first<const N: usize>(choices: [&str; N]) -> &str {
    choices
        .into_iter()
        .find(|choice| !choice.is_empty())
        .unwrap_or_default()
}

/// A number, or one in a string. Whole numbers keep every digit.
#[derive(Clone, Copy, Debug, Default)]
pub enum Num {
    #[default]
    Absent,
    Whole(u64),
    Other(f64),
}
lenient!(Num);

impl<'de> Lenient<'de> for Num {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self::parse(&text)
    }

    fn from_number(number: Num) -> Self {
        number
    }
}

impl Num {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        text.parse()
            .map(Self::Whole)
            .or_else(|_| text.parse().map(Self::Other))
            .unwrap_or_default()
    }

    fn whole_exactly(self) -> Option<u64> {
        if let Self::Whole(number) = self {
            Some(number)
        } else {
            None
        }
    }

    pub fn float(self) -> Option<f64> {
        match self {
            Self::Absent => None,
            Self::Whole(number) => Some(number as f64),
            Self::Other(number) => number.is_finite().then_some(number),
        }
    }

    pub fn whole(self) -> Option<u64> {
        self.whole_exactly().or_else(|| {
            self.float()
                .filter(|number| *number >= 0.0)
                .map(|number| number.round() as u64)
        })
    }

    pub fn count(self) -> Count {
        self.whole().into()
    }

    /// A small ordinal; 0 if absent.
    pub fn ordinal(self) -> u32 {
        self.whole().map_or(0, |number| number.min(1 << 30) as u32)
    }

    /// Nanoseconds, given the length of this number's unit. 0 if absent or past the year 2262.
    pub fn time(self, unit: u64) -> u64 {
        let scaled = match self {
            Self::Whole(number) => number.checked_mul(unit),
            _ => self
                .float()
                .map(|number| (number * unit as f64).round() as u64),
        };
        scaled.filter(|&time| time < i64::MAX as u64).unwrap_or(0)
    }

    /// A cost in dollars. Producers write 0 for a model whose price they do not know.
    pub fn billed(self) -> Option<f64> {
        self.float().filter(|usd| *usd > 0.0 && *usd < 1e9)
    }
}

/// A nested object, with default fields if there is none.
#[derive(Debug, Default)]
pub struct Obj<T> {
    pub fields: T,
    pub is_present: bool,
}
lenient!(Obj<T>, T);

impl<'de, T: Deserialize<'de> + Default> Lenient<'de> for Obj<T> {
    fn from_object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        Ok(Self {
            fields: T::deserialize(MapAccessDeserializer::new(fields))?,
            is_present: true,
        })
    }
}

impl<T> Deref for Obj<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.fields
    }
}

/// An array; empty if there is none.
#[derive(Debug)]
pub struct List<T>(pub Vec<T>);
lenient!(List<T>, T);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Lenient<'de> for List<T> {
    fn from_list<A: SeqAccess<'de>>(mut items: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl<T> Deref for List<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// A value left unparsed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Raw<'a>(Option<&'a RawValue>);

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(Self)
    }
}

impl<'a> Raw<'a> {
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    /// A string's content, or any other value's JSON.
    pub fn text(self) -> Cow<'a, str> {
        if self.json().starts_with('"') {
            parse::<Str>(self.json()).0
        } else {
            self.json().into()
        }
    }
}

impl<T> From<T> for Obj<T> {
    fn from(fields: T) -> Self {
        Self {
            fields,
            is_present: true,
        }
    }
}

impl crate::hash::Stable for Str<'_> {
    fn write(&self, hasher: &mut crate::hash::Hasher) {
        self.0.write(hasher);
    }
}
