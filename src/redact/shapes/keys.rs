//! Finds the keys that start with a vendor's prefix, and the few that have its sign further on.
//!
//! There are too many prefixes to search for quickly. But every key has a long stretch of letters
//! and digits, which ordinary text seldom has, so only the words around such a stretch are tried.

use std::sync::LazyLock;

use super::vendors::{PREFIXES, Prefix, Tail};
use super::{is_base64_byte, is_key_byte, private_keys};
use crate::redact::randomness::is_generated;
use crate::redact::scan::{Secret, head, take_back_while, take_while};

/// A window of this size, moved by this step, fits into any stretch of 19 bytes.
const WINDOW: usize = 16;
const STEP: usize = 4;
/// The start of a tail is enough to judge it.
const TELLING_BYTES: usize = 256;
/// In a longer word, a slash is part of some data rather than of a path.
const LONGEST_URL: usize = 512;

static BY_FIRST_BYTE: LazyLock<Vec<Vec<&Prefix>>> = LazyLock::new(|| {
    let mut table = vec![Vec::new(); 256];
    for prefix in PREFIXES {
        table[usize::from(prefix.text.as_bytes()[0])].push(prefix);
    }
    table
});

pub fn keys(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let mut end = 0;
    while let Some(distance) = next_stretch(&text.as_bytes()[end..]) {
        let stretch = end + distance;
        let start = stretch - take_back_while(&text[end..stretch], is_in_word).len();
        end = find_in_word(text, start, &mut secrets);
    }
    secrets
}

fn next_stretch(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        let window: &[u8; WINDOW] = text.get(at..)?.first_chunk()?;
        if window
            .iter()
            .fold(true, |all, &byte| all & is_key_byte(byte))
            && !is_in_snake_case(window)
        {
            return Some(at);
        }
        at += STEP;
    }
}

/// Most long stretches are names in code.
fn is_in_snake_case(window: &[u8]) -> bool {
    let is_sign = |byte: &u8| matches!(byte, b'_' | b'-');
    window.iter().any(is_sign)
        && window
            .iter()
            .all(|byte| is_sign(byte) || byte.is_ascii_lowercase())
}

fn is_in_word(byte: u8) -> bool {
    is_key_byte(byte) || matches!(byte, b'.' | b'+' | b'/' | b'=' | b'~' | b'%')
}

/// Tries each part of the word that starts here, and returns where the word ends.
fn find_in_word(text: &str, start: usize, secrets: &mut Vec<Secret>) -> usize {
    let mut at = start + escape_length(text, start);
    let mut sign = b' ';
    loop {
        let is_inside_data = sign == b'+' || (sign == b'/' && at - start > LONGEST_URL);
        if !is_inside_data && let Some(secret) = key_at(text, at, sign) {
            at = secret.range.end;
            secrets.push(secret);
        }
        at += take_while(&text[at..], |byte| byte.is_ascii_alphanumeric()).len();
        sign = text.as_bytes().get(at).copied().unwrap_or(b' ');
        if !is_in_word(sign) {
            return at;
        }
        at += 1;
        at += escape_length(text, at);
    }
}

/// Of what is left of an escape at this place: the `n` of `\n`, or the `20` of `%20`.
fn escape_length(text: &str, at: usize) -> usize {
    let (before, rest) = text.as_bytes().split_at(at);
    let length = match (before.last(), rest.first()) {
        (Some(b'\\'), Some(b'n' | b'r' | b't')) => 1,
        (Some(b'\\'), Some(b'u')) => 5,
        (Some(b'%'), _) => 2,
        _ => return 0,
    };
    take_while(head(&text[at..], length), |byte| {
        byte.is_ascii_alphanumeric()
    })
    .len()
}

/// `sign` is what stands before it in its word.
fn key_at(text: &str, at: usize, sign: u8) -> Option<Secret> {
    let rest = &text[at..];
    let &[first, second] = rest.as_bytes().first_chunk()?;
    for prefix in &BY_FIRST_BYTE[usize::from(first)] {
        if prefix.text.as_bytes()[1] == second
            && let Some(after) = rest.strip_prefix(prefix.text)
            && let Some(tail) = tail_of_key(prefix, after)
        {
            let key = &rest[..prefix.text.len() + tail.len()];
            return Some(Secret::by_shape(text, key, prefix.kind));
        }
    }
    if matches!(sign, b'-' | b'_' | b'.' | b'~') {
        return None;
    }
    private_keys::in_base64(text, at).or_else(|| without_prefix(text, at))
}

fn tail_of_key<'t>(prefix: &Prefix, after: &'t str) -> Option<&'t str> {
    let is_in_tail = |byte: u8| match prefix.tail {
        Tail::Hex => byte.is_ascii_hexdigit(),
        Tail::Capitals => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
        Tail::Letters => byte.is_ascii_alphanumeric(),
        Tail::Dashed => is_key_byte(byte) || byte == b'=',
        Tail::Dotted => is_key_byte(byte) || b".=".contains(&byte),
        Tail::Base64 => is_key_byte(byte) || is_base64_byte(byte) || byte == b'%',
    };
    let start = take_while(head(after, TELLING_BYTES), is_in_tail).trim_end_matches('.');
    let is_cut = after[start.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
    let fits = if prefix.is_exact {
        start.len() == prefix.length && !is_cut
    } else {
        start.len() >= prefix.length
    };

    // Words with signs between them are a name in code: `sk-learn-compatible-model`.
    let could_be_words = !matches!(prefix.tail, Tail::Hex | Tail::Capitals);
    if !fits || (could_be_words && !is_generated(start)) {
        return None;
    }
    let whole = take_while(after, |byte| is_in_tail(byte) || is_key_byte(byte));
    Some(whole.trim_end_matches('.'))
}

fn without_prefix(text: &str, at: usize) -> Option<Secret> {
    // Most words are turned away by the sign after their first part.
    let first_part = take_while(&text[at..], |byte| byte.is_ascii_alphanumeric());
    let is_jwt_start = first_part.starts_with("eyJ");
    if !is_jwt_start && !text[at + first_part.len()..].starts_with(['.', '~', '_']) {
        return None;
    }
    let token = take_while(&text[at..], |byte| {
        is_key_byte(byte) || matches!(byte, b'.' | b'~')
    });
    let token = token.trim_end_matches('.');
    if token.len() < 21 {
        return None;
    }
    if is_jwt(token) {
        return Some(Secret::by_shape(text, token, "jwt"));
    }
    let is_azure = matches!(token.as_bytes(), [_, _, _, b'0'..=b'9', b'Q', b'~', ..]);
    let is_terraform = token
        .get(14..)
        .is_some_and(|rest| rest.starts_with(".atlasv1."));
    let is_maxmind = token.len() == 40 && token.ends_with("_mmk");
    if is_azure || is_terraform || is_maxmind || is_discord_bot(token) {
        return Some(Secret::by_shape(text, token, "api-key"));
    }
    None
}

fn is_jwt(token: &str) -> bool {
    let parts = token
        .strip_prefix("eyJ")
        .and_then(|rest| rest.split_once('.'));
    parts.is_some_and(|(header, claims)| header.len() >= 7 && claims.len() >= 10)
}

/// A user's id, a time and a signature.
fn is_discord_bot(token: &str) -> bool {
    if !(58..=75).contains(&token.len()) {
        return false;
    }
    let parts: Vec<&str> = token.split('.').collect();
    let [id, time, signature] = parts[..] else {
        return false;
    };
    (23..=28).contains(&id.len())
        && (6..=7).contains(&time.len())
        && is_generated(id)
        && is_generated(signature)
}
