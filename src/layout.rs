//! The names of a site's files. A build needs them to know what it may replace, and a reader to
//! tell a site from the traces beside it.

use crate::model::{ChunkName, Set};

/// Lists the files that the last build wrote.
pub const MANIFEST: &str = "tracesite-manifest.txt";
/// Gives the archive's format, and lists its packs.
pub const ARCHIVE_INDEX: &str = "tracesite-archive.json";

/// Lists the diffs that `diff -o` has added, and the packs of their runs.
pub const ADDED_DIFFS: &str = "tracesite-diffs.json";

pub const TOP_FILES: [&str; 8] = [
    "index.html",
    "summary.json",
    "summary.md",
    "runs.csv",
    "calls.csv",
    "live.js",
    ARCHIVE_INDEX,
    ADDED_DIFFS,
];

/// A folder whose files are named by hex digits.
pub struct Folder {
    pub name: &'static str,
    digits: usize,
    endings: &'static [&'static str],
}

pub const FOLDERS: [Folder; 6] = [
    Folder::new("runs", 16, &["html"]),
    Folder::new("diffs", 16, &["html"]),
    Folder::new("data", 16, &["js"]),
    Folder::new("related", 1, &["js"]),
    Folder::new("assets", 16, &["js", "css"]),
    Folder::new("archive", 16, &["json.zst"]),
];

impl Folder {
    const fn new(name: &'static str, digits: usize, endings: &'static [&'static str]) -> Self {
        Self {
            name,
            digits,
            endings,
        }
    }

    fn may_hold(&self, file: &str) -> bool {
        let (stem, ending) = file.split_once('.').unwrap_or_default();
        let is_hex = stem
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        is_hex && stem.len() == self.digits && self.endings.contains(&ending)
    }
}

pub fn chunk(name: ChunkName) -> String {
    format!("data/{name}.js")
}

pub fn pack(name: ChunkName) -> String {
    format!("archive/{name}.json.zst")
}

/// `calls.csv`, and after it `calls-2.csv` and so on. The parts count from 1.
pub fn calls_file(part: usize) -> String {
    if part == 1 {
        return "calls.csv".into();
    }
    format!("calls-{part}.csv")
}

fn is_later_calls_file(name: &str) -> bool {
    let part = name
        .strip_prefix("calls-")
        .and_then(|rest| rest.strip_suffix(".csv"));
    part.and_then(|part| part.parse().ok())
        .is_some_and(|part| part > 1 && calls_file(part) == name)
}

/// Whether it is a file at the top of a site. Unlike the others, these have no hash in their names.
pub fn is_top_file(path: &str) -> bool {
    TOP_FILES.contains(&path) || is_later_calls_file(path)
}

/// Whether a path inside the site is one that a build could choose.
pub fn is_site_name(path: &str) -> bool {
    let Some((folder, file)) = path.split_once('/') else {
        return is_top_file(path);
    };
    FOLDERS
        .iter()
        .any(|known| known.name == folder && known.may_hold(file))
}

/// The folders that hold a site, among the files of an input or a ZIP. Each is empty, for the
/// top, or ends with a slash.
pub struct SiteFolders(Set<String>);

impl SiteFolders {
    pub fn among<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let mut folders = Set::default();
        for path in paths {
            let (folder, file) = split_folder(path);
            if file == MANIFEST || file == ARCHIVE_INDEX {
                folders.insert(folder.to_owned());
            }
        }
        Self(folders)
    }

    /// The folder of the site that this file is part of. Other files may lie beside a site's.
    pub fn owner<'p>(&self, path: &'p str) -> Option<&'p str> {
        if self.0.is_empty() {
            return None;
        }
        let (folder, _) = split_folder(path);
        let (above, _) = split_folder(folder.trim_end_matches('/'));
        [folder, above].into_iter().find(|site| {
            let inside = &path[site.len()..];
            self.0.contains(*site) && (inside == MANIFEST || is_site_name(inside))
        })
    }
}

/// A path's folder, with its closing slash, and its last name.
pub fn split_folder(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
