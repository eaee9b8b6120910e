//! What the browser reads: the data embedded in each page, and the chunks that it loads on demand.
//!
//! All of it is declared with the macros of [`schema`], from which a test generates
//! `templates/assets/payload.js`. So the type checker holds the JavaScript to these structs.

mod common;
pub mod diff;
mod embedded;
pub mod index;
pub mod links;
pub mod live;
pub mod related;
pub mod run;
pub mod schema;
mod spans;
mod strip;
pub mod subtotals;
mod table;

pub use embedded::Embedded;
