//! GitHub Copilot CLI: a session's `events.jsonl`, and what it prints with `--output-format json`.
//! The stream has the same events and some more, but no usage.

mod agent;
mod records;
mod session;
mod shutdowns;

pub use session::{EVENTS, STREAM};
