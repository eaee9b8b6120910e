//! Claude Code session files: one line a content block, with the response's usage repeated on each.
//!
//! `session` hands each line to the `agent` that it is from, which has its `turns`, its model
//! `calls` and its `tools`.

mod agent;
mod calls;
mod records;
mod replays;
mod session;
mod tools;
mod turns;

pub use session::SESSION;
