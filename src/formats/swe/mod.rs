//! mini-swe-agent, SWE-agent, and the reports in which SWE-bench judges them and other agents.

mod agent;
mod mini;
mod reports;

pub use agent::SWE_AGENT;
pub use mini::MINI;
pub use reports::{RUN_REPORT, TASK_REPORT};
