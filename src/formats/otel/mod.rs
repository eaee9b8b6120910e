//! OpenTelemetry spans in every wrapping: OTLP as JSON and protobuf, Jaeger, the Python console
//! exporter, and the flat format for hand-written tracers.
//!
//! `document` and `protobuf` cut a file into spans, and `batches` spreads those over the cores.
//! `span` records one, from the `facts` that its attributes hold in any of the `dialects`.

mod attributes;
mod batch;
mod batches;
mod call;
mod claude_code;
mod conversation;
mod dialects;
mod document;
mod envelope;
mod facts;
mod ids;
mod kinds;
mod outcome;
mod protobuf;
mod raw_span;
mod span;
mod spelled_out;
mod usage;
mod workers;

pub use document::{CONSOLE, FLAT, JAEGER, OTLP};
pub use protobuf::PROTOBUF;
