//! Tokens that show by the word before them: HTTP credentials, and the paths of bots and webhooks.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::{is_base64_byte, is_key_byte};
use crate::redact::placeholder::is_placeholder;
use crate::redact::randomness::is_generated;
use crate::redact::scan::{Secret, head, take_while};

/// `Bearer token`
pub fn bearer(text: &str, hit: Range<usize>) -> Option<Secret> {
    if !text[..hit.start].ends_with(['B', 'b']) {
        return None;
    }
    let is_in_token = |byte| is_base64_byte(byte) || b"._~-|:%".contains(&byte);
    let token = take_while(&text[hit.end..], is_in_token).trim_end_matches(['.', ':']);
    let has_digit = token.bytes().any(|byte| byte.is_ascii_digit());
    let is_token = (has_digit && token.len() >= 8) || is_generated(token);
    if !is_token || is_placeholder(token, token) {
        return None;
    }
    Some(Secret::by_place(text, token, "bearer-token"))
}

/// `Basic`, then `user:password` in base64.
pub fn basic(text: &str, hit: Range<usize>) -> Option<Secret> {
    if !text[..hit.start].ends_with(['B', 'b']) {
        return None;
    }
    let encoded = take_while(&text[hit.end..], is_base64_byte);
    let decoded = BASE64_STANDARD_NO_PAD
        .decode(encoded.trim_end_matches('='))
        .ok()?;
    let login = String::from_utf8(decoded).ok()?;
    if login.len() < 5 || !login.contains(':') {
        return None;
    }
    Some(Secret::by_place(text, encoded, "basic-credentials"))
}

/// The bot's number, a colon, and 35 characters that start with `AA`.
pub fn telegram_bot(text: &str, hit: Range<usize>) -> Option<Secret> {
    let token = take_while(&text[hit.start + 1..], is_key_byte);
    let follows_number = text[..hit.start].ends_with(|c: char| c.is_ascii_digit());
    if !follows_number || !(33..=40).contains(&token.len()) {
        return None;
    }
    Some(Secret::by_shape(text, token, "api-key"))
}

/// Whoever has the path of a webhook of Slack, Discord or Teams can post to it.
pub fn webhook(text: &str, hit: Range<usize>) -> Option<Secret> {
    let nearby = head(&text[hit.end..], 300);
    let path = take_while(nearby, |byte| is_key_byte(byte) || b"/@+".contains(&byte));
    let (_, below) = path.split_once('/')?;
    if !below.split('/').any(|part| part.len() >= 20) {
        return None;
    }
    Some(Secret::by_shape(text, path, "webhook"))
}
