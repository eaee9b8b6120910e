//! What a watch has to look at: where its inputs really are, and every step on the way there.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::cli::Build;
use crate::config;
use crate::input::{bundles, local};
use crate::output::cache_folder;

/// More links than this on one way are a ring.
const MOST_LINKS: usize = 40;

/// The paths are absolute and have no links in their folders, as those of events are. They need
/// not exist.
#[derive(Clone, Default)]
pub struct WatchedPaths {
    /// The inputs, and what the links inside them lead to.
    pub followed: BTreeSet<PathBuf>,
    /// Those, and each folder and link that is passed to reach them.
    pub on_the_way: BTreeSet<PathBuf>,
    /// What the watch itself writes.
    ignored: BTreeSet<PathBuf>,
}

impl WatchedPaths {
    pub fn of(options: &Build, config: Option<&Path>) -> Self {
        let mut paths = Self::default();
        let inputs = options.inputs.iter().chain(&options.baseline);
        for input in inputs.chain(&options.results) {
            paths.follow(input);
        }
        if options.local {
            for place in local::places().unwrap_or_default() {
                paths.follow(&place);
            }
        }
        paths.follow(config.unwrap_or(Path::new(config::DEFAULT_PATH)));

        for written in [Some(options.out.clone()), cache_folder::home()]
            .iter()
            .flatten()
        {
            let folder = Way::to(written).end;
            // A folder that holds an input cannot be ignored.
            if !paths.followed.iter().any(|path| path.starts_with(&folder)) {
                paths.ignored.insert(folder);
            }
        }
        paths
    }

    fn follow(&mut self, path: &Path) {
        let Way { steps, end, .. } = Way::to(path);
        self.on_the_way.extend(steps);
        if self.is_followed(&end) {
            return;
        }
        self.followed.insert(end.clone());
        if let Some(log) = bundles::write_ahead_log_of(&end) {
            self.on_the_way.insert(log.clone());
            self.followed.insert(log);
        }
        let entries = WalkDir::new(&end).min_depth(1).into_iter();
        for entry in entries
            .filter_entry(|entry| entry.file_name() != ".git")
            .flatten()
        {
            if entry.path_is_symlink() {
                self.follow(entry.path());
            }
        }
    }

    /// Which of the steps are there at this moment.
    pub fn existing(&self) -> Vec<bool> {
        self.on_the_way.iter().map(|path| path.exists()).collect()
    }

    pub fn is_followed(&self, path: &Path) -> bool {
        is_within(path, &self.followed)
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        is_within(path, &self.ignored)
    }
}

fn is_within(path: &Path, folders: &BTreeSet<PathBuf>) -> bool {
    path.ancestors().any(|above| folders.contains(above))
}

/// A path as the system resolves it, a name at a time.
#[derive(Default)]
struct Way {
    steps: Vec<PathBuf>,
    end: PathBuf,
    links: usize,
}

impl Way {
    fn to(path: &Path) -> Self {
        let mut way = Self::default();
        way.go(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        way
    }

    fn go(&mut self, path: &Path) {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    self.end.pop();
                }
                Component::Prefix(_) | Component::RootDir => self.end.push(component),
                Component::Normal(name) => self.enter(Path::new(name)),
            }
        }
    }

    fn enter(&mut self, name: &Path) {
        self.end.push(name);
        self.steps.push(self.end.clone());
        if self.links < MOST_LINKS
            && let Ok(target) = self.end.read_link()
        {
            self.links += 1;
            self.end.pop();
            self.go(&target);
        }
    }
}
