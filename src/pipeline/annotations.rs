//! Gives runs what the user has said about them: verdicts from results files, and notes.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context as _, Result};

use super::inputs::Inputs;
use super::reading::Context;
use crate::archive::Annotation;
use crate::assembly::{self, Plan};
use crate::input::discover::InputFile;
use crate::input::read_text;
use crate::input::results::{self, ResultRow, Results};
use crate::layout::split_folder;
use crate::model::units::plural;
use crate::model::{Map, Notices};
use crate::redact::Id;

/// A message lists this many of the rows that match no run.
const MOST_ROWS: usize = 10;

/// Applies what the sites among the inputs had been told.
pub fn restore(annotations: Vec<(Id, Annotation)>, plans: &mut [Plan]) {
    if annotations.is_empty() {
        return;
    }
    let mut by_id: Map<Id, &mut Plan> = plans
        .iter_mut()
        .map(|plan| (plan.id.clone(), plan))
        .collect();
    for (run, annotation) in annotations {
        if let Some(plan) = by_id.get_mut(&run) {
            plan.annotate(annotation);
        }
    }
}

/// Applies the file that was asked for, else any `results.*` at the top of an input that is not
/// itself a trace.
pub fn read_results(
    inputs: &Inputs,
    plans: &mut [Plan],
    notices: &mut Notices,
    context: Context,
) -> Result<()> {
    if let Some(path) = &inputs.results {
        let results =
            parse(path).with_context(|| format!("cannot use the results in {}", path.display()))?;
        apply(path, &results, plans, notices, context);
        return Ok(());
    }
    for (index, file) in inputs.listing.files.iter().enumerate() {
        if !file.may_be_results() || file.size == 0 || is_trace(index, plans) {
            continue;
        }
        let results = parse(&file.path).unwrap_or_else(|error| Results {
            rows: Vec::new(),
            faults: vec![format!("not read as results: {error:#}")],
        });
        apply(&file.path, &results, plans, notices, context);
    }
    Ok(())
}

fn parse(path: &Path) -> Result<Results> {
    results::parse(&read_text(path)?)
}

fn is_trace(file_index: usize, plans: &[Plan]) -> bool {
    let mut members = plans.iter().flat_map(|plan| &plan.members);
    members.any(|member| member.file_index == file_index)
}

fn apply(
    path: &Path,
    results: &Results,
    plans: &mut [Plan],
    notices: &mut Notices,
    context: Context,
) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    notices.skipped.retain(|notice| *notice.file != *name);
    for fault in &results.faults {
        notices.problems.push(context.notice(&name, fault));
    }
    let settings = context.settings;
    let verdicts = &settings.config.verdicts;
    let unmatched = assembly::apply_results(&results.rows, plans, verdicts, &settings.redactor);
    if !unmatched.is_empty() {
        notices
            .cautions
            .push(context.notice(&name, &no_match(&unmatched)));
    }
}

fn no_match(rows: &[&ResultRow]) -> String {
    let listed: Vec<String> = rows
        .iter()
        .take(MOST_ROWS)
        .map(|row| format!("line {} `{}`", row.line, assembly::subject(row)))
        .collect();
    format!(
        "no run matches {}: {}",
        plural(rows.len(), "row"),
        listed.join(", ")
    )
}

/// Gives each run its `NAME.notes.md`, and returns the `notes.md` of each input.
pub fn read_notes(
    inputs: &Inputs,
    plans: &mut [Plan],
    notices: &mut Notices,
    context: Context,
) -> Vec<String> {
    let mut of_batch = Vec::new();
    let mut of_files = FileNotes::default();
    for file in &inputs.listing.notes {
        let name = file.name.to_lowercase();
        if name == "notes.md" {
            of_batch.extend(redacted_notes(file, notices, context));
        } else if let Some(subject) = name.strip_suffix(".notes.md")
            && let Some(text) = redacted_notes(file, notices, context)
        {
            of_files.0.insert((file.input, subject.to_owned()), text);
        }
    }
    if of_files.0.is_empty() {
        return of_batch;
    }
    for plan in plans {
        let mut files = plan
            .members
            .iter()
            .map(|member| &inputs.listing.files[member.file_index]);
        if let Some(notes) = files.find_map(|file| of_files.about(file)) {
            plan.annotate(Annotation {
                notes: notes.clone(),
                ..Annotation::default()
            });
        }
    }
    of_batch
}

fn redacted_notes(file: &InputFile, notices: &mut Notices, context: Context) -> Option<String> {
    let Ok(text) = read_text(&file.path) else {
        let caution = context.notice(&file.name, "these notes could not be read");
        notices.cautions.push(caution);
        return None;
    };
    let hidden = context.settings.redactor.hide(&text);
    notices.secrets += hidden.secrets;
    Some(hidden.text.replace("\r\n", "\n"))
}

/// By input, and by path in lower case without `.notes.md`.
#[derive(Default)]
struct FileNotes(BTreeMap<(usize, String), String>);

impl FileNotes {
    /// `NAME.notes.md` goes with `NAME`, `NAME.json`, `NAME.jsonl.zst` and so on.
    fn about(&self, file: &InputFile) -> Option<&String> {
        let path = file.name.to_lowercase();
        let (folder, mut name) = split_folder(&path);
        loop {
            if let Some(notes) = self.0.get(&(file.input, format!("{folder}{name}"))) {
                return Some(notes);
            }
            (name, _) = name.rsplit_once('.')?;
        }
    }
}
