//! The JSON that scripts rely on: `summary.json`, `show --json` and `diff --json`. `docs/json.md`
//! describes it.

mod diff;
mod parts;
mod show;
mod summary;

pub use diff::write_diff;
pub use show::write_runs;
pub use summary::{MARK, write_summary};
