//! The pi coding agent: its session files, and what it prints with `--mode json`. Both start with
//! the same header and hold the same messages.

mod agent;
mod records;
mod session;

pub use session::SESSION;
