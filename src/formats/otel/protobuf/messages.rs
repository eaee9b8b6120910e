//! The messages of OTLP that are decoded whole, and their conversion to what its JSON gives.
//!
//! Strings are declared as bytes, so that one that is not UTF-8 does not lose its span.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::{DecodeError, Message};
use serde_json::Value as Json;

use crate::formats::fields::{List, Num, Obj, Str};
use crate::formats::otel::attributes::{Attribute, Attributes};
use crate::formats::otel::ids::hex;
use crate::formats::otel::raw_span::{self, RawSpan};

#[derive(Message)]
pub struct Span {
    #[prost(bytes, tag = 1)]
    trace_id: Vec<u8>,
    #[prost(bytes, tag = 2)]
    span_id: Vec<u8>,
    #[prost(bytes, tag = 4)]
    parent_span_id: Vec<u8>,
    #[prost(bytes, tag = 5)]
    name: Vec<u8>,
    #[prost(fixed64, tag = 7)]
    start: u64,
    #[prost(fixed64, tag = 8)]
    end: u64,
    #[prost(message, repeated, tag = 9)]
    attributes: Vec<KeyValue>,
    #[prost(message, repeated, tag = 11)]
    events: Vec<Event>,
    #[prost(message, optional, tag = 15)]
    status: Option<Status>,
}

#[derive(Message)]
struct Event {
    #[prost(fixed64, tag = 1)]
    time: u64,
    #[prost(bytes, tag = 2)]
    name: Vec<u8>,
    #[prost(message, repeated, tag = 3)]
    attributes: Vec<KeyValue>,
}

#[derive(Message)]
struct Status {
    #[prost(bytes, tag = 2)]
    message: Vec<u8>,
    #[prost(int32, tag = 3)]
    code: i32,
}

/// A resource, or a `kvlistValue`.
#[derive(Message)]
struct KeyValues {
    #[prost(message, repeated, tag = 1)]
    pairs: Vec<KeyValue>,
}

#[derive(Message)]
struct KeyValue {
    #[prost(bytes, tag = 1)]
    key: Vec<u8>,
    #[prost(message, optional, tag = 2)]
    value: Option<AnyValue>,
}

#[derive(Message)]
struct Scope {
    #[prost(bytes, tag = 1)]
    name: Vec<u8>,
}

#[derive(Message)]
struct AnyValue {
    #[prost(oneof = "Value", tags = "1, 2, 3, 4, 5, 6, 7")]
    value: Option<Value>,
}

#[derive(Message)]
struct Values {
    #[prost(message, repeated, tag = 1)]
    items: Vec<AnyValue>,
}

#[derive(prost::Oneof)]
enum Value {
    #[prost(bytes, tag = 1)]
    Text(Vec<u8>),
    #[prost(bool, tag = 2)]
    Bool(bool),
    #[prost(int64, tag = 3)]
    Int(i64),
    #[prost(double, tag = 4)]
    Double(f64),
    #[prost(message, tag = 5)]
    Array(Values),
    #[prost(message, tag = 6)]
    Pairs(KeyValues),
    #[prost(bytes, tag = 7)]
    Bytes(Vec<u8>),
}

pub fn resource_attributes(bytes: &[u8]) -> Result<Attributes<'static>, DecodeError> {
    let resource = KeyValues::decode(bytes)?;
    Ok(attributes(&resource.pairs).into_owned())
}

pub fn scope_name(bytes: &[u8]) -> Result<String, DecodeError> {
    let scope = Scope::decode(bytes)?;
    Ok(text(&scope.name).into_owned())
}

impl Span {
    pub fn raw(&self) -> RawSpan<'_> {
        RawSpan {
            trace_id: Str(hex(&self.trace_id).into()),
            span_id: Str(hex(&self.span_id).into()),
            parent_span_id: Str(hex(&self.parent_span_id).into()),
            name: Str(text(&self.name)),
            start_time_unix_nano: Num::Whole(self.start),
            end_time_unix_nano: Num::Whole(self.end),
            attributes: attributes(&self.attributes),
            events: List(self.events.iter().map(Event::raw).collect()),
            status: Obj::from(self.raw_status()),
            ..RawSpan::default()
        }
    }

    fn raw_status(&self) -> raw_span::Status<'_> {
        static UNSET: Status = Status {
            message: Vec::new(),
            code: 0,
        };
        let status = self.status.as_ref().unwrap_or(&UNSET);
        raw_span::Status {
            code: Str(status.code.to_string().into()),
            message: Str(text(&status.message)),
        }
    }
}

impl Event {
    fn raw(&self) -> Obj<raw_span::Event<'_>> {
        Obj::from(raw_span::Event {
            time_unix_nano: Num::Whole(self.time),
            name: Str(text(&self.name)),
            attributes: attributes(&self.attributes),
            ..raw_span::Event::default()
        })
    }
}

impl AnyValue {
    fn text(&self) -> Cow<'_, str> {
        match &self.value {
            Some(Value::Text(bytes)) => text(bytes),
            Some(Value::Bytes(bytes)) => BASE64_STANDARD.encode(bytes).into(),
            _ => self.json().to_string().into(),
        }
    }

    fn json(&self) -> Json {
        match &self.value {
            Some(Value::Text(_) | Value::Bytes(_)) => self.text().into(),
            Some(Value::Bool(value)) => (*value).into(),
            Some(Value::Int(value)) => (*value).into(),
            Some(Value::Double(value)) => (*value).into(),
            Some(Value::Array(values)) => values.items.iter().map(Self::json).collect(),
            Some(Value::Pairs(values)) => values.json(),
            None => Json::Null,
        }
    }
}

impl KeyValues {
    fn json(&self) -> Json {
        let mut object = serde_json::Map::new();
        for pair in &self.pairs {
            let value = pair.value.as_ref().map_or(Json::Null, AnyValue::json);
            object.insert(text(&pair.key).into_owned(), value);
        }
        Json::Object(object)
    }
}

fn attributes(pairs: &[KeyValue]) -> Attributes<'_> {
    let mut attributes = Vec::with_capacity(pairs.len());
    for pair in pairs {
        let value = pair.value.as_ref().map(AnyValue::text).unwrap_or_default();
        attributes.push(Attribute::new(text(&pair.key), value));
    }
    Attributes(attributes)
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _had_errors) = encoding_rs::UTF_8.decode_without_bom_handling(bytes);
    text
}
