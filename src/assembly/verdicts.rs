//! Matches the rows of a results file with runs.

use super::Plan;
use crate::config::Verdicts;
use crate::input::results::ResultRow;
use crate::model::{Map, Set};
use crate::redact::Redactor;

/// Gives runs their tasks and verdicts, and returns the rows that match no run.
pub fn apply_results<'r>(
    rows: &'r [ResultRow],
    plans: &mut [Plan],
    verdicts: &Verdicts,
    redactor: &Redactor,
) -> Vec<&'r ResultRow> {
    // A name can mean a run in several ways. Only the most exact that fits is used.
    let mut by_name = Map::<String, Vec<(usize, usize)>>::default();
    for (index, plan) in plans.iter().enumerate() {
        for (exactness, name) in names(plan) {
            let runs = by_name.entry(name.to_lowercase()).or_default();
            runs.extend((runs.last() != Some(&(exactness, index))).then_some((exactness, index)));
        }
    }
    let meaning = |name: &str| {
        let name = name.replace('\\', "/").to_lowercase();
        let mut tails = std::iter::successors(Some(&*name), |path| Some(path.split_once('/')?.1));
        let runs = tails.find_map(|tail| by_name.get(tail).filter(|_| !tail.is_empty()))?;
        let best = runs.iter().map(|(exactness, _)| exactness).min()?;
        Some(
            runs.iter()
                .filter(|(exactness, _)| exactness == best)
                .map(|(_, index)| *index)
                .collect::<Vec<_>>(),
        )
    };
    let key = |row: &'r ResultRow| {
        if row.run.is_empty() {
            &row.task
        } else {
            &row.run
        }
    };
    let mut rows_with_key = Map::<&String, usize>::default();
    rows.iter()
        .for_each(|row| *rows_with_key.entry(key(row)).or_default() += 1);

    let (mut unmatched, mut judged) = (Vec::new(), Set::default());
    for row in rows {
        let runs = meaning(key(row)).unwrap_or_default();
        // Several rows with one name are repeats of a task, and take its runs in turn.
        let runs: Vec<_> = runs
            .into_iter()
            .filter(|index| !judged.contains(index))
            .collect();
        let runs = &runs[..if rows_with_key[key(row)] > 1 {
            runs.len().min(1)
        } else {
            runs.len()
        }];
        unmatched.extend(runs.is_empty().then_some(row));
        for &index in runs {
            let Plan { id, about, .. } = &mut plans[index];
            let names_the_run = row.task.eq_ignore_ascii_case(id);
            if !row.task.is_empty()
                && !names_the_run
                && (about.task.is_empty() || !row.run.is_empty())
            {
                about.task = redactor.name(&row.task);
            }
            about.passed = row
                .passed
                .or(row.score.map(|score| verdicts.passes(score)))
                .or(about.passed);
            about.score = row.score.or(about.score);
            judged.insert(index);
        }
    }
    unmatched
}

/// What a row may call a run, most exact first: its id, task, file, title or folder.
fn names(plan: &Plan) -> impl Iterator<Item = (usize, &str)> {
    let own = plan
        .members
        .iter()
        .filter(|member| member.head.thread == plan.id);
    let from_files = own.flat_map(|member| {
        let file = &*member.head.file;
        let (folders, name) = file.rsplit_once('/').unwrap_or(("", file));
        let lower = name.to_ascii_lowercase();
        let stem = &name[..[".json", ".ndjson", ".pb", ".log", ".eval"]
            .iter()
            .find_map(|end| lower.rfind(end))
            .unwrap_or(name.len())];
        [(2, file), (3, name), (3, stem), (5, folders)]
            .into_iter()
            .chain(folders.split('/').map(|folder| (6, folder)))
    });
    [
        (0, &*plan.id),
        (1, &plan.about.task),
        (4, &plan.about.title),
    ]
    .into_iter()
    .chain(from_files)
    .filter(|(_, name)| !name.is_empty())
}
