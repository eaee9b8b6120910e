//! What tools put before the lines of a file: numbers, diff marks, and the paths that grep gives.

use std::sync::LazyLock;

use regex::Regex;

use super::scan::{SPACES, head};

static GUTTER: LazyLock<Regex> = LazyLock::new(|| {
    let numbered = r"[ \t]*[0-9]+(?:→|\t| ?[:|│]|-|(?: +[+-])| )";
    let from_grep = r"[^ \t:]+[:-][0-9]+[:-]";
    let from_diff = r"[+>]|-(?: $|  |$)?";
    Regex::new(&format!("^(?:{numbered}|{from_grep}|{from_diff})")).expect("the pattern is valid")
});

/// A line without its gutter.
pub struct Line<'t> {
    /// Counts a diff's mark, since the lines around it have a space in its place.
    pub indent: usize,
    pub content: &'t str,
}

impl<'t> Line<'t> {
    pub fn of(line: &'t str) -> Self {
        let gutter = GUTTER
            .find(head(line, 200))
            .map_or("", |found| found.as_str());
        let content = line[gutter.len()..].trim_start_matches(SPACES);
        let is_diff_mark = gutter.starts_with(['+', '-', '>']);
        let skipped = if is_diff_mark { 0 } else { gutter.len() };
        Self {
            indent: line.len() - content.len() - skipped,
            content: content.trim_end(),
        }
    }
}

/// The lines after the one that `rest` is in, as long as they are indented further than `indent`.
pub fn block_below(rest: &str, indent: usize) -> impl Iterator<Item = Line<'_>> {
    let lines = rest.split('\n').skip(1).map(Line::of);
    lines.take_while(move |line| line.indent > indent && !line.content.is_empty())
}
