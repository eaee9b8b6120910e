//! What all three of Codex's logs have, each in its own spelling: usage, errors and ids.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::formats::fields::{Num, Raw, Str, first_non_empty};
use crate::model::Reported;
use crate::model::units::MILLISECOND;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    #[serde(alias = "inputTokens")]
    input_tokens: Num,
    #[serde(alias = "cachedInputTokens")]
    cached_input_tokens: Num,
    #[serde(alias = "cacheWriteInputTokens")]
    cache_write_input_tokens: Num,
    #[serde(alias = "outputTokens")]
    output_tokens: Num,
    #[serde(alias = "reasoningOutputTokens")]
    reasoning_output_tokens: Num,
}

impl Usage {
    pub fn reported(&self) -> Reported {
        Reported {
            input: self.input_tokens.count(),
            cache_read: self.cached_input_tokens.count(),
            cache_write: self.cache_write_input_tokens.count(),
            output: self.output_tokens.count(),
            reasoning: self.reasoning_output_tokens.count(),
            ..Reported::default()
        }
    }

    /// Compaction and overflow send usage with neither input nor output.
    pub fn is_of_a_request(&self) -> bool {
        let usage = self.reported().usage();
        usage.is_some_and(|usage| usage.total() > 0)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Error<'a> {
    message: Str<'a>,
    #[serde(alias = "additionalDetails")]
    additional_details: Str<'a>,
    /// A string, or an object with one key.
    #[serde(alias = "codexErrorInfo")]
    codex_error_info: Raw<'a>,
}

impl<'a> Error<'a> {
    pub fn with_message(message: Str<'a>) -> Self {
        Self {
            message,
            ..Self::default()
        }
    }

    pub fn code(&self) -> String {
        let info: BTreeMap<String, Raw> = self.codex_error_info.parse();
        let code = match info.into_keys().next() {
            Some(key) => key,
            None => self.codex_error_info.text().into_owned(),
        };
        // Every retried error gets such a code, whatever its cause.
        if code == "other" || code == "responseStreamDisconnected" {
            return String::new();
        }
        code
    }

    pub fn text(&self) -> &str {
        first_non_empty([&self.additional_details, &self.message])
    }
}

/// The time in a thread's or turn's id, which is a UUIDv7.
pub fn time_in_id(id: &str) -> Option<u64> {
    let version = id.get(14..15)?;
    if version != "7" {
        return None;
    }
    let digits = format!("{}{}", id.get(..8)?, id.get(9..13)?);
    let milliseconds = u64::from_str_radix(&digits, 16).ok()?;
    milliseconds.checked_mul(MILLISECOND)
}
