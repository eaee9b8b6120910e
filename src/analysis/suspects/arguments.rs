//! A tool call's arguments, in a form in which two calls that do the same thing are equal.

use std::collections::BTreeSet;

use serde_json::{Number, Value};

use super::excerpt::words;
use crate::hash::hash;
use crate::model::mask::mask;

/// Longer values are free text, which two right answers would word differently.
const LONGEST_VALUE_WORDS: usize = 5;

/// How long to wait, and what the model says that it is doing, are not part of what it does.
const IGNORED_PREFIXES: [&str; 6] = [
    "timeout",
    "description",
    "duration",
    "yield_time",
    "max_output",
    "justification",
];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Argument {
    pub name: String,
    /// Masked, and never empty.
    pub value: String,
}

impl Argument {
    fn is_command(&self) -> bool {
        matches!(&*self.name, "command" | "cmd" | "keystrokes")
    }

    fn is_free_text(&self) -> bool {
        let mut words = self.value.split_whitespace();
        !self.is_command() && words.nth(LONGEST_VALUE_WORDS).is_some()
    }
}

/// The leaves of the arguments' JSON by their names, so that the order of keys and items plays no
/// part.
pub struct Arguments {
    leaves: BTreeSet<Argument>,
    /// Equal for two calls of one tool with the same arguments.
    pub call_hash: u64,
    /// Equal also if they differ in free text, and so have the same effect.
    pub effect_hash: u64,
}

impl Arguments {
    pub fn parse(tool: &str, text: &str) -> Self {
        let json = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let mut leaves = BTreeSet::new();
        collect_leaves("", &json, &mut leaves);
        Self {
            call_hash: fingerprint(tool, leaves.iter()),
            effect_hash: fingerprint(tool, leaves.iter().filter(|leaf| !leaf.is_free_text())),
            leaves,
        }
    }

    /// The command line, if the tool is a shell.
    pub fn command(&self) -> Option<&str> {
        let command = self.leaves.iter().find(|leaf| leaf.is_command())?;
        Some(&command.value)
    }

    /// The arguments that are not free text.
    pub fn values(&self) -> impl Iterator<Item = &Argument> {
        self.leaves.iter().filter(|leaf| !leaf.is_free_text())
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        self.leaves.iter().flat_map(|leaf| words(&leaf.value))
    }

    pub fn count_shared(&self, other: &Self) -> usize {
        self.leaves.intersection(&other.leaves).count()
    }

    /// The values that the other call does not have, as `name=value`.
    pub fn values_not_in(&self, other: &Self) -> Vec<String> {
        self.values()
            .filter(|leaf| !other.leaves.contains(leaf))
            .map(|leaf| format!("{}={}", leaf.name, leaf.value))
            .collect()
    }
}

fn fingerprint<'a>(tool: &str, leaves: impl Iterator<Item = &'a Argument>) -> u64 {
    let pairs: Vec<_> = leaves.map(|leaf| (&leaf.name, &leaf.value)).collect();
    hash((tool, pairs))
}

/// The parser has already refused JSON that is nested too deeply to recurse over.
fn collect_leaves(name: &str, json: &Value, leaves: &mut BTreeSet<Argument>) {
    match json {
        Value::Object(fields) => {
            for (name, field) in fields {
                collect_leaves(name, field, leaves);
            }
        }
        // The order of a command's words does matter.
        Value::Array(items) if matches!(name, "command" | "cmd") => {
            let words: Vec<&str> = items.iter().filter_map(Value::as_str).collect();
            add_leaf(name, words.join(" "), leaves);
        }
        Value::Array(items) => {
            for item in items {
                collect_leaves(name, item, leaves);
            }
        }
        Value::String(text) => add_leaf(name, mask(text.trim()).into_owned(), leaves),
        Value::Number(number) => add_leaf(name, spell(number), leaves),
        Value::Bool(flag) => add_leaf(name, flag.to_string(), leaves),
        Value::Null => {}
    }
}

fn add_leaf(name: &str, value: String, leaves: &mut BTreeSet<Argument>) {
    let is_ignored = IGNORED_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix));
    if !value.is_empty() && !is_ignored {
        let name = name.to_owned();
        leaves.insert(Argument { name, value });
    }
}

/// So that `2.0` equals `2`.
fn spell(number: &Number) -> String {
    match number.as_i64() {
        Some(whole) => whole.to_string(),
        None => number.as_f64().unwrap_or(0.0).to_string(),
    }
}
