//! What `claude -p` prints as `stream-json` or `json`. Its messages are those of a session file
//! under other keys, but their output counts are placeholders, which only its totals make up for.

mod reader;
mod records;

pub use reader::STREAM;
