//! Finds the keys that start with a vendor's prefix, and the few that have its sign further on.
//!
//! There are too many prefixes to search for quickly. But every key has a long stretch of letters
//! and digits, which ordinary text seldom has, so only the words around such a stretch are tried.

use std::sync::LazyLock;

use super::vendors::{PREFIXES, Prefix, Tail};
use super::{is_base64_byte, is_key_byte, private_keys};
use crate::redact::randomness::is_generated;
use crate::redact::scan::{Secret, head, is_word_start, take_back_while, take_while};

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
    let mut at = 0;
    while let Some(window) = text
        .as_bytes()
        .get(at..)
        .and_then(<[u8]>::first_chunk::<WINDOW>)
    {
        if !window
            .iter()
            .fold(true, |all, &byte| all & is_key_byte(byte))
        {
            at += STEP;
            continue;
        }
        let start = at - take_back_while(&text[..at], is_in_word).len();
        at += take_while(&text[at..], is_in_word).len();
        find_in_word(text, start, at, &mut secrets);
    }
    secrets
}

fn is_in_word(byte: u8) -> bool {
    is_key_byte(byte) || b".+/=~%".contains(&byte)
}

fn find_in_word(text: &str, start: usize, end: usize, secrets: &mut Vec<Secret>) {
    let is_data = end - start > LONGEST_URL;
    let mut at = start;
    while at < end {
        let before = &text[..at];
        let is_inside_data =
            at > start && (before.ends_with('+') || (is_data && before.ends_with('/')));
        if is_word_start(before)
            && !is_inside_data
            && let Some(secret) = key_at(text, at)
        {
            at = secret.range.end;
            secrets.push(secret);
        }
        at += 1;
    }
}

fn key_at(text: &str, at: usize) -> Option<Secret> {
    let rest = &text[at..];
    for prefix in &BY_FIRST_BYTE[usize::from(rest.as_bytes()[0])] {
        if let Some(after) = rest.strip_prefix(prefix.text)
            && let Some(tail) = tail_of_key(prefix, after)
        {
            let key = &rest[..prefix.text.len() + tail.len()];
            return Some(Secret::by_shape(text, key, prefix.kind));
        }
    }
    if text[..at].ends_with(['-', '_', '.', '~']) {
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
    let token = take_while(&text[at..], |byte| {
        is_key_byte(byte) || b".~".contains(&byte)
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
