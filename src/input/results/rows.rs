//! What a row of results says, in the words that people and programs write them in.

use super::columns::{Columns, RUN, SCORE, STATUS, TASK, VERDICT, normalise};

/// Ways to say that a run has no verdict.
const BLANKS: &[&str] = &[
    "", "null", "na", "nan", "none", "skipped", "skip", "unscored",
];

#[derive(Debug, Default)]
pub struct ResultRow {
    pub line: u64,
    /// A run's id, or its file.
    pub run: String,
    pub task: String,
    /// Of a JUnit test case, whose name alone may not be unique.
    pub class: String,
    pub passed: Option<bool>,
    pub score: Option<f64>,
    /// A test case's own name, whatever task it is of.
    pub case: String,
    /// What a test case said, which is empty if it passed. Other rows are no checks.
    pub message: Option<String>,
}

impl ResultRow {
    /// What it calls the run that it is about.
    pub fn subject(&self) -> &str {
        if self.run.is_empty() {
            &self.task
        } else {
            &self.run
        }
    }

    pub fn task_in_class(&self) -> String {
        format!("{}.{}", self.class, self.task)
    }

    /// The `refund` of a test case that is called `test_task[refund]`.
    pub fn parameter(&self) -> Option<&str> {
        let (_, parameter) = self.subject().strip_suffix(']')?.split_once('[')?;
        Some(parameter)
    }
}

/// The rows of a results file, and a message for each one that could not be read.
#[derive(Default)]
pub struct Results {
    pub rows: Vec<ResultRow>,
    pub faults: Vec<String>,
}

impl Results {
    pub(super) fn add(&mut self, line: u64, columns: &Columns, cells: &[&str]) {
        let score_cell = columns.cell(SCORE, cells);
        let mut score = number(score_cell);
        let verdict_cell = deciding_cell(columns, cells, score.is_some());
        let passed = verdict(verdict_cell);
        // A column such as `result` may hold scores.
        if passed.is_none() && score.is_none() {
            score = number(verdict_cell);
        }

        if passed.is_none()
            && score.is_none()
            && let Some(unread) = [verdict_cell, score_cell]
                .iter()
                .find(|cell| !is_blank(cell))
        {
            let fault = format!("line {line}: `{unread}` is not a verdict; write pass or fail");
            self.faults.push(fault);
        }

        let run = columns.cell(RUN, cells);
        let task = columns.cell(TASK, cells);
        if run.is_empty() && task.is_empty() {
            return;
        }
        self.rows.push(ResultRow {
            line,
            run: run.into(),
            task: task.into(),
            passed,
            score,
            ..ResultRow::default()
        });
    }
}

/// Of several verdicts, any failure stands. A fine status gives way to them, and to a score.
fn deciding_cell<'c>(columns: &Columns, cells: &[&'c str], has_score: bool) -> &'c str {
    let verdicts = columns.cells(VERDICT, cells).filter(|cell| !is_blank(cell));
    if let Some(worst) = verdicts.min_by_key(|cell| (verdict(cell).is_none(), verdict(cell))) {
        return worst;
    }
    let status = columns.cell(STATUS, cells);
    if has_score && ["ok", "success"].contains(&normalise(status).as_str()) {
        return "";
    }
    status
}

/// A verdict as people and programs spell it.
pub fn verdict(word: &str) -> Option<bool> {
    match word.trim().to_lowercase().as_str() {
        "true" | "t" | "1" | "1.0" | "1,0" | "yes" | "y" | "pass" | "passed" | "success" | "ok"
        | "correct" | "c" | "resolved" | "wahr" | "vrai" | "verdadero" | "✓" | "✅" | "通过"
        | "是" => Some(true),
        "false" | "f" | "0" | "0.0" | "0,0" | "no" | "n" | "fail" | "failed" | "failure"
        | "error" | "incorrect" | "i" | "unresolved" | "timeout" | "falsch" | "faux" | "falso"
        | "✗" | "❌" | "失败" | "否" => Some(false),
        _ => None,
    }
}

/// `0.5`, `0,5` or `50%`.
fn number(cell: &str) -> Option<f64> {
    let cell = cell.replace(',', ".");
    if let Some(percent) = cell.strip_suffix('%') {
        return Some(finite(percent.trim())? / 100.0);
    }
    finite(&cell)
}

pub(super) fn finite(text: &str) -> Option<f64> {
    let number: f64 = text.parse().ok()?;
    number.is_finite().then_some(number)
}

fn is_blank(cell: &str) -> bool {
    verdict(cell).is_none() && BLANKS.contains(&normalise(cell).as_str())
}
