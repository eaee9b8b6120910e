//! `tracesite watch`.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};

use super::build;
use super::terminal::{self, DIM, YELLOW};
use crate::cli::Watch;
use crate::config;
use crate::model::hash_value;
use crate::output::cache_folder;
use crate::output::live::{self, Live};
use crate::output::site::Site;
use crate::pipeline::{self, Progress, Settings};

/// A rebuild starts once the files have been quiet for the first, or have kept changing for the second.
const QUIET: Duration = Duration::from_millis(20);
const LONGEST_WAIT: Duration = Duration::from_millis(300);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Signal {
    Changed,
    /// An input itself was made, removed or renamed, so it has to be watched anew.
    Replaced,
    Stop,
}

pub fn run(options: &Watch, config: Option<&Path>) -> Result<()> {
    let (sender, signals) = mpsc::channel();
    let stop = sender.clone();
    ctrlc::set_handler(move || drop(stop.send(Signal::Stop)))?;
    let subjects = Subjects::of(options, config)?;
    let mut _watcher = subjects.watch(options.poll, &sender)?;
    let (mut live, mut told, mut has_built) = (Live::default(), 0, false);
    Settings::load(config, options.build.content)?;
    terminal::tell(DIM, "watching", "press Ctrl-C to stop");
    loop {
        let (started, progress) = (
            Instant::now(),
            if has_built {
                Progress::hidden()
            } else {
                Progress::on_stderr()
            },
        );
        let settings = Settings::load(config, options.build.content);
        match settings.and_then(|settings| {
            pipeline::build(
                &build::request(&options.build),
                &settings,
                &{ progress },
                Some(&mut live),
            )
        }) {
            Ok(built) => {
                // A half-written last line is normal here, so only problems are told, and only when they change.
                if std::mem::replace(&mut told, hash_value(&built.notices.problems)) != told
                    || !has_built
                {
                    terminal::notices(&built.notices);
                }
                if built.changes > 0 || !has_built {
                    build::report(&options.build, &built, started.elapsed());
                }
                if options.open && !has_built {
                    open::that_detached(options.build.out.join("index.html")).unwrap_or_else(
                        |error| terminal::tell(YELLOW, "cannot open a browser", error),
                    );
                }
                has_built = true;
            }
            Err(error) => terminal::error(&error),
        }
        match wait(&signals) {
            Signal::Changed => {}
            Signal::Replaced => match subjects.watch(options.poll, &sender) {
                Ok(renewed) => _watcher = renewed,
                Err(error) => terminal::error(&error),
            },
            Signal::Stop if has_built => {
                return Site::open(&options.build.out)?.put(live::PATH, live::IDLE);
            }
            Signal::Stop => return Ok(()),
        }
    }
}

/// Sleeps until something happens, and returns the gravest of the signals that come together.
fn wait(signals: &Receiver<Signal>) -> Signal {
    let first = signals.recv().unwrap_or(Signal::Stop);
    let deadline = Instant::now() + LONGEST_WAIT;
    let next = || (Instant::now() < deadline).then(|| signals.recv_timeout(QUIET).ok())?;
    std::iter::from_fn(next).fold(first, Signal::max)
}

/// What is followed, as absolute paths.
#[derive(Clone)]
struct Subjects {
    followed: Vec<PathBuf>,
    /// What the watch itself writes.
    ignored: Vec<PathBuf>,
}

/// The path that events will have, even if it does not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = absolute.ancestors().find_map(|above| {
        Some(
            above
                .canonicalize()
                .ok()?
                .join(absolute.strip_prefix(above).ok()?),
        )
    });
    resolved.unwrap_or(absolute).components().collect()
}

impl Subjects {
    fn of(options: &Watch, config: Option<&Path>) -> Result<Self> {
        let build = &options.build;
        for input in build.inputs.iter().chain(&build.baseline) {
            input
                .metadata()
                .with_context(|| format!("cannot read the input {}", input.display()))?;
        }
        let given = build
            .inputs
            .iter()
            .chain(&build.baseline)
            .chain(&build.results)
            .map(PathBuf::as_path);
        let followed: Vec<_> = given
            .chain([config.unwrap_or(Path::new(config::DEFAULT_PATH))])
            .map(resolve)
            .collect();
        let ignored = [Some(build.out.clone()), cache_folder::home()]
            .into_iter()
            .flatten()
            .map(|path| resolve(&path));
        Ok(Self {
            ignored: ignored
                .filter(|ignored| !followed.iter().any(|path| path.starts_with(ignored)))
                .collect(),
            followed,
        })
    }

    fn signal(&self, event: &notify::Event) -> Option<Signal> {
        let mut paths = event
            .paths
            .iter()
            .filter(|path| !self.ignored.iter().any(|ignored| path.starts_with(ignored)));
        let comes_or_goes = event.kind.is_create()
            || event.kind.is_remove()
            || matches!(
                event.kind,
                notify::EventKind::Modify(notify::event::ModifyKind::Name(_))
            );
        if event.need_rescan()
            || comes_or_goes && paths.clone().any(|path| self.followed.contains(path))
        {
            return Some(Signal::Replaced);
        }
        paths
            .any(|path| {
                self.followed
                    .iter()
                    .any(|followed| path.starts_with(followed))
            })
            .then_some(Signal::Changed)
    }

    fn watch(&self, poll: bool, sender: &Sender<Signal>) -> Result<Box<dyn Watcher>> {
        let (subjects, sender) = (self.clone(), sender.clone());
        let handler = move |event: notify::Result<notify::Event>| {
            event
                .ok()
                .and_then(|event| subjects.signal(&event))
                .into_iter()
                .for_each(|signal| drop(sender.send(signal)));
        };
        // Without the mask, a build's own reads would wake the next one.
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_poll_interval(Duration::from_secs(1));
        let mut watcher: Box<dyn Watcher> = if poll {
            Box::new(PollWatcher::new(handler, config)?)
        } else {
            Box::new(RecommendedWatcher::new(handler, config)?)
        };
        // Editors and tools replace files and folders rather than change them, which only the folder above sees.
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
}
