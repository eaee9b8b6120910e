//! The rules. Each is a function that gives a clue if it has one.

pub mod changes;
pub mod origins;
pub mod replies;
pub mod results;
