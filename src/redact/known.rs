//! A secret that showed by its name or place once is hidden wherever else it stands.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, MatchKind};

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
    /// Of a header or a list, each part that looks generated is a secret too.
    pub(super) fn add(&mut self, written: &str, kind: &'static str) {
        let value = Unescaped::of(written).text;
        let parts = value.split(|c: char| c.is_whitespace() || "=:;,&\"".contains(c));
        let generated = parts.filter(|part| part.len() >= 12 && is_generated(part));
        for secret in generated.chain([written, &value]) {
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
