//! What a reader remembers from one record to the next. A record's text is gone once it has been
//! read, so these keep a hash of each key rather than a copy.

use std::collections::hash_map::Entry;

use crate::hash::{Stable, hash};
use crate::model::{Map, Set};

/// Values by an id from the log.
pub struct ById<T>(Map<u64, T>);

impl<T> Default for ById<T> {
    fn default() -> Self {
        Self(Map::default())
    }
}

impl<T> ById<T> {
    pub fn get(&self, id: &str) -> Option<&T> {
        self.0.get(&hash(id))
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut T> {
        self.0.get_mut(&hash(id))
    }

    pub fn contains(&self, id: &str) -> bool {
        self.get(id).is_some()
    }

    pub fn insert(&mut self, id: &str, value: T) {
        self.0.insert(hash(id), value);
    }

    pub fn remove(&mut self, id: &str) -> Option<T> {
        self.0.remove(&hash(id))
    }

    /// Empties it, in no order.
    pub fn take_values(&mut self) -> impl Iterator<Item = T> + use<T> {
        std::mem::take(&mut self.0).into_values()
    }

    pub fn entry(&mut self, id: &str) -> Entry<'_, u64, T> {
        self.0.entry(hash(id))
    }
}

/// Things that a log may say more than once.
#[derive(Default)]
pub struct Seen(Set<u64>);

impl Seen {
    /// Notes it, and tells whether this is the first time.
    pub fn is_new(&mut self, thing: impl Stable) -> bool {
        self.0.insert(hash(thing))
    }
}
