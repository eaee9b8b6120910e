//! tracesite turns a folder of agent traces into a static site, through these stages:
//!
//! | Stage | Takes | Gives |
//! |---|---|---|
//! | [`input`] | paths | streams of JSON records |
//! | [`formats`] | records | fragments and their text, by way of [`redact`] |
//! | [`archive`] | those, or a built site | the same, stored in the site |
//! | [`assembly`] | fragments | the spans of each run |
//! | [`analysis`] | spans | trees, totals, findings, diffs, suspects, comparisons |
//! | [`payload`] and [`templates`] | those | pages and their data |
//! | [`output`] | pages | the site, the exports and the cache |
//!
//! [`model`] has the types that pass between them. [`pipeline`] runs the stages, and [`commands`]
//! runs that.
//!
//! The library exists for the binary, its tests and its fuzzers, and is not a stable interface.

pub mod analysis;
pub mod archive;
pub mod assembly;
pub mod cli;
pub mod commands;
pub mod config;
pub mod formats;
pub mod hash;
pub mod input;
pub mod layout;
pub mod markdown;
pub mod model;
pub mod output;
pub mod payload;
pub mod pipeline;
pub mod redact;
#[path = "../templates/mod.rs"]
pub mod templates;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A lock is only poisoned by a panic that is already ending the program.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
