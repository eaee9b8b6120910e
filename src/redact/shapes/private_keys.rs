//! Private keys in PEM, and PEM in base64 as Kubernetes keeps it.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use memchr::memmem;

use super::is_base64_byte;
use crate::redact::randomness::is_jumbled;
use crate::redact::scan::{Secret, head, tail, take_while};

const KIND: &str = "private-key";
const LONGEST_KEY: usize = 16_384;
/// Line numbers, a path or the headers of an encrypted key may stand between two lines.
const WIDEST_GAP: usize = 200;
const SHORTEST_LINE: usize = 16;

/// What stands between a header and its footer.
pub fn in_pem(text: &str, hit: Range<usize>) -> Option<Secret> {
    let after = text[hit.end..].trim_start_matches(" BLOCK");
    let body = after.strip_prefix("-----")?;
    if !tail(&text[..hit.start], 24).contains("BEGIN ") {
        return None;
    }
    // Code that reads keys has their headers too, but no base64 after them.
    let lines = base64_lines(body)?;

    // A key that was cut short has no footer.
    let footer = memmem::find(head(body, LONGEST_KEY).as_bytes(), b"-----END");
    Some(Secret::by_shape(
        text,
        &body[..footer.unwrap_or(lines.len())],
        KIND,
    ))
}

pub fn in_base64(text: &str, at: usize) -> Option<Secret> {
    const ENCODED_BEGIN: &str = "LS0tLS1CRUdJTi";
    let rest = &text[at..];
    if !rest.starts_with(ENCODED_BEGIN) {
        return None;
    }
    let header = BASE64_STANDARD.decode(rest.get(..44)?).ok()?;
    memmem::find(&header, b"PRIVATE KEY")?;
    Some(Secret::by_shape(text, base64_lines(rest)?, KIND))
}

/// The start of the text, up to the last of the long lines of base64 that follow each other there.
fn base64_lines(text: &str) -> Option<&str> {
    let mut end = 0;
    let mut at = 0;
    while at < text.len() && at - end <= WIDEST_GAP {
        let line = take_while(&text[at..], is_base64_byte);
        at += line.len();
        if line.len() >= SHORTEST_LINE && (line.len() >= 40 || is_jumbled(line)) {
            end = at;
        }
        at = text.ceil_char_boundary(at + 1);
    }
    (end > 0).then(|| &text[..end])
}
