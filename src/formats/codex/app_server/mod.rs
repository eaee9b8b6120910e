//! The app-server's JSON-RPC output: notifications of several threads, interleaved with replies.

mod notifications;
mod records;
mod repeats;

pub use notifications::APP_SERVER;
