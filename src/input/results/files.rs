//! Finds the results files among a batch's files, and in its ZIP archives.

use std::io::{self, Read};

use anyhow::{Result, anyhow};

use crate::input::container::{self, Opened};
use crate::input::discover::InputFile;
use crate::input::{LARGEST_TEXT, decode};
use crate::layout::split_folder;

const ENDINGS: [&str; 6] = ["csv", "tsv", "json", "jsonl", "ndjson", "xml"];

const TOO_LARGE: &str = "it is larger than the limit of 256 MiB";

pub struct Found {
    /// Its path inside the file, if that is an archive.
    pub member: Option<String>,
    pub text: Result<String>,
}

/// The file itself if it is called `results.csv` or the like, or its members that are.
pub fn in_file(file: &InputFile) -> Vec<Found> {
    if is_named_results(&file.name) && file.size > LARGEST_TEXT {
        let text = Err(anyhow!(TOO_LARGE));
        return vec![Found { member: None, text }];
    }
    if is_named_results(&file.name) && file.size > 0 && !file.is_site {
        let text = container::open(&file.path, file.size).and_then(read_opened);
        let text = text.map_err(Into::into);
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
            let text = archive.open(&member, read_opened).map_err(Into::into);
            let member = Some(member.name);
            found.push(Found { member, text });
        }
    }
    found
}

fn is_named_results(path: &str) -> bool {
    let (_, name) = split_folder(path);
    let name = name.to_ascii_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.strip_prefix("results.")
        .is_some_and(|ending| ENDINGS.contains(&ending))
}

fn read_opened(opened: Opened) -> io::Result<String> {
    let mut bytes = Vec::new();
    let reader = opened.into_stream()?.reader;
    reader.take(LARGEST_TEXT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_TEXT {
        return Err(io::Error::other(TOO_LARGE));
    }
    Ok(decode(&bytes))
}
