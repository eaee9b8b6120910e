//! What the objects around a span say about it.

use std::borrow::Cow;

use super::attributes::Attributes;
use crate::model::Map;

/// One such object: a request, a resource's spans, a scope's spans, or a trace.
#[derive(Clone, Default)]
pub struct Envelope {
    pub resource: Attributes<'static>,
    pub scope: String,
    pub trace: String,
    pub title: String,
    /// Jaeger's service names, by process id.
    pub services: Map<String, String>,
    /// Stands in for a trace id that is missing, or has not come yet. The first span decides it.
    pub stand_in: Option<u64>,
    /// The index in its batch of the envelope around it.
    pub outer: Option<usize>,
}

impl Envelope {
    /// The id for spans that name no trace of their own.
    pub fn trace_id(&self) -> Cow<'_, str> {
        if self.trace.is_empty() {
            return format!("{:016x}", self.stand_in.unwrap_or_default()).into();
        }
        Cow::Borrowed(&self.trace)
    }
}
