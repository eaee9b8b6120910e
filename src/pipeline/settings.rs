//! The config and options of a command, ready for use.

use std::path::Path;

use anyhow::Result;

use crate::analysis::prices::Prices;
use crate::config::Config;
use crate::hash::hash;
use crate::input::discover::stamp;
use crate::output::price_memo;
use crate::redact::{Content, Redactor};

pub struct Settings {
    pub config: Config,
    pub content: Content,
    pub redactor: Redactor,
    pub prices: Prices,
    /// A hash of all that decides how files are read, this program included.
    pub reading_key: u64,
    /// A hash of the whole config.
    pub key: u64,
    program: u64,
}

impl Settings {
    pub fn load(path: Option<&Path>, content: Content) -> Result<Self> {
        let config = Config::load(path)?;
        let program = program_key();
        let reading = format!("{content:?} {:?} {:?}", config.redact, config.verdicts);
        Ok(Self {
            content,
            redactor: config.redactor()?,
            prices: Prices::new(config.rates(), price_memo::load(program)),
            reading_key: hash((program, reading)),
            key: hash(format!("{config:?}")),
            program,
            config,
        })
    }
}

/// Tells this build of tracesite from any other, whose cache may mean something else.
fn program_key() -> u64 {
    let binary = std::env::current_exe().and_then(std::fs::metadata);
    let stamp = binary.ok().as_ref().map(stamp);
    hash((env!("CARGO_PKG_VERSION"), stamp))
}

impl Drop for Settings {
    fn drop(&mut self) {
        if let Some(listed) = self.prices.to_remember() {
            price_memo::save(self.program, listed);
        }
    }
}
