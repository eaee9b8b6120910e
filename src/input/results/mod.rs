//! Verdicts for logs that carry none: a CSV file, JSON Lines or JUnit XML.

mod columns;
pub mod files;
mod junit;
mod rows;

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail};
use serde_json::Value;

use super::json::Json;
use columns::Columns;
pub use rows::{ResultRow, Results, verdict};

/// A spreadsheet picks one by locale.
const SEPARATORS: [u8; 4] = *b",;\t|";
/// People put titles above the header.
const LAST_HEADER_ROW: usize = 50;

/// Why a file that is not broken is still no list of verdicts.
#[derive(Debug)]
pub struct NotResults(&'static str);

impl fmt::Display for NotResults {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

pub fn parse(text: &str) -> Result<Results> {
    match text.trim_start().as_bytes() {
        [0, ..] => bail!("it starts with NUL bytes"),
        [b'<', ..] => junit::read(text.trim_start()),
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
    bail!(NotResults(
        "no header row names a `run` or `task` column and a `passed` or `score` column"
    ))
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
        bail!(NotResults("no record has a `run` or `task` field"));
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
