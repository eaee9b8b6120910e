//! Where a failing run likely went wrong, found by holding it against passing runs of the same task.
//!
//! The first difference is rarely the first mistake, so order plays no part: `acts` says what each call did, `known`
//! gathers what passing runs did, and the rules here look for what only the failing run has, or lacks.

mod acts;
mod known;
mod rules;

pub use acts::Transcript;
pub use known::PassingRuns;
pub use rules::{Suspect, suspects};
