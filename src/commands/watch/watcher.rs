//! Turns the file system's events into signals.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::event::ModifyKind;
use notify::{
    Event, EventKind, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher,
};

use super::paths::WatchedPaths;
use super::signals::Signal;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Signals come for as long as the watcher is kept.
pub fn start(paths: &WatchedPaths, poll: bool, sender: Sender<Signal>) -> Result<Box<dyn Watcher>> {
    let mut watcher = new(paths.clone(), poll, sender)?;

    // Editors and tools replace files and folders rather than change them, which only the folder
    // above sees. One that is inside an input is watched with that.
    let folders: Vec<&PathBuf> = paths.followed.iter().filter(|path| path.is_dir()).collect();
    let above: BTreeSet<&Path> = paths
        .on_the_way
        .iter()
        .filter_map(|path| path.parent())
        .collect();
    for folder in above {
        if !folders.iter().any(|input| folder.starts_with(input)) {
            let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
    }
    for folder in folders {
        watcher
            .watch(folder, RecursiveMode::Recursive)
            .with_context(|| format!("cannot watch {}; try --poll", folder.display()))?;
    }
    Ok(watcher)
}

fn new(paths: WatchedPaths, poll: bool, sender: Sender<Signal>) -> Result<Box<dyn Watcher>> {
    let handler = move |event: notify::Result<Event>| {
        if let Ok(event) = event
            && let Some(signal) = signal(&event, &paths)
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

fn signal(event: &Event, paths: &WatchedPaths) -> Option<Signal> {
    if event.need_rescan() {
        return Some(Signal::Replaced);
    }
    let comes_or_goes = matches!(
        event.kind,
        EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
    );

    let mut signal = None;
    for path in event.paths.iter().filter(|path| !paths.is_ignored(path)) {
        let is_followed = paths.is_followed(path);
        let is_on_the_way = paths.on_the_way.contains(path);
        // A poll sees a link that is pointed elsewhere only as changed.
        let is_link = (is_followed || is_on_the_way) && path.is_symlink();
        if is_link || (comes_or_goes && is_on_the_way) {
            return Some(Signal::Replaced);
        }
        if is_followed {
            signal = Some(Signal::Changed);
        }
    }
    signal
}
