//! Sets text from a trace apart in the analysis's sentences, so that each output can show it as
//! code and never take it for markup.

use crate::model::Span;
use crate::redact::one_line;

const MOST_CHARS: usize = 100;

/// The start of a text, on one line and between backticks.
pub fn quoted(text: &str) -> String {
    let line = one_line(text, MOST_CHARS).replace('`', "'");
    if line.is_empty() {
        return "` `".into();
    }
    format!("`{line}`")
}

/// The code and the message that a span failed with.
pub fn quoted_error(span: &Span) -> String {
    match &span.failure {
        Some(failure) => quoted(&failure.line()),
        None => quoted(""),
    }
}
