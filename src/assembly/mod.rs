//! From fragments to the spans of one run. A trace, a session or its subagents can be spread over many files, and
//! files can repeat each other.
//!
//! `plan` decides from the heads which fragments make a run, `copies` which thread owns a call that several hold, and
//! `verdicts` which row of a results file judges it. `merge` then loads the bodies of one run.

mod copies;
mod merge;
mod plan;
mod subagents;
mod threads;
mod verdicts;

pub use merge::merge;
pub use plan::plans;
pub use verdicts::apply_results;

use anyhow::Result;

use crate::model::{About, Blob, Body, Call, Fragment, Head};
use crate::redact::Text;

pub type Load<'a> = &'a (dyn Fn(Blob) -> Result<Body> + Sync);

/// The fragments of one run: its own thread first, then each subagent's.
#[derive(serde::Serialize)]
pub struct Plan {
    pub id: Text,
    pub about: About,
    pub members: Vec<Member>,
}

#[derive(serde::Serialize)]
pub struct Member {
    pub head: Head,
    pub body: Blob,
    /// Which input it is from, and which of the listed files.
    #[serde(skip)]
    pub input: usize,
    #[serde(skip)]
    pub source: usize,
    /// By span id, for calls that another thread holds too.
    pub rulings: Vec<(Text, Ruling)>,
}

impl Member {
    pub fn new(Fragment { head, body }: Fragment, input: usize, source: usize) -> Self {
        Self {
            head,
            body,
            input,
            source,
            rulings: Vec::new(),
        }
    }
}

#[derive(serde::Serialize)]
pub enum Ruling {
    /// The call counts in the other thread.
    Copy,
    /// It counts here, with the best figures that any copy has.
    Original(Box<Call>),
}
