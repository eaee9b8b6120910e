//! DeepSeek Harness session logs, formats 0 to 4: a header line, then events with turn and step
//! numbers.
//!
//! `session` picks out the events that are a session's own, and `activity` makes spans of them,
//! with its model `requests`, its `side_calls` and its `tools`.

mod activity;
mod event;
mod records;
mod requests;
mod session;
mod side_calls;
mod tools;

pub use session::SESSION;
