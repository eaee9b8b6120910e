//! A scratch project to run tracesite in, and builders for flat traces.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples");
pub const BINARY: &str = env!("CARGO_BIN_EXE_tracesite");
/// One dollar for a thousand uncached input tokens.
pub const PRICES: &str = "[prices.m]\ninput = 1000\ncache_read = 100\ncache_write = 1250\ncache_write_1h = 2000\noutput = 5000\n";

pub struct Project(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn ran(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran {
        code: output.status.code().unwrap_or(-1),
        out,
        err,
    }
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project with these files in `traces/`.
    pub fn with(files: &[(&str, String)]) -> Self {
        let project = Self::new();
        files
            .iter()
            .for_each(|(name, content)| project.write(&format!("traces/{name}"), content));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn copy_samples(&self, from: &str, to: &str) {
        files(&Path::new(SAMPLES).join(from))
            .iter()
            .for_each(|(name, bytes)| self.write(&format!("{to}/{name}"), bytes));
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("TRACESITE_CACHE", self.path("cache"))
            .env("HOME", self.0.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        ran(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.out
    }

    /// Runs a build, and returns its `summary.json`.
    #[track_caller]
    pub fn summary(&self, arguments: &str) -> Value {
        self.ok(arguments);
        serde_json::from_str(&self.read("site/summary.json")).unwrap()
    }

    #[track_caller]
    pub fn build(&self) -> Value {
        self.summary("build")
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(arguments)).unwrap()
    }

    /// The spans of the first run.
    pub fn spans(&self) -> Vec<Value> {
        self.json("show --json")["runs"][0]["spans"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Each span of the first run as its name, indented by its depth.
    pub fn outline(&self) -> Vec<String> {
        let mut depths = BTreeMap::new();
        let line = |span: &Value| {
            let depth = depths
                .get(&span["parent_span_id"].to_string())
                .map_or(0, |depth| depth + 1);
            depths.insert(span["span_id"].to_string(), depth);
            format!("{}{}", " ".repeat(depth), span["name"].as_str().unwrap())
        };
        self.spans().iter().map(line).collect()
    }

    pub fn site(&self) -> BTreeMap<String, Vec<u8>> {
        files(&self.path("site"))
    }

    /// Everything in a folder as one text, with the chunks decoded.
    pub fn all_text(&self, folder: &str) -> String {
        let decoded = |(name, bytes): (String, Vec<u8>)| {
            let mut text = String::from_utf8_lossy(&bytes).into_owned();
            if name.starts_with("data/") || name.starts_with("related/") {
                let packed = BASE64_STANDARD
                    .decode(text.split('"').nth(3).unwrap())
                    .unwrap();
                flate2::read::ZlibDecoder::new(&*packed)
                    .read_to_string(&mut text)
                    .unwrap();
            }
            name + &text
        };
        files(&self.path(folder)).into_iter().map(decoded).collect()
    }
}

pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| {
        path.strip_prefix(folder)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/")
    };
    entries
        .map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap()))
        .collect()
}

pub fn sample(name: &str) -> String {
    fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap()
}

pub fn zip(members: &[(&str, &[u8])], method: zip::CompressionMethod) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive
            .start_file(
                *name,
                zip::write::SimpleFileOptions::default().compression_method(method),
            )
            .unwrap();
        std::io::Write::write_all(&mut archive, bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// `base` with the fields of `more`, at any depth.
pub fn merged(mut base: Value, more: Value) -> Value {
    match more {
        Value::Object(fields) if base.is_object() => {
            fields
                .into_iter()
                .for_each(|(key, value)| base[&key] = merged(base[&key].take(), value));
            base
        }
        other => other,
    }
}

/// Asserts that `actual` has every field of `expected`, at any depth.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    assert_eq!(*actual, merged(actual.clone(), expected));
}

/// One field of each item of a list.
pub fn each(list: &Value, field: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].clone())
        .collect()
}

/// The input tokens, output tokens, model calls and failed model calls of these files.
#[track_caller]
pub fn counted(files: &[(&str, String)]) -> [u64; 4] {
    let summary = Project::with(files).build();
    assert_eq!(summary["problems"], json!([]));
    [
        "input_tokens",
        "output_tokens",
        "model_calls",
        "failed_model_calls",
    ]
    .map(|name| summary["totals"][name].as_u64().unwrap())
}

pub const EPOCH_MS: u64 = 1_796_000_000_000;

/// RFC 3339 for this many milliseconds into a test's time.
pub fn iso(ms: u64) -> String {
    jiff::Timestamp::from_millisecond((EPOCH_MS + ms) as i64)
        .unwrap()
        .to_string()
}

/// A flat span. The times are milliseconds.
pub fn span(id: &str, parent: &str, [start, end]: [u64; 2], attributes: Value) -> Value {
    let [start, end] = [start, end].map(|ms| (EPOCH_MS + ms) * 1_000_000);
    json!({"span_id": id, "parent_span_id": parent, "name": id, "start_time_unix_nano": start, "end_time_unix_nano": end, "attributes": attributes})
}

pub fn failed(span: Value) -> Value {
    merged(span, json!({"status": {"code": "ERROR"}}))
}

pub fn trace(id: &str, spans: &[Value]) -> String {
    json!({"trace_id": id, "spans": spans}).to_string() + "\n"
}

/// The attributes of a call to the model `m`.
pub fn chat(input: u64, output: u64) -> Value {
    json!({"gen_ai.operation.name": "chat", "gen_ai.request.model": "m", "gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": output})
}

pub fn cached_chat(input: u64, cached: u64) -> Value {
    merged(
        chat(input, 10),
        json!({"gen_ai.usage.cache_read.input_tokens": cached}),
    )
}

pub fn reply(text: &str) -> Value {
    merged(
        chat(100, 10),
        json!({"gen_ai.output.messages": json!([{"role": "assistant", "content": text}]).to_string()}),
    )
}

pub fn tool(name: &str, arguments: Value, result: &str) -> Value {
    json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.arguments": arguments.to_string(), "gen_ai.tool.call.result": result})
}

pub fn bash(command: &str, result: &str) -> Value {
    tool("bash", json!({"command": command}), result)
}

/// Attributes that make [`steps`] fail the step.
pub fn erring(attributes: Value, error: &str) -> Value {
    merged(attributes, json!({"error.type": error}))
}

/// A run with these steps, `s1`, `s2` and so on, a tenth of a second each, under a root with these attributes.
pub fn steps(id: &str, root: Value, steps: &[Value]) -> String {
    let step = |(number, attributes): (u64, &Value)| {
        let step = span(
            &format!("s{number}"),
            "root",
            [number * 100, number * 100 + 100],
            attributes.clone(),
        );
        if attributes["error.type"].is_null() {
            step
        } else {
            failed(step)
        }
    };
    let root = span("root", "", [0, steps.len() as u64 * 100 + 100], root);
    trace(
        id,
        &std::iter::once(root)
            .chain((1..).zip(steps).map(step))
            .collect::<Vec<_>>(),
    )
}

pub fn judged(task: &str, passed: bool) -> Value {
    json!({"task.id": task, "eval.passed": passed})
}
