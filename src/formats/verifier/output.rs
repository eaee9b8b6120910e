//! A test runner's output, as lines of plain text, and what is found in it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(\[[0-9;?]*[A-Za-z]|\][^\x07\n]*\x07)").expect("the pattern is valid")
});

pub struct TestResult<'t> {
    pub name: &'t str,
    pub passed: bool,
    pub message: String,
}

/// Without colours and a terminal's other commands.
pub fn plain(output: &str) -> Cow<'_, str> {
    ESCAPES.replace_all(output, "")
}
