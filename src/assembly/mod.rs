//! From fragments to the spans of one run. A trace, a session or its subagents can be spread over
//! many files, and files can repeat each other.
//!
//! [`plans`] decides from the heads which fragments make a run: `superseded` drops those that
//! others stand for, `trials` finds what belongs to an eval's trial, and `copies` says which thread
//! owns a call that several hold. Verdicts come from a grader's `reports`, or from a results file,
//! whose rows a [`Matching`] pairs with the runs for [`Judgements`]. [`merge`] then loads the
//! bodies of one run, joining its `threads` and `subagents` and holding their calls against the
//! `stated_totals`.

mod checks;
mod copies;
mod grouping;
mod kin;
mod matching;
mod merge;
mod plan;
mod prompts;
mod reports;
mod run_names;
mod stated_totals;
mod subagents;
mod superseded;
mod threads;
mod trials;
mod verdicts;

pub use grouping::plans;
pub use kin::families;
pub use matching::Matching;
pub use merge::merge;
pub use plan::{LoadBody, Member, Plan};
pub use run_names::RunNames;
pub use superseded::drop_archived_twins;
pub use trials::excuse_artifacts;
pub use verdicts::Judgements;
