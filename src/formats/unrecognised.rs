//! What to say of a file that no format recognised. It may be a broken trace, a log of an unknown
//! producer, or no trace at all.

use super::reading::LogFile;
use super::shape::Survey;
use crate::archive::Contents;
use crate::input::json::{Flaw, Json};
use crate::layout::split_folder;
use crate::model::RecordType;

const MOST_RECORD_TYPES: usize = 40;
/// No format starts with this many NULs.
const ZEROED_BYTES: usize = 16;
const JSON_ENDINGS: &[&str] = &["json", "jsonl", "ndjson"];
const BINARY_ENDINGS: &[&str] = &["pb", "binpb", "otlp"];

/// `named_as` describes the kind of archive that the file's name promises, if it does.
pub fn explain(
    file: &LogFile,
    json: &mut Json,
    survey: &Survey,
    was_packed: bool,
    named_as: Option<&str>,
) -> Contents {
    let first_byte = json.peek();
    if was_packed && !survey.is_whole {
        // A decompression bomb has no line breaks, and is refused rather than passed over.
        json.skip_line();
    }
    if let Some(cause) = &json.damage.refusal {
        return file.problem(cause);
    }

    let is_named_json = has_ending(&file.name, JSON_ENDINGS);
    if is_named_json
        && matches!(first_byte, Some(b'{' | b'['))
        && !has_comments(json.look_ahead(1))
        && let Some(message) = why_broken(survey)
    {
        return file.problem(&message);
    }
    if let Some(line) = json.damage.torn_at {
        return file.problem(&format!("line {line}: the file is cut off"));
    }
    if first_byte.is_none() {
        let is_lost = !was_packed && (named_as.is_some() || is_named_as_packed(&file.name));
        return if is_lost {
            file.problem("is empty, though named as an archive")
        } else {
            file.skipped("empty")
        };
    }
    if let Some(description) = named_as {
        return file.problem(&format!("not a ZIP archive, as {description} is"));
    }
    let is_zeroed = json
        .look_ahead(ZEROED_BYTES)
        .bytes()
        .take(ZEROED_BYTES)
        .all(|byte| byte == 0);
    if is_zeroed
        && (is_named_json
            || has_ending(&file.name, BINARY_ENDINGS)
            || (!was_packed && is_named_as_packed(&file.name)))
    {
        return file
            .problem("starts with NUL bytes, as a file does whose data never reached the disk");
    }
    if is_named_json && !starts_as_json(json.look_ahead(1)) && survey.damage.whole_records == 0 {
        return file.problem("is named as JSON, but holds none");
    }
    if survey.record_types.is_empty() {
        return file.skipped("not a trace");
    }
    unknown_log(file, survey)
}

/// Whether a file has one of these endings, before those of compression and rotation.
fn has_ending(path: &str, endings: &[&str]) -> bool {
    let (_, name) = split_folder(path);
    // macOS keeps the attributes of a file in another that is named after it.
    if name.starts_with("._") {
        return false;
    }
    let name = name.to_ascii_lowercase();
    let ending = name
        .split('.')
        .skip(1)
        .filter(|ending| !is_wrapping(ending))
        .last();
    ending.is_some_and(|ending| endings.contains(&ending))
}

fn is_named_as_packed(path: &str) -> bool {
    [".gz", ".zst", ".zip"]
        .iter()
        .any(|ending| path.ends_with(ending))
}

fn is_wrapping(ending: &str) -> bool {
    matches!(ending, "gz" | "zst" | "zstd") || ending.parse::<u32>().is_ok()
}

/// Configs such as `tsconfig.json` have them, and no log does.
fn has_comments(text: &str) -> bool {
    let mut lines = text.lines().take(200).map(str::trim_start);
    lines.any(|line| line.starts_with("//") || line.starts_with("/*"))
}

/// With a value that is no record, or with a comment as in a config.
fn starts_as_json(text: &str) -> bool {
    let starts = ["{", "[", "\"", "-", "/", "true", "false", "null"];
    text.starts_with(char::is_numeric) || starts.iter().any(|start| text.starts_with(start))
}

/// Why not one record of the file could be read, if that is so.
fn why_broken(survey: &Survey) -> Option<String> {
    let damage = &survey.damage;
    if damage.whole_records > 0 {
        return None;
    }
    if let Some((line, flaw @ Flaw::InvalidJson(_))) = &damage.first_bad {
        return Some(format!("line {line}: {flaw}"));
    }
    // The survey of a longer file ends in the middle of a record anyway.
    if !survey.is_whole {
        return None;
    }
    let line = damage.torn_at?;
    Some(format!("line {line}: the file is cut off"))
}

fn unknown_log(file: &LogFile, survey: &Survey) -> Contents {
    let mut notice = file.notice("not a known format");
    for (name, &count) in survey.record_types.iter().take(MOST_RECORD_TYPES) {
        let name = file.reading.redactor.name(name);
        notice.record_types.push(RecordType { name, count });
    }
    let mut contents = Contents::skipped(notice);
    file.reading.writer.restrict(&mut contents.notices);
    contents
}
