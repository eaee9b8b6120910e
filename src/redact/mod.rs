//! The only maker of publishable text.
//!
//! `search` finds secrets by their `shapes`, by their `places` and by being `named`, and `known`
//! finds them again wherever else they stand. `home` finds the user's name. The [`Redactor`] puts
//! a mark in place of each, and later stages accept only the [`Text`] and [`Id`] that it makes.

mod content;
mod gutter;
pub mod home;
mod id;
mod known;
mod line;
mod named;
mod placeholder;
mod places;
mod randomness;
mod redactor;
mod scan;
mod search;
mod shapes;
mod strings;
mod text;

pub use content::Content;
pub use id::Id;
pub use known::{Found, Known};
pub use line::{one_line, shorten};
pub use redactor::{Hidden, Redactor};
pub use scan::{FIELD, RECORD};
pub use text::Text;
