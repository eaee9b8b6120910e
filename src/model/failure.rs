//! Why a span failed.

use serde::{Deserialize, Serialize};

use crate::redact::Text;

/// The cause of an error is named near its start.
const TELLING_BYTES: usize = 2000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    pub code: Text,
    pub message: Text,
    /// Found while the whole message is at hand, since `--content none` drops it.
    pub cause: Option<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Authentication,
    RateLimit,
    Overflow,
    Server,
    BrokenStream,
    Timeout,
    // The others are of a whole run, and only a harness's log tells them.
    /// The agent never started.
    Setup,
    /// The checks never ran, for a reason of their own.
    Verifier,
    /// The checks could not be run on what the agent left.
    Unchecked,
    /// The agent's time ran out.
    OutOfTime,
    /// So did its steps, tokens or money.
    Limit,
}

impl Cause {
    /// Those of a request, each with what stands for it where the log has no code. A message that
    /// shows several has the first.
    const OF_REQUESTS: [(Self, &str); 6] = [
        (Self::Authentication, "AUTH"),
        (Self::RateLimit, "RATE_LIMIT"),
        (Self::Overflow, "CONTEXT_WINDOW"),
        (Self::Server, "SERVER"),
        (Self::BrokenStream, "STREAM_CUT"),
        (Self::Timeout, "TIMEOUT"),
    ];

    /// The words that show it, in lower case.
    fn signs(self) -> &'static [&'static str] {
        match self {
            Self::Authentication => &[
                "401",
                "auth",
                "unauthorized",
                "authentication",
                "authenticationerror",
                "api key",
                "/login",
            ],
            Self::RateLimit => &["429", "rate limit", "ratelimiterror", "too many requests"],
            Self::Overflow => &["context window", "context length", "prompt is too long"],
            Self::Server => &[
                "500",
                "502",
                "503",
                "529",
                "overloaded",
                "high demand",
                "internalservererror",
            ],
            Self::BrokenStream => &[
                "stream closed",
                "stream ended",
                "stream disconnected",
                "incomplete chunked read",
            ],
            Self::Timeout => &["timeout", "timed out", "apitimeouterror"],
            _ => &[],
        }
    }
}

impl Failure {
    /// The code of a command that failed with no other.
    pub fn exit_code(code: i32) -> Text {
        Text::composed(format_args!("exit {code}"))
    }

    /// Looks for the cause in the code and the whole message.
    pub fn diagnose(&mut self, message: &str) {
        let start = &message[..message.floor_char_boundary(TELLING_BYTES)];
        let text = format!("{} {start}", self.code);
        let text = text.to_lowercase().replace('_', " ");
        for (cause, code) in Cause::OF_REQUESTS {
            if cause.signs().iter().any(|sign| has_words(&text, sign)) {
                self.cause.get_or_insert(cause);
                self.code.fill(&code.into());
                return;
            }
        }
    }

    /// The code and the message, as one line.
    pub fn line(&self) -> String {
        match (&*self.code, &*self.message) {
            ("", "") => "failed".into(),
            (only, "") | ("", only) => only.into(),
            (code, message) => format!("{code}: {message}"),
        }
    }
}

/// Whether the words stand in the text, and not as part of longer ones.
fn has_words(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(start, _)| {
        let before = &text[..start];
        let after = &text[start + words.len()..];
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    })
}
