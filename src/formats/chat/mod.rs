//! Lists of messages as OpenAI's Chat and Responses APIs and Anthropic's API have them, alone or
//! inside a harness's results.

mod conversation;
mod item;
mod lists;
mod tau;
mod tau2;
mod usage;

pub use conversation::{Conversation, run_id};
pub use item::Item;
pub use lists::LISTS;
pub use tau::TAU;
pub use tau2::{TAU2, TAU2_SIMULATION};
