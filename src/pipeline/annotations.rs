//! Gives runs what the user has said about them in notes, and what sites had been told.

use std::collections::BTreeMap;

use super::context::Context;
use super::inputs::Inputs;
use crate::archive::Annotation;
use crate::assembly::Plan;
use crate::input::discover::InputFile;
use crate::input::read_text;
use crate::layout::split_folder;
use crate::model::{Map, Notices};
use crate::redact::{Content, Id};

/// Applies what the sites among the inputs had been told.
pub fn restore(mut annotations: Vec<(Id, Annotation)>, plans: &mut [Plan]) {
    if annotations.is_empty() {
        return;
    }
    let mut by_id: Map<Id, &mut Plan> = plans
        .iter_mut()
        .map(|plan| (plan.id.clone(), plan))
        .collect();
    // Where two sites disagree about a run, the failure stands.
    annotations.sort_by_key(|(_, annotation)| annotation.passed == Some(false));
    for (run, annotation) in annotations {
        if let Some(plan) = by_id.get_mut(&run) {
            plan.annotate(annotation);
        }
    }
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

/// Takes out of the checks from results files what `--content` leaves out.
pub fn restrict(plans: &mut [Plan], content: Content) {
    for annotation in plans.iter_mut().filter_map(|plan| plan.annotation.as_mut()) {
        for check in &mut annotation.checks {
            check.restrict(content);
        }
    }
}
