//! The config and options of a command, ready for use.

use std::path::Path;

use anyhow::Result;

use crate::analysis::prices::Prices;
use crate::config::Config;
use crate::input::discover::stamp;
use crate::model::hash;
use crate::output::price_memo;
use crate::redact::{Content, Redactor};

pub struct Settings {
    pub config: Config,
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
        let binary = std::env::current_exe()
            .and_then(std::fs::metadata)
            .map(|metadata| stamp(&metadata))
            .ok();
        let program = hash((env!("CARGO_PKG_VERSION"), binary));
        Ok(Self {
            redactor: config.redactor(content)?,
            prices: Prices::new(config.rates(), price_memo::load(program)),
            program,
            reading_key: hash((
                program,
                content,
                format!("{:?}{:?}", config.redact, config.verdicts),
            )),
            key: hash(format!("{config:?}")),
            config,
        })
    }
}

impl Drop for Settings {
    fn drop(&mut self) {
        self.prices
            .to_remember()
            .and_then(|listed| price_memo::save(self.program, listed));
    }
}
