//! `tracesite watch`: builds, then builds again whenever an input changes, until Ctrl-C.

mod paths;
mod signals;
mod watcher;

use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use anyhow::{Context, Result};
use notify::Watcher;

use super::build;
use super::terminal::{self, DIM, YELLOW};
use crate::cli::Watch;
use crate::model::hash_value;
use crate::output::live::{self, Live};
use crate::output::site::Site;
use crate::pipeline::{self, Built, Progress, Settings};
use paths::WatchedPaths;
use signals::Signal;

pub fn run(options: &Watch, config: Option<&Path>) -> Result<()> {
    let (sender, receiver) = mpsc::channel();
    signals::stop_on_ctrl_c(sender.clone())?;
    for input in options.build.inputs.iter().chain(&options.build.baseline) {
        input
            .metadata()
            .with_context(|| format!("cannot read the input {}", input.display()))?;
    }
    let mut _watcher = watch(options, config, &sender)?;

    // A config that is wrong from the start ends the command. One that goes wrong later does not.
    Settings::load(config, options.build.content)?;
    terminal::tell(DIM, "watching", "press Ctrl-C to stop");

    let mut builder = Builder {
        options,
        config,
        live: Live::default(),
        last_problems: None,
    };
    loop {
        if let Err(error) = builder.build_and_report() {
            terminal::error(&error);
        }
        match signals::wait(&receiver) {
            Signal::Changed => {}
            Signal::Replaced => match watch(options, config, &sender) {
                Ok(renewed) => _watcher = renewed,
                Err(error) => terminal::error(&error),
            },
            Signal::Stop => return builder.finish(),
        }
    }
}

/// A folder that is made while the watcher starts would be missed, so it starts until what it has
/// to look at holds still.
fn watch(
    options: &Watch,
    config: Option<&Path>,
    sender: &Sender<Signal>,
) -> Result<Box<dyn Watcher>> {
    loop {
        let paths = WatchedPaths::of(&options.build, config);
        let existing = paths.existing();
        let watcher = watcher::start(&paths, options.poll, sender.clone());
        if paths.existing() == existing {
            return watcher;
        }
    }
}

/// Builds the site again and again, and tells only what is new.
struct Builder<'a> {
    options: &'a Watch,
    config: Option<&'a Path>,
    live: Live,
    /// A hash of the latest build's problems, once one has succeeded.
    last_problems: Option<u64>,
}

impl Builder<'_> {
    fn has_built(&self) -> bool {
        self.last_problems.is_some()
    }

    fn build_and_report(&mut self) -> Result<()> {
        let started = Instant::now();
        let is_first = !self.has_built();
        let built = self.build()?;

        // A half-written last line is normal here, so only a change of problems is worth telling.
        let problems = Some(hash_value(&built.notices.problems));
        if problems != self.last_problems {
            terminal::notices(&built.notices);
        }
        self.last_problems = problems;

        if is_first || built.changes > 0 {
            build::report(&self.options.build, &built, started.elapsed());
        }
        if is_first && self.options.open {
            open_in_browser(&self.options.build.out);
        }
        Ok(())
    }

    fn build(&mut self) -> Result<Built> {
        let progress = if self.has_built() {
            Progress::hidden()
        } else {
            Progress::on_stderr()
        };
        let settings = Settings::load(self.config, self.options.build.content)?;
        let request = build::request(&self.options.build)?;
        pipeline::build(&request, &settings, &progress, Some(&mut self.live))
    }

    /// Leaves the site as `tracesite build` would have.
    fn finish(&self) -> Result<()> {
        if self.has_built() {
            let site = Site::open(&self.options.build.out)?;
            site.put(live::PATH, live::IDLE)?;
        }
        Ok(())
    }
}

fn open_in_browser(site: &Path) {
    if let Err(error) = open::that_detached(site.join("index.html")) {
        terminal::tell(YELLOW, "cannot open a browser", error);
    }
}
