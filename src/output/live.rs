//! `live.js`, the one file that tells open pages of a watch. A page reads it once, and keeps reading only while it says so.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::Map;

pub const PATH: &str = "live.js";
/// What `build` leaves, and a watch when it stops.
pub const IDLE: &str = "tracesite(\"live\",null)\n";

pub struct PageState {
    pub path: String,
    /// A hash of the page, which the page holds too.
    pub stamp: u64,
    /// For a run, its number of spans and its active time, and whether any span is open.
    pub progress: Option<(usize, Option<u64>, bool)>,
}

#[derive(Default, Serialize)]
pub struct Live {
    /// The pages that have changed during this watch, with their stamps.
    changed: BTreeMap<String, String>,
    /// When each run last grew, in Unix milliseconds.
    grew: BTreeMap<String, i64>,
    #[serde(skip)]
    known: Option<Map<String, PageState>>,
}

impl Live {
    /// Takes in a build's pages, and returns the script.
    pub fn update(&mut self, pages: Vec<PageState>) -> String {
        let now = jiff::Timestamp::now().as_millisecond();
        for page in pages.iter().filter(|_| self.known.is_some()) {
            let before = self.known.as_ref().and_then(|known| known.get(&page.path));
            if before.is_none_or(|before| before.stamp != page.stamp) {
                self.changed
                    .insert(page.path.clone(), format!("{:016x}", page.stamp));
            }
            if before.map_or(matches!(page.progress, Some((.., true))), |before| {
                before.progress != page.progress
            }) {
                self.grew.insert(page.path.clone(), now);
            }
        }
        let known = self.known.insert(
            pages
                .into_iter()
                .map(|page| (page.path.clone(), page))
                .collect(),
        );
        self.changed.retain(|path, _| known.contains_key(path));
        self.grew.retain(|path, _| known.contains_key(path));
        format!(
            "tracesite(\"live\",{})\n",
            serde_json::to_string(self).unwrap_or_default()
        )
    }
}
