//! A span as it is stored.

use std::borrow::Cow;
use std::num::{NonZeroU32, NonZeroU64};

use serde::{Deserialize, Serialize};

use super::call::CallRecord;
use super::{Hex, LATEST_TIME, id_text, is_default};
use crate::model::{Cause, Failure, Kind, Measure, PartRef, RequestId, Span, Timing};
use crate::redact::Redactor;

/// A bound that the readers of logs keep too, and that the analysis relies on.
const HIGHEST_ORDINAL: u32 = 1 << 30;

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")], Cow => #[serde(borrow)])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct SpanRecord<'a> {
    id: Cow<'a, str>,
    parent: Cow<'a, str>,
    kind: Kind,
    label: Cow<'a, str>,
    label_is_free_text: bool,
    /// Empty if it is the label.
    name: Cow<'a, str>,
    target: Cow<'a, str>,
    target_in_preview: Option<u8>,
    start: u64,
    /// Negative if the log has the end before the start.
    length: i64,
    timing: Timing,
    unfinished: bool,
    interrupted: bool,
    aside: bool,
    from_fork: bool,
    lone_result: bool,
    outcome_unknown: bool,
    failure: Option<FailureRecord<'a>>,
    http_status: u16,
    exit_code: Option<i32>,
    turn: u32,
    step: u32,
    signature: Hex,
    digest: Hex,
    request: Hex,
    input: MeasureRecord,
    output: MeasureRecord,
    /// The index of a chunk of the fragment, and a position in it.
    last_part: Option<(u32, u32)>,
    call: Option<CallRecord<'a>>,
}

/// The bytes and the masked hash.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct MeasureRecord(u32, Hex);

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")], Cow => #[serde(borrow)])]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct FailureRecord<'a> {
    code: Cow<'a, str>,
    message: Cow<'a, str>,
    cause: Option<Cause>,
}

impl<'a> SpanRecord<'a> {
    pub fn of(span: &'a Span) -> Self {
        let name = if span.name == span.label {
            ""
        } else {
            &span.name
        };
        let [last_part, _] = span.last_parts;
        Self {
            id: Cow::Borrowed(&span.id),
            parent: id_text(span.parent.as_ref()),
            kind: span.kind,
            label: Cow::Borrowed(&span.label),
            label_is_free_text: span.label_is_free_text,
            name: Cow::Borrowed(name),
            target: Cow::Borrowed(&span.target),
            target_in_preview: span.target_in_preview,
            start: span.start,
            length: span.end.wrapping_sub(span.start).cast_signed(),
            timing: span.timing,
            unfinished: span.unfinished,
            interrupted: span.interrupted,
            aside: span.aside,
            from_fork: span.from_fork,
            lone_result: span.is_lone_result,
            outcome_unknown: span.outcome_unknown,
            failure: span.failure.as_deref().map(FailureRecord::of),
            http_status: span.http_status,
            exit_code: span.exit_code,
            turn: span.turn,
            step: span.step,
            signature: Hex(span.signature),
            digest: Hex(span.digest.map_or(0, |digest| digest.get().into())),
            request: Hex(span.request.map_or(0, |request| request.0.get())),
            input: MeasureRecord::of(span.input),
            output: MeasureRecord::of(span.output),
            last_part: last_part.map(|part| (part.chunk, part.position())),
            call: span.call.as_deref().map(CallRecord::of),
        }
    }

    pub fn restore(&self, redactor: &Redactor) -> Span {
        let label = redactor.name(&self.label);
        let mut name = redactor.name(&self.name);
        name.fill(&label);
        let start = self.start.min(LATEST_TIME);
        let last_part = self
            .last_part
            .map(|(chunk, position)| PartRef::new(chunk, position));
        let failure = self
            .failure
            .as_ref()
            .map(|failure| failure.restore(redactor));
        let call = self.call.as_ref().map(|call| call.restore(redactor));
        Span {
            id: redactor.id(&self.id),
            parent: redactor.optional_id(&self.parent),
            name,
            label,
            label_is_free_text: self.label_is_free_text,
            target: redactor.name(&self.target),
            target_in_preview: self.target_in_preview,
            kind: self.kind,
            start,
            end: start.saturating_add_signed(self.length).min(LATEST_TIME),
            timing: self.timing,
            unfinished: self.unfinished,
            interrupted: self.interrupted,
            aside: self.aside,
            from_fork: self.from_fork,
            is_lone_result: self.lone_result,
            outcome_unknown: self.outcome_unknown,
            counted_elsewhere: false,
            failure: failure.map(Box::new),
            http_status: self.http_status,
            exit_code: self.exit_code,
            turn: self.turn.min(HIGHEST_ORDINAL),
            step: self.step.min(HIGHEST_ORDINAL),
            signature: self.signature.0,
            digest: NonZeroU32::new(self.digest.0 as u32),
            request: NonZeroU64::new(self.request.0).map(RequestId),
            input: self.input.restore(),
            output: self.output.restore(),
            last_parts: [last_part, None],
            call: call.map(Box::new),
        }
    }
}

impl MeasureRecord {
    fn of(measure: Measure) -> Self {
        Self(measure.bytes, Hex(measure.masked_hash.into()))
    }

    fn restore(&self) -> Measure {
        let Self(bytes, Hex(masked_hash)) = *self;
        Measure {
            bytes,
            masked_hash: masked_hash as u32,
        }
    }
}

impl<'a> FailureRecord<'a> {
    fn of(failure: &'a Failure) -> Self {
        Self {
            code: Cow::Borrowed(&failure.code),
            message: Cow::Borrowed(&failure.message),
            cause: failure.cause,
        }
    }

    fn restore(&self, redactor: &Redactor) -> Failure {
        Failure {
            code: redactor.name(&self.code),
            message: redactor.name(&self.message),
            cause: self.cause,
        }
    }
}
