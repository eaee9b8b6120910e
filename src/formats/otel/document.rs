//! Walks down to the spans of a JSON document without holding it, and notes what surrounds them.

use serde::Deserialize;

use super::attributes::Attributes;
use super::batches::{self, Batches};
use super::span::{RawSpan, trace_id};
use crate::formats::fields::{Obj, Raw, Str, parse};
use crate::formats::recorder::Recorder;
use crate::input::json::{Fault, Json};
use crate::model::Map;

/// A resource, a scope, or one of Jaeger's processes.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Described<'a> {
    #[serde(alias = "serviceName")]
    name: Str<'a>,
    attributes: Attributes<'a>,
}

pub fn read(json: &mut Json, recorder: &mut Recorder) {
    let faults = batches::run(recorder, decode, |batches| {
        json.walk_records(|json| container(json, batches, 0))
    });
    faults
        .into_iter()
        .for_each(|(line, cause)| json.damage.note_bad(line, cause));
}

/// For the console exporter, where each record is a span.
pub fn read_spans(json: &mut Json, recorder: &mut Recorder) {
    json.allows_other_lines = true;
    let faults = batches::run(recorder, decode, |batches| {
        json.walk_records(|json| span(json, batches))
    });
    faults
        .into_iter()
        .for_each(|(line, cause)| json.damage.note_bad(line, cause));
}

fn decode(bytes: &[u8], record: &mut dyn FnMut(RawSpan)) -> Result<(), String> {
    let text = std::str::from_utf8(bytes).map_err(|error| error.to_string())?;
    match serde_json::from_str::<Obj<RawSpan>>(text).map_err(Fault::from) {
        Ok(span) => {
            record(span.fields);
            Ok(())
        }
        Err(Fault::Bad(cause, _)) => Err(cause),
        Err(_) => Err("the span is cut short".into()),
    }
}

fn span(json: &mut Json, batches: &mut Batches) -> Result<(), Fault> {
    json.peek();
    let line = json.line();
    json.raw(|text| batches.push(text.as_bytes(), line))
}

/// Reads an object that holds spans, or more such objects. Its keys may come in any order.
fn container(json: &mut Json, batches: &mut Batches, depth: usize) -> Result<(), Fault> {
    const DEEPEST: usize = 3;
    batches.enter();
    let read = json.object(|json, key| match key {
        "spans" => json.array(|json| span(json, batches)),
        "resourceSpans"
        | "resource_spans"
        | "batches"
        | "data"
        | "scopeSpans"
        | "scope_spans"
        | "instrumentationLibrarySpans"
            if depth < DEEPEST =>
        {
            json.array(|json| container(json, batches, depth + 1))
        }
        "resource" => json.raw(|text| {
            batches.around().resource = parse::<Described>(text).attributes.into_owned()
        }),
        "scope" | "instrumentationLibrary" => {
            json.raw(|text| batches.around().scope = parse::<Described>(text).name.to_string())
        }
        "trace_id" | "traceId" | "traceID" => {
            json.raw(|text| batches.name_trace(&trace_id(&parse::<Str>(text))))
        }
        "name" => json.raw(|text| batches.around().title = parse::<Str>(text).to_string()),
        "processes" => json.raw(|text| {
            let service = |(id, process): (String, Raw)| {
                (id, parse::<Described>(process.json()).name.to_string())
            };
            batches.around().services = parse::<Map<String, Raw>>(text)
                .into_iter()
                .map(service)
                .collect();
        }),
        _ => json.skip(),
    });
    batches.leave();
    read
}
