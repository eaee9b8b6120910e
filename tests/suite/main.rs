//! One test binary, a module a feature. Most tests run the real program in a scratch folder.

mod alignment;
mod bad_input;
mod claude_code;
mod codex;
mod commands;
mod comparison;
mod dsh;
mod evals;
mod findings;
mod format_table;
mod identity;
mod incremental;
mod otlp;
mod output_folder;
mod payload_types;
mod prices;
mod results;
mod samples;
mod script_modules;
mod secrets;
mod sites;
mod support;
mod suspects;
mod tree;
mod variations;
mod watch;
