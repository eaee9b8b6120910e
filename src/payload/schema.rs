//! Declaring data once, for both sides. Each macro here gives a type its JSON and a description of
//! that JSON, from which `tests/suite/payload_types.rs` generates the JavaScript's types. The
//! program itself never asks for a description, so the linker drops them.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::redact::Id;

pub enum Type {
    Boolean,
    Number,
    String,
    /// JSON that was written beforehand.
    Unknown,
    Optional(Box<Type>),
    List(Box<Type>),
    /// With strings as its keys.
    Map(Box<Type>),
    /// One of a few strings.
    Words {
        name: &'static str,
        words: Vec<String>,
    },
    Object(Struct),
    Row(Struct),
    /// Data that holds rows of a type which its own fields do not tell.
    Holding {
        holder: Box<Type>,
        row: Box<Type>,
    },
}

pub struct Struct {
    pub name: &'static str,
    pub docs: &'static [&'static str],
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: &'static str,
    pub docs: &'static [&'static str],
    pub value: Type,
}

/// What a page may be sent.
pub trait Data: Serialize {
    fn describe() -> Type;

    /// Whether it is `null` or `false`, which are left off the end of a row.
    fn is_blank(&self) -> bool {
        false
    }
}

/// Declares a struct that is written as an object. With `#[serde(tag = "kind")]`, the object also
/// has the struct's name under that key.
macro_rules! object {
    (
        $(#[doc = $doc:literal])*
        $(#[serde(tag = $tag:literal)])?
        $visibility:vis struct $name:ident $(<$life:lifetime>)? {
            $($(#[doc = $field_doc:literal])* $field_visibility:vis $field:ident: $type:ty,)+
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(serde::Serialize)]
        $(#[serde(tag = $tag)])?
        $visibility struct $name $(<$life>)? {
            $($(#[doc = $field_doc])* $field_visibility $field: $type,)+
        }

        impl $(<$life>)? $crate::payload::schema::Data for $name $(<$life>)? {
            fn describe() -> $crate::payload::schema::Type {
                use $crate::payload::schema::{Field, Struct, Type};

                let fields = vec![
                    $(Field::tag($tag, stringify!($name)),)?
                    $(Field::of::<$type>(stringify!($field), &[$($field_doc),*]),)+
                ];
                Type::Object(Struct { name: stringify!($name), docs: &[$($doc),*], fields })
            }
        }
    };
}

/// Declares a struct that is written as an array, so that a long list does not repeat its names.
/// Fields that are mostly blank should come last.
macro_rules! row {
    (
        $(#[doc = $doc:literal])*
        $(#[derive($($derived:ident),+)])?
        $visibility:vis struct $name:ident $(<$life:lifetime>)? {
            $($(#[doc = $field_doc:literal])* $field:ident: $type:ty,)+
        }
    ) => {
        $(#[doc = $doc])*
        $(#[derive($($derived),+)])?
        $visibility struct $name $(<$life>)? {
            $($(#[doc = $field_doc])* $field: $type,)+
        }

        impl $(<$life>)? serde::Serialize for $name $(<$life>)? {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeSeq;
                use $crate::payload::schema::{Data, columns_to_write};

                let mut columns = columns_to_write(&[$(self.$field.is_blank()),+]);
                let mut cells = serializer.serialize_seq(Some(columns.len()))?;
                $(if columns.next().is_some() {
                    cells.serialize_element(&self.$field)?;
                })+
                cells.end()
            }
        }

        impl $(<$life>)? $crate::payload::schema::Data for $name $(<$life>)? {
            fn describe() -> $crate::payload::schema::Type {
                use $crate::payload::schema::{Field, Struct, Type};

                let fields = vec![$(Field::of::<$type>(stringify!($field), &[$($field_doc),*])),+];
                Type::Row(Struct { name: stringify!($name), docs: &[$($doc),*], fields })
            }
        }
    };
}

/// Describes an enum that is written as a string, given all its variants.
macro_rules! words {
    ($name:ident: $($variant:ident),+) => {
        impl $crate::payload::schema::Data for $name {
            fn describe() -> $crate::payload::schema::Type {
                let variants = [$(Self::$variant),+];
                // This does not compile if a variant is missing.
                let ($(Self::$variant)|+) = variants[0];
                $crate::payload::schema::Type::words(stringify!($name), &variants)
            }
        }
    };
}

pub(super) use {object, row, words};

/// The columns of a row, up to the last that is not blank.
pub(super) fn columns_to_write(are_blank: &[bool]) -> std::ops::Range<usize> {
    match are_blank.iter().rposition(|is_blank| !is_blank) {
        Some(last) => 0..last + 1,
        None => 0..0,
    }
}

impl Type {
    pub(super) fn words(name: &'static str, variants: &[impl Serialize]) -> Self {
        let json = serde_json::to_value(variants).expect("the variants have no fields");
        let words = serde_json::from_value(json).expect("the variants are written as strings");
        Self::Words { name, words }
    }
}

impl Field {
    pub(super) fn of<T: Data>(name: &'static str, docs: &'static [&'static str]) -> Self {
        let value = T::describe();
        Self { name, docs, value }
    }

    pub(super) fn tag(name: &'static str, word: &'static str) -> Self {
        Self {
            name,
            docs: &[],
            value: Type::words(word, &[word]),
        }
    }
}

macro_rules! describe_as {
    ($described:ident: $($type:ty),+) => {
        $(impl Data for $type {
            fn describe() -> Type {
                Type::$described
            }
        })+
    };
}

describe_as!(Number: u16, u32, u64, usize, i64, f64);
describe_as!(String: str, String, Id);
describe_as!(Unknown: Box<RawValue>);

impl Data for bool {
    fn describe() -> Type {
        Type::Boolean
    }

    fn is_blank(&self) -> bool {
        !self
    }
}

impl<T: Data> Data for Option<T> {
    fn describe() -> Type {
        Type::Optional(Box::new(T::describe()))
    }

    fn is_blank(&self) -> bool {
        self.is_none()
    }
}

impl<T: Data + ?Sized> Data for &T {
    fn describe() -> Type {
        T::describe()
    }
}

impl<T: Data> Data for [T] {
    fn describe() -> Type {
        Type::List(Box::new(T::describe()))
    }
}

impl<T: Data> Data for Vec<T> {
    fn describe() -> Type {
        <[T]>::describe()
    }
}

impl<T: Data> Data for BTreeMap<String, T> {
    fn describe() -> Type {
        Type::Map(Box::new(T::describe()))
    }
}
