//! Fields that hold more JSON: an object, a list, or a value to be parsed later.

use std::borrow::Cow;
use std::ops::Deref;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_json::value::RawValue;

use super::any_json::{FromAnyJson, deserialize_from_any_json, parse_or_default};
use super::string::Str;

/// A nested object, with default fields if there is none.
#[derive(Debug, Default)]
pub struct Obj<T> {
    pub fields: T,
    pub is_present: bool,
}

deserialize_from_any_json!(Obj<T>, T);

impl<'de, T: Deserialize<'de> + Default> FromAnyJson<'de> for Obj<T> {
    fn from_object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        let fields = T::deserialize(MapAccessDeserializer::new(fields))?;
        Ok(Self::from(fields))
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

impl<T> Deref for Obj<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.fields
    }
}

/// An array; empty if there is none.
#[derive(Debug)]
pub struct List<T>(pub Vec<T>);

deserialize_from_any_json!(List<T>, T);

impl<'de, T: Deserialize<'de>> FromAnyJson<'de> for List<T> {
    fn from_list<A: SeqAccess<'de>>(mut items: A) -> Result<Self, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            list.push(item);
        }
        Ok(Self(list))
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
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
    /// Whether there is a value other than `null`.
    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub fn parse<T: Deserialize<'a> + Default>(self) -> T {
        match self.0 {
            Some(value) => parse_or_default(value.get()),
            None => T::default(),
        }
    }

    /// A string's content, or any other value's JSON.
    pub fn text(self) -> Cow<'a, str> {
        if self.json().starts_with('"') {
            self.parse::<Str>().0
        } else {
            self.json().into()
        }
    }
}
