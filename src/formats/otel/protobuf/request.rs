//! Walks down to the spans of a trace request without holding it.

use std::io::{self, BufRead, BufReader, Read, Take};

use prost::Message;

use super::messages::{self, Span};
use crate::formats::format::BytesFormat;
use crate::formats::otel::batch::RecordSpan;
use crate::formats::otel::batches::{Batches, read_in_batches};
use crate::formats::recorder::Recorder;
use crate::input::json::{Damage, Flaw, LARGEST_RECORD, TOO_LARGE};

/// The wire type of every field of the outer messages.
const HAS_LENGTH: u64 = 2;
const TAG_OF_FIELD_1: u8 = 0x0a;
const TAG_OF_FIELD_2: u8 = 0x12;
/// In a byte of a varint, it says that another follows.
const MORE: u8 = 0x80;

pub const PROTOBUF: BytesFormat = BytesFormat {
    name: "OTLP protobuf",
    recognise,
    read,
    unit: "span",
};

/// A request has no magic number. Its first tag reads as a line break, but it also has the tag of
/// a second field, which text never has.
fn recognise(opening: &[u8]) -> bool {
    let [TAG_OF_FIELD_1, rest @ ..] = opening else {
        return false;
    };
    let Some(end_of_length) = rest.iter().position(|&byte| byte < MORE) else {
        return false;
    };
    let inner_tag = rest.get(end_of_length + 1).copied();
    matches!(inner_tag, Some(TAG_OF_FIELD_1 | TAG_OF_FIELD_2)) && rest.contains(&TAG_OF_FIELD_2)
}

fn read(reader: &mut dyn Read, recorder: &mut Recorder) -> Damage {
    let mut walk = Walk::default();
    let mut outcome = Ok(());
    let mut damage = read_in_batches(recorder, decode, |batches| {
        outcome = walk.message(Outer::Request, &mut BufReader::new(reader), batches);
    });
    if let Err(error) = outcome {
        if error.kind() == io::ErrorKind::UnexpectedEof {
            damage.torn_at = Some(walk.spans + 1);
        } else {
            damage.refusal = Some(error.to_string());
        }
    }
    damage
}

fn decode(bytes: &[u8], record: &mut RecordSpan) -> Result<(), Flaw> {
    match Span::decode(bytes) {
        Ok(span) => record(span.raw()),
        Err(error) => Err(Flaw::Other(error.to_string())),
    }
}

/// The messages around a span.
#[derive(Clone, Copy)]
enum Outer {
    Request,
    ResourceSpans,
    ScopeSpans,
}

enum Field {
    Outer(Outer),
    Resource,
    Scope,
    Span,
    Other,
}

impl Outer {
    fn field(self, number: u64) -> Field {
        match (self, number) {
            (Self::Request, 1) => Field::Outer(Self::ResourceSpans),
            (Self::ResourceSpans, 1) => Field::Resource,
            (Self::ResourceSpans, 2) => Field::Outer(Self::ScopeSpans),
            (Self::ScopeSpans, 1) => Field::Scope,
            (Self::ScopeSpans, 2) => Field::Span,
            _ => Field::Other,
        }
    }
}

#[derive(Default)]
struct Walk {
    /// How many have been read.
    spans: u64,
    /// The latest field that was read whole.
    bytes: Vec<u8>,
}

impl Walk {
    fn message(
        &mut self,
        outer: Outer,
        reader: &mut dyn BufRead,
        batches: &mut Batches,
    ) -> io::Result<()> {
        while !reader.fill_buf()?.is_empty() {
            let tag = varint(reader)?;
            if tag & 7 != HAS_LENGTH {
                let cause = format!("after span {}: not an OTLP trace request", self.spans);
                return Err(io::Error::other(cause));
            }
            let length = varint(reader)?;
            self.field(outer.field(tag >> 3), &mut reader.take(length), batches)?;
        }
        Ok(())
    }

    fn field(
        &mut self,
        field: Field,
        content: &mut Take<impl BufRead>,
        batches: &mut Batches,
    ) -> io::Result<()> {
        if let Field::Outer(inner) = field {
            batches.enter();
            self.message(inner, content, batches)?;
            batches.leave();
        } else if content.limit() > LARGEST_RECORD as u64 {
            return Err(io::Error::other(TOO_LARGE));
        } else {
            self.bytes.clear();
            content.read_to_end(&mut self.bytes)?;
        }
        if content.limit() > 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }

        match field {
            Field::Resource => {
                batches.envelope().resource = messages::resource_attributes(&self.bytes)?;
            }
            Field::Scope => batches.envelope().scope = messages::scope_name(&self.bytes)?,
            Field::Span => {
                self.spans += 1;
                batches.push(&self.bytes, self.spans);
            }
            Field::Outer(_) | Field::Other => {}
        }
        Ok(())
    }
}

fn varint(reader: &mut dyn BufRead) -> io::Result<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let mut byte = [0];
        reader.read_exact(&mut byte)?;
        value |= u64::from(byte[0] & !MORE) << shift;
        if byte[0] < MORE {
            break;
        }
    }
    Ok(value)
}
