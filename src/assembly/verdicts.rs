//! Matches the rows of a results file with runs.

use super::plan::{Member, Plan};
use crate::archive::Annotation;
use crate::config::Verdicts;
use crate::input::results::ResultRow;
use crate::model::{Map, Set};
use crate::redact::Redactor;

const LOG_ENDINGS: [&str; 5] = [".json", ".ndjson", ".pb", ".log", ".eval"];

/// Gives runs their tasks and verdicts, and returns the rows that match no run.
pub fn apply_results<'r>(
    rows: &'r [ResultRow],
    plans: &mut [Plan],
    verdicts: &Verdicts,
    redactor: &Redactor,
) -> Vec<&'r ResultRow> {
    let names = Names::of(plans);
    let mut rows_by_subject = Map::<&str, usize>::default();
    for row in rows {
        *rows_by_subject.entry(subject(row)).or_default() += 1;
    }

    let mut unmatched = Vec::new();
    let mut judged = Set::default();
    for row in rows {
        let mut runs = names.runs_called(subject(row), redactor);
        runs.retain(|run| !judged.contains(run));
        // Several rows with one name are repeats of a task, and take its runs in turn.
        if rows_by_subject[subject(row)] > 1 {
            runs.truncate(1);
        }
        if runs.is_empty() {
            unmatched.push(row);
        }
        for run in runs {
            judge(&mut plans[run], row, verdicts, redactor);
            judged.insert(run);
        }
    }
    unmatched
}

/// What a row calls the run that it is about.
pub fn subject(row: &ResultRow) -> &str {
    if row.run.is_empty() {
        &row.task
    } else {
        &row.run
    }
}

fn judge(plan: &mut Plan, row: &ResultRow, verdicts: &Verdicts, redactor: &Redactor) {
    let mut task = redactor.optional_id(&row.task);
    let only_names_the_run = task
        .as_ref()
        .is_some_and(|task| task.eq_ignore_ascii_case(&plan.id));
    let was_found_by_task = row.run.is_empty() && plan.about.task.is_some();
    if only_names_the_run || was_found_by_task {
        task = None;
    }
    plan.annotate(Annotation {
        task,
        passed: row.passed.or(row.score.map(|score| verdicts.passes(score))),
        score: row.score,
        notes: String::new(),
    });
}

/// What a row may call a run, the most exact first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameKind {
    Id,
    Task,
    Path,
    FileName,
    Title,
    Folder,
    OuterFolder,
}

/// The runs that a name means in its most exact sense.
struct Meaning {
    kind: NameKind,
    runs: Vec<usize>,
}

/// By name, in lower case.
struct Names(Map<String, Meaning>);

impl Names {
    fn of(plans: &[Plan]) -> Self {
        let mut names = Self(Map::default());
        for (run, plan) in plans.iter().enumerate() {
            names.add(&plan.id, NameKind::Id, run);
            names.add(plan.about.task_name(), NameKind::Task, run);
            names.add(&plan.about.title, NameKind::Title, run);
            for head in plan.members.iter().map(Member::head) {
                if head.thread == plan.id {
                    names.add_file(&head.file, run);
                }
            }
        }
        names
    }

    fn add_file(&mut self, path: &str, run: usize) {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.add(path, NameKind::Path, run);
        self.add(name, NameKind::FileName, run);
        self.add(stem(name), NameKind::FileName, run);
        self.add(folder, NameKind::Folder, run);
        for outer in folder.split('/') {
            self.add(outer, NameKind::OuterFolder, run);
        }
    }

    fn add(&mut self, name: &str, kind: NameKind, run: usize) {
        if name.is_empty() {
            return;
        }
        let runs = Vec::new();
        let meaning = self
            .0
            .entry(name.to_lowercase())
            .or_insert(Meaning { kind, runs });
        if kind < meaning.kind {
            meaning.kind = kind;
            meaning.runs.clear();
        }
        if kind == meaning.kind && meaning.runs.last() != Some(&run) {
            meaning.runs.push(run);
        }
    }

    /// The row may have a longer path than the input gives the file. Its name is redacted as the
    /// run's were, which keeps its identity.
    fn runs_called(&self, name: &str, redactor: &Redactor) -> Vec<usize> {
        let path = redactor.path(&name.replace('\\', "/")).to_lowercase();
        let id = redactor.id(name).to_lowercase();
        let tails = std::iter::successors(Some(&*path), |path| Some(path.split_once('/')?.1));
        let mut spellings = std::iter::once(&*id).chain(tails);
        let meaning = spellings.find_map(|spelling| self.0.get(spelling));
        meaning
            .map(|meaning| meaning.runs.clone())
            .unwrap_or_default()
    }
}

fn stem(name: &str) -> &str {
    let lower = name.to_ascii_lowercase();
    let end = LOG_ENDINGS.iter().find_map(|ending| lower.rfind(ending));
    &name[..end.unwrap_or(name.len())]
}
