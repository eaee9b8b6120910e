//! What lets a field be read from a JSON value of any type.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::number::Num;

/// How to make a field from each type of value. A type that it does not take gives the default.
pub trait FromAnyJson<'de>: Default {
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
        IgnoredAny.visit_seq(items)?;
        Ok(Self::default())
    }

    fn from_object<A: MapAccess<'de>>(fields: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(fields)?;
        Ok(Self::default())
    }
}

#[derive(Default)]
pub struct AnyJsonVisitor<T>(PhantomData<T>);

impl<'de, T: FromAnyJson<'de>> Visitor<'de> for AnyJsonVisitor<T> {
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

/// Implements `Deserialize` for a type that has [`FromAnyJson`]. Its parameter follows its name.
macro_rules! deserialize_from_any_json {
    ($name:ty $(, $parameter:tt)?) => {
        impl<'de, $($parameter)?> serde::Deserialize<'de> for $name
        where
            Self: $crate::formats::fields::FromAnyJson<'de>,
        {
            fn deserialize<D: serde::Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
                json.deserialize_any($crate::formats::fields::AnyJsonVisitor::default())
            }
        }
    };
}
pub(crate) use deserialize_from_any_json;

deserialize_from_any_json!(Num);

impl<'de> FromAnyJson<'de> for Num {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self::parse(&text)
    }

    fn from_number(number: Num) -> Self {
        number
    }
}

/// Reads JSON that a record holds in a string or a raw value.
pub fn parse_or_default<'a, T: Deserialize<'a> + Default>(json: &'a str) -> T {
    serde_json::from_str(json).unwrap_or_default()
}
