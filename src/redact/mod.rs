//! The only maker of publishable text.
//!
//! `search` finds secrets by the rules in `credentials` and `named`, and the [`Redactor`] puts a
//! mark in place of each. Later stages accept only the [`Text`] and [`Id`] that it makes.

mod content;
mod credentials;
mod id;
mod line;
mod named;
mod redactor;
mod scan;
mod search;
mod text;
mod vocabulary;

pub use content::Content;
pub use id::Id;
pub use line::{one_line, shorten};
pub use redactor::{Hidden, Redactor};
pub use scan::{FIELD, RECORD};

pub use text::Text;
