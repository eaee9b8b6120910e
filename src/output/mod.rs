//! The only code that writes: the site, the cache beside it, and the exports.

pub mod cache;
pub mod contract;
pub mod csv;
pub mod live;
pub mod markdown;
mod ownership;
pub mod price_memo;
pub mod site;
pub mod store;

pub use ownership::MANIFEST;
