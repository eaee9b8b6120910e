//! Verdicts for logs that carry none: a CSV file, JSON Lines or JUnit XML.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::json::Json;

/// Column names, compared without letter case or punctuation. Earlier names win.
const RUN: &[&str] = &[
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
const TASK: &[&str] = &[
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
const VERDICT: &[&str] = &[
    "passed",
    "evalpassed",
    "pass",
    "success",
    "resolved",
    "correct",
    "verdict",
    "result",
    "outcome",
    "status",
];
const SCORE: &[&str] = &["score", "reward"];

#[derive(Debug, Default)]
pub struct ResultRow {
    pub line: u64,
    /// A run's id, or its file.
    pub run: String,
    pub task: String,
    pub passed: Option<bool>,
    pub score: Option<f64>,
}

/// The rows of a results file, and a message for each one that could not be read.
#[derive(Default)]
pub struct Results {
    pub rows: Vec<ResultRow>,
    pub faults: Vec<String>,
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

pub fn parse(text: &str) -> Result<Results> {
    match text.trim_start().as_bytes() {
        [b'<', ..] => junit(text.trim_start()),
        [b'{' | b'[', ..] => json_lines(text),
        _ => csv(text),
    }
}

fn normal(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

fn is_header(names: &[String]) -> bool {
    let has = |known: &[&str]| names.iter().any(|name| known.contains(&name.as_str()));
    (has(RUN) || has(TASK)) && (has(VERDICT) || has(SCORE) || has(RUN) && has(TASK))
}

impl Results {
    fn add(&mut self, line: u64, names: &[String], cells: &[&str]) {
        let cell = |known: &[&str]| {
            let column = known
                .iter()
                .find_map(|known| names.iter().position(|name| name == known));
            column
                .and_then(|column| cells.get(column))
                .map_or("", |cell| cell.trim())
        };
        let is_blank = |cell: &str| {
            [
                "", "null", "na", "nan", "none", "skipped", "skip", "unscored",
            ]
            .contains(&&*normal(cell))
        };
        let number = |cell: &str| match cell.replace(',', ".").strip_suffix('%') {
            Some(percent) => percent
                .trim()
                .parse::<f64>()
                .ok()
                .map(|percent| percent / 100.0),
            None => cell
                .replace(',', ".")
                .parse()
                .ok()
                .filter(|score: &f64| score.is_finite()),
        };
        let (said, scored) = (cell(VERDICT), cell(SCORE));
        let (passed, score) = (
            verdict(said),
            number(scored).or_else(|| number(said).filter(|_| verdict(said).is_none())),
        );
        if let Some(unread) = [said, scored]
            .iter()
            .find(|cell| !is_blank(cell) && passed.is_none() && score.is_none())
        {
            self.faults.push(format!(
                "line {line}: `{unread}` is not a verdict; write pass or fail"
            ));
        }
        let row = ResultRow {
            line,
            run: cell(RUN).into(),
            task: cell(TASK).into(),
            passed,
            score,
        };
        if !row.run.is_empty() || !row.task.is_empty() {
            self.rows.push(row);
        }
    }
}

/// A spreadsheet picks the separator by locale, and people put titles above the header.
fn csv(text: &str) -> Result<Results> {
    for separator in *b",;\t|" {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut records = reader.records();
        let mut headers = records
            .by_ref()
            .take(50)
            .flatten()
            .map(|record| record.iter().map(normal).collect::<Vec<_>>());
        let Some(names) = headers.find(|names| is_header(names)) else {
            continue;
        };
        let mut results = Results::default();
        for record in records {
            let record = record?;
            if !record.iter().map(normal).eq(names.iter().cloned()) {
                results.add(
                    record.position().map_or(0, csv::Position::line),
                    &names,
                    &record.iter().collect::<Vec<_>>(),
                );
            }
        }
        return Ok(results);
    }
    bail!("no header row names a `run` or `task` column and a `passed` or `score` column")
}

fn json_lines(text: &str) -> Result<Results> {
    let (mut json, mut results) = (Json::new(text.as_bytes()), Results::default());
    json.walk_records(|json| {
        let (line, fields) = (json.line(), json.owned::<BTreeMap<String, Value>>()?);
        let names: Vec<_> = fields.keys().map(|name| normal(name)).collect();
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let cells: Vec<_> = fields
            .values()
            .map(|value| {
                if value.is_null() {
                    String::new()
                } else {
                    plain(value)
                }
            })
            .collect();
        results.add(
            line,
            &names,
            &cells.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        Ok(())
    });
    results.faults.extend(
        json.damage
            .first_bad
            .map(|(line, cause)| format!("line {line}: {cause}")),
    );
    results.faults.extend(
        json.damage
            .torn_at
            .map(|line| format!("line {line}: the record is cut short")),
    );
    if results.rows.is_empty() {
        bail!("no record has a `run` or `task` field");
    }
    Ok(results)
}

fn junit(text: &str) -> Result<Results> {
    let document = roxmltree::Document::parse(text).context("invalid XML")?;
    let (mut line, mut counted) = (1, 0);
    let read_case = |case: roxmltree::Node| {
        line += text[counted..case.range().start].matches('\n').count() as u64;
        counted = case.range().start;
        let has = |tag| case.children().any(|child| child.has_tag_name(tag));
        let property = |known: &[&str]| {
            let is_named = |node: &roxmltree::Node| {
                node.attribute("name")
                    .is_some_and(|n| known.contains(&&*normal(n)))
            };
            case.descendants()
                .filter(|node| node.has_tag_name("property"))
                .find(is_named)?
                .attribute("value")
        };
        ResultRow {
            line,
            run: property(RUN).unwrap_or_default().into(),
            task: property(&TASK[..3])
                .or(case.attribute("name"))
                .unwrap_or_default()
                .into(),
            passed: (!has("skipped")).then(|| !has("failure") && !has("error")),
            score: property(SCORE).and_then(|score| score.parse().ok()),
        }
    };
    let rows = document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
        .map(read_case)
        .collect();
    Ok(Results {
        rows,
        faults: Vec::new(),
    })
}
