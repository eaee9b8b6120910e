//! Verdicts for logs that carry none: a CSV file, JSON Lines or JUnit XML.

mod columns;
mod rows;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use roxmltree::{Document, Node};
use serde_json::Value;

use super::json::Json;
use columns::{Columns, RUN, SCORE, TASK_ONLY, normalise};
pub use rows::{ResultRow, Results, verdict};

/// A spreadsheet picks one by locale.
const SEPARATORS: [u8; 4] = *b",;\t|";
/// People put titles above the header.
const LAST_HEADER_ROW: usize = 50;

pub fn parse(text: &str) -> Result<Results> {
    match text.trim_start().as_bytes() {
        [b'<', ..] => read_junit(text.trim_start()),
        [b'{' | b'[', ..] => read_json(text),
        _ => read_csv(text),
    }
}

fn read_csv(text: &str) -> Result<Results> {
    for separator in SEPARATORS {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let Some(columns) = find_header(&mut reader) else {
            continue;
        };

        let mut results = Results::default();
        for record in reader.records() {
            let record = record?;
            // Files that were joined repeat their header.
            if Columns::new(&record) == columns {
                continue;
            }
            let line = record.position().map_or(0, csv::Position::line);
            let cells: Vec<_> = record.iter().collect();
            results.add(line, &columns, &cells);
        }
        return Ok(results);
    }
    bail!("no header row names a `run` or `task` column and a `passed` or `score` column")
}

fn find_header(reader: &mut csv::Reader<&[u8]>) -> Option<Columns> {
    let records = reader.records().take(LAST_HEADER_ROW).flatten();
    records
        .map(|record| Columns::new(&record))
        .find(Columns::is_header)
}

fn read_json(text: &str) -> Result<Results> {
    let mut json = Json::new(text.as_bytes());
    let mut results = Results::default();
    json.walk_records(|json| {
        let line = json.line();
        let fields = json.owned::<BTreeMap<String, Value>>()?;
        let columns = Columns::new(fields.keys().map(String::as_str));
        let texts: Vec<String> = fields.values().map(cell_text).collect();
        let cells: Vec<&str> = texts.iter().map(String::as_str).collect();
        results.add(line, &columns, &cells);
        Ok(())
    });
    if results.rows.is_empty() {
        bail!("no record has a `run` or `task` field");
    }

    if let Some((line, cause)) = json.damage.first_bad {
        results.faults.push(format!("line {line}: {cause}"));
    }
    if let Some(line) = json.damage.torn_at {
        let fault = format!("line {line}: the record is cut short");
        results.faults.push(fault);
    }
    Ok(results)
}

fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn read_junit(text: &str) -> Result<Results> {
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
            results.rows.push(junit_row(node, line));
        }
    }
    Ok(results)
}

fn junit_row(case: Node, line: u64) -> ResultRow {
    let task = property(case, TASK_ONLY).or(case.attribute("name"));
    let passed = if has_child(case, "skipped") {
        None
    } else {
        Some(!has_child(case, "failure") && !has_child(case, "error"))
    };
    ResultRow {
        line,
        run: property(case, RUN).unwrap_or_default().into(),
        task: task.unwrap_or_default().into(),
        passed,
        score: property(case, SCORE).and_then(|score| score.parse().ok()),
    }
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
