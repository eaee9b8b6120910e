//! What each call of a run did, in a form that can be compared across runs.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::archive::Texts;
use crate::model::signature::{mask, without_folder};
use crate::model::{Kind, Role, Run, Span, hash};
use crate::redact::{Content, shorten};

/// A call changes state unless its name or command starts with one of these.
const READING_VERBS: &[&str] = &[
    "get",
    "list",
    "read",
    "search",
    "find",
    "view",
    "show",
    "fetch",
    "query",
    "lookup",
    "look",
    "check",
    "describe",
    "inspect",
    "browse",
    "retrieve",
    "load",
    "count",
    "calculate",
    "compute",
    "think",
    "plan",
    "todo",
    "wait",
    "sleep",
    "screenshot",
    "snapshot",
    "scroll",
    "navigate",
    "open",
    "grep",
    "glob",
    "rg",
    "ls",
    "cat",
    "head",
    "tail",
    "wc",
    "pwd",
    "echo",
    "which",
    "tree",
    "stat",
    "diff",
    "status",
    "log",
    "blame",
    "cd",
    "nl",
    "file",
    "du",
    "df",
    "ps",
    "env",
    "sort",
    "jq",
    "test",
    "pytest",
    "lint",
];
/// A name with one of these changes state even if it has a reading verb too.
const WRITING_VERBS: &[&str] = &[
    "set", "update", "create", "delete", "remove", "add", "write", "edit", "send", "post", "put",
    "save", "append", "move", "share", "replace", "upload", "submit",
];
/// Longer values are free text, which two right answers would word differently.
const LONGEST_VALUE_WORDS: usize = 5;

/// A model call or a tool call.
pub struct Act {
    pub span: Span,
    pub recovered: bool,
    /// The tool, and for a shell the program.
    pub verb: String,
    /// Each argument's name and value: masked, sorted, and without empty ones.
    pub arguments: BTreeSet<(String, String)>,
    pub changes_state: bool,
    /// A tool's result, or a model's reply.
    pub output: String,
    /// What the user had just said.
    pub asked: String,
}

pub struct Transcript(pub Vec<Act>, pub Content);

impl Transcript {
    pub fn of(run: &Run, texts: &mut Texts) -> anyhow::Result<Self> {
        let mut text = |span: &Span, role| {
            let text = texts.get(span, role)?;
            anyhow::Ok(without_folder(shorten(&text, 32_000).as_ref(), &run.folder).into_owned())
        };
        let (mut acts, mut asked) = (Vec::new(), String::new());
        for (span, node) in run
            .spans
            .iter()
            .zip(&run.nodes)
            .filter(|(span, _)| !span.aside)
        {
            asked.push_str(&text(span, Role::User)?);
            if span.is_call() {
                let is_tool = span.kind == Kind::Tool;
                let arguments = if is_tool {
                    flatten(&text(span, Role::Arguments)?)
                } else {
                    BTreeSet::new()
                };
                let command = arguments
                    .iter()
                    .find(|(name, _)| matches!(&**name, "command" | "cmd" | "keystrokes"))
                    .map(|(_, line)| &**line);
                acts.push(Act {
                    span: span.clone(),
                    recovered: node.recovered,
                    verb: command
                        .map_or_else(|| span.label.to_string(), |line| program(line).to_owned()),
                    changes_state: is_tool
                        && command.map_or_else(
                            || !is_reading_name(&span.label),
                            |line| !is_reading_command(line),
                        ),
                    arguments,
                    output: mask(&text(
                        span,
                        if is_tool {
                            Role::Result
                        } else {
                            Role::Assistant
                        },
                    )?)
                    .into_owned(),
                    asked: std::mem::take(&mut asked),
                });
            }
        }
        Ok(Self(acts, run.content))
    }

    pub fn tools(&self) -> impl DoubleEndedIterator<Item = (usize, &Act)> {
        self.0
            .iter()
            .enumerate()
            .filter(|(_, act)| act.span.kind == Kind::Tool)
    }
}

impl Act {
    /// Equal for two calls of one tool with the same arguments.
    pub fn call(&self) -> u64 {
        hash((&self.span.label, self.arguments.iter().collect::<Vec<_>>()))
    }

    /// The arguments that are not free text.
    pub fn values(&self) -> impl Iterator<Item = &(String, String)> {
        let is_command = |name: &str| matches!(name, "command" | "cmd" | "keystrokes");
        self.arguments.iter().filter(move |(name, value)| {
            is_command(name) || value.split_whitespace().nth(LONGEST_VALUE_WORDS).is_none()
        })
    }

    /// Equal for two calls that have the same effect.
    pub fn effect(&self) -> u64 {
        hash((&self.span.label, self.values().collect::<Vec<_>>()))
    }
}

/// The leaves of a JSON value by their names, so that the order of keys and items plays no part.
fn flatten(arguments: &str) -> BTreeSet<(String, String)> {
    let (mut leaves, whole) = (
        BTreeSet::new(),
        serde_json::from_str(arguments).unwrap_or_else(|_| Value::from(arguments)),
    );
    let mut open = vec![("", &whole)];
    while let Some((name, value)) = open.pop() {
        let text = match value {
            Value::Object(fields) => {
                open.extend(fields.iter().map(|(name, value)| (&**name, value)));
                continue;
            }
            Value::Array(items) if !matches!(name, "command" | "cmd") => {
                open.extend(items.iter().map(|item| (name, item)));
                continue;
            }
            Value::Array(words) => words
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(" "),
            Value::String(text) => mask(text.trim()).into_owned(),
            Value::Number(number) => number.as_i64().map_or_else(
                || number.as_f64().unwrap_or(0.0).to_string(),
                |whole| whole.to_string(),
            ),
            Value::Bool(value) => value.to_string(),
            Value::Null => continue,
        };
        // How long to wait, and what the model says that it is doing, are not part of what it does.
        let is_aside = [
            "timeout",
            "description",
            "duration",
            "yield_time",
            "max_output",
            "justification",
        ]
        .iter()
        .any(|aside| name.starts_with(aside));
        leaves.extend((!text.is_empty() && !is_aside).then(|| (name.to_owned(), text)));
    }
    leaves
}

/// The words of a text, in lower case. A number keeps its decimal point.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let pieces = text
        .split(|c: char| !(c.is_alphanumeric() || "._@".contains(c)))
        .map(|word| word.trim_matches('.'));
    pieces
        .filter(|word| !word.is_empty())
        .map(|word| match word.parse::<f64>() {
            Ok(number) if word.contains('.') => number.to_string(),
            _ => word.to_lowercase(),
        })
}

fn is_reading_name(tool: &str) -> bool {
    let tool = tool.rsplit("__").next().unwrap_or(tool);
    let spaced: String = tool
        .chars()
        .flat_map(|c| {
            [
                c.is_uppercase().then_some(' '),
                Some(c.to_ascii_lowercase()),
            ]
        })
        .flatten()
        .collect();
    let words: Vec<_> = spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(2)
        .collect();
    // The verb may follow a namespace, as in `browser_screenshot`.
    let verb = words
        .iter()
        .find(|word| READING_VERBS.contains(word) || WRITING_VERBS.contains(word));
    verb.is_some_and(|verb| READING_VERBS.contains(verb) && (*verb != "file" || words.len() == 1))
}

fn commands(line: &str) -> impl Iterator<Item = Vec<&str>> {
    let parts = line
        .split(['|', ';', '\n'])
        .flat_map(|part| part.split("&&"));
    parts
        .map(|part| {
            part.split_whitespace()
                .skip_while(|word| word.contains('=') || *word == "sudo")
                .collect::<Vec<_>>()
        })
        .filter(|words| !words.is_empty())
}

fn program(line: &str) -> &str {
    commands(line)
        .map(|words| words[0])
        .find(|&program| program != "cd")
        .unwrap_or("cd")
}

fn is_reading_command(line: &str) -> bool {
    let writes_file = line
        .replace("2>&1", "")
        .replace("2>/dev/null", "")
        .contains('>');
    let only_reads = |words: Vec<&str>| match words[0].rsplit('/').next().unwrap_or_default() {
        "sed" => !words.iter().any(|word| word.starts_with("-i")),
        "curl" => !words.iter().any(|word| {
            ["-X", "-d", "--data", "-F", "-o", "-T"]
                .iter()
                .any(|flag| word.starts_with(flag))
        }),
        // The verb may be a subcommand, as in `git status` or `python -m pytest`.
        "git" | "cargo" | "npm" | "go" | "docker" | "kubectl" | "pip" | "make" | "python"
        | "python3" | "uv" | "gh" => words[1..]
            .iter()
            .find(|word| !word.starts_with('-') && **word != "run")
            .is_some_and(|verb| READING_VERBS.contains(verb)),
        program => READING_VERBS.contains(&program),
    };
    !writes_file && commands(line).all(only_reads)
}
