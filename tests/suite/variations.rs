//! A file as people really save it gives the same result as a clean one.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Deserializer, Value, json};

use crate::support::*;

/// All that `show` says about the JSON samples after each has been changed.
fn shown<T: AsRef<[u8]>>(change: impl Fn(&str) -> T) -> Value {
    let project = Project::new();
    for (name, mut bytes) in format_samples() {
        if name.ends_with(".zstd") {
            bytes = zstd::decode_all(bytes.as_slice()).unwrap();
        }
        if let Ok(text) = String::from_utf8(bytes)
            && text.starts_with('{')
        {
            project.write(&format!("traces/{name}"), change(&text));
        }
    }
    project.json("show --json")
}

fn with_quoted_numbers(value: Value) -> Value {
    match value {
        Value::Number(number) => number.to_string().into(),
        Value::Array(items) => items.into_iter().map(with_quoted_numbers).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key, with_quoted_numbers(value)))
            .collect(),
        other => other,
    }
}

fn records(text: &str) -> Vec<Value> {
    let records = Deserializer::from_str(text).into_iter();
    records.map(Result::unwrap).collect()
}

/// The same after each record has been parsed, and written in another way.
fn shown_rewritten(write: impl Fn(Value) -> String) -> Value {
    shown(|text| {
        let lines = records(text).into_iter().map(|record| write(record) + "\n");
        lines.collect::<String>()
    })
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn with_keys_reversed(value: Value) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.into_iter().map(with_keys_reversed).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(fields) => {
            let mut pairs = Vec::new();
            for (key, value) in fields.into_iter().rev() {
                pairs.push(format!("{}:{}", json!(key), with_keys_reversed(value)));
            }
            format!("{{{}}}", pairs.join(","))
        }
        other => other.to_string(),
    }
}

#[test]
fn encodings_and_layouts_change_nothing() {
    let clean = shown(str::to_owned);
    let clean_runs = clean["runs"].as_array().unwrap();
    assert_eq!(clean_runs.len(), 31);

    let variations = [
        ("BOM", shown(|text| format!("\u{feff}{text}"))),
        ("UTF-16", shown(|text| utf16(&format!("\u{feff}{text}")))),
        (
            "CRLF, blank lines",
            shown(|text| format!("\r\n{}", text.replace('\n', "\r\n \r\n"))),
        ),
        (
            "no last line break",
            shown(|text| text.trim_end().to_owned()),
        ),
        (
            "indented, keys sorted",
            shown_rewritten(|record| format!("{record:#}")),
        ),
        ("keys reversed", shown_rewritten(with_keys_reversed)),
        (
            "numbers as strings",
            shown_rewritten(|record| with_quoted_numbers(record).to_string()),
        ),
        ("an array", shown(|text| json!(records(text)).to_string())),
        ("gzip", shown(gzip)),
        ("zstd", shown(|text| zstd(text))),
    ];
    for (name, changed) in variations {
        let runs = changed["runs"].as_array().unwrap();
        for (run, clean_run) in runs.iter().zip(clean_runs) {
            assert_eq!(run, clean_run, "{name}");
        }
        assert_eq!(changed["totals"], clean["totals"], "{name}");
        assert_eq!(changed["problems"], json!([]), "{name}");
    }
}

#[test]
fn totals_survive_renaming_reordering_duplicating_and_zipping() {
    let plain = Project::new();
    plain.copy_samples("formats", "traces");
    let totals = &plain.build()["totals"];

    let samples = format_samples();
    let renamed = Project::new();
    for (n, (name, bytes)) in samples.iter().rev().enumerate() {
        // The files of a conversation's folder are tied together by their names.
        if name.starts_with("openhands/") {
            renamed.write(&format!("traces/{name}"), bytes);
        } else {
            renamed.write(&format!("traces/日志 {n}.DATA"), bytes);
        }
    }
    assert_eq!(&renamed.build()["totals"], totals);

    let duplicated = Project::new();
    duplicated.copy_samples("formats", "traces/a");
    duplicated.copy_samples("formats", "traces/b");
    assert_eq!(&duplicated.build()["totals"], totals);

    let members: Vec<_> = samples
        .iter()
        .map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
        .collect();
    let zipped = Project::with_file("all.ZIP", zip(&members, zip::CompressionMethod::Deflated));
    assert_eq!(&zipped.build()["totals"], totals);
}

#[test]
fn the_config_may_be_saved_any_way_and_a_typo_is_named() {
    let project = Project::with_file("t.json", steps("t", json!({}), &[chat(1000, 0)]));
    let config = "\u{feff}\r\n  [prices.M]\r\n  output = 0\r\n  input = \"1000\"\r\n";
    for bytes in [config.as_bytes(), &utf16(config)] {
        project.write("tracesite.toml", bytes);
        assert_eq!(project.build()["totals"]["cost_usd"], 1.0);
    }

    project.write("tracesite.toml", "[prices.m]\ninput = 1\nouptut = 2");
    let error = project.run("build").err;
    assert!(error.starts_with("error: tracesite.toml: line 3: unknown field `ouptut`"));
}
