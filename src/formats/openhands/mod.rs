//! The OpenHands SDK: a conversation's folder, or a benchmark's lines. Events hold no usage, which
//! is in a list beside them.

mod conversation;
mod events;
mod metrics;
mod records;

pub use conversation::{BENCHMARK, CONVERSATION};
