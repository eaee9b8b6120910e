//! Inspect AI logs: a run for each sample and epoch, from a `.json` log or the members of an
//! `.eval` archive.

mod attachments;
mod events;
mod header;
mod logs;
mod records;
mod sample;

pub use logs::{EVAL, LOG, SAMPLE};
