//! Gives runs their verdicts from results files: the one that was asked for, or else each
//! `results.*` among the inputs for the runs in its own folder.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::context::Context;
use super::inputs::Inputs;
use crate::assembly::{Judgements, Matching, Member, Plan, RunNames};
use crate::input::discover::InputFile;
use crate::input::read_text;
use crate::input::results::{self, NotResults, ResultRow, Results, files};
use crate::model::units::plural;
use crate::model::{Map, Notices, Set};
use crate::redact::Text;

/// A message lists this many rows.
const MOST_ROWS: usize = 10;

struct ResultsFile {
    /// As messages give it.
    name: Text,
    results: Result<Results>,
    /// Where it is on disk. A ZIP archive counts as a folder.
    folder: PathBuf,
    position: Position,
}

#[derive(PartialEq)]
enum Position {
    /// It was named on the command line.
    Given,
    AtTop,
    /// Further down, a file may have such a name and be some other program's output.
    Below,
}

pub fn apply(
    inputs: &Inputs,
    plans: &mut [Plan],
    notices: &mut Notices,
    context: Context,
) -> Result<()> {
    let files = match &inputs.results {
        Some(path) => vec![asked_for(path, context)?],
        None => find(inputs, plans, context),
    };
    let runs_by_folder = runs_by_folder(&files, inputs, plans);
    let all_runs: Vec<usize> = (0..plans.len()).collect();
    let redactor = &context.settings.redactor;

    let mut judgements = Judgements::default();
    let mut used = Set::default();
    for file in &files {
        let mut runs = &runs_by_folder[file.folder.as_path()];
        if runs.is_empty() && file.position == Position::Given {
            runs = &all_runs;
        }
        let results = match &file.results {
            Ok(results) => results,
            Err(error) => {
                if is_meant_as_results(file, error, runs) {
                    let cause = format!("not read as results: {error:#}");
                    notices.problems.push(context.notice(&file.name, &cause));
                    used.insert(&file.name);
                }
                continue;
            }
        };
        if runs.is_empty() && file.position == Position::Below && !has_verdicts(results) {
            continue;
        }

        let matching = Matching::of(&results.rows, &RunNames::of(runs, plans), redactor);
        report(file, results, &matching, notices, context);
        used.insert(&file.name);
        for found in matching.matches {
            judgements.add(found, file.folder.components().count());
        }
    }
    notices
        .skipped
        .retain(|notice| !used.contains(&notice.file));
    judgements.apply(plans, &context.settings.config.verdicts, redactor);
    Ok(())
}

fn asked_for(path: &Path, context: Context) -> Result<ResultsFile> {
    let results = read_text(path)
        .and_then(|text| results::parse(&text))
        .with_context(|| format!("cannot use the results in {}", path.display()))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(ResultsFile {
        name: context.settings.redactor.path(&name),
        results: Ok(results),
        folder: PathBuf::new(),
        position: Position::Given,
    })
}

/// All that are named as results, and are not themselves traces.
fn find(inputs: &Inputs, plans: &[Plan], context: Context) -> Vec<ResultsFile> {
    let members = plans.iter().flat_map(|plan| &plan.members);
    let traces: Set<(usize, &Text)> = members
        .map(|member| (member.file_index, &member.head().file))
        .collect();
    let redactor = &context.settings.redactor;

    let mut all = Vec::new();
    for (index, file) in inputs.listing.files.iter().enumerate() {
        for found in files::in_file(file) {
            let name = match &found.member {
                Some(member) => redactor.path(&format!("{}/{member}", file.name)),
                None => redactor.path(&file.name),
            };
            if traces.contains(&(index, &name)) {
                continue;
            }
            let position = match found.member {
                None if file.is_input => Position::Given,
                None if !file.name.contains('/') => Position::AtTop,
                _ => Position::Below,
            };
            let mut folder = place(file, &name);
            folder.pop();
            all.push(ResultsFile {
                name,
                results: found.text.and_then(|text| results::parse(&text)),
                folder,
                position,
            });
        }
    }
    all
}

/// The path of what is called `name`, which is a listed file or a member of it.
fn place(file: &InputFile, name: &str) -> PathBuf {
    let mut path = file.path.clone();
    path.extend(name.split('/').skip(file.name.split('/').count()));
    path
}

/// A site's runs lie in its folder, wherever their logs did.
fn place_of_member(member: &Member, inputs: &Inputs) -> PathBuf {
    let file = &inputs.listing.files[member.file_index];
    if member.fragment.is_from_site {
        return file.path.join("index.html");
    }
    place(file, &member.head().file)
}

/// A run is where its own log is. What its agent left in a folder below that does not judge it.
fn runs_by_folder<'f>(
    files: &'f [ResultsFile],
    inputs: &Inputs,
    plans: &[Plan],
) -> Map<&'f Path, Vec<usize>> {
    let mut by_folder: Map<&Path, Vec<usize>> = files
        .iter()
        .map(|file| (file.folder.as_path(), Vec::new()))
        .collect();
    if by_folder.is_empty() {
        return by_folder;
    }
    for (run, plan) in plans.iter().enumerate() {
        for member in plan.own_members() {
            for folder in place_of_member(member, inputs).ancestors() {
                if let Some(runs) = by_folder.get_mut(folder)
                    && runs.last() != Some(&run)
                {
                    runs.push(run);
                }
            }
        }
    }
    by_folder
}

/// Harnesses and agents write their metrics to files of these names too.
fn is_meant_as_results(file: &ResultsFile, error: &anyhow::Error, runs: &[usize]) -> bool {
    let has_other_form = error.is::<NotResults>();
    match file.position {
        Position::Given => true,
        Position::AtTop => !(has_other_form && file.name.ends_with(".json")),
        Position::Below => !has_other_form && !runs.is_empty(),
    }
}

fn has_verdicts(results: &Results) -> bool {
    results.faults.is_empty() && results.rows.iter().any(|row| row.passed.is_some())
}

fn report(
    file: &ResultsFile,
    results: &Results,
    matching: &Matching,
    notices: &mut Notices,
    context: Context,
) {
    for fault in &results.faults {
        notices.problems.push(context.notice(&file.name, fault));
    }
    if !matching.surplus.is_empty() {
        let rows = listed(&matching.surplus);
        let cause = format!("a name has more rows than runs; add a `run` column to place {rows}");
        notices.problems.push(context.notice(&file.name, &cause));
    }
    if !matching.unmatched.is_empty() {
        let among = if file.position == Position::Given {
            ""
        } else {
            " in its folder"
        };
        let cause = format!("no run{among} matches {}", listed(&matching.unmatched));
        notices.cautions.push(context.notice(&file.name, &cause));
    }
}

fn listed(rows: &[&ResultRow]) -> String {
    let listed: Vec<String> = rows
        .iter()
        .take(MOST_ROWS)
        .map(|row| format!("line {} `{}`", row.line, row.subject()))
        .collect();
    format!("{}: {}", plural(rows.len(), "row"), listed.join(", "))
}
