//! JSON without its layout and its needless escapes, so that it reads, searches and compares the
//! same however the file was saved.

use memchr::{memchr, memchr2};
use serde::de::IgnoredAny;

/// `None` for any text but a JSON object or array.
pub(super) fn readable_json(text: &str) -> Option<String> {
    if !text.starts_with(['{', '[']) || serde_json::from_str::<IgnoredAny>(text).is_err() {
        return None;
    }
    let mut readable = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(quote) = memchr(b'"', rest.as_bytes()) {
        readable.extend(rest[..quote].split_ascii_whitespace());
        let length = copy_string(&rest[quote..], &mut readable);
        rest = &rest[quote + length..];
    }
    readable.extend(rest.split_ascii_whitespace());
    Some(readable)
}

/// Copies the string that `json` starts with, and returns the length that it had there.
fn copy_string(json: &str, readable: &mut String) -> usize {
    let bytes = json.as_bytes();
    let mut end = 1;
    let mut has_needless_escape = false;
    while let Some(distance) = memchr2(b'"', b'\\', &bytes[end..]) {
        let found = end + distance;
        if bytes[found] == b'"' {
            end = found + 1;
            break;
        }
        has_needless_escape |= matches!(bytes[found + 1], b'u' | b'/');
        end = found + 2;
    }

    let string = &json[..end];
    if has_needless_escape && let Ok(respelled) = respell(string) {
        readable.push_str(&respelled);
    } else {
        readable.push_str(string);
    }
    end
}

fn respell(string: &str) -> serde_json::Result<String> {
    let content: String = serde_json::from_str(string)?;
    serde_json::to_string(&content)
}
