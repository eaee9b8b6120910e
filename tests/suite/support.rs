//! A scratch project to run tracesite in, and builders for flat traces.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples");
pub const BINARY: &str = env!("CARGO_BIN_EXE_tracesite");
/// One dollar for a thousand uncached input tokens.
pub const PRICES: &str = "\
[prices.m]
input = 1000
cache_read = 100
cache_write = 1250
cache_write_1h = 2000
output = 5000
";

/// These would lead `--local` out of a project's home folder.
const AGENT_VARIABLES: [&str; 9] = [
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "DSH_HOME",
    "GEMINI_CLI_HOME",
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
];

pub struct Project(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn ran(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    Ran {
        code: output.status.code().unwrap_or(-1),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

#[track_caller]
pub fn assert_succeeds(command: &mut Command) {
    let ran = ran(command);
    assert_eq!(ran.code, 0, "{ran:?}");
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
        for (name, content) in files {
            project.write(&format!("traces/{name}"), content);
        }
        project
    }

    /// A project with one file in `traces/`.
    pub fn with_file(name: &str, content: impl AsRef<[u8]>) -> Self {
        let project = Self::new();
        project.write(&format!("traces/{name}"), content);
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
        for (name, bytes) in files(&Path::new(SAMPLES).join(from)) {
            self.write(&format!("{to}/{name}"), bytes);
        }
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("TRACESITE_CACHE", self.path("cache"))
            .env("HOME", self.0.path())
            .env("USERPROFILE", self.0.path())
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        for variable in AGENT_VARIABLES {
            command.env_remove(variable);
        }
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
        let shown = self.json("show --json");
        shown["runs"][0]["spans"].as_array().unwrap().clone()
    }

    /// Each span of the first run as its name, indented by its depth.
    pub fn outline(&self) -> Vec<String> {
        let mut depths = BTreeMap::new();
        let mut outline = Vec::new();
        for span in self.spans() {
            let depth = match depths.get(&span["parent_span_id"].to_string()) {
                Some(parent_depth) => parent_depth + 1,
                None => 0,
            };
            depths.insert(span["span_id"].to_string(), depth);
            outline.push(" ".repeat(depth) + span["name"].as_str().unwrap());
        }
        outline
    }

    pub fn site(&self) -> BTreeMap<String, Vec<u8>> {
        files(&self.path("site"))
    }

    /// Everything in a folder as one text, with the chunks decoded.
    pub fn all_text(&self, folder: &str) -> String {
        let mut all = String::new();
        for (name, bytes) in files(&self.path(folder)) {
            all.push_str(&name);
            all.push_str(&decoded(&name, &bytes));
        }
        all
    }
}

/// The text of a site's file, with what is packed in it.
pub fn decoded(name: &str, bytes: &[u8]) -> String {
    if name.starts_with("archive/") {
        return String::from_utf8(zstd::decode_all(bytes).unwrap()).unwrap();
    }
    let text = String::from_utf8_lossy(bytes);
    if name.starts_with("data/") || name.starts_with("related/") {
        let (_, packed) = text.split_once(",\"").unwrap();
        return format!("{text}{}", unpack(packed));
    }
    // A long page has its data packed as a chunk is.
    if let Some((_, packed)) = text.split_once(r#"application/json">""#) {
        return format!("{text}{}", unpack(packed));
    }
    text.into_owned()
}

/// Unpacks zlib in base64, up to the quote that ends it.
pub fn unpack(string: &str) -> String {
    let (encoded, _) = string.split_once('"').unwrap();
    let packed = BASE64_STANDARD.decode(encoded).unwrap();
    let mut text = String::new();
    let mut decoder = ZlibDecoder::new(packed.as_slice());
    decoder.read_to_string(&mut text).unwrap();
    text
}

/// The content of each file below a folder, by its relative path.
pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(folder).into_iter().flatten() {
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(folder).unwrap();
            let name = relative.to_str().unwrap().replace('\\', "/");
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

pub fn sample(name: &str) -> String {
    fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap()
}

/// The samples of every format.
pub fn format_samples() -> BTreeMap<String, Vec<u8>> {
    files(&Path::new(SAMPLES).join("formats"))
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

pub fn zip(members: &[(&str, &[u8])], method: zip::CompressionMethod) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(method);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, options).unwrap();
        archive.write_all(bytes).unwrap();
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
            for (key, value) in fields {
                base[&key] = merged(base[&key].take(), value);
            }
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
    let items = list.as_array().unwrap();
    items.iter().map(|item| item[field].clone()).collect()
}

/// The input tokens, output tokens, model calls and failed model calls of these files.
#[track_caller]
pub fn counted(files: &[(&str, String)]) -> [u64; 4] {
    let summary = Project::with(files).build();
    assert_eq!(summary["problems"], json!([]));

    let totals = &summary["totals"];
    [
        totals["input_tokens"].as_u64().unwrap(),
        totals["output_tokens"].as_u64().unwrap(),
        totals["model_calls"].as_u64().unwrap(),
        totals["failed_model_calls"].as_u64().unwrap(),
    ]
}

/// The totals of these files.
#[track_caller]
pub fn totals_of(files: &[(&str, String)]) -> Value {
    let mut summary = Project::with(files).build();
    assert_eq!(summary["problems"], json!([]));
    summary["totals"].take()
}

pub const EPOCH_MS: u64 = 1_796_000_000_000;

/// RFC 3339 for this many milliseconds into a test's time.
pub fn iso(ms: u64) -> String {
    let time = jiff::Timestamp::from_millisecond((EPOCH_MS + ms) as i64);
    time.unwrap().to_string()
}

/// A flat span. The times are milliseconds.
pub fn span(id: &str, parent: &str, [start, end]: [u64; 2], attributes: Value) -> Value {
    json!({
        "span_id": id,
        "parent_span_id": parent,
        "name": id,
        "start_time_unix_nano": (EPOCH_MS + start) * 1_000_000,
        "end_time_unix_nano": (EPOCH_MS + end) * 1_000_000,
        "attributes": attributes,
    })
}

pub fn failed(span: Value) -> Value {
    merged(span, json!({"status": {"code": "ERROR"}}))
}

pub fn trace(id: &str, spans: &[Value]) -> String {
    json!({"trace_id": id, "spans": spans}).to_string() + "\n"
}

/// The attributes of a call to the model `m`.
pub fn chat(input: u64, output: u64) -> Value {
    json!({
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "m",
        "gen_ai.usage.input_tokens": input,
        "gen_ai.usage.output_tokens": output,
    })
}

pub fn cached_chat(input: u64, cached: u64) -> Value {
    let cache = json!({"gen_ai.usage.cache_read.input_tokens": cached});
    merged(chat(input, 10), cache)
}

pub fn reply(text: &str) -> Value {
    let messages = json!([{"role": "assistant", "content": text}]).to_string();
    merged(chat(100, 10), json!({"gen_ai.output.messages": messages}))
}

pub fn tool(name: &str, arguments: Value, result: &str) -> Value {
    json!({
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.arguments": arguments.to_string(),
        "gen_ai.tool.call.result": result,
    })
}

pub fn bash(command: &str, result: &str) -> Value {
    tool("bash", json!({"command": command}), result)
}

/// Attributes that make [`steps`] fail the step.
pub fn erring(attributes: Value, error: &str) -> Value {
    merged(attributes, json!({"error.type": error}))
}

/// A run with these steps, `s1`, `s2` and so on, a tenth of a second each, under a root with these
/// attributes.
pub fn steps(id: &str, root: Value, steps: &[Value]) -> String {
    let end = steps.len() as u64 * 100 + 100;
    let mut spans = vec![span("root", "", [0, end], root)];
    for (number, attributes) in (1..).zip(steps) {
        let times = [number * 100, number * 100 + 100];
        let step = span(&format!("s{number}"), "root", times, attributes.clone());
        if attributes["error.type"].is_null() {
            spans.push(step);
        } else {
            spans.push(failed(step));
        }
    }
    trace(id, &spans)
}

pub fn judged(task: &str, passed: bool) -> Value {
    json!({"task.id": task, "eval.passed": passed})
}

pub const COMPARE: &str = "build --baseline baseline";

/// A project with a batch, its baseline and [`PRICES`].
pub fn compared(baseline: String, candidate: String) -> Project {
    let project = Project::with(&[("t.jsonl", candidate)]);
    project.write("baseline/t.jsonl", baseline);
    project.write("tracesite.toml", PRICES);
    project
}

/// Runs of one task: `p` passed, `f` failed, `c` crashed, `u` has no verdict.
pub fn repeats(task: &str, verdicts: &str) -> String {
    let mut text = String::new();
    for (n, verdict) in verdicts.chars().enumerate() {
        let root = match verdict {
            'p' => judged(task, true),
            'f' => judged(task, false),
            _ => json!({"task.id": task}),
        };
        let mut calls = vec![chat(100, 10)];
        if verdict == 'c' {
            let call = json!({"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"});
            calls.push(erring(call, "overloaded"));
        }
        text += &steps(&format!("{task}{n}"), root, &calls);
    }
    text
}

/// Made-up secrets are put together here, so that no scanner takes this file for a leak.
pub const RANDOM: &str = "Zq7Lm2Xv9Rk4Tb8Wn3Hc6Jd1Fg5Ps0YaUe4Ko";
