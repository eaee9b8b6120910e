//! A secret that showed by its name or place once is hidden wherever else it stands.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, MatchKind};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::randomness::is_generated;
use super::scan::{Secret, is_one_of, is_word_start};
use super::strings::Unescaped;
use crate::hash::hash;

/// A longer one is looked for only by its parts.
const LONGEST: usize = 2000;

/// Everyone knows these passwords, and a run that had one would lose a word that it needs.
#[rustfmt::skip]
const DEFAULTS: &[&str] = &[
    "password", "passphrase", "postgres", "postgresql", "rabbitmq", "wordpress", "database",
    "localhost", "keycloak", "elasticsearch", "administrator", "development", "production",
    "redacted", "123456", "12345678",
];

/// The secrets that have been found in some files, each with its kind. They are never stored.
#[derive(Clone, Default)]
pub struct Found(BTreeMap<String, &'static str>);

impl Found {
    /// What it stands for in a URL or in base64 is a secret too.
    pub(super) fn add(&mut self, written: &str, kind: &'static str) {
        let value = Unescaped::of(written).text;
        self.add_with_parts(written, kind);
        self.add_with_parts(&value, kind);
        self.add_with_parts(&percent_decode_str(&value).decode_utf8_lossy(), kind);
        if let Some(decoded) = text_in_base64(&value) {
            let after_user = decoded.split_once(':').map_or(&*decoded, |(_, word)| word);
            self.add_with_parts(after_user.trim(), kind);
        }
    }

    /// Of a header or a list, each part that looks generated is a secret too.
    fn add_with_parts(&mut self, value: &str, kind: &'static str) {
        let parts = value.split(|c: char| c.is_whitespace() || "=:;,&/\\\"".contains(c));
        let generated = parts.filter(|part| part.len() >= 10 && is_generated(part));
        for secret in generated.chain([value]) {
            if is_distinctive(secret) && !self.0.contains_key(secret) {
                self.0.insert(secret.into(), kind);
            }
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// Equal for the same secrets, and `None` if there are none.
    pub fn digest(&self) -> Option<u64> {
        self.0
            .keys()
            .fold(None, |so_far, secret| Some(hash((so_far, secret))))
    }
}

fn text_in_base64(value: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(value.rsplit(' ').next()?).ok()?;
    String::from_utf8(bytes).ok()
}

/// Whether a text that has it is likely to mean this secret.
fn is_distinctive(secret: &str) -> bool {
    let is_word = secret.chars().all(|c| c.is_alphabetic() || c == '_');
    let shortest = if is_word { 8 } else { 6 };
    (shortest..=LONGEST).contains(&secret.len()) && !is_one_of(secret, DEFAULTS)
}

/// Finds those secrets again.
pub struct Known {
    spellings: AhoCorasick,
    /// One for each spelling.
    kinds: Vec<&'static str>,
}

impl Known {
    pub fn of(found: &Found) -> Self {
        let mut all = found.0.clone();
        for (secret, &kind) in &found.0 {
            let in_json = secret.replace('\\', "\\\\").replace('"', "\\\"");
            all.insert(in_json, kind);
            all.insert(in_url(secret), kind);
            all.insert(secret.replace('&', "&amp;"), kind);
            all.insert(secret.replace('!', "\\!"), kind);
            all.insert(secret.replace('!', "\\\\!"), kind);
            all.insert(BASE64_STANDARD.encode(secret), kind);
        }
        let spellings = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(all.keys())
            .expect("the secrets are short");
        Self {
            spellings,
            kinds: all.into_values().collect(),
        }
    }

    /// One that could be a word is not looked for inside other words.
    pub(super) fn find(&self, text: &str, secrets: &mut Vec<Secret>) {
        for hit in self.spellings.find_iter(text) {
            let secret = &text[hit.range()];
            let stands_alone = is_word_start(&text[..hit.start()])
                && !text[hit.end()..].starts_with(|c: char| c.is_ascii_alphanumeric());
            if stands_alone || is_generated(secret) {
                secrets.push(Secret::by_shape(text, secret, self.kinds[hit.pattern()]));
            }
        }
    }
}

fn in_url(secret: &str) -> String {
    percent_encoding::utf8_percent_encode(secret, RESERVED).to_string()
}

const RESERVED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
