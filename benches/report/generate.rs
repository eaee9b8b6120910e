//! Inputs: copies of the samples under fresh ids, and plain OTLP of any size.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::{Captures, Regex};
use tracesite::model::hash;

use crate::measure::files;

pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/formats");

const SHORT_RESULT: &str = "Edited 1 line.";

/// The lines of this project's own source: text that compresses, and trips the secret scan, as code does.
static LINES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let sources = files(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")));
    let text: String = sources
        .iter()
        .filter_map(|file| fs::read_to_string(file).ok())
        .collect();
    text.replace('\\', "/").lines().map(String::from).collect()
});

/// `escape` is the backslashes that a line break has at this depth of JSON in a string.
fn filler(seed: u64, bytes: usize, escape: &str) -> String {
    let (mut text, quote) = (
        String::new(),
        format!("{}\"", "\\".repeat(2 * escape.len() - 1)),
    );
    while text.len() < bytes {
        let start = hash((seed, text.len())) as usize % (LINES.len() - 50);
        LINES[start..start + 50]
            .iter()
            .for_each(|line| text.extend([&line.replace('"', &quote), escape, "n"]));
    }
    text
}

/// The same text with other ids, each as long as it was.
pub fn with_fresh_ids(text: &[u8], copy: u64) -> Vec<u8> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)(?:-[ab][0-9a-f]{3}-|"0x|__|[_"])([0-9a-zA-Z]{7}|[0-9a-f]{12,32})\b|"traceId":"([^"]{20})|(?s:\x0a\x10(.{16})\x12\x08)"#).expect("valid")
    });
    let fresh = |found: &Captures| {
        let (whole, id) = (
            found.get_match(),
            found
                .iter()
                .skip(1)
                .flatten()
                .next()
                .expect("each form has a group"),
        );
        let is_id = id.len() != 7 && !id.as_bytes().iter().all(u8::is_ascii_digit)
            || id.len() == 12
            || whole.as_bytes().starts_with(b"__");
        let mut text = whole.as_bytes().to_vec();
        if is_id {
            let digits = format!("{:016x}", hash((&id.as_bytes()[..7], copy)));
            text[id.start() - whole.start()..][..7].copy_from_slice(&digits.as_bytes()[..7]);
        }
        text
    };
    ID.replace_all(text, fresh).into_owned()
}

/// A sample as uncompressed text, with tool results of this many bytes.
pub fn copy_of(file: &Path, copy: u64, result_bytes: usize) -> Result<Vec<u8>> {
    let bytes = fs::read(file)?;
    let bytes = if file.extension().is_some_and(|ending| ending == "zstd") {
        zstd::decode_all(&*bytes)?
    } else {
        bytes
    };
    let bytes = with_fresh_ids(&bytes, copy);
    // Every sample reads two files and runs the tests.
    static SHORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(timedelta|today\):|\.\.\.\.\.)(\\+)n").expect("valid"));
    let long = |found: &Captures| {
        filler(
            hash((copy, &found[1])),
            result_bytes / 3,
            &String::from_utf8_lossy(&found[2]),
        )
    };
    Ok(SHORT.replace_all(&bytes, long).into_owned())
}

/// Writes copies of a sample file or folder until they come to this many megabytes.
pub fn copies(sample: &str, out: &Path, megabytes: usize, result_bytes: usize) -> Result<()> {
    let (sample, mut written) = (Path::new(SAMPLES).join(sample), 0);
    let sources = files(&sample);
    for copy in 0.. {
        for file in &sources {
            let name = file
                .strip_prefix(sample.parent().unwrap_or(&sample))?
                .to_string_lossy()
                .replace(".zstd", "");
            let path = out
                .join(copy.to_string())
                .join(String::from_utf8(with_fresh_ids(name.as_bytes(), copy))?);
            let text = copy_of(file, copy, result_bytes)?;
            written += text.len();
            fs::create_dir_all(path.parent().unwrap_or(out))?;
            fs::write(path, text)?;
        }
        if written >= megabytes * 1_000_000 {
            break;
        }
    }
    Ok(())
}

/// One made-up agent run, of alternating model and tool calls.
#[derive(Clone, Copy, Default)]
pub struct Trace {
    pub number: u64,
    pub spans: u64,
    /// Each span is the child of the one before.
    pub is_chain: bool,
    /// Traces with another seed work on other files, drawn from the same thousand.
    pub seed: u64,
    pub task: u64,
    pub passed: bool,
}

impl Trace {
    /// As one OTLP document on one line, of about 500 bytes a span.
    pub fn write_to(&self, out: &mut impl Write) -> Result<()> {
        let text = |key: &str, value: &str| {
            format!(r#"{{"key":"{key}","value":{{"stringValue":"{value}"}}}}"#)
        };
        let count = |key: &str, value: u64| {
            format!(r#"{{"key":"gen_ai.usage.{key}","value":{{"intValue":"{value}"}}}}"#)
        };
        write!(
            out,
            r#"{{"resourceSpans":[{{"scopeSpans":[{{"scope":{{"name":"bench"}},"spans":["#
        )?;
        let (origin, trace) = (
            1_796_000_000_000_000_000 + self.number * 1_000_000_000,
            hash(self.number),
        );
        for span in 0..self.spans {
            let (id, random) = (
                |span: u64| format!("{:016x}", hash((trace, span))),
                hash((self.seed, span)),
            );
            let operation = |name| text("gen_ai.operation.name", name);
            let (name, attributes) = match span {
                0 => (
                    "invoke_agent",
                    [
                        operation("invoke_agent"),
                        text("task.id", &format!("task-{}", self.task)),
                        text("eval.passed", &self.passed.to_string()),
                        text("gen_ai.agent.name", "bench"),
                    ],
                ),
                _ if span % 2 == 1 && !self.is_chain => (
                    "chat",
                    [
                        operation("chat"),
                        text("gen_ai.request.model", "claude-sonnet-4-5"),
                        count("input_tokens", 5000 + random % 9000),
                        count("output_tokens", 80 + random % 300),
                    ],
                ),
                _ => {
                    let arguments = format!(r#"{{\"path\":\"src/module_{}.py\"}}"#, random % 1000);
                    (
                        "execute_tool",
                        [
                            operation("execute_tool"),
                            text("gen_ai.tool.name", "edit"),
                            text("gen_ai.tool.call.arguments", &arguments),
                            text("gen_ai.tool.call.result", SHORT_RESULT),
                        ],
                    )
                }
            };
            let parent = if span == 0 {
                String::new()
            } else {
                id(if self.is_chain { span - 1 } else { 0 })
            };
            let start = origin + span * 100_000_000;
            let end = if span == 0 {
                origin + self.spans * 100_000_000
            } else {
                start + 20_000_000 + random % 70_000_000
            };
            let (comma, status) = (
                if span == 0 { "" } else { "," },
                if random % 997 == 0 { r#""code":2"# } else { "" },
            );
            write!(
                out,
                r#"{comma}{{"traceId":"{trace:016x}{trace:016x}","spanId":"{}","parentSpanId":"{parent}","name":"{name}","#,
                id(span)
            )?;
            write!(
                out,
                r#""startTimeUnixNano":"{start}","endTimeUnixNano":"{end}","attributes":[{}],"status":{{{status}}}}}"#,
                attributes.join(",")
            )?;
        }
        Ok(writeln!(out, "]}}]}}]}}")?)
    }
}

pub fn traces(path: &Path, traces: impl IntoIterator<Item = Trace>) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut out = BufWriter::new(File::create(path)?);
    traces
        .into_iter()
        .try_for_each(|trace| trace.write_to(&mut out))?;
    Ok(out.flush()?)
}
