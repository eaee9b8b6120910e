//! The list of the diffs that `diff -o` has added to a site, from which each build makes their
//! pages again.

use serde::{Deserialize, Serialize};

use super::Hex;
use crate::model::ChunkName;

#[derive(Serialize, Deserialize)]
pub struct AddedDiffs {
    generator: String,
    pub diffs: Vec<AddedDiff>,
}

#[derive(Serialize, Deserialize)]
pub struct AddedDiff {
    pub page: String,
    pub a: AddedRun,
    pub b: AddedRun,
}

#[derive(Serialize, Deserialize)]
pub struct AddedRun {
    pub name: String,
    pub page: String,
    pub(in crate::archive) packs: Vec<Hex>,
}

impl AddedDiffs {
    pub fn json(diffs: Vec<AddedDiff>) -> String {
        let generator = "tracesite".into();
        serde_json::to_string(&Self { generator, diffs }).expect("records have no maps") + "\n"
    }
}

impl AddedDiff {
    pub fn pages(&self) -> [&str; 3] {
        [&self.page, &self.a.page, &self.b.page]
    }
}

impl AddedRun {
    pub fn new(name: &str, page: String, packs: &[ChunkName]) -> Self {
        Self {
            name: name.into(),
            page,
            packs: packs.iter().map(|name| Hex(name.0)).collect(),
        }
    }
}
