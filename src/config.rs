//! `tracesite.toml`: prices, the names of verdict attributes, and the user's own secrets.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use regex::Regex;
use serde::Deserialize;

use crate::input::read_text;
use crate::model::Rates;
use crate::redact::Redactor;

pub const DEFAULT_PATH: &str = "tracesite.toml";
const DEFAULT_SCORE: &str = "eval.score";
const DEFAULT_MAX_DIFFS: usize = 2000;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    prices: BTreeMap<String, Price>,
    pub verdicts: Verdicts,
    pub redact: Redact,
    max_diffs: Option<Amount>,
}

/// Dollars per million tokens.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Price {
    input: Amount,
    output: Amount,
    cache_read: Option<Amount>,
    cache_write: Option<Amount>,
    cache_write_1h: Option<Amount>,
}

impl Price {
    /// A cache class with no price costs what the nearest priced class does.
    fn rates(&self) -> Rates {
        let read = self.cache_read.unwrap_or(self.input);
        let write = self.cache_write.unwrap_or(self.input);
        let write_1h = self.cache_write_1h.unwrap_or(write);
        Rates::per_million([self.input.0, read.0, write.0, write_1h.0, self.output.0])
    }
}

/// The span attributes that hold a run's task and verdict.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Verdicts {
    pub task: String,
    pub passed: String,
    pub score: String,
    /// A run with a score and no verdict passes from this score up.
    pass_score: Amount,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Redact {
    patterns: Vec<String>,
    allow: Vec<String>,
}

/// A number that is not negative, written bare or in quotes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Amount(f64);

impl TryFrom<toml::Value> for Amount {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let written = match value.as_str() {
            Some(text) => text.trim().to_owned(),
            None => value.to_string(),
        };
        match written.parse() {
            Ok(number) if (0.0..=1e9).contains(&number) => Ok(Self(number)),
            _ => Err(format!(
                "expected a number from 0 up, such as 2.5, not `{written}`"
            )),
        }
    }
}

impl Default for Verdicts {
    fn default() -> Self {
        Self {
            task: "task.id".into(),
            passed: "eval.passed".into(),
            score: DEFAULT_SCORE.into(),
            pass_score: Amount(1.0),
        }
    }
}

impl Verdicts {
    /// The key of a score that the user has chosen, or an empty one.
    pub fn score_key(&self) -> &str {
        if self.score == DEFAULT_SCORE {
            ""
        } else {
            &self.score
        }
    }

    pub fn passes(&self, score: f64) -> bool {
        score >= self.pass_score.0
    }
}

impl Config {
    /// Reads the given file, else `./tracesite.toml` if there is one.
    pub fn load(given: Option<&Path>) -> Result<Self> {
        let path = given.unwrap_or(Path::new(DEFAULT_PATH));
        if given.is_none() && !path.exists() {
            return Ok(Self::default());
        }

        let text = read_text(path)?;
        // The library's own report quotes the line, which may hold a secret that the user is asking
        // to hide.
        toml::from_str(&text).map_err(|error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text[..offset].matches('\n').count() + 1;
            anyhow!("{}: line {line}: {}", path.display(), error.message())
        })
    }

    pub fn max_diffs(&self) -> usize {
        match self.max_diffs {
            Some(Amount(number)) => number as usize,
            None => DEFAULT_MAX_DIFFS,
        }
    }

    /// By lower-case model name.
    pub fn rates(&self) -> impl Iterator<Item = (String, Rates)> {
        self.prices
            .iter()
            .map(|(model, price)| (model.to_lowercase(), price.rates()))
    }

    pub fn redactor(&self) -> Result<Redactor> {
        let patterns = compile("patterns", &self.redact.patterns, ["", ""])?;
        let allowed = compile("allow", &self.redact.allow, ["^(?:", ")$"])?;
        Ok(Redactor::new(patterns, allowed))
    }
}

/// Compiles the patterns of the list `redact.KEY`, each between `before` and `after`.
fn compile(key: &str, patterns: &[String], [before, after]: [&str; 2]) -> Result<Vec<Regex>> {
    let mut compiled = Vec::new();
    for (number, pattern) in (1..).zip(patterns) {
        let regex = Regex::new(&format!("{before}{pattern}{after}"))
            .map_err(without_pattern)
            .with_context(|| {
                format!(
                    "entry {number} of `redact.{key}` in the config is not a regular expression"
                )
            })?;
        compiled.push(regex);
    }
    Ok(compiled)
}

/// Only the last line of the library's report, since the others quote what may be a secret.
fn without_pattern(error: regex::Error) -> anyhow::Error {
    let report = error.to_string();
    anyhow!("{}", report.lines().last().unwrap_or_default())
}
