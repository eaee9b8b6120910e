//! What to say of a file that no format recognised. It may be a broken trace, a log of an unknown
//! producer, or no trace at all.

use super::reading::LogFile;
use super::shape::Survey;
use crate::archive::Contents;
use crate::input::json::{Flaw, Json};
use crate::layout::split_folder;
use crate::model::RecordType;

const MOST_RECORD_TYPES: usize = 40;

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

    let is_meant_as_json = is_named_json(&file.name) && matches!(first_byte, Some(b'{' | b'['));
    if is_meant_as_json && let Some(message) = why_broken(survey, json) {
        return file.problem(&message);
    }
    if first_byte.is_none() {
        return file.skipped("empty");
    }
    if let Some(description) = named_as {
        return file.problem(&format!("not a ZIP archive, as {description} is"));
    }
    if survey.record_types.is_empty() {
        return file.skipped("not a trace");
    }
    unknown_log(file, survey)
}

fn is_named_json(path: &str) -> bool {
    let (_, name) = split_folder(path);
    let name = name.to_ascii_lowercase();
    name.contains(".json") || name.contains(".ndjson")
}

/// Why not one record of the file could be read, if that is so.
fn why_broken(survey: &Survey, json: &Json) -> Option<String> {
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
    let line = damage.torn_at.or(json.damage.torn_at)?;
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
