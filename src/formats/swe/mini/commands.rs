//! Finds the command in an answer of release 1, and how it ended in the message after it.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use crate::formats::dialogue::Outcome;

const USUAL_PATTERN: &str = r"```bash\s*\n(.*?)\n```";
/// A log's own pattern is untrusted, and a larger one would be slow.
const LARGEST_PATTERN: usize = 1 << 18;

static USUAL: LazyLock<Option<Regex>> = LazyLock::new(|| compile(USUAL_PATTERN));

pub struct Commands(Option<Regex>);

fn compile(pattern: &str) -> Option<Regex> {
    let mut builder = RegexBuilder::new(pattern);
    builder.dot_matches_new_line(true);
    builder.size_limit(LARGEST_PATTERN).build().ok()
}

impl Commands {
    pub fn matching(pattern: &str) -> Self {
        if pattern.is_empty() || pattern == USUAL_PATTERN {
            return Self(USUAL.clone());
        }
        Self(compile(pattern).or_else(|| USUAL.clone()))
    }

    /// An answer with none or with several runs nothing.
    pub fn only_one_in<'t>(&self, answer: &'t str) -> Option<&'t str> {
        let mut matches = self.0.as_ref()?.captures_iter(answer);
        let first = matches.next()?;
        if matches.next().is_some() {
            return None;
        }
        Some(first.get(1).or(first.get(0))?.as_str().trim())
    }
}

pub fn outcome_of(observation: &str) -> Outcome {
    match return_code(observation) {
        Some(code) => Outcome::Exited(code),
        None if observation.contains("timed out and has been killed") => Outcome::Failed,
        None => Outcome::Unknown,
    }
}

fn return_code(observation: &str) -> Option<i32> {
    let rest = observation.trim_start().strip_prefix("<returncode>")?;
    let (code, _) = rest.split_once('<')?;
    code.parse().ok()
}
