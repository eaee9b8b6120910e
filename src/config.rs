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
        let written = value
            .as_str()
            .map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        let number = written
            .parse()
            .ok()
            .filter(|number| (0.0..=1e9).contains(number));
        number
            .map(Self)
            .ok_or_else(|| format!("expected a number from 0 up, such as 2.5, not `{written}`"))
    }
}

impl Default for Verdicts {
    fn default() -> Self {
        Self {
            task: "task.id".into(),
            passed: "eval.passed".into(),
            score: "eval.score".into(),
            pass_score: Amount(1.0),
        }
    }
}

impl Verdicts {
    pub fn passes(&self, score: f64) -> bool {
        score >= self.pass_score.0
    }
}

impl Config {
    /// Reads the given file, else `./tracesite.toml` if there is one.
    pub fn load(given: Option<&Path>) -> Result<Self> {
        let Some(path) = given.or(Some(Path::new(DEFAULT_PATH)).filter(|path| path.exists()))
        else {
            return Ok(Self::default());
        };
        let text = read_text(path)?;
        // The library's own report quotes the line, which may hold a secret that the user is asking to hide.
        toml::from_str(&text).map_err(|error: toml::de::Error| {
            let line = error
                .span()
                .map_or(0, |span| text[..span.start].matches('\n').count())
                + 1;
            anyhow!("{}: line {line}: {}", path.display(), error.message())
        })
    }

    pub fn max_diffs(&self) -> usize {
        self.max_diffs.map_or(2000, |amount| amount.0 as usize)
    }

    /// By lower-case model name. A cache class with no price costs what the nearest priced class does.
    pub fn rates(&self) -> impl Iterator<Item = (String, Rates)> {
        self.prices.iter().map(|(model, price)| {
            let write = price.cache_write.unwrap_or(price.input);
            let (read, write_1h) = (
                price.cache_read.unwrap_or(price.input),
                price.cache_write_1h.unwrap_or(write),
            );
            (
                model.to_lowercase(),
                Rates::per_million(
                    [price.input, read, write, write_1h, price.output].map(|amount| amount.0),
                ),
            )
        })
    }

    pub fn redactor(&self) -> Result<Redactor> {
        let compile =
            |key: &str, patterns: &[String], [before, after]: [&str; 2]| -> Result<Vec<Regex>> {
                let one = |(index, pattern): (usize, &String)| {
                    let cause = |error: regex::Error| {
                        anyhow!("{}", error.to_string().lines().last().unwrap_or_default())
                    };
                    Regex::new(&format!("{before}{pattern}{after}"))
                    .map_err(cause)
                    .with_context(|| {
                        format!(
                            "entry {} of `redact.{key}` in the config is not a regular expression",
                            index + 1
                        )
                    })
                };
                patterns.iter().enumerate().map(one).collect()
            };
        let patterns = compile("patterns", &self.redact.patterns, ["", ""])?;
        Ok(Redactor {
            patterns,
            allowed: compile("allow", &self.redact.allow, ["^(?:", ")$"])?,
        })
    }
}
