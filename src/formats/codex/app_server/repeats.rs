//! Codex repeats the last usage on many occasions, in the thread itself and in those that descend
//! from it. This tells a repeat from a new request.

use super::records::TokenUsage;
use crate::hash::hash;
use crate::model::{Map, Set};

/// A hash of a thread's id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ThreadKey(u64);

/// A hash of a running total and the last usage.
#[derive(PartialEq, Eq, Hash)]
struct UsageKey(u64);

/// The thread that each was forked or spawned from; `None` for one known to have started afresh.
type Origins = Map<ThreadKey, Option<ThreadKey>>;

#[derive(Default)]
pub struct Repeats {
    origins: Origins,
    shown_by: Map<UsageKey, Set<ThreadKey>>,
}

impl Repeats {
    /// `origin` is empty for a thread that started afresh.
    pub fn set_origin(&mut self, thread: &str, origin: &str) {
        let origin = match origin {
            "" => None,
            id => Some(ThreadKey(hash(id))),
        };
        self.origins.insert(ThreadKey(hash(thread)), origin);
    }

    /// Notes the usage, and tells whether it is that of a request not seen before.
    pub fn is_new(&mut self, thread: &str, usage: &TokenUsage) -> bool {
        let thread = ThreadKey(hash(thread));
        let key = UsageKey(hash((usage.total.reported(), usage.last.reported())));
        let shown_by = self.shown_by.entry(key).or_default();
        let is_repeat = may_descend_from(thread, shown_by, &self.origins);
        shown_by.insert(thread);
        !is_repeat && usage.last.is_of_a_request()
    }
}

/// A thread descends from itself, and one of unknown origin may descend from any.
fn may_descend_from(thread: ThreadKey, others: &Set<ThreadKey>, origins: &Origins) -> bool {
    if !origins.contains_key(&thread) {
        return !others.is_empty();
    }
    let mut ancestor = thread;
    // The bound is for a log whose origins form a circle.
    for _ in 0..=origins.len() {
        if others.contains(&ancestor) {
            return true;
        }
        let Some(&Some(origin)) = origins.get(&ancestor) else {
            break;
        };
        ancestor = origin;
    }
    false
}
