//! Opens a file by its first bytes: plain, zstd, gzip, ZIP or framed, and these inside each other.

mod allowance;
mod frames;
mod layers;
mod shared_file;
mod stream;

pub use layers::{Archive, Member, Opened, open, open_bytes};
pub use stream::Stream;
