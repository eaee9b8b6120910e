//! From fragments to the spans of one run. A trace, a session or its subagents can be spread over
//! many files, and files can repeat each other.
//!
//! [`plans`] decides from the heads which fragments make a run: `superseded` drops those that
//! others stand for, `trials` finds what belongs to an eval's trial, and `copies` says which thread
//! owns a call that several hold. [`apply_results`] matches a results file's rows with the runs.
//! [`merge`] then loads the bodies of one run, joining its `threads` and `subagents`.

mod copies;
mod grouping;
mod merge;
mod plan;
mod subagents;
mod superseded;
mod threads;
mod trials;
mod verdicts;

pub use grouping::plans;
pub use merge::merge;
pub use plan::{LoadBody, Member, Plan};
pub use superseded::drop_archived_twins;
pub use verdicts::{apply_results, subject};
