//! Attributes as keys and strings, from OTLP's typed values, Jaeger's tags or a plain object.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::{MapAccess, SeqAccess};
use serde_json::Value;

use crate::formats::fields::{Lenient, List, Num, Obj, Raw, Str, lenient, parse};
use crate::redact::{FIELD, RECORD};

/// A structured value is held as its JSON.
#[derive(Default, Clone)]
pub struct Attributes<'a>(pub Vec<(Cow<'a, str>, Cow<'a, str>)>);
lenient!(Attributes<'a>, 'a);

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct KeyValue<'a> {
    key: Str<'a>,
    value: AnyValue<'a>,
}

/// `{"stringValue": "…"}` and its kin, or Jaeger's bare scalar.
#[derive(Default)]
struct AnyValue<'a> {
    text: Cow<'a, str>,
    is_json: bool,
}
lenient!(AnyValue<'a>, 'a);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Values<T> {
    values: List<T>,
}

impl<'de: 'a, 'a> Lenient<'de> for Attributes<'a> {
    fn from_list<A: SeqAccess<'de>>(mut items: A) -> Result<Self, A::Error> {
        let mut pairs = Vec::with_capacity(16);
        while let Some(Obj {
            fields: KeyValue { key, value },
            ..
        }) = items.next_element()?
        {
            pairs.push((key.0, value.text));
        }
        Ok(Self(pairs))
    }

    fn from_object<A: MapAccess<'de>>(mut fields: A) -> Result<Self, A::Error> {
        let mut pairs = Vec::with_capacity(16);
        while let Some((key, value)) = fields.next_entry::<Str, Raw>()? {
            pairs.push((key.0, value.text()));
        }
        // An object's keys have no order, so the page should not depend on it.
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Self(pairs))
    }
}

impl<'de: 'a, 'a> Lenient<'de> for AnyValue<'a> {
    fn from_text(text: Cow<'de, str>) -> Self {
        Self {
            text,
            is_json: false,
        }
    }

    fn from_number(number: Num) -> Self {
        Self {
            text: Str::from_number(number).0,
            is_json: true,
        }
    }

    fn from_bool(value: bool) -> Self {
        Self {
            text: Str::from_bool(value).0,
            is_json: true,
        }
    }

    fn from_object<A: MapAccess<'de>>(mut fields: A) -> Result<Self, A::Error> {
        let mut value = Self::default();
        while let Some(kind) = fields.next_key::<Str>()? {
            let structured = |json: Value| Self {
                text: json.to_string().into(),
                is_json: true,
            };
            value = if kind.starts_with("array") {
                structured(
                    fields
                        .next_value::<Obj<Values<Self>>>()?
                        .values
                        .iter()
                        .map(Self::json)
                        .collect(),
                )
            } else if kind.starts_with("kvlist") {
                let pairs = fields.next_value::<Obj<Values<KeyValue>>>()?;
                structured(
                    pairs
                        .values
                        .iter()
                        .map(|pair| (&*pair.key, pair.value.json()))
                        .collect(),
                )
            } else {
                let scalar: Self = fields.next_value()?;
                Self {
                    is_json: scalar.is_json || kind.starts_with("int"),
                    ..scalar
                }
            };
        }
        Ok(value)
    }
}

impl AnyValue<'_> {
    fn json(&self) -> Value {
        if self.is_json {
            parse(&self.text)
        } else {
            self.text.as_ref().into()
        }
    }
}

impl Attributes<'_> {
    pub fn get(&self, key: &str) -> &str {
        self.0
            .iter()
            .find(|(known, _)| known == key)
            .map_or("", |(_, value)| value)
    }

    pub fn into_owned(self) -> Attributes<'static> {
        Attributes(
            self.0
                .into_iter()
                .map(|(key, value)| (key.into_owned().into(), value.into_owned().into()))
                .collect(),
        )
    }
}

/// Attributes as the text of one part.
pub fn listing<'a>(pairs: impl Iterator<Item = &'a (Cow<'a, str>, Cow<'a, str>)>) -> String {
    let mut text = String::with_capacity(256);
    for (key, value) in pairs {
        for (piece, end) in [(key, FIELD), (value, RECORD)] {
            match memchr::memchr2(FIELD as u8, RECORD as u8, piece.as_bytes()) {
                Some(_) => text.push_str(&piece.replace([FIELD, RECORD], " ")),
                None => text.push_str(piece),
            }
            text.push(end);
        }
    }
    text
}
