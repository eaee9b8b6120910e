//! Streams JSON of any layout through a small window: one value a line, an array, or objects back
//! to back.
//!
//! A reader either parses each record into a typed struct that borrows from the window, or walks
//! into a record too large to hold. A record that cannot be read is noted and skipped.

mod damage;
mod error;
mod record;
mod repair;
mod top_level;
mod values;
mod window;

pub use damage::{Damage, Flaw};
pub use error::ReadError;
pub use record::Record;
pub use top_level::Item;
pub use values::Json;
pub use window::{LARGEST_RECORD, TOO_LARGE};
