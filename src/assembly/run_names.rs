//! What a row of results may call a run.

use super::plan::Plan;
use crate::model::Map;
use crate::redact::Redactor;

const LOG_ENDINGS: [&str; 5] = [".json", ".ndjson", ".pb", ".log", ".eval"];

/// The most exact first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameKind {
    Id,
    Task,
    Path,
    /// A file's name, perhaps after some of its folders.
    PathEnd,
    Title,
    Folder,
    OuterFolder,
}

/// The runs that a name means in its most exact sense.
struct Meaning {
    kind: NameKind,
    runs: Vec<usize>,
}

/// The runs that a name was found to mean, as indexes of plans.
pub struct Called<'n> {
    /// As the runs have it.
    pub name: &'n str,
    pub runs: &'n [usize],
    /// Only the end of the name fits, so it may be that of another file.
    pub is_guess: bool,
}

#[derive(Default)]
pub struct RunNames {
    by_name: Map<String, Meaning>,
    /// Each name by its lower case, or `None` where only the case tells several apart.
    spellings: Map<String, Option<String>>,
}

impl RunNames {
    pub fn of(runs: &[usize], plans: &[Plan]) -> Self {
        let mut names = Self::default();
        for &run in runs {
            let plan = &plans[run];
            names.add(&plan.id, NameKind::Id, run);
            names.add(plan.about.task_name(), NameKind::Task, run);
            names.add(&plan.about.title, NameKind::Title, run);
            for member in plan.own_members() {
                names.add_file(&member.head().file, run);
            }
        }
        names
    }

    fn add_file(&mut self, path: &str, run: usize) {
        self.add(path, NameKind::Path, run);
        for end in ends(path) {
            self.add(end, NameKind::PathEnd, run);
        }
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.add(stem(name), NameKind::PathEnd, run);
        self.add(folder, NameKind::Folder, run);
        for outer in folder.split('/') {
            self.add(outer, NameKind::OuterFolder, run);
        }
    }

    fn add(&mut self, name: &str, kind: NameKind, run: usize) {
        if name.is_empty() {
            return;
        }
        let Some(meaning) = self.by_name.get_mut(name) else {
            let runs = vec![run];
            self.by_name.insert(name.into(), Meaning { kind, runs });
            self.spellings
                .entry(name.to_lowercase())
                .and_modify(|spelling| *spelling = None)
                .or_insert(Some(name.into()));
            return;
        };
        if kind < meaning.kind {
            meaning.kind = kind;
            meaning.runs.clear();
        }
        if kind == meaning.kind && meaning.runs.last() != Some(&run) {
            meaning.runs.push(run);
        }
    }

    /// The name is redacted as the runs' were, which keeps its identity.
    pub fn called(&self, name: &str, redactor: &Redactor) -> Option<Called<'_>> {
        let path = redactor.path(name.replace('\\', "/").trim_start_matches("./"));
        let exact = self.meaning(&redactor.id(name)).or(self.meaning(&path));
        // The row may have a longer path than the input gives the file.
        let (name, meaning) = exact.or_else(|| ends(&path).find_map(|end| self.meaning(end)))?;

        let is_guess = exact.is_none();
        if is_guess && meaning.kind == NameKind::PathEnd && meaning.runs.len() > 1 {
            return None;
        }
        Some(Called {
            name,
            runs: &meaning.runs,
            is_guess,
        })
    }

    fn meaning(&self, name: &str) -> Option<(&String, &Meaning)> {
        if let Some(found) = self.by_name.get_key_value(name) {
            return Some(found);
        }
        let spelling = self.spellings.get(&name.to_lowercase())?.as_ref()?;
        self.by_name.get_key_value(spelling)
    }
}

/// A path without its first folder, without its first two, and so on.
fn ends(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[slash + 1..])
}

fn stem(name: &str) -> &str {
    let lower = name.to_ascii_lowercase();
    let end = LOG_ENDINGS.iter().find_map(|ending| lower.rfind(ending));
    &name[..end.unwrap_or(name.len())]
}
