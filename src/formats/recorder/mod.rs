//! The one builder that every format feeds.
//!
//! The [`Recorder`] makes threads and spans, and names each span with a [`SpanRef`]. For one of
//! those it hands out a handle on the span, on its model call or on its thread, whose methods are
//! the things that a log can state.
//!
//! Readers pass plain strings and numbers; everything is redacted here. Times are Unix
//! nanoseconds, and 0 where the log has none.

mod builder;
mod call;
mod draft;
mod history;
mod piece;
mod pool;
mod readable;
mod span;
mod span_text;
mod texts;
mod thread;
mod total;
mod traced;

pub use builder::Recorder;
pub use call::{Model, inferred_start};
pub use draft::SpanRef;
pub use piece::Piece;
pub use pool::Pool;
pub use span::Subagent;
pub use thread::{Trial, Verdict};
pub use total::Total;
pub use traced::{TracedCall, TracedSpan};
