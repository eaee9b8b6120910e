//! The only code that writes: the site, the cache beside it, and the exports.

pub mod cache;
pub mod cache_folder;
pub mod csv;
mod files;
pub mod json;
pub mod live;
mod manifest;
pub mod markdown;
mod ownership;
pub mod price_memo;
pub mod site;
pub mod store;
