//! JUnit XML: a row for each test case.

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

use super::columns::{RUN, SCORE, TASK_ONLY, normalise};
use super::rows::{ResultRow, Results, finite};

pub fn read(text: &str) -> Result<Results> {
    let document = Document::parse(text).context("invalid XML")?;
    let mut results = Results::default();

    // Lines are counted from case to case, since the library counts from the top each time.
    let mut line = 1;
    let mut counted_to = 0;
    for node in document.descendants() {
        if node.has_tag_name("testcase") {
            let start = node.range().start;
            line += text[counted_to..start].matches('\n').count() as u64;
            counted_to = start;
            results.rows.push(row(node, line));
        }
    }
    Ok(results)
}

fn row(case: Node, line: u64) -> ResultRow {
    let mut row = ResultRow {
        line,
        run: property(case, RUN).unwrap_or_default().into(),
        passed: verdict(case),
        score: property(case, SCORE).and_then(finite),
        case: case.attribute("name").unwrap_or_default().into(),
        message: Some(failure_message(case)),
        ..ResultRow::default()
    };
    match property(case, TASK_ONLY) {
        Some(task) => row.task = task.into(),
        None => {
            row.task = case.attribute("name").unwrap_or_default().into();
            row.class = case.attribute("classname").unwrap_or_default().into();
        }
    }
    row
}

fn verdict(case: Node) -> Option<bool> {
    if has_child(case, "failure") || has_child(case, "error") {
        return Some(false);
    }
    if has_child(case, "skipped") {
        return None;
    }
    Some(true)
}

/// The message of its first failure, and then the details, which often start with that again.
fn failure_message(case: Node) -> String {
    let mut children = case.children();
    let failure =
        children.find(|child| child.has_tag_name("failure") || child.has_tag_name("error"));
    let Some(failure) = failure else {
        return String::new();
    };
    let message = failure.attribute("message").unwrap_or_default().trim();
    let details = failure.text().unwrap_or_default().trim();
    if details.starts_with(message) {
        return details.to_owned();
    }
    format!("{message}\n{details}")
}

fn has_child(node: Node, tag: &str) -> bool {
    node.children().any(|child| child.has_tag_name(tag))
}

/// The value of the first `<property>` with one of these names.
fn property<'a>(case: Node<'a, '_>, names: &[&str]) -> Option<&'a str> {
    for node in case.descendants() {
        if node.has_tag_name("property")
            && let Some(name) = node.attribute("name")
            && names.contains(&normalise(name).as_str())
        {
            return node.attribute("value");
        }
    }
    None
}
