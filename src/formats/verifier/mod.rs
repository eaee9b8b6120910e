//! What judged a coding run: the output of its tests, and reports on them.

mod ctrf;
mod files;
mod obstacle;
mod output;
mod pytest;
mod unittest;

pub use ctrf::CTRF;
pub use files::{AGENT_OUTPUT, SWE_BENCH_OUTPUT, VERIFIER_OUTPUT};
