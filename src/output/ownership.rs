//! Tells the files that tracesite wrote from everyone else's.
//!
//! The manifest could have been edited, or a build killed before it was updated, so it is never the only evidence: a
//! file is ours if it has one of our names and starts with one of our marks.

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub const MANIFEST: &str = "tracesite-manifest.txt";
pub const MANIFEST_MARK: &str = "# tracesite wrote these files";
pub const TEMPORARY: &str = ".tracesite-tmp";

pub const TOP_FILES: [&str; 6] = [
    "index.html",
    "summary.json",
    "summary.md",
    "runs.csv",
    "calls.csv",
    "live.js",
];

/// Each folder, the number of hex digits in its files' names, and their endings.
pub const FOLDERS: [(&str, usize, &[&str]); 5] = [
    ("runs", 16, &["html"]),
    ("diffs", 16, &["html"]),
    ("data", 16, &["js"]),
    ("related", 1, &["js"]),
    ("assets", 16, &["js", "css"]),
];

const MARKS: [&str; 8] = [
    crate::templates::PAGE_MARK,
    crate::templates::ASSET_MARK,
    "tracesite(\"",
    super::contract::MARK,
    super::markdown::MARK,
    super::csv::RUNS_HEADER,
    super::csv::CALLS_HEADER,
    MANIFEST_MARK,
];

/// Whether a path inside the site is one that a build could choose.
pub fn is_our_name(path: &str) -> bool {
    let Some((folder, file)) = path.split_once('/') else {
        return TOP_FILES.contains(&path);
    };
    let (stem, ending) = file.split_once('.').unwrap_or_default();
    let is_hex = stem
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    is_hex
        && FOLDERS.iter().any(|(known, digits, endings)| {
            *known == folder && stem.len() == *digits && endings.contains(&ending)
        })
}

/// Whether a regular file starts as ours do.
pub fn has_our_mark(path: &Path) -> bool {
    let mut opening = Vec::new();
    let is_file = path
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file());
    is_file
        && File::open(path)
            .and_then(|file| file.take(300).read_to_end(&mut opening))
            .is_ok()
        && MARKS
            .iter()
            .any(|mark| opening.starts_with(mark.as_bytes()))
}
