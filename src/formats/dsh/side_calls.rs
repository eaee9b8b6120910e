//! The model calls that the harness makes for itself: for a title, a search or a summary.

use super::event::Event;
use crate::formats::fields::first_non_empty;
use crate::formats::recorder::{Model, Recorder, SpanRef};
use crate::model::Role;

/// A request of which the log has only the start.
pub fn untimed(
    label: &'static str,
    event: &Event,
    parent: SpanRef,
    recorder: &mut Recorder,
) -> SpanRef {
    let data = event.data;
    let model = Model {
        name: first_non_empty([&data.route.model, &data.model]),
        provider: &data.route.provider,
    };
    let call = recorder.model_call(parent, &event.span_id(), model, event.time);
    let mut span = recorder.span(call);
    span.relabel(label);
    span.mark_aside();
    span.close_untimed();
    call
}

/// The request that wrote a compaction's summary, if a model did. It began with the compaction.
pub fn summary(
    event: &Event,
    compaction: Option<SpanRef>,
    parent: SpanRef,
    recorder: &mut Recorder,
) {
    let data = event.data;
    if !data.llm_stream_call.is_true() && !data.usage.is_present {
        return;
    }
    let parent = compaction.unwrap_or(parent);
    let start = match compaction {
        Some(compaction) => recorder.span(compaction).start(),
        None => event.time,
    };
    let model = Model {
        name: &data.model,
        provider: &data.provider,
    };
    let call = recorder.model_call(parent, &event.span_id(), model, start);
    recorder.call(call).set_usage(data.usage.reported());
    let mut span = recorder.span(call);
    span.add_text(Role::Assistant, &data.summary.text());
    span.close(event.time);
}
