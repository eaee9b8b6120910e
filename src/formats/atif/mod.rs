//! ATIF, the agent trajectory format that Harbor writes: steps with one timestamp each and no
//! durations.

mod records;
mod step;
mod trajectory;

pub use trajectory::TRAJECTORY;
