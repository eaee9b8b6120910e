//! Field types for typed records. Producers change the types of their fields from release to
//! release, so each of these reads any JSON value, and one of an unexpected type is merely absent.

mod any_json;
mod nested;
mod number;
mod string;

pub(crate) use any_json::deserialize_from_any_json;
pub use any_json::{AnyJsonVisitor, FromAnyJson, parse_or_default};
pub use nested::{List, Obj, Raw};
pub use number::Num;
pub use string::{Str, first_non_empty};
