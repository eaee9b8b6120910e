//! One span as any OpenTelemetry JSON spells it, and its conversion to ours.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::attributes::{Attributes, listing};
use super::batches::Around;
use super::conversation;
use super::dialects::{Fact, Facts};
use crate::formats::fields::{List, Num, Obj, Str, first};
use crate::formats::messages::Piece;
use crate::formats::recorder::{At, Recorder};
use crate::input::results::verdict;
use crate::model::units::iso_time;
use crate::model::{Kind, Role, Span, Timing, hash};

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

impl Event<'_> {
    fn name(&self) -> &str {
        first([&self.name, self.attributes.get("event"), "event"])
    }

    fn time(&self) -> u64 {
        self.time_unix_nano
            .time(1)
            .max(Num::parse(&self.timestamp).time(1000))
            .max(self.timestamp.time())
    }
}

pub fn hex(bytes: &[u8]) -> String {
    let digit = |half: u8| char::from(b"0123456789abcdef"[usize::from(half)]);
    bytes
        .iter()
        .flat_map(|byte| [digit(byte >> 4), digit(byte & 15)])
        .collect()
}

/// An id as lower-case hex, or as written if it is neither hex nor base64. Zeros mean no id.
pub fn trace_id(id: &str) -> Cow<'_, str> {
    let digits = id.strip_prefix("0x").unwrap_or(id);
    let decoded = || {
        BASE64_STANDARD
            .decode(id)
            .ok()
            .filter(|bytes| matches!(bytes.len(), 8 | 16))
    };
    let id = if digits
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    {
        digits.into()
    } else if digits
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
    {
        digits.to_ascii_lowercase().into()
    } else {
        decoded().map_or(id.into(), |bytes| Cow::Owned(hex(&bytes)))
    };
    if id.len() >= 8 && id.bytes().all(|byte| byte == b'0') {
        "".into()
    } else {
        id
    }
}

impl RawSpan<'_> {
    /// The start, and the end if there is one.
    fn times(&self) -> (u64, Option<u64>) {
        let (start, end) = if self.start_micros.whole().is_some() {
            let start = self.start_micros.time(1000);
            (
                start,
                self.duration
                    .whole()
                    .map_or(0, |_| start + self.duration.time(1000)),
            )
        } else if self.start_time.is_empty() {
            (
                self.start_time_unix_nano.time(1),
                self.end_time_unix_nano.time(1),
            )
        } else {
            (self.start_time.time(), self.end_time.time())
        };
        // A tracer that counts from its own start has a span at 0, which here means no clock.
        let counts_from_zero =
            self.start_time_unix_nano.whole() == Some(0) && end < 1 << 50 && end > 0;
        (
            if start == 0 && !counts_from_zero {
                end
            } else {
                start
            },
            (end > 0).then_some(end),
        )
    }
}

/// Returns false if this is no span at all.
pub fn record(
    mut raw: RawSpan,
    around: &Around,
    resource: &Attributes,
    recorder: &mut Recorder,
) -> bool {
    raw.attributes.0.append(&mut raw.tags.0);
    let ((start, end), own_id) = (
        raw.times(),
        trace_id(first([&raw.span_id, &raw.context.span_id])),
    );
    if own_id.is_empty() && start == 0 {
        return false;
    }
    let id = if own_id.is_empty() {
        format!("{:016x}", hash((&raw.name, start, end))).into()
    } else {
        own_id
    };
    let reference = raw
        .references
        .iter()
        .find(|link| link.relation.0 == "CHILD_OF")
        .or(raw.references.first());
    let parent = trace_id(first([
        &raw.parent_span_id,
        reference.map_or("", |link| &link.span_id),
    ]));
    let trace = trace_id(first([&raw.trace_id, &raw.context.trace_id]));
    let thread = if trace.is_empty() {
        recorder.thread(&around.trace_id())
    } else {
        recorder.thread(&trace)
    };

    let mut facts = Facts::of(&raw.attributes);
    let (kind, label) = facts.kind_and_label(&raw.name);
    // A span's name is free text, and may hold a tool's arguments.
    let is_name = kind == Kind::Model || kind == Kind::Tool && label == facts.get(Fact::ToolName);
    let label = recorder.name(label);
    let mut name = recorder.redactor.quote(&raw.name);
    name.fill(&label);
    let span = Span {
        id: recorder.redactor.id(&id),
        parent: recorder.id(&parent),
        label_is_free_text: !is_name,
        signature: hash(&label),
        name,
        label,
        kind,
        start,
        end: end.unwrap_or(start),
        timing: if start == 0 && end.is_none() {
            Timing::Unknown
        } else {
            Timing::Recorded
        },
        unfinished: end.is_none(),
        http_status: facts.number(Fact::HttpStatus).ordinal() as u16,
        turn: facts.number(Fact::Turn).ordinal(),
        step: facts.number(Fact::Step).ordinal(),
        ..Span::default()
    };
    let at = recorder.add(thread, span);
    facts.record_call(at, &around.scope, recorder);
    conversation::record(at, &mut facts, &raw.events, recorder);
    record_outcome(at, &raw, &facts, recorder);
    let resource = if resource.0.is_empty() {
        &raw.resource.attributes
    } else {
        resource
    };
    record_verdict(at, &raw, resource, recorder);

    let (title, conversation) = (
        recorder.redactor.quote(&around.title),
        recorder.id(facts.get(Fact::Conversation)),
    );
    let about = &mut recorder.head(at).about;
    about.title.fill(&title);
    // A sub-agent may make up an id of its own, so the root's wins.
    if about.conversation.is_none() || parent.is_empty() && conversation.is_some() {
        about.conversation = conversation;
    }
    if recorder.keeps_text() {
        let service = around
            .services
            .get(&*raw.process_id)
            .map(|name| ("service.name".into(), name.into()));
        let scope = (!around.scope.is_empty())
            .then(|| ("otel.scope.name".into(), Cow::Borrowed(&*around.scope)));
        let inherited = resource
            .0
            .iter()
            .filter(|_| parent.is_empty())
            .chain(&service)
            .chain(&scope);
        recorder.say(
            at,
            Role::Attributes,
            &listing(facts.unshown().chain(inherited)),
        );
        for event in raw.events.iter() {
            let time = ("time".into(), iso_time(event.time()).into());
            let text = listing([&time].into_iter().chain(&event.attributes.0)).into();
            recorder.piece(
                at,
                &Piece {
                    role: Role::Event,
                    label: event.name().into(),
                    text,
                },
            );
        }
    }
    true
}

fn record_outcome(at: At, raw: &RawSpan, facts: &Facts, recorder: &mut Recorder) {
    let event = |name: &str| raw.events.iter().find(|event| event.name() == name);
    if let Some(first_token) =
        event("First Token Stream Event").filter(|_| recorder[at].kind == Kind::Model)
    {
        let wait = first_token.time().saturating_sub(recorder[at].start);
        recorder[at].call_mut().first_token.get_or_insert(wait);
    }
    let code = first([&raw.status.code, facts.get(Fact::StatusCode)]);
    let is_named_error = code
        .get(code.len().saturating_sub(5)..)
        .is_some_and(|end| end.eq_ignore_ascii_case("error"));
    if code == "2" || is_named_error || facts.get(Fact::ErrorTag) == "true" {
        let exception = |key| event("exception").map_or("", |event| event.attributes.get(key));
        let message = first([
            &raw.status.message,
            exception("exception.message"),
            facts.get(Fact::StatusMessage),
        ]);
        recorder.fail_with_text(
            at,
            first([facts.get(Fact::ErrorType), exception("exception.type")]),
            message,
        );
    }
    if let Some(code) = facts.number(Fact::ExitCode).float() {
        recorder.exit(at, code as i32);
    }
}

/// The task and its verdict, from the attributes that the config names or from an evaluation event.
fn record_verdict(at: At, raw: &RawSpan, resource: &Attributes, recorder: &mut Recorder) {
    let names = recorder.source.reading.verdicts;
    let named = |name: &str| first([raw.attributes.get(name), resource.get(name)]);
    let evaluation = raw
        .events
        .iter()
        .find(|event| event.name() == "gen_ai.evaluation.result");
    let evaluated = |key| {
        first([
            evaluation.map_or("", |event| event.attributes.get(key)),
            raw.attributes.get(key),
        ])
    };
    let (task, said) = (
        named(&names.task),
        first([
            named(&names.passed),
            evaluated("gen_ai.evaluation.score.label"),
        ]),
    );
    let score = first([
        named(&names.score),
        evaluated("gen_ai.evaluation.score.value"),
    ]);
    if task.is_empty() && said.is_empty() && score.is_empty() {
        return;
    }
    let (task, score, is_root) = (
        recorder.id(task),
        Num::parse(score).float(),
        recorder[at].parent.is_none(),
    );
    let passed = verdict(said).or(score.map(|score| names.passes(score)));
    let about = &mut recorder.head(at).about;
    about.task = about.task.take().or(task);
    about.score = about.score.or(score);
    // The root's verdict stands. Of several others, any failure fails the run.
    about.passed = if is_root {
        passed.or(about.passed)
    } else {
        about.passed.into_iter().chain(passed).min()
    };
}
