//! The names that people give to the columns of a results file.
//!
//! They are compared without letter case or punctuation. Of several in one file, the one that is
//! listed first is read, but every verdict is.

pub const RUN: &[&str] = &[
    "run",
    "runid",
    "sessionid",
    "session",
    "traceid",
    "trace",
    "threadid",
    "file",
    "log",
    "path",
];
pub const TASK: &[&str] = &[
    "task",
    "taskid",
    "taskname",
    "instanceid",
    "sampleid",
    "test",
    "testcase",
    "case",
    "name",
    "id",
];
/// Those that can mean nothing else.
pub const TASK_ONLY: &[&str] = &["task", "taskid", "taskname"];
pub const VERDICT: &[&str] = &[
    "passed",
    "evalpassed",
    "pass",
    "success",
    "resolved",
    "correct",
    "verdict",
];
/// These may only say whether the run came to its end.
pub const STATUS: &[&str] = &["result", "outcome", "status"];
pub const SCORE: &[&str] = &["score", "reward"];

/// Keeps only letters and digits, in lower case.
pub fn normalise(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

/// The normalised names of a row's cells.
#[derive(PartialEq)]
pub struct Columns(Vec<String>);

impl Columns {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(normalise).collect())
    }

    /// Whether the rows below these names would say something about a run or a task.
    pub fn is_header(&self) -> bool {
        let has_run = self.position(RUN).is_some();
        let has_task = self.position(TASK).is_some();
        let has_result = [VERDICT, STATUS, SCORE]
            .iter()
            .any(|names| self.position(names).is_some());
        if has_result {
            has_run || has_task
        } else {
            has_run && has_task
        }
    }

    /// The cell under one of these names. Empty if there is none.
    pub fn cell<'a>(&self, names: &[&str], cells: &[&'a str]) -> &'a str {
        match self.position(names) {
            Some(column) if column < cells.len() => cells[column].trim(),
            _ => "",
        }
    }

    /// The cells under any of these names.
    pub fn cells<'a>(&self, names: &[&str], cells: &[&'a str]) -> impl Iterator<Item = &'a str> {
        let named = self
            .0
            .iter()
            .zip(cells)
            .filter(|(column, _)| names.contains(&column.as_str()));
        named.map(|(_, cell)| cell.trim())
    }

    fn position(&self, names: &[&str]) -> Option<usize> {
        names
            .iter()
            .find_map(|name| self.0.iter().position(|column| column == name))
    }
}
