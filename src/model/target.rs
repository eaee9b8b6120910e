//! What a tool call works on.

use std::borrow::Cow;
use std::collections::BTreeMap;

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

pub struct Target {
    /// What the waterfall shows.
    pub shown: String,
    /// What identifies the call, if that is more than what is shown.
    pub identity: Option<String>,
}

impl Target {
    /// A call's command, URL, path or selector; else all of its arguments.
    pub fn of(arguments: &str) -> Self {
        let Ok(fields) = serde_json::from_str::<BTreeMap<Cow<str>, &RawValue>>(arguments) else {
            let shown = patched_files(arguments).unwrap_or_else(|| arguments.to_owned());
            return Self::showing(shown);
        };

        let mut targets = Vec::new();
        for &key in TARGET_KEYS {
            if let Some(value) = fields.get(key) {
                targets.push(plain(value));
            }
        }
        if targets.iter().any(|target| !target.is_empty()) {
            return Self::showing(targets.join(" ").trim().to_owned());
        }

        let pairs: Vec<_> = fields
            .iter()
            .map(|(key, value)| format!("{key}={}", plain(value)))
            .collect();
        let all = pairs.join(" ");
        if let Some(files) = patched_files(&all) {
            return Self::showing(files);
        }
        match fields.get("description") {
            Some(description) => Self {
                shown: plain(description),
                identity: Some(all),
            },
            None => Self::showing(all),
        }
    }

    fn showing(shown: String) -> Self {
        Self {
            shown,
            identity: None,
        }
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
