//! The files that a tool call wrote, as far as its arguments tell.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::shell::{self, Command};

const PATH_KEYS: [&str; 5] = ["file_path", "filePath", "path", "filename", "target_file"];
const CONTENT_KEYS: [&str; 3] = ["content", "file_text", "contents"];
const EDIT_KEYS: [&str; 6] = [
    "new_string",
    "newString",
    "new_str",
    "new",
    "newText",
    "edits",
];
const COMMAND_KEYS: [&str; 3] = ["command", "cmd", "keystrokes"];

const SCRATCH_STARTS: [&str; 7] = [
    "test", "debug", "check", "verify", "repro", "inspect", "readme",
];
const SCRATCH_FOLDERS: [&str; 4] = ["tests", "test", "docs", "doc"];

/// As in `open("path", "w")`. The path may be a variable's name.
static OPENED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"open\(\s*(?:['"]([^'"\n]+)['"]|(\w+))\s*,\s*['"][wa]"#)
        .expect("the pattern is valid")
});

#[derive(Debug)]
pub struct Write {
    pub path: String,
    /// In bytes, of what the model wrote to make it.
    pub size: usize,
    /// It made the whole file, rather than changed a part.
    pub is_whole: bool,
}

/// What a call was told to do.
#[derive(Default)]
pub struct Work {
    pub writes: Vec<Write>,
    /// Empty unless the tool is a shell.
    pub commands: Vec<Command>,
    pub is_in_background: bool,
    /// All the text that it wrote or ran, if it may have written any.
    pub text: String,
}

impl Write {
    fn new(path: &str, text: &str, is_whole: bool) -> Self {
        Self {
            path: path.trim_start_matches("./").to_owned(),
            size: text.len(),
            is_whole,
        }
    }

    /// Either path may be relative.
    pub fn is_to_same_file(&self, other: &Self) -> bool {
        let own = Path::new(&self.path);
        let other = Path::new(&other.path);
        own.ends_with(other) || other.ends_with(own)
    }

    pub fn name(&self) -> &str {
        file_name(&self.path)
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A test, a note or a probe, which is no part of the solution.
pub fn is_scratch(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let is_in_temp = path
        .strip_prefix("/tmp/")
        .is_some_and(|rest| !rest.contains('/'));
    is_in_temp
        || SCRATCH_STARTS.iter().any(|start| name.starts_with(start))
        || [".md", ".rst", ".log"]
            .iter()
            .any(|ending| name.ends_with(ending))
        || path
            .split('/')
            .any(|folder| SCRATCH_FOLDERS.contains(&folder))
}

impl Work {
    pub fn of(arguments: &str) -> Self {
        let json = serde_json::from_str(arguments).unwrap_or_else(|_| Value::from(arguments));
        if let Some(path) = field(&json, &PATH_KEYS) {
            return Self::of_editor(&path, &json);
        }
        let Some(line) = field(&json, &COMMAND_KEYS) else {
            let text = text_of(&json);
            let writes = patched_files(&text);
            return Self {
                text: if writes.is_empty() {
                    String::new()
                } else {
                    text
                },
                writes,
                ..Self::default()
            };
        };
        let commands = shell::commands(&line);
        let mut writes: Vec<Write> = commands.iter().flat_map(written_by).collect();
        writes.extend(opened_files(&line));
        writes.extend(patched_files(&line));
        Self {
            writes,
            is_in_background: json["run_in_background"] == true
                || commands.iter().any(|command| command.is_in_background),
            commands,
            text: line,
        }
    }

    fn of_editor(path: &str, json: &Value) -> Self {
        let whole = field(json, &CONTENT_KEYS);
        let is_whole = whole.is_some();
        let Some(text) = whole.or_else(|| field(json, &EDIT_KEYS)) else {
            return Self::default();
        };
        Self {
            writes: vec![Write::new(path, &text, is_whole)],
            text,
            ..Self::default()
        }
    }
}

fn field(json: &Value, keys: &[&str]) -> Option<String> {
    let mut values = keys.iter().filter_map(|key| json.get(key));
    values.find(|value| !value.is_null()).map(text_of)
}

/// All the strings in a value, a line each.
fn text_of(json: &Value) -> String {
    let texts: Vec<String> = match json {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(fields) => fields.values().map(text_of).collect(),
        _ => Vec::new(),
    };
    texts.join("\n")
}

fn written_by(command: &Command) -> Vec<Write> {
    let arguments = command.arguments();
    let text = format!("{}{}", arguments.join(" "), command.input);
    let mut writes = Vec::new();
    for redirection in &command.redirections {
        writes.push(Write::new(&redirection.path, &text, !redirection.appends));
    }
    let mut operands = arguments.iter().filter(|word| !word.starts_with('-'));
    let (path, is_whole) = match command.program() {
        "tee" => (operands.next(), !command.has_flag("-a")),
        "sed" if command.has_flag("-i") => (operands.next_back(), false),
        _ => (None, false),
    };
    let path = path.filter(|path| !path.starts_with("/dev/"));
    if let Some(path) = path {
        writes.push(Write::new(path, &text, is_whole));
    }
    writes
}

/// By a script inside the command. Whether it keeps any of the file is not known.
fn opened_files(line: &str) -> Vec<Write> {
    const MOST: usize = 16;
    let mut writes = Vec::new();
    for opened in OPENED.captures_iter(line).take(MOST) {
        let literal = opened.get(1).map(|path| path.as_str());
        let path = literal.or_else(|| value_of(opened.get(2)?.as_str(), line));
        if let Some(path) = path {
            writes.push(Write::new(path, line, false));
        }
    }
    writes
}

/// The string that a script first gives a variable.
fn value_of<'s>(variable: &str, script: &'s str) -> Option<&'s str> {
    script.lines().find_map(|line| {
        let value = line
            .trim()
            .strip_prefix(variable)?
            .trim_start()
            .strip_prefix('=')?;
        value
            .trim_start()
            .strip_prefix(['"', '\''])?
            .split(['"', '\''])
            .next()
    })
}

/// In the format of `apply_patch`.
fn patched_files(patch: &str) -> Vec<Write> {
    let mut writes = Vec::new();
    for section in patch.split("\n*** ") {
        let (heading, text) = section.split_once('\n').unwrap_or((section, ""));
        if let Some(path) = heading.strip_prefix("Add File: ") {
            writes.push(Write::new(path, text, true));
        } else if let Some(path) = heading.strip_prefix("Update File: ") {
            writes.push(Write::new(path, text, false));
        }
    }
    writes
}
