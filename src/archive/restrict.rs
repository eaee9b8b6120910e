//! What `--content` leaves out besides the text in the chunks. For `none`, that is every line that
//! may quote a trace.

use crate::model::{Body, Failure, Head, Notices, Span};
use crate::redact::{Text, shorten};

pub fn to_previews(head: &Head, body: &mut Body) {
    // These messages are picked from anywhere in a long output.
    if head.place.is_appendix() {
        for check in &mut body.checks {
            check.message = Text::default();
        }
        for span in &mut body.spans {
            failure(span);
        }
    }
    for span in &mut body.spans {
        if let Some(chars) = span.target_in_preview.take() {
            span.target = Text::composed(format_args!("{}", shorten(&span.target, chars.into())));
        }
    }
}

pub fn to_structure(head: &mut Head, body: &mut Body) {
    if !head.about.title_is_name {
        head.about.title = Text::default();
    }
    if let Some(prompt) = &mut head.about.prompt {
        prompt.text = Text::default();
    }
    body.folder = Text::default();
    for example in body.warnings.free_examples_mut() {
        *example = example.identifier();
    }
    for span in &mut body.spans {
        span.target = Text::default();
        span.target_in_preview = None;
        if span.label_is_free_text {
            span.label = span.label.identifier();
        }
        // A session's spans have our own names. A tracer's may hold anything.
        if !head.is_session {
            span.name = span.label.clone();
        }
        failure(span);
    }
}

fn failure(span: &mut Span) {
    let Some(failure) = &mut span.failure else {
        return;
    };
    failure.message = Text::default();
    let own_code = span.exit_code.map(Failure::exit_code);
    if own_code.as_ref() != Some(&failure.code) {
        failure.code = failure.code.identifier();
    }
}

pub fn notices(notices: &mut Notices) {
    for notice in notices.iter_mut() {
        for record_type in &mut notice.record_types {
            record_type.name = record_type.name.identifier();
        }
    }
}
