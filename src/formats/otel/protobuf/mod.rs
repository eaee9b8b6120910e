//! OTLP's binary encoding. The three outer messages are streamed; each span is decoded whole.

mod messages;
mod request;

pub use request::PROTOBUF;
