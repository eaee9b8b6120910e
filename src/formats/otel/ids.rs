//! Exporters write one id as hex in either case, with `0x` or without, or as base64.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

/// An id as lower-case hex, or as written if it is neither hex nor base64. Zeros mean no id.
pub fn normal_id(written: &str) -> Cow<'_, str> {
    let id = as_hex(written).unwrap_or(Cow::Borrowed(written));
    if id.len() >= 8 && id.bytes().all(|byte| byte == b'0') {
        return Cow::Borrowed("");
    }
    id
}

fn as_hex(written: &str) -> Option<Cow<'_, str>> {
    let digits = written.strip_prefix("0x").unwrap_or(written);
    if digits.bytes().all(is_lower_hex) {
        return Some(Cow::Borrowed(digits));
    }
    if digits.bytes().all(is_hex_or_dash) {
        return Some(digits.to_ascii_lowercase().into());
    }
    let bytes = BASE64_STANDARD.decode(written).ok()?;
    let is_span_or_trace_id = matches!(bytes.len(), 8 | 16);
    is_span_or_trace_id.then(|| hex(&bytes).into())
}

fn is_lower_hex(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'a'..=b'f')
}

fn is_hex_or_dash(byte: u8) -> bool {
    byte.is_ascii_hexdigit() || byte == b'-'
}

pub fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut hex = String::with_capacity(2 * bytes.len());
    for &byte in bytes {
        hex.push(char::from(DIGITS[usize::from(byte >> 4)]));
        hex.push(char::from(DIGITS[usize::from(byte & 15)]));
    }
    hex
}
