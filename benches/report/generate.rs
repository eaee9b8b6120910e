//! Inputs: copies of the samples under fresh ids, and plain OTLP of any size.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::{Captures, Regex};
use tracesite::hash::hash;

use crate::measure::{create, files};

pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/formats");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// The lines of this project's own source: text that compresses, and trips the secret scan, as code
/// does.
static LINES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let text: String = files(Path::new(SOURCES))
        .iter()
        .filter_map(|file| fs::read_to_string(file).ok())
        .collect();
    text.replace('\\', "/").lines().map(String::from).collect()
});

/// What may be an id, as the only group of each form.
static ID: LazyLock<Regex> = LazyLock::new(|| {
    let in_text = r#"(?:-[ab][0-9a-f]{3}-|"0x|__|[_"])([0-9a-zA-Z]{7}|[0-9a-f]{12,32})\b"#;
    let in_base64 = r#""traceId":"([^"]{20})"#;
    let in_protobuf = r"(?s:\x0a\x10(.{16})\x12\x08)";
    Regex::new(&format!("(?-u){in_text}|{in_base64}|{in_protobuf}")).expect("valid")
});

/// The end of a line in each of three tool results: every sample reads two files and runs the
/// tests. The second group is the backslashes of the line break.
static RESULT_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(timedelta|today\):|\.\.\.\.\.)(\\+)n").expect("valid"));

/// `escape` is the backslashes that a line break has at this depth of JSON in a string.
fn filler(seed: u64, bytes: usize, escape: &str) -> String {
    const LINES_IN_A_ROW: usize = 50;
    let quote = "\\".repeat(2 * escape.len() - 1) + "\"";

    let mut text = String::new();
    while text.len() < bytes {
        let start = hash((seed, text.len() as u64)) as usize % (LINES.len() - LINES_IN_A_ROW);
        for line in &LINES[start..start + LINES_IN_A_ROW] {
            text.push_str(&line.replace('"', &quote));
            text.push_str(escape);
            text.push('n');
        }
    }
    text
}

/// The same text with other ids, each as long as it was.
fn with_fresh_ids(text: &[u8], copy: u64) -> Vec<u8> {
    ID.replace_all(text, |found: &Captures| with_fresh_id(found, copy))
        .into_owned()
}

/// A match of [`ID`], with the start of its id changed.
fn with_fresh_id(found: &Captures, copy: u64) -> Vec<u8> {
    const CHANGED: usize = 7;
    let whole = found.get_match();
    let mut groups = found.iter().skip(1).flatten();
    let id = groups.next().expect("each form has a group");
    let mut text = whole.as_bytes().to_vec();

    let is_id = match id.len() {
        // The end of a Harbor trial's name, unless it is just a word.
        7 => text.starts_with(b"__"),
        // The end of a UUID.
        12 => true,
        // Digits alone are a time.
        _ => text.starts_with(b"__") || !id.as_bytes().iter().all(u8::is_ascii_digit),
    };
    if is_id {
        let fresh = format!("{:016x}", hash((&id.as_bytes()[..CHANGED], copy)));
        let start = id.start() - whole.start();
        text[start..start + CHANGED].copy_from_slice(&fresh.as_bytes()[..CHANGED]);
    }
    text
}

/// A sample as uncompressed text, with tool results of this many bytes.
pub fn copy_of(file: &Path, copy: u64, result_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = fs::read(file)?;
    if file.extension().is_some_and(|ending| ending == "zstd") {
        bytes = zstd::decode_all(bytes.as_slice())?;
    }

    let bytes = with_fresh_ids(&bytes, copy);
    let lengthened = RESULT_LINE.replace_all(&bytes, |found: &Captures| {
        let seed = hash((copy, &found[1]));
        let escape = String::from_utf8_lossy(&found[2]);
        filler(seed, result_bytes / 3, &escape)
    });
    Ok(lengthened.into_owned())
}

/// Writes copies of a sample file or folder until they come to this many megabytes.
pub fn copies(sample: &str, out: &Path, megabytes: usize, result_bytes: usize) -> Result<()> {
    let sample = Path::new(SAMPLES).join(sample);
    let above = sample.parent().unwrap_or(&sample);
    let sources = files(&sample);

    let mut written = 0;
    for copy in 0.. {
        for source in &sources {
            let name = source.strip_prefix(above)?.to_string_lossy();
            let name = with_fresh_ids(name.replace(".zstd", "").as_bytes(), copy);
            let path = out.join(copy.to_string()).join(String::from_utf8(name)?);

            let text = copy_of(source, copy, result_bytes)?;
            create(&path)?.write_all(&text)?;
            written += text.len();
        }
        if written >= megabytes * 1_000_000 {
            break;
        }
    }
    Ok(())
}

/// One made-up agent run: a root, then alternating model and tool calls.
#[derive(Clone, Copy, Default)]
pub struct Trace {
    pub number: u64,
    pub spans: u64,
    /// Each span is a tool call, and the child of the one before.
    pub is_chain: bool,
    /// Traces with another seed work on other files, drawn from the same thousand.
    pub seed: u64,
    pub task: u64,
    pub passed: bool,
}

struct Operation {
    name: &'static str,
    attributes: [String; 3],
}

impl Trace {
    const ROOT: u64 = 0;
    const NANOSECONDS_APART: u64 = 100_000_000;

    /// As one OTLP document on one line, of about 500 bytes a span.
    fn write_to(&self, out: &mut impl Write) -> Result<()> {
        out.write_all(br#"{"resourceSpans":[{"scopeSpans":[{"scope":{"name":"bench"},"spans":["#)?;
        for span in 0..self.spans {
            if span != Self::ROOT {
                out.write_all(b",")?;
            }
            self.write_span(span, out)?;
        }
        out.write_all(b"]}]}]}\n")?;
        Ok(())
    }

    fn write_span(&self, span: u64, out: &mut impl Write) -> Result<()> {
        let random = hash((self.seed, span));

        let trace = hash(self.number);
        let id = self.span_id(span);
        let parent = self.parent_id(span);
        write!(out, r#"{{"traceId":"{trace:016x}{trace:016x}","#)?;
        write!(out, r#""spanId":"{id}","parentSpanId":"{parent}","#)?;

        let Operation { name, attributes } = self.operation(span, random);
        write!(out, r#""name":"{name}","#)?;

        let origin = 1_796_000_000_000_000_000 + self.number * 1_000_000_000;
        let start = origin + span * Self::NANOSECONDS_APART;
        let end = if span == Self::ROOT {
            origin + self.spans * Self::NANOSECONDS_APART
        } else {
            start + 20_000_000 + random % 70_000_000
        };
        write!(out, r#""startTimeUnixNano":"{start}","#)?;
        write!(out, r#""endTimeUnixNano":"{end}","#)?;

        let operation = text_attribute("gen_ai.operation.name", name);
        let attributes = attributes.join(",");
        write!(out, r#""attributes":[{operation},{attributes}],"#)?;

        let failed = random.is_multiple_of(997);
        let status = if failed { r#"{"code":2}"# } else { "{}" };
        write!(out, r#""status":{status}}}"#)?;
        Ok(())
    }

    fn span_id(&self, span: u64) -> String {
        format!("{:016x}", hash((hash(self.number), span)))
    }

    fn parent_id(&self, span: u64) -> String {
        if span == Self::ROOT {
            String::new()
        } else if self.is_chain {
            self.span_id(span - 1)
        } else {
            self.span_id(Self::ROOT)
        }
    }

    fn operation(&self, span: u64, random: u64) -> Operation {
        if span == Self::ROOT {
            return Operation {
                name: "invoke_agent",
                attributes: [
                    text_attribute("task.id", &format!("task-{}", self.task)),
                    text_attribute("eval.passed", &self.passed.to_string()),
                    text_attribute("gen_ai.agent.name", "bench"),
                ],
            };
        }
        if span % 2 == 1 && !self.is_chain {
            return Operation {
                name: "chat",
                attributes: [
                    text_attribute("gen_ai.request.model", "claude-sonnet-4-5"),
                    count_attribute("gen_ai.usage.input_tokens", 5000 + random % 9000),
                    count_attribute("gen_ai.usage.output_tokens", 80 + random % 300),
                ],
            };
        }

        let arguments = format!(r#"{{\"path\":\"src/module_{}.py\"}}"#, random % 1000);
        Operation {
            name: "execute_tool",
            attributes: [
                text_attribute("gen_ai.tool.name", "edit"),
                text_attribute("gen_ai.tool.call.arguments", &arguments),
                text_attribute("gen_ai.tool.call.result", "Edited 1 line."),
            ],
        }
    }
}

fn text_attribute(key: &str, value: &str) -> String {
    format!(r#"{{"key":"{key}","value":{{"stringValue":"{value}"}}}}"#)
}

fn count_attribute(key: &str, value: u64) -> String {
    format!(r#"{{"key":"{key}","value":{{"intValue":"{value}"}}}}"#)
}

pub fn write_traces(path: &Path, traces: impl IntoIterator<Item = Trace>) -> Result<()> {
    let mut out = BufWriter::new(create(path)?);
    for trace in traces {
        trace.write_to(&mut out)?;
    }
    out.flush()?;
    Ok(())
}
