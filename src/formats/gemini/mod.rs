//! Gemini CLI: its session files, and what it prints as `stream-json`.

mod history;
mod records;
mod session;
mod stream;

pub use session::SESSION;
pub use stream::STREAM;
