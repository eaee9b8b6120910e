//! For logs that are a list of messages. A [`Dialogue`] takes them in the log's order, and makes
//! of them turns with their model calls and tool calls.

mod times;
mod tools;
mod turns;

pub use times::Times;
pub use tools::Outcome;
pub use turns::Dialogue;
