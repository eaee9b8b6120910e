//! What a tool call works on, with everything masked that changes from run to run.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use memchr::memmem;
use regex::{Regex, RegexBuilder};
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
///
/// Sites keep hashes of masked text. A text that is masked differently would look changed beside
/// the same text in an older site.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut copied = 0;
    for found in VOLATILE.find_iter(text) {
        masked.push_str(&text[copied..found.start()]);
        masked.push('…');
        if found.as_str().ends_with('/') {
            masked.push('/');
        }
        copied = found.end();
    }
    with_rest(masked, text, copied)
}

/// Makes paths under the working folder relative to it.
pub fn without_folder<'a>(text: &'a str, folder: &str) -> Cow<'a, str> {
    if folder.len() < 2 {
        return Cow::Borrowed(text);
    }
    let mut relative = String::new();
    let mut copied = 0;
    while let Some(offset) = memmem::find(&text.as_bytes()[copied..], folder.as_bytes()) {
        relative.push_str(&text[copied..copied + offset]);
        copied += offset + folder.len();
        if text[copied..].starts_with(['/', '\\']) {
            copied += 1;
        } else {
            relative.push('.');
        }
    }
    with_rest(relative, text, copied)
}

/// Completes a text whose first `copied` bytes have been rewritten as `start`.
fn with_rest(start: String, text: &str, copied: usize) -> Cow<'_, str> {
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(start + &text[copied..])
}

pub struct Target {
    /// What the waterfall shows.
    pub shown: String,
    /// What identifies the call, if that is more than what is shown.
    pub identity: Option<String>,
}

impl Target {
    fn showing(shown: String) -> Self {
        Self {
            shown,
            identity: None,
        }
    }
}

/// A call's command, URL, path or selector; else all of its arguments.
pub fn target(arguments: &str) -> Target {
    let Ok(fields) = serde_json::from_str::<BTreeMap<Cow<str>, &RawValue>>(arguments) else {
        let shown = patched_files(arguments).unwrap_or_else(|| arguments.to_owned());
        return Target::showing(shown);
    };

    let mut targets = Vec::new();
    for &key in TARGET_KEYS {
        if let Some(value) = fields.get(key) {
            targets.push(plain(value));
        }
    }
    if targets.iter().any(|target| !target.is_empty()) {
        return Target::showing(targets.join(" ").trim().to_owned());
    }

    let pairs: Vec<_> = fields
        .iter()
        .map(|(key, value)| format!("{key}={}", plain(value)))
        .collect();
    let all = pairs.join(" ");
    if let Some(files) = patched_files(&all) {
        return Target::showing(files);
    }
    match fields.get("description") {
        Some(description) => Target {
            shown: plain(description),
            identity: Some(all),
        },
        None => Target::showing(all),
    }
}

/// A JSON value as words: strings unquoted, lists of strings joined, objects with sorted keys.
fn plain(raw: &RawValue) -> String {
    let Ok(value) = serde_json::from_str(raw.get()) else {
        return raw.get().to_owned();
    };
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            let words: Vec<_> = items.iter().filter_map(Value::as_str).collect();
            words.join(" ")
        }
        other => other.to_string(),
    }
}

/// The files that an `apply_patch` script touches, from its lines like `*** Update File: a.py`.
fn patched_files(script: &str) -> Option<String> {
    let (_, patch) = script.split_once("*** Begin Patch\n")?;
    let mut files = Vec::new();
    for line in patch.lines() {
        if let Some(heading) = line.strip_prefix("*** ")
            && let Some((_action, file)) = heading.split_once(" File: ")
        {
            files.push(file);
        }
    }
    if files.is_empty() {
        return None;
    }
    Some(files.join(" "))
}
