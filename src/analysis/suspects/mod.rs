//! Where a failing run likely went wrong. A suspect needs evidence: from the checks that the run
//! failed, or from passing runs of the same task.
//!
//! 1. `transcript` reads each run as replies and tool calls, with what each was given and gave.
//!    `shell` and `writes` tell which files a call wrote.
//! 2. `passing` gathers what the passing runs did and saw.
//! 3. The `rules` follow a failed check to the work behind it, or look for what only the failing
//!    run has, or lacks.
//! 4. `ranking` puts their clues in order.
//!
//! The text comes from the archive, so a suspect can quote only what is published. Under
//! `--content preview` or `none`, or from a site that was built so, text may be cut or absent. A
//! rule that misses a word in such text has learnt nothing. It then goes by the spans' hashes and
//! says no more than they tell, or stays silent.

mod arguments;
mod call;
mod case;
mod excerpt;
mod operation;
mod passing;
mod ranking;
mod rules;
mod shell;
mod transcript;
mod verbs;
mod vocabulary;
mod writes;

pub use passing::PassingRuns;
pub use ranking::{Suspect, suspects};
pub use transcript::Transcript;
