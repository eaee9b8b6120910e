//! Finds the results files among a batch's files, and in its ZIP archives.

use std::io::{self, Read};

use anyhow::Result;

use crate::input::container::{self, Opened};
use crate::input::discover::InputFile;
use crate::input::{LARGEST_TEXT, decode, read_text};
use crate::layout::split_folder;

const ENDINGS: [&str; 6] = ["csv", "tsv", "json", "jsonl", "ndjson", "xml"];

pub struct Found {
    /// Its path inside the file, if that is an archive.
    pub member: Option<String>,
    pub text: Result<String>,
}

/// The file itself if it is called `results.csv` or the like, or its members that are.
pub fn in_file(file: &InputFile) -> Vec<Found> {
    if is_named_results(&file.name) && file.size > 0 {
        let text = read_text(&file.path);
        return vec![Found { member: None, text }];
    }
    if !file.is_named_zip() {
        return Vec::new();
    }
    // What is wrong with an archive has been told when its traces were read.
    let Ok(Opened::Archive(archive)) = container::open(&file.path, file.size) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for member in archive.members() {
        if is_named_results(&member.name) {
            let text = archive.open(&member, read_member).map_err(Into::into);
            let member = Some(member.name);
            found.push(Found { member, text });
        }
    }
    found
}

fn is_named_results(path: &str) -> bool {
    let (_, name) = split_folder(path);
    let (stem, ending) = name.split_once('.').unwrap_or_default();
    stem.eq_ignore_ascii_case("results") && ENDINGS.contains(&ending.to_ascii_lowercase().as_str())
}

fn read_member(opened: Opened) -> io::Result<String> {
    let mut bytes = Vec::new();
    let reader = opened.into_stream()?.reader;
    reader.take(LARGEST_TEXT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_TEXT {
        return Err(io::Error::other("it is larger than the limit of 256 MiB"));
    }
    Ok(decode(&bytes))
}
