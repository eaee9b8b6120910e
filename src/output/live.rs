//! `live.js`, the one file that tells open pages of a watch. A page reads it once, and keeps
//! reading only while it says so.

use std::collections::BTreeMap;

use crate::model::Map;
use crate::payload::live::LiveData;

pub const PATH: &str = "live.js";
/// What `build` leaves, and a watch when it stops.
pub const IDLE: &str = "tracesite(\"live\",null)\n";

pub struct PageState {
    pub path: String,
    /// A hash of the page, which the page holds too.
    pub stamp: u64,
    /// For the page of a run.
    pub activity: Option<Activity>,
}

/// What changes while a run is at work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Activity {
    pub spans: usize,
    pub active: Option<u64>,
    pub is_unfinished: bool,
}

#[derive(Default)]
pub struct Live {
    /// The pages that have changed during this watch, with their stamps.
    changed: BTreeMap<String, String>,
    /// When each run last grew, in Unix milliseconds.
    grew: BTreeMap<String, i64>,
    /// The pages of the last build, by path. `None` before the first.
    known: Option<Map<String, PageState>>,
}

impl Live {
    /// Takes in a build's pages, and returns the script.
    pub fn update(&mut self, pages: Vec<PageState>) -> String {
        if let Some(known) = self.known.take() {
            let now = jiff::Timestamp::now().as_millisecond();
            for page in &pages {
                self.compare(page, known.get(&page.path), now);
            }
        }
        let by_path = pages.into_iter().map(|page| (page.path.clone(), page));
        let known = self.known.insert(by_path.collect());
        self.changed.retain(|path, _| known.contains_key(path));
        self.grew.retain(|path, _| known.contains_key(path));

        let data = LiveData {
            changed: &self.changed,
            grew: &self.grew,
        };
        let json = serde_json::to_string(&data).expect("the keys are strings");
        format!("tracesite(\"live\",{json})\n")
    }

    fn compare(&mut self, page: &PageState, before: Option<&PageState>, now: i64) {
        if before.is_none_or(|before| before.stamp != page.stamp) {
            let stamp = format!("{:016x}", page.stamp);
            self.changed.insert(page.path.clone(), stamp);
        }
        let has_grown = match before {
            Some(before) => before.activity != page.activity,
            None => page.activity.is_some_and(|activity| activity.is_unfinished),
        };
        if has_grown {
            self.grew.insert(page.path.clone(), now);
        }
    }
}
