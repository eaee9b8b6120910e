//! OpenTelemetry spans in every wrapping: OTLP as JSON and protobuf, Jaeger, the Python console exporter, and the flat
//! format for hand-written tracers.
//!
//! `document` and `protobuf` cut a file into spans, `batches` spreads those over the cores, `span` decodes one, and
//! `dialects` and `conversation` read what its attributes mean.

mod attributes;
mod batches;
mod conversation;
mod dialects;
mod document;
mod protobuf;
mod span;

pub use protobuf::{is_protobuf, read_protobuf};

use super::Format;

pub const OTLP: Format = Format {
    name: "OTLP",
    recognise: |shape| {
        let is_from_tempo = shape.has("batches") && shape.mentions("spanId");
        shape.has("resourceSpans") || shape.has("resource_spans") || is_from_tempo
    },
    read: document::read,
};

pub const JAEGER: Format = Format {
    name: "Jaeger",
    recognise: |shape| (shape.has("data") || shape.has("spans")) && shape.mentions("spanID"),
    read: document::read,
};

pub const FLAT: Format = Format {
    name: "Flat spans",
    recognise: |shape| {
        shape.has("spans")
            && (shape.has("trace_id") || shape.mentions("span_id") || shape.mentions("spanId"))
    },
    read: document::read,
};

pub const CONSOLE: Format = Format {
    name: "OpenTelemetry console",
    recognise: |shape| shape.has("context") && shape.has("start_time"),
    read: document::read_spans,
};
