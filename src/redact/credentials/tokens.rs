//! Secrets with a standard shape: JWTs, private keys, HTTP credentials and the paths of webhooks.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use memchr::memmem;

use super::keys::is_key_byte;
use crate::redact::scan::{Secret, is_placeholder, is_word_start, length_while};

const LONGEST_PRIVATE_KEY: usize = 16_384;

fn is_base64_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

pub fn jwt(text: &str, hit: Range<usize>) -> Option<Secret> {
    let (before, rest) = text.split_at(hit.start);
    if !is_word_start(before) || before.ends_with(['-', '_', '.']) {
        return None;
    }

    let length = length_while(rest, |byte| is_key_byte(byte) || byte == b'.');
    let token = rest[..length].trim_end_matches('.');
    let (header, claims) = token.split_once('.')?;
    if header.len() < 10 || claims.len() < 10 {
        return None;
    }
    Some(Secret {
        range: hit.start..hit.start + token.len(),
        kind: "jwt",
    })
}

/// What stands between a PEM header and its footer.
pub fn private_key(text: &str, hit: Range<usize>) -> Option<Secret> {
    let after = text[hit.end..].trim_start_matches(" BLOCK");
    let body = after.strip_prefix("-----")?;
    let before = &text.as_bytes()[hit.start.saturating_sub(24)..hit.start];
    let is_header = memmem::find(before, b"BEGIN ").is_some();
    if !is_header || !has_base64_near_start(body) {
        return None;
    }

    let start = text.len() - body.len();
    Some(Secret {
        range: start..start + private_key_length(body),
        kind: "private-key",
    })
}

/// Code that reads keys has their headers too, but no base64 after them.
fn has_base64_near_start(body: &str) -> bool {
    let start = &body.as_bytes()[..body.len().min(300)];
    let mut lines = start.split(|&byte| !is_base64_byte(byte));
    lines.any(|line| line.len() >= 24)
}

/// A key that was cut short has no footer, and ends with its base64.
fn private_key_length(body: &str) -> usize {
    let nearby = &body.as_bytes()[..body.len().min(LONGEST_PRIVATE_KEY)];
    if let Some(footer) = memmem::find(nearby, b"-----END") {
        return footer;
    }
    body.find(|c| !is_in_private_key(c)).unwrap_or(body.len())
}

/// Line numbers and diff marks may stand between the lines.
fn is_in_private_key(c: char) -> bool {
    let is_base64 = c.is_ascii() && is_base64_byte(c as u8);
    is_base64 || c.is_whitespace() || "\\-:,|→".contains(c)
}

/// `Bearer token`
pub fn bearer(text: &str, hit: Range<usize>) -> Option<Secret> {
    if !text[..hit.start].ends_with(['B', 'b']) {
        return None;
    }

    let rest = &text[hit.end..];
    let length = length_while(rest, |byte| {
        is_base64_byte(byte) || b"._~-|:".contains(&byte)
    });
    let token = rest[..length].trim_end_matches(['.', ':']);
    let has_digit = token.bytes().any(|byte| byte.is_ascii_digit());
    let shortest = if has_digit { 8 } else { 20 };
    if token.len() < shortest || is_placeholder(token) {
        return None;
    }
    Some(Secret {
        range: hit.end..hit.end + token.len(),
        kind: "bearer-token",
    })
}

/// `Basic`, then `user:password` in base64.
pub fn basic(text: &str, hit: Range<usize>) -> Option<Secret> {
    if !text[..hit.start].ends_with(['B', 'b']) {
        return None;
    }

    let rest = &text[hit.end..];
    let length = length_while(rest, is_base64_byte);
    let encoded = rest[..length].trim_end_matches('=');
    let decoded = BASE64_STANDARD_NO_PAD.decode(encoded).ok()?;
    let login = String::from_utf8(decoded).ok()?;
    if login.len() < 5 || !login.contains(':') {
        return None;
    }
    Some(Secret {
        range: hit.end..hit.end + length,
        kind: "basic-credentials",
    })
}

/// Whoever has the path of a Slack or Discord webhook can post to it.
pub fn webhook(text: &str, hit: Range<usize>) -> Option<Secret> {
    let rest = &text[hit.end..];
    let length = length_while(rest, |byte| is_key_byte(byte) || byte == b'/');
    let ends_in_token = rest[..length]
        .rsplit_once('/')
        .is_some_and(|(_, last)| last.len() >= 20);
    if !ends_in_token && length <= 200 {
        return None;
    }
    Some(Secret {
        range: hit.end..hit.end + length,
        kind: "webhook",
    })
}
