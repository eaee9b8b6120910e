//! What a tool call works on, with everything masked that changes from run to run.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex, RegexBuilder};
use serde_json::Value;
use serde_json::value::RawValue;

/// The arguments that name a call's target, in the order that they are shown.
const TARGET_KEYS: &[&str] = &[
    "command",
    "cmd",
    "keystrokes",
    "url",
    "pattern",
    "query",
    "file_path",
    "filePath",
    "path",
    "notebook_path",
    "filename",
    "file",
    "selector",
];

static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"(/private)?/var/folders/[\w+-]+/[\w+-]+/T/[\w.-]+",
        r"/tmp/pytest-of-[\w.-]+/pytest-\d+",
        r"/tmp/([\w.-]+/|tmp[\w.-]+|[\w-]*\d[\w-]*)",
        r"\\Temp\\+[\w.-]+",
        r"(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):\d+",
        r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}",
        r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?",
        r"\b1[6-9]\d{11}\b",
    ];
    RegexBuilder::new(&patterns.join("|"))
        .unicode(false)
        .build()
        .expect("the patterns are valid")
});

/// Replaces temp folders, loopback ports, UUIDs and times.
pub fn mask(text: &str) -> Cow<'_, str> {
    if !VOLATILE.is_match(text) {
        return Cow::Borrowed(text);
    }
    VOLATILE.replace_all(text, |found: &Captures| {
        if found[0].ends_with('/') {
            "…/"
        } else {
            "…"
        }
    })
}

/// Makes paths under the working folder relative to it.
pub fn without_folder<'a>(text: &'a str, folder: &str) -> Cow<'a, str> {
    if folder.len() < 2 || !text.contains(folder) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(
        text.replace(&format!("{folder}/"), "")
            .replace(&format!("{folder}\\"), "")
            .replace(folder, "."),
    )
}

pub struct Target {
    /// What the waterfall shows.
    pub shown: String,
    /// What identifies the call, if that is more than what is shown.
    pub identity: Option<String>,
}

/// A call's command, URL, path or selector; else all of its arguments.
pub fn target(arguments: &str) -> Target {
    let only = |shown: String| Target {
        shown,
        identity: None,
    };
    let Ok(fields) = serde_json::from_str::<BTreeMap<Cow<str>, &RawValue>>(arguments) else {
        return only(patched_files(arguments).unwrap_or_else(|| arguments.to_owned()));
    };
    let named: Vec<_> = TARGET_KEYS
        .iter()
        .filter_map(|&key| Some(plain(fields.get(key)?)))
        .collect();
    if named.iter().any(|value| !value.is_empty()) {
        return only(named.join(" ").trim().to_owned());
    }
    let all = fields
        .iter()
        .map(|(key, value)| format!("{key}={}", plain(value)))
        .collect::<Vec<_>>()
        .join(" ");
    match (patched_files(&all), fields.get("description")) {
        (Some(files), _) => only(files),
        (None, Some(description)) => Target {
            shown: plain(description),
            identity: Some(all),
        },
        (None, None) => only(all),
    }
}

/// A JSON value as words: strings unquoted, lists of strings joined, objects with their keys sorted.
fn plain(raw: &RawValue) -> String {
    match serde_json::from_str(raw.get()) {
        Ok(Value::String(text)) => text,
        Ok(Value::Null) => String::new(),
        Ok(Value::Array(items)) if items.iter().all(Value::is_string) => items
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(" "),
        Ok(other) => other.to_string(),
        Err(_) => raw.get().to_owned(),
    }
}

/// The files that an `apply_patch` script touches.
fn patched_files(patch: &str) -> Option<String> {
    let (_, patch) = patch.split_once("*** Begin Patch\n")?;
    let files: Vec<_> = patch
        .lines()
        .filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1))
        .collect();
    (!files.is_empty()).then(|| files.join(" "))
}
