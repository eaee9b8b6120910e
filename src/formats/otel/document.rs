//! Walks down to the spans of a JSON document without holding it, and notes what surrounds them.

use serde::Deserialize;

use super::attributes::Attributes;
use super::batch::RecordSpan;
use super::batches::{Batches, read_in_batches};
use super::ids::normal_id;
use super::raw_span::RawSpan;
use crate::formats::fields::{Obj, Raw, Str, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::Recorder;
use crate::formats::shape::Shape;
use crate::input::json::{Flaw, Json, ReadError};
use crate::model::Map;

/// The keys of lists of objects that hold spans, or more such lists.
const ENVELOPE_LISTS: [&str; 7] = [
    "resourceSpans",
    "resource_spans",
    "batches",
    "data",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
];
/// The keys that Jaeger's and Tempo's query APIs put a request under.
const WRAPPERS: [&str; 2] = ["result", "trace"];
const DEEPEST: usize = 4;

pub const OTLP: RecordsFormat = RecordsFormat {
    name: "OTLP",
    recognise: is_otlp,
    read: read_documents,
};

pub const JAEGER: RecordsFormat = RecordsFormat {
    name: "Jaeger",
    recognise: is_jaeger,
    read: read_documents,
};

pub const FLAT: RecordsFormat = RecordsFormat {
    name: "Flat spans",
    recognise: is_flat,
    read: read_documents,
};

pub const CONSOLE: RecordsFormat = RecordsFormat {
    name: "OpenTelemetry console",
    recognise: is_console,
    read: read_console,
};

fn is_otlp(shape: &Shape) -> bool {
    let has_spans = ["scopeSpans", "scope_spans"]
        .iter()
        .any(|key| shape.mentions(key));
    let is_wrapped = WRAPPERS.iter().any(|key| shape.has(key)) && has_spans;
    let is_from_tempo = shape.has("batches") && shape.mentions("spanId");
    shape.has("resourceSpans") || shape.has("resource_spans") || is_from_tempo || is_wrapped
}

fn is_jaeger(shape: &Shape) -> bool {
    (shape.has("data") || shape.has("spans")) && shape.mentions("spanID")
}

fn is_flat(shape: &Shape) -> bool {
    shape.has("spans")
        && (shape.has("trace_id") || shape.mentions("span_id") || shape.mentions("spanId"))
}

fn is_console(shape: &Shape) -> bool {
    shape.has("context") && shape.has("start_time")
}

fn read_documents(json: &mut Json, recorder: &mut Recorder) {
    let damage = read_in_batches(recorder, decode, |batches| {
        json.walk_records(|json| envelope(json, 0, batches));
    });
    json.damage.absorb_bad(damage);
}

/// Each record is a span, and the program's other output lies between them.
fn read_console(json: &mut Json, recorder: &mut Recorder) {
    json.allows_other_lines = true;
    let damage = read_in_batches(recorder, decode, |batches| {
        json.walk_records(|json| span(json, batches));
    });
    json.damage.absorb_bad(damage);
}

fn decode(bytes: &[u8], record: &mut RecordSpan) -> Result<(), Flaw> {
    let text = std::str::from_utf8(bytes).map_err(|error| Flaw::Other(error.to_string()))?;
    match serde_json::from_str::<Obj<RawSpan>>(text) {
        Ok(span) => record(span.fields),
        Err(error) => Err(ReadError::from(error).flaw()),
    }
}

fn span(json: &mut Json, batches: &mut Batches) -> Result<(), ReadError> {
    json.peek();
    let line = json.line();
    json.raw(|text| batches.push(text.as_bytes(), line))
}

/// Reads an object that holds spans, or more such objects. Its keys may come in any order.
fn envelope(json: &mut Json, depth: usize, batches: &mut Batches) -> Result<(), ReadError> {
    batches.enter();
    let outcome = json.object(|json, key| {
        if key == "spans" {
            json.array(|json| span(json, batches))
        } else if depth < DEEPEST && ENVELOPE_LISTS.contains(&key) {
            json.array(|json| envelope(json, depth + 1, batches))
        } else if depth == 0 && WRAPPERS.contains(&key) {
            envelope(json, depth + 1, batches)
        } else {
            json.raw(|value| describe(key, value, batches))
        }
    });
    batches.leave();
    outcome
}

/// A resource, a scope, or one of Jaeger's processes.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Described<'a> {
    #[serde(alias = "serviceName")]
    name: Str<'a>,
    attributes: Attributes<'a>,
}

/// Takes in any other key of an envelope.
fn describe(key: &str, value: &str, batches: &mut Batches) {
    match key {
        "resource" => {
            let resource: Described = parse_or_default(value);
            batches.envelope().resource = resource.attributes.into_owned();
        }
        "scope" | "instrumentationLibrary" => {
            let scope: Described = parse_or_default(value);
            batches.envelope().scope = scope.name.to_string();
        }
        "trace_id" | "traceId" | "traceID" => {
            let id: Str = parse_or_default(value);
            batches.name_trace(&normal_id(&id));
        }
        "name" => batches.envelope().title = parse_or_default::<Str>(value).to_string(),
        "processes" => batches.envelope().services = service_names(value),
        _ => {}
    }
}

fn service_names(processes: &str) -> Map<String, String> {
    let mut names = Map::default();
    for (id, process) in parse_or_default::<Map<String, Raw>>(processes) {
        let process: Described = process.parse();
        names.insert(id, process.name.to_string());
    }
    names
}
