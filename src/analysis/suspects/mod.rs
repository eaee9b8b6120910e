//! Where a failing run likely went wrong, found by holding it against passing runs of the same task.
//!
//! The first difference is rarely the first mistake, so order plays no part: `acts` says what each call did, `known`
//! gathers what passing runs did, and the rules here look for what only the failing run has, or lacks.

mod acts;
mod known;
mod rules;

use serde::{Deserialize, Serialize};

pub use acts::Trail;
pub use known::Known;
pub use rules::suspects;

use super::findings::Side;
use crate::redact::Id;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suspect {
    pub span_id: Id,
    pub side: Side,
    /// One sentence. What stands between backticks is from the trace.
    pub reason: String,
    pub evidence: String,
    /// The reason without what is particular to the task, so that regressions with one cause have the same.
    pub pattern: String,
}
