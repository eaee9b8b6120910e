//! The pages. maud escapes all that goes into them; long lists are left to the scripts in
//! `assets/`.

pub mod added_diffs;
mod batch_figures;
mod comparison;
pub mod diff;
mod failures;
mod figures;
pub mod index;
mod layout;
mod rollups;
pub mod run;

pub use layout::{ASSET_MARK, PAGE_MARK, assets};
