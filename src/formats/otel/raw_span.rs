//! One span as any OpenTelemetry JSON spells it.

use std::borrow::Cow;

use serde::Deserialize;

use super::attributes::Attributes;
use super::ids::normal_id;
use crate::formats::fields::{List, Num, Obj, Str, first_non_empty};

const NANOSECOND: u64 = 1;
const MICROSECOND: u64 = 1000;
/// About 13 days. An earlier time is not from a wall clock.
const LONGEST_RELATIVE_TIME: u64 = 1 << 50;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct RawSpan<'a> {
    #[serde(alias = "traceId", alias = "traceID")]
    pub trace_id: Str<'a>,
    #[serde(alias = "spanId", alias = "spanID")]
    pub span_id: Str<'a>,
    #[serde(alias = "parentSpanId", alias = "parentSpanID", alias = "parent_id")]
    pub parent_span_id: Str<'a>,
    #[serde(alias = "operationName")]
    pub name: Str<'a>,
    #[serde(alias = "startTimeUnixNano")]
    pub start_time_unix_nano: Num,
    #[serde(alias = "endTimeUnixNano")]
    pub end_time_unix_nano: Num,
    pub attributes: Attributes<'a>,
    #[serde(alias = "logs")]
    pub events: List<Obj<Event<'a>>>,
    pub status: Obj<Status<'a>>,
    // The console exporter's.
    pub context: Obj<Link<'a>>,
    pub start_time: Str<'a>,
    pub end_time: Str<'a>,
    pub resource: Obj<Event<'a>>,
    // Jaeger's, in microseconds.
    #[serde(rename = "startTime")]
    pub start_micros: Num,
    pub duration: Num,
    pub references: List<Obj<Link<'a>>>,
    pub tags: Attributes<'a>,
    #[serde(rename = "processID")]
    pub process_id: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Link<'a> {
    trace_id: Str<'a>,
    #[serde(alias = "spanID")]
    span_id: Str<'a>,
    #[serde(rename = "refType")]
    relation: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    #[serde(alias = "timeUnixNano")]
    pub time_unix_nano: Num,
    /// The console exporter's ISO time, or Jaeger's microseconds.
    pub timestamp: Str<'a>,
    pub name: Str<'a>,
    #[serde(alias = "fields")]
    pub attributes: Attributes<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Status<'a> {
    #[serde(alias = "status_code")]
    pub code: Str<'a>,
    #[serde(alias = "description")]
    pub message: Str<'a>,
}

pub struct Times {
    pub start: u64,
    pub end: Option<u64>,
}

impl RawSpan<'_> {
    pub fn own_id(&self) -> Cow<'_, str> {
        normal_id(first_non_empty([&self.span_id, &self.context.span_id]))
    }

    pub fn trace(&self) -> Cow<'_, str> {
        normal_id(first_non_empty([&self.trace_id, &self.context.trace_id]))
    }

    pub fn parent(&self) -> Cow<'_, str> {
        let links = &self.references;
        let child_of = links.iter().find(|link| link.relation == "CHILD_OF");
        let linked = child_of.or(links.first()).map_or("", |link| &link.span_id);
        normal_id(first_non_empty([&self.parent_span_id, linked]))
    }

    pub fn times(&self) -> Times {
        let mut times = self.written_times();
        times.end = times.end.filter(|&end| end > 0);
        // A tracer that counts from its own start has a span at 0, which otherwise means no clock.
        if let Some(end) = times.end
            && times.start == 0
        {
            let says_zero = self.start_time_unix_nano.whole() == Some(0);
            let counts_from_zero = says_zero && end < LONGEST_RELATIVE_TIME;
            if !counts_from_zero {
                times.start = end;
            }
        }
        times
    }

    fn written_times(&self) -> Times {
        if let Some(start) = self.start_micros.duration(MICROSECOND) {
            let length = self.duration.duration(MICROSECOND);
            let end = length.map(|length| start + length);
            return Times { start, end };
        }
        if !self.start_time.is_empty() {
            return Times {
                start: self.start_time.time(),
                end: Some(self.end_time.time()),
            };
        }
        Times {
            start: self.start_time_unix_nano.time(NANOSECOND),
            end: Some(self.end_time_unix_nano.time(NANOSECOND)),
        }
    }

    /// The first event with this name.
    pub fn event(&self, name: &str) -> Option<&Event<'_>> {
        let found = self.events.iter().find(|event| event.name() == name)?;
        Some(found)
    }

    /// An attribute of that event.
    pub fn event_attribute(&self, name: &str, key: &str) -> &str {
        let event = self.event(name);
        event.map_or("", |event| event.attributes.get(key))
    }
}

impl Event<'_> {
    pub fn name(&self) -> &str {
        first_non_empty([&self.name, self.attributes.get("event"), "event"])
    }

    /// At most one of the three spellings is there.
    pub fn time(&self) -> u64 {
        let otlp = self.time_unix_nano.time(NANOSECOND);
        let jaeger = Num::parse(&self.timestamp).time(MICROSECOND);
        let console = self.timestamp.time();
        otlp.max(jaeger).max(console)
    }
}
