//! Providers' keys, which start with a prefix of their own.

use std::ops::Range;

use crate::redact::scan::{Secret, is_word_start, length_while};

pub struct Prefix {
    pub text: &'static str,
    /// The least number of characters that follow it.
    shortest_tail: usize,
    kind: &'static str,
}

const fn prefix(text: &'static str, shortest_tail: usize, kind: &'static str) -> Prefix {
    Prefix {
        text,
        shortest_tail,
        kind,
    }
}

/// Of two that start alike, the first is taken.
pub const PREFIXES: &[Prefix] = &[
    prefix("sk-ant-", 16, "anthropic-key"),
    prefix("sk-", 16, "api-key"),
    prefix("sk_", 20, "api-key"),
    prefix("rk_live_", 16, "stripe-key"),
    prefix("whsec_", 16, "stripe-key"),
    prefix("ghp_", 20, "github-token"),
    prefix("gho_", 20, "github-token"),
    prefix("ghu_", 20, "github-token"),
    prefix("ghs_", 20, "github-token"),
    prefix("ghr_", 20, "github-token"),
    prefix("github_pat_", 20, "github-token"),
    prefix("glpat-", 16, "gitlab-token"),
    prefix("xox", 16, "slack-token"),
    prefix("xapp-", 16, "slack-token"),
    prefix("AKIA", 16, "aws-key"),
    prefix("ASIA", 16, "aws-key"),
    prefix("AIza", 30, "google-key"),
    prefix("ya29.", 20, "google-token"),
    prefix("GOCSPX-", 20, "google-key"),
    prefix("hf_", 30, "huggingface-token"),
    prefix("gsk_", 30, "api-key"),
    prefix("xai-", 30, "api-key"),
    prefix("pplx-", 30, "api-key"),
    prefix("r8_", 30, "api-key"),
    prefix("nvapi-", 30, "api-key"),
    prefix("tvly-", 20, "api-key"),
    prefix("lsv2_", 30, "api-key"),
    prefix("dop_v1_", 30, "api-key"),
    prefix("shpat_", 30, "api-key"),
    prefix("hvs.", 24, "vault-token"),
    prefix("npm_", 36, "npm-token"),
    prefix("pypi-Ag", 30, "pypi-token"),
    prefix("SG.", 40, "sendgrid-key"),
    prefix("AGE-SECRET-KEY-", 30, "private-key"),
];

pub fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub fn prefixed_key(text: &str, hit: Range<usize>) -> Option<Secret> {
    if !is_word_start(&text[..hit.start]) {
        return None;
    }
    let found = &text[hit.clone()];
    let prefix = PREFIXES.iter().find(|prefix| prefix.text == found)?;

    let rest = &text[hit.end..];
    let has_dots = prefix.text.ends_with('.');
    let length = length_while(rest, |byte| is_key_byte(byte) || (has_dots && byte == b'.'));
    if !prefix.starts_key(&rest[..length]) {
        return None;
    }
    Some(Secret {
        range: hit.start..hit.end + length,
        kind: prefix.kind,
    })
}

impl Prefix {
    fn starts_key(&self, tail: &str) -> bool {
        if tail.len() < self.shortest_tail {
            return false;
        }
        if self.kind == "aws-key" {
            let capitals = length_while(tail, |byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9'));
            return capitals >= self.shortest_tail;
        }
        // Words joined by dashes or underscores are a name in code: `sk-learn-compatible-model`.
        tail.len() > 200 || tail.split(['-', '_']).any(is_random)
    }
}

fn is_random(piece: &str) -> bool {
    let has_digit = piece.bytes().any(|byte| byte.is_ascii_digit());
    let has_capital = piece.bytes().any(|byte| byte.is_ascii_uppercase());
    piece.len() >= 16 || (piece.len() >= 6 && has_digit) || (piece.len() >= 4 && has_capital)
}
