//! A file as people really save it gives the same result as a clean one.

use std::collections::BTreeMap;
use std::io::Write;

use serde_json::{Value, json};

use crate::support::*;

/// Each sample that is text, by name.
fn texts() -> BTreeMap<String, String> {
    let text = |(name, bytes): (String, Vec<u8>)| {
        let bytes = if name.ends_with(".zstd") {
            zstd::decode_all(&*bytes).unwrap()
        } else {
            bytes
        };
        Some((
            name,
            String::from_utf8(bytes)
                .ok()
                .filter(|text| text.starts_with('{'))?,
        ))
    };
    files(format!("{SAMPLES}/formats").as_ref())
        .into_iter()
        .filter_map(text)
        .collect()
}

/// All that `show` says about the samples after each has been changed.
fn shown(change: impl Fn(&str) -> Vec<u8>) -> Value {
    let project = Project::new();
    texts()
        .iter()
        .for_each(|(name, text)| project.write(&format!("traces/{name}"), change(text)));
    project.json("show --json")
}

fn rewritten(write: impl Fn(Value) -> String) -> impl Fn(&str) -> Vec<u8> {
    move |text| {
        serde_json::Deserializer::from_str(text)
            .into_iter()
            .map(|record| write(record.unwrap()) + "\n")
            .collect::<String>()
            .into()
    }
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

fn with_keys_reversed(value: Value) -> String {
    match value {
        Value::Array(items) => format!(
            "[{}]",
            items
                .into_iter()
                .map(with_keys_reversed)
                .collect::<Vec<_>>()
                .join(",")
        ),
        Value::Object(fields) => format!(
            "{{{}}}",
            fields
                .into_iter()
                .rev()
                .map(|(key, value)| format!("{}:{}", json!(key), with_keys_reversed(value)))
                .collect::<Vec<_>>()
                .join(",")
        ),
        other => other.to_string(),
    }
}

#[test]
fn encodings_and_layouts_change_nothing() {
    let clean = shown(|text| text.into());
    assert_eq!(clean["runs"].as_array().unwrap().len(), 17);
    let utf16 = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder
            .write_all(text.as_bytes())
            .and_then(|()| encoder.finish())
            .unwrap()
    };
    let changed = [
        ("BOM", shown(|text| format!("\u{feff}{text}").into())),
        ("UTF-16", shown(utf16)),
        (
            "CRLF, blank lines",
            shown(|text| format!("\r\n{}", text.replace('\n', "\r\n \r\n")).into()),
        ),
        ("no last line break", shown(|text| text.trim_end().into())),
        (
            "indented, keys sorted",
            shown(rewritten(|record| format!("{record:#}"))),
        ),
        ("keys reversed", shown(rewritten(with_keys_reversed))),
        (
            "numbers as strings",
            shown(rewritten(|record| with_quoted_numbers(record).to_string())),
        ),
        (
            "an array",
            shown(|text| {
                serde_json::Deserializer::from_str(text)
                    .into_iter::<Value>()
                    .flatten()
                    .collect::<Value>()
                    .to_string()
                    .into()
            }),
        ),
        ("gzip", shown(gzip)),
        (
            "zstd",
            shown(|text| zstd::encode_all(text.as_bytes(), 1).unwrap()),
        ),
    ];
    for (name, changed) in changed {
        assert_eq!(
            changed["runs"]
                .as_array()
                .unwrap()
                .iter()
                .zip(clean["runs"].as_array().unwrap())
                .find(|(a, b)| a != b),
            None,
            "{name}"
        );
        assert_eq!(
            (&changed["totals"], &changed["problems"]),
            (&clean["totals"], &json!([])),
            "{name}"
        );
    }
}

#[test]
fn totals_survive_renaming_reordering_duplicating_and_zipping() {
    let samples = files(format!("{SAMPLES}/formats").as_ref());
    let totals = |place: &dyn Fn(&Project)| {
        let project = Project::new();
        place(&project);
        project.build()["totals"].clone()
    };
    let plain = totals(&|project| project.copy_samples("formats", "traces"));
    let renamed = |project: &Project| {
        samples
            .values()
            .rev()
            .enumerate()
            .for_each(|(n, bytes)| project.write(&format!("traces/日志 {n}.DATA"), bytes))
    };
    assert_eq!(totals(&renamed), plain);
    assert_eq!(
        totals(&|project| ["traces/a", "traces/b"]
            .iter()
            .for_each(|to| project.copy_samples("formats", to))),
        plain
    );
    let members: Vec<_> = samples
        .iter()
        .map(|(name, bytes)| (&**name, &**bytes))
        .collect();
    assert_eq!(
        totals(&|project| project.write(
            "traces/all.ZIP",
            zip(&members, zip::CompressionMethod::Deflated)
        )),
        plain
    );
}

#[test]
fn the_config_may_be_saved_any_way_and_a_typo_is_named() {
    let project = Project::with(&[("t.json", steps("t", json!({}), &[chat(1000, 0)]))]);
    let config = "\u{feff}\r\n  [prices.M]\r\n  output = 0\r\n  input = \"1000\"\r\n";
    for bytes in [
        config.as_bytes().to_vec(),
        config.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        project.write("tracesite.toml", bytes);
        assert_eq!(project.build()["totals"]["cost_usd"], 1.0);
    }
    project.write("tracesite.toml", "[prices.m]\ninput = 1\nouptut = 2");
    assert!(
        project
            .run("build")
            .err
            .starts_with("error: tracesite.toml: line 3: unknown field `ouptut`")
    );
}
