//! Some logs are many files that make sense only together. One of them leads, and the others are
//! its companions:
//!
//! - a database, and its `-wal`;
//! - OpenHands' `base_state.json`, and `events/event-*.json`;
//! - OpenCode's `session/<project>/<session>.json`, and `message/<session>/<message>.json` with
//!   `part/<message>/*.json`.

use std::path::{Path, PathBuf};

use crate::layout::split_folder;
use crate::model::Map;

pub struct Bundle<T> {
    pub leader: T,
    /// In the order in which they were given.
    pub companions: Vec<T>,
}

/// A file whose leader is missing leads itself.
pub fn gather<T>(files: Vec<T>, name_of: impl Fn(&T) -> &str) -> Vec<Bundle<T>> {
    let leaders = leader_of_each(&files.iter().map(name_of).collect::<Vec<_>>());
    let mut companions = Map::<usize, Vec<T>>::default();
    let mut leading = Vec::new();
    for (index, file) in files.into_iter().enumerate() {
        match leaders[index] {
            Some(leader) => companions.entry(leader).or_default().push(file),
            None => leading.push((index, file)),
        }
    }
    leading
        .into_iter()
        .map(|(index, leader)| Bundle {
            leader,
            companions: companions.remove(&index).unwrap_or_default(),
        })
        .collect()
}

pub fn is_write_ahead_log(name: &str) -> bool {
    unpacked(name).ends_with("-wal")
}

/// For an input that is one file: where its write-ahead log is, if it ever has one.
pub fn write_ahead_log_of(input: &Path) -> Option<PathBuf> {
    let mut log = input.as_os_str().to_owned();
    log.push("-wal");
    input.is_file().then(|| log.into())
}

/// What one file calls another: a folder, and a name below it.
type Key<'n> = (&'n str, &'n str);

fn leader_of_each(names: &[&str]) -> Vec<Option<usize>> {
    let wanted: Vec<Option<Key>> = names.iter().map(|name| key_of_owner(name)).collect();
    if wanted.iter().all(Option::is_none) {
        return vec![None; names.len()];
    }
    let by_key: Map<Key, usize> = names.iter().map(|name| own_key(name)).zip(0..).collect();
    let owner_of = |index: usize| by_key.get(&wanted[index]?).copied();
    let mut leaders = Vec::new();
    for index in 0..names.len() {
        // A part's owner is a message, whose own is the session.
        let leader = owner_of(index).map(|owner| owner_of(owner).unwrap_or(owner));
        leaders.push(leader.filter(|&leader| owner_of(leader).is_none()));
    }
    leaders
}

fn own_key(name: &str) -> Key<'_> {
    let path = Nested::of(name);
    match path.kind {
        "session" if path.file.starts_with("ses_") => (path.above, path.stem()),
        "message" if path.file.starts_with("msg_") => (path.above, path.stem()),
        _ => split_folder(unpacked(name)),
    }
}

fn key_of_owner(name: &str) -> Option<Key<'_>> {
    if let Some(database) = unpacked(name).strip_suffix("-wal") {
        return Some(split_folder(database));
    }
    let path = Nested::of(name);
    match path.kind {
        "message" if path.folder.starts_with("ses_") => Some((path.above, path.folder)),
        "part" if path.folder.starts_with("msg_") => Some((path.above, path.folder)),
        _ if path.folder == "events" && path.file.starts_with("event-") => {
            Some((path.above_folder, "base_state.json"))
        }
        _ => None,
    }
}

/// A path as `<above><kind>/<folder>/<file>`.
struct Nested<'n> {
    above: &'n str,
    above_folder: &'n str,
    kind: &'n str,
    folder: &'n str,
    file: &'n str,
}

impl<'n> Nested<'n> {
    fn of(name: &'n str) -> Self {
        let (above_file, file) = split_folder(unpacked(name));
        let (above_folder, folder) = split_folder(above_file.trim_end_matches('/'));
        let (above, kind) = split_folder(above_folder.trim_end_matches('/'));
        Self {
            above,
            above_folder,
            kind,
            folder,
            file,
        }
    }

    fn stem(&self) -> &'n str {
        self.file.trim_end_matches(".json")
    }
}

/// A file's name without the ending of its compression.
pub fn unpacked(name: &str) -> &str {
    name.trim_end_matches(".gz").trim_end_matches(".zst")
}
