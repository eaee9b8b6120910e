//! Claude Code session files: one line a content block, with the response's usage repeated on each.
//!
//! `session` hands each line to the `agent` that it is from, which has its `turns`, its model
//! `calls` and its `tools`. `stream` does the same for what `claude -p` prints.

mod agent;
mod calls;
mod records;
mod replays;
mod session;
mod side_calls;
mod stream;
mod tools;
mod totals;
mod turns;

pub use session::SESSION;
pub use stream::STREAM;
