//! OpenCode. Its database, its exports, its older folder of files and its `run --format json` all
//! hold sessions of one of two shapes: that of release 1, whose messages have parts, and that of
//! release 2.

mod database;
mod files;
mod records;
mod release1;
mod release2;
mod session;

pub use database::DATABASE;
pub use files::{EXPORT, STORAGE, STREAM};
