//! Runs the stages, each as a set of parallel jobs that the cache may skip.
//!
//! `build` lists them in order. `inputs`, `reading`, `results`, `annotations` and `batch` make a
//! batch of the files, and `archiving` stores it in the site. `run_pages`, `compare`, `diff_pages`
//! and `index` write what readers see, and `added_diffs` keeps what `diff -o` has added.

pub mod added_diffs;
mod annotations;
mod archiving;
pub mod batch;
mod build;
mod calls_files;
mod compare;
pub mod context;
mod diff_pages;
mod file_reader;
mod index;
pub mod inputs;
mod outcome;
mod progress;
mod reading;
mod results;
mod run_pages;
mod second_pass;
mod settings;
pub mod two_runs;

pub use build::build;
pub use inputs::Request;
pub use outcome::{Built, Compared, Outcome};
pub use progress::Progress;
pub use settings::Settings;
