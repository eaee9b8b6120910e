//! The rules. Each is a function that gives a clue if it has one.

pub mod changes;
pub mod origins;
pub mod patch;
pub mod replies;
pub mod results;
pub mod work;
