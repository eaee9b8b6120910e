//! What a watch tells the pages that are open.

use std::collections::BTreeMap;

use super::schema::object;

object! {
    pub struct LiveData<'a> {
        /// The pages that have changed during this watch, with their stamps.
        pub changed: &'a BTreeMap<String, String>,
        /// When each run last grew, in Unix milliseconds.
        pub grew: &'a BTreeMap<String, i64>,
    }
}
