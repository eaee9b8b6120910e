//! Why a span failed.

use serde::{Deserialize, Serialize};

use crate::redact::Text;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    pub code: Text,
    pub message: Text,
    /// For a model call. Found while the whole message is at hand, since `--content none` drops it.
    pub cause: Option<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    Authentication,
    RateLimit,
    BrokenStream,
    Overflow,
    Timeout,
    Server,
}

/// Each cause, the code that stands for it where the log has none, and the words that show it.
const CAUSES: &[(Cause, &str, &[&str])] = &[
    (
        Cause::Authentication,
        "AUTH",
        &[
            "401",
            "auth",
            "unauthorized",
            "authentication",
            "authenticationerror",
            "api key",
            "/login",
        ],
    ),
    (
        Cause::RateLimit,
        "RATE_LIMIT",
        &["429", "rate limit", "ratelimiterror", "too many requests"],
    ),
    (
        Cause::Overflow,
        "CONTEXT_WINDOW",
        &["context window", "context length", "prompt is too long"],
    ),
    (
        Cause::Server,
        "SERVER",
        &[
            "500",
            "502",
            "503",
            "529",
            "overloaded",
            "high demand",
            "internalservererror",
        ],
    ),
    (
        Cause::BrokenStream,
        "STREAM_CUT",
        &[
            "stream closed",
            "stream ended",
            "stream disconnected",
            "incomplete chunked read",
        ],
    ),
    (
        Cause::Timeout,
        "TIMEOUT",
        &["timeout", "timed out", "apitimeouterror"],
    ),
];

impl Failure {
    pub fn diagnose(&mut self, message: &str) {
        let text = format!(
            "{} {}",
            self.code,
            &message[..message.floor_char_boundary(2000)]
        )
        .to_lowercase()
        .replace('_', " ");
        let says = |words: &&str| {
            let is_edge = |c: Option<char>| !c.is_some_and(char::is_alphanumeric);
            text.match_indices(words).any(|(at, _)| {
                is_edge(text[..at].chars().last())
                    && is_edge(text[at + words.len()..].chars().next())
            })
        };
        if let Some((cause, code, _)) = CAUSES.iter().find(|(.., signs)| signs.iter().any(says)) {
            self.cause.get_or_insert(*cause);
            self.code.fill(&Text::from(*code));
        }
    }

    /// The code and the message, as one line.
    pub fn line(&self) -> String {
        let pieces: Vec<&str> = [&*self.code, &self.message]
            .into_iter()
            .filter(|piece| !piece.is_empty())
            .collect();
        if pieces.is_empty() {
            "failed".into()
        } else {
            pieces.join(": ")
        }
    }
}
