//! mini-swe-agent's `*.traj.json`: a list of chat messages in which every action is a command.

mod commands;
mod records;
mod trajectory;

pub use trajectory::MINI;
