//! Rollout files: what Codex keeps under `~/.codex/sessions`, in the paginated and the legacy
//! style.

mod header;
mod lines;
mod records;
mod tools;
mod usage;

pub use lines::ROLLOUT;
