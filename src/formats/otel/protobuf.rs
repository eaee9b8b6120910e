//! OTLP's binary encoding. The three outer messages are streamed; each span is decoded whole.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::Message;
use serde_json::Value as Json;

use super::attributes::Attributes;
use super::batches::{self, Batches};
use super::span::{self, RawSpan, hex};
use crate::formats::fields::{List, Num, Obj, Str};
use crate::formats::recorder::Recorder;
use crate::input::json::{Damage, LARGEST_RECORD, TOO_LARGE};

#[derive(Message)]
struct Span {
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

/// A request has no magic number. It starts with a line break, and has the tag of a second field, which text never has.
pub fn is_protobuf(opening: &[u8]) -> bool {
    let after_length = opening
        .iter()
        .skip(1)
        .skip_while(|&&byte| byte >= 0x80)
        .nth(1);
    opening.starts_with(b"\n")
        && matches!(after_length, Some(0x0a | 0x12))
        && opening.contains(&0x12)
}

pub fn read_protobuf(reader: impl Read, recorder: &mut Recorder) -> Damage {
    let (mut damage, mut spans, mut outcome) = (Damage::default(), 0, Ok(()));
    let faults = batches::run(recorder, decode, |batches| {
        outcome = walk(&mut BufReader::new(reader), 0, &mut spans, batches)
    });
    faults
        .into_iter()
        .for_each(|(span, cause)| damage.note_bad(span, cause));
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            damage.torn_at = Some(spans + 1)
        }
        Err(error) => damage.refusal = Some(error.to_string()),
        Ok(()) => {}
    }
    damage
}

fn varint(reader: &mut dyn BufRead) -> io::Result<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let mut byte = [0];
        reader.read_exact(&mut byte)?;
        value |= u64::from(byte[0] & 0x7f) << shift;
        if byte[0] < 0x80 {
            break;
        }
    }
    Ok(value)
}

/// Reads a request (depth 0), a resource's spans (1) or a scope's spans (2). All their fields have a length.
fn walk(
    reader: &mut dyn BufRead,
    depth: u8,
    spans: &mut u64,
    batches: &mut Batches,
) -> io::Result<()> {
    let mut bytes = Vec::new();
    while !reader.fill_buf()?.is_empty() {
        let tag = varint(reader)?;
        if tag & 7 != 2 {
            return Err(io::Error::other(format!(
                "after span {spans}: not an OTLP trace request"
            )));
        }
        let length = varint(reader)?;
        let mut field = reader.take(length);
        if let (0, 1) | (1, 2) = (depth, tag >> 3) {
            batches.enter();
            walk(&mut field, depth + 1, spans, batches)?;
            batches.leave();
        } else if length > LARGEST_RECORD as u64 {
            return Err(io::Error::other(TOO_LARGE));
        } else {
            bytes.clear();
            field.read_to_end(&mut bytes)?;
        }
        match (depth, tag >> 3) {
            _ if field.limit() > 0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            (1, 1) => {
                batches.around().resource =
                    attributes(&KeyValues::decode(&*bytes)?.pairs).into_owned()
            }
            (2, 1) => batches.around().scope = text(&Scope::decode(&*bytes)?.name).to_string(),
            (2, 2) => {
                *spans += 1;
                batches.push(&bytes, *spans);
            }
            _ => {}
        }
    }
    Ok(())
}

fn text(bytes: &[u8]) -> Str<'_> {
    Str(encoding_rs::UTF_8.decode_without_bom_handling(bytes).0)
}

fn attributes(pairs: &[KeyValue]) -> Attributes<'_> {
    Attributes(
        pairs
            .iter()
            .map(|pair| {
                (
                    text(&pair.key).0,
                    pair.value.as_ref().map_or("".into(), AnyValue::text),
                )
            })
            .collect(),
    )
}

impl AnyValue {
    fn text(&self) -> Cow<'_, str> {
        match &self.value {
            Some(Value::Text(bytes)) => text(bytes).0,
            Some(Value::Bytes(bytes)) => BASE64_STANDARD.encode(bytes).into(),
            _ => self.json().to_string().into(),
        }
    }

    fn json(&self) -> Json {
        let entry = |pair: &KeyValue| {
            (
                text(&pair.key).to_string(),
                pair.value.as_ref().map_or(Json::Null, Self::json),
            )
        };
        match &self.value {
            Some(Value::Text(_) | Value::Bytes(_)) => self.text().into(),
            Some(Value::Bool(value)) => (*value).into(),
            Some(Value::Int(value)) => (*value).into(),
            Some(Value::Double(value)) => (*value).into(),
            Some(Value::Array(values)) => values.items.iter().map(Self::json).collect(),
            Some(Value::Pairs(values)) => values.pairs.iter().map(entry).collect(),
            None => Json::Null,
        }
    }
}

fn decode(bytes: &[u8], record: &mut dyn FnMut(RawSpan)) -> Result<(), String> {
    fn event(event: &Event) -> Obj<span::Event<'_>> {
        let (name, attributes) = (text(&event.name), attributes(&event.attributes));
        span::Event {
            time_unix_nano: Num::Whole(event.time),
            name,
            attributes,
            ..Default::default()
        }
        .into()
    }
    let decoded = Span::decode(bytes).map_err(|error| error.to_string())?;
    let status = decoded.status.unwrap_or_default();
    record(RawSpan {
        trace_id: Str(hex(&decoded.trace_id).into()),
        span_id: Str(hex(&decoded.span_id).into()),
        parent_span_id: Str(hex(&decoded.parent_span_id).into()),
        name: text(&decoded.name),
        start_time_unix_nano: Num::Whole(decoded.start),
        end_time_unix_nano: Num::Whole(decoded.end),
        attributes: attributes(&decoded.attributes),
        events: List(decoded.events.iter().map(event).collect()),
        status: span::Status {
            code: Str(status.code.to_string().into()),
            message: text(&status.message),
        }
        .into(),
        ..RawSpan::default()
    });
    Ok(())
}
