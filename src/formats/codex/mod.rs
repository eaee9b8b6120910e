//! OpenAI Codex in its three logs: app-server streams, rollout files and `codex exec --json`.
//!
//! All three hold threads, turns and items, so each reader only finds the events. `thread` and
//! `item_events` make the spans.

mod app_server;
mod exec;
mod item;
mod item_events;
mod records;
mod rollout;
mod thread;

pub use app_server::APP_SERVER;
pub use exec::EXEC;
pub use rollout::ROLLOUT;
