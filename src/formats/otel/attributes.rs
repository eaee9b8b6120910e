//! Attributes as keys and strings, from OTLP's typed values, Jaeger's tags or a plain object.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::{MapAccess, SeqAccess};
use serde_json::Value;

use crate::formats::fields::{
    FromAnyJson, List, Num, Obj, Raw, Str, deserialize_from_any_json, parse_or_default,
};
use crate::redact::{FIELD, RECORD};

const USUAL_COUNT: usize = 16;

#[derive(Default, Clone)]
pub struct Attributes<'a>(pub Vec<Attribute<'a>>);

#[derive(Clone)]
pub struct Attribute<'a> {
    pub key: Cow<'a, str>,
    /// A structured value is held as its JSON.
    pub value: Cow<'a, str>,
}

impl<'a> Attribute<'a> {
    pub fn new(key: impl Into<Cow<'a, str>>, value: impl Into<Cow<'a, str>>) -> Self {
        Self {
            key: key.into(),
            value: value.into(),
        }
    }

    fn into_owned(self) -> Attribute<'static> {
        Attribute::new(self.key.into_owned(), self.value.into_owned())
    }
}

impl Attributes<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> &str {
        let found = self.0.iter().find(|attribute| attribute.key == key);
        found.map_or("", |attribute| &attribute.value)
    }

    pub fn into_owned(self) -> Attributes<'static> {
        Attributes(self.0.into_iter().map(Attribute::into_owned).collect())
    }
}

/// Attributes as the text of one part.
pub struct Listing(String);

impl Listing {
    pub fn new() -> Self {
        Self(String::with_capacity(256))
    }

    pub fn add(&mut self, key: &str, value: &str) {
        self.push(key, FIELD);
        self.push(value, RECORD);
    }

    pub fn add_all(&mut self, attributes: &Attributes) {
        for attribute in &attributes.0 {
            self.add(&attribute.key, &attribute.value);
        }
    }

    fn push(&mut self, text: &str, separator: char) {
        if memchr::memchr2(FIELD as u8, RECORD as u8, text.as_bytes()).is_some() {
            self.0.push_str(&text.replace([FIELD, RECORD], " "));
        } else {
            self.0.push_str(text);
        }
        self.0.push(separator);
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

deserialize_from_any_json!(Attributes<'a>, 'a);

impl<'de: 'a, 'a> FromAnyJson<'de> for Attributes<'a> {
    fn from_list<A: SeqAccess<'de>>(mut items: A) -> Result<Self, A::Error> {
        let mut attributes = Vec::with_capacity(USUAL_COUNT);
        while let Some(item) = items.next_element::<Obj<KeyValue>>()? {
            let KeyValue { key, value } = item.fields;
            attributes.push(Attribute::new(key.0, value.text));
        }
        Ok(Self(attributes))
    }

    fn from_object<A: MapAccess<'de>>(mut fields: A) -> Result<Self, A::Error> {
        let mut attributes = Vec::with_capacity(USUAL_COUNT);
        while let Some((key, value)) = fields.next_entry::<Str, Raw>()? {
            attributes.push(Attribute::new(key.0, value.text()));
        }
        // An object's keys have no order, so the page should not depend on it.
        attributes.sort_by(|one, other| one.key.cmp(&other.key));
        Ok(Self(attributes))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct KeyValue<'a> {
    key: Str<'a>,
    value: AnyValue<'a>,
}

/// The content of an `arrayValue` or a `kvlistValue`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Values<T> {
    values: List<T>,
}

/// `{"stringValue": "…"}` and its kin, or Jaeger's bare scalar.
#[derive(Default)]
struct AnyValue<'a> {
    text: Cow<'a, str>,
    is_json: bool,
}

impl<'a> AnyValue<'a> {
    fn of_json(text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            text: text.into(),
            is_json: true,
        }
    }

    fn of_array(items: &[Self]) -> Self {
        let array: Value = items.iter().map(Self::json).collect();
        Self::of_json(array.to_string())
    }

    fn of_pairs(pairs: &[KeyValue]) -> Self {
        let entries = pairs.iter().map(|pair| (&*pair.key, pair.value.json()));
        let object: Value = entries.collect();
        Self::of_json(object.to_string())
    }

    fn json(&self) -> Value {
        if self.is_json {
            parse_or_default(&self.text)
        } else {
            self.text.as_ref().into()
        }
    }
}

deserialize_from_any_json!(AnyValue<'a>, 'a);

impl<'de: 'a, 'a> FromAnyJson<'de> for AnyValue<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self {
            text,
            is_json: false,
        }
    }

    fn from_number(number: Num) -> Self {
        Self::of_json(Str::from_number(number).0)
    }

    fn from_bool(value: bool) -> Self {
        Self::of_json(Str::from_bool(value).0)
    }

    fn from_object<A: MapAccess<'de>>(mut fields: A) -> Result<Self, A::Error> {
        let mut value = Self::default();
        while let Some(kind) = fields.next_key::<Str>()? {
            if kind.starts_with("array") {
                let array: Obj<Values<Self>> = fields.next_value()?;
                value = Self::of_array(&array.values);
            } else if kind.starts_with("kvlist") {
                let pairs: Obj<Values<KeyValue>> = fields.next_value()?;
                value = Self::of_pairs(&pairs.values);
            } else {
                value = fields.next_value()?;
                // OTLP writes a 64-bit integer as a string.
                value.is_json |= kind.starts_with("int");
            }
        }
        Ok(value)
    }
}
