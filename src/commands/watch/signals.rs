//! Turns the file system's events, and Ctrl-C, into the few signals that a watch acts on.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::event::ModifyKind;
use notify::{
    Event, EventKind, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher,
};

use crate::cli::Build;
use crate::config;
use crate::output::cache_folder;

/// A rebuild starts once the files have been quiet for this long.
const QUIET: Duration = Duration::from_millis(20);
/// It also starts once they have kept changing for this long.
const LONGEST_WAIT: Duration = Duration::from_millis(300);
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A later one is graver.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    Changed,
    /// An input itself was made, removed or renamed, so it has to be watched anew.
    Replaced,
    Stop,
}

pub fn stop_on_ctrl_c(sender: Sender<Signal>) -> Result<()> {
    ctrlc::set_handler(move || {
        let _ = sender.send(Signal::Stop);
    })?;
    Ok(())
}

/// Sleeps until something happens, and returns the gravest of the signals that come together.
pub fn wait(receiver: &Receiver<Signal>) -> Signal {
    let mut gravest = receiver.recv().unwrap_or(Signal::Stop);
    let deadline = Instant::now() + LONGEST_WAIT;
    while Instant::now() < deadline
        && let Ok(signal) = receiver.recv_timeout(QUIET)
    {
        gravest = gravest.max(signal);
    }
    gravest
}

/// The paths are absolute, as those of events are.
#[derive(Clone)]
pub struct WatchedPaths {
    followed: Vec<PathBuf>,
    /// What the watch itself writes.
    ignored: Vec<PathBuf>,
}

impl WatchedPaths {
    pub fn of(options: &Build, config: Option<&Path>) -> Result<Self> {
        let mut followed = Vec::new();
        for input in options.inputs.iter().chain(&options.baseline) {
            input
                .metadata()
                .with_context(|| format!("cannot read the input {}", input.display()))?;
            followed.push(resolve(input));
        }
        if let Some(results) = &options.results {
            followed.push(resolve(results));
        }
        followed.push(resolve(config.unwrap_or(Path::new(config::DEFAULT_PATH))));

        let mut ignored = vec![resolve(&options.out)];
        if let Some(cache) = cache_folder::home() {
            ignored.push(resolve(&cache));
        }
        // A folder that holds an input cannot be ignored.
        ignored.retain(|folder| !followed.iter().any(|path| path.starts_with(folder)));

        Ok(Self { followed, ignored })
    }

    pub fn watch(&self, poll: bool, sender: Sender<Signal>) -> Result<Box<dyn Watcher>> {
        let mut watcher = self.clone().into_watcher(poll, sender)?;

        // Editors and tools replace files and folders rather than change them, which only the
        // folder above sees.
        for above in self.followed.iter().filter_map(|path| path.parent()) {
            let _ = watcher.watch(above, RecursiveMode::NonRecursive);
        }
        for folder in self.followed.iter().filter(|path| path.is_dir()) {
            watcher
                .watch(folder, RecursiveMode::Recursive)
                .with_context(|| format!("cannot watch {}; try --poll", folder.display()))?;
        }
        Ok(watcher)
    }

    fn into_watcher(self, poll: bool, sender: Sender<Signal>) -> Result<Box<dyn Watcher>> {
        let handler = move |event: notify::Result<Event>| {
            if let Ok(event) = event
                && let Some(signal) = self.signal(&event)
            {
                let _ = sender.send(signal);
            }
        };

        // Without the mask, a build's own reads would wake the next one.
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_poll_interval(POLL_INTERVAL);
        if poll {
            Ok(Box::new(PollWatcher::new(handler, config)?))
        } else {
            Ok(Box::new(RecommendedWatcher::new(handler, config)?))
        }
    }

    fn signal(&self, event: &Event) -> Option<Signal> {
        if event.need_rescan() {
            return Some(Signal::Replaced);
        }
        let comes_or_goes = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );

        let mut signal = None;
        for path in &event.paths {
            if is_within(path, &self.ignored) {
                continue;
            }
            if comes_or_goes && self.followed.contains(path) {
                return Some(Signal::Replaced);
            }
            if is_within(path, &self.followed) {
                signal = Some(Signal::Changed);
            }
        }
        signal
    }
}

fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// The path that events will have, even if it does not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for above in absolute.ancestors() {
        if let Ok(mut resolved) = above.canonicalize()
            && let Ok(rest) = absolute.strip_prefix(above)
        {
            resolved.extend(rest);
            return resolved;
        }
    }
    absolute.components().collect()
}
