//! Private keys in PEM, and PEM in base64 as Kubernetes keeps it.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use memchr::memmem;

use super::is_base64_byte;
use crate::redact::randomness::is_jumbled;
use crate::redact::scan::{Secret, head, offset, tail, take_while};

const KIND: &str = "private-key";
const LONGEST_KEY: usize = 16_384;
/// Line numbers, a path or the headers of an encrypted key may stand between two lines.
const WIDEST_GAP: usize = 200;
const SHORTEST_LINE: usize = 16;
/// No word is this long.
const FULL_LINE: usize = 40;

/// What stands between a header and its footer.
pub fn in_pem(text: &str, hit: Range<usize>) -> Option<Secret> {
    let after = text[hit.end..].trim_start_matches(" BLOCK");
    let body = after.strip_prefix("-----")?;
    let before = tail(&text[..hit.start], 24);
    if let Some((_, label)) = before.split_once("-----END ") {
        return above_footer(text, hit.start - label.len() - "-----END ".len());
    }
    if !before.contains("BEGIN ") {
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

/// The end of a key whose header was cut off: from its first full line, up to the footer.
fn above_footer(text: &str, footer: usize) -> Option<Secret> {
    let above = tail(&text[..footer], LONGEST_KEY);
    let above = above.rsplit("-----").next()?;
    let mut start = above.len();
    for line in above.rsplit(|c: char| !c.is_ascii() || !is_base64_byte(c as u8)) {
        let line_end = offset(above, line) + line.len();
        if start - line_end > WIDEST_GAP {
            break;
        }
        if line.len() >= FULL_LINE {
            start = offset(above, line);
        }
    }
    (start < above.len()).then(|| Secret::by_shape(text, &above[start..], KIND))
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
        if line.len() >= SHORTEST_LINE && (line.len() >= FULL_LINE || is_jumbled(line)) {
            end = at;
        }
        at = text.ceil_char_boundary(at + 1);
    }
    (end > 0).then(|| &text[..end])
}
