//! The rules for a run that handed in a patch, which says exactly what was judged.

use crate::analysis::blame::Culprit;
use crate::analysis::suspects::call::ToolCall;
use crate::analysis::suspects::case::Clue;
use crate::analysis::suspects::operation::Effect;
use crate::analysis::suspects::shell::Command;
use crate::analysis::suspects::transcript::Transcript;
use crate::analysis::suspects::writes::{file_name, is_scratch};

/// A shorter line, such as `else:`, is in any code.
const SHORTEST_LINE: usize = 6;
/// Of a longer patch, these stand for the rest.
const MOST_LINES: usize = 200;

/// The source files that a patch changes, and the lines that it adds to them.
#[derive(Default)]
struct Patch<'p> {
    files: Vec<&'p str>,
    added: Vec<&'p str>,
}

impl<'p> Patch<'p> {
    fn of(run: &'p Transcript) -> Option<Self> {
        let mut patch = Self::default();
        let mut is_source = false;
        for line in run.patch.as_ref()?.lines() {
            if let Some(path) = line.strip_prefix("+++ ") {
                is_source = !is_scratch(path);
                if is_source {
                    patch.files.push(file_name(path));
                }
            } else if let Some(added) = line.strip_prefix('+').map(str::trim)
                && is_source
                && added.len() >= SHORTEST_LINE
            {
                patch.added.push(added);
            }
        }
        patch.added.truncate(MOST_LINES);
        Some(patch)
    }

    fn lines_in(&self, call: &ToolCall) -> usize {
        if call.effect == Effect::Reads || (call.failed() && !call.is_shell) {
            return 0;
        }
        let text = &call.work.text;
        self.added
            .iter()
            .filter(|line| text.contains(**line))
            .count()
    }

    fn is_written_by(&self, call: &ToolCall) -> bool {
        let mut writes = call.work.writes.iter();
        writes.any(|write| self.files.contains(&write.name()))
    }
}

/// The last edit that has as many of the patch's added lines as any other.
pub fn author_of_patch(run: &Transcript) -> Option<Clue<'_>> {
    let patch = Patch::of(run)?;
    let counts = run
        .tool_calls
        .iter()
        .map(|call| (patch.lines_in(call), call));
    let (count, call) = counts
        .max_by_key(|&(count, _)| count)
        .filter(|&(count, _)| count > 0)?;
    let all = patch.added.len();
    Some(Clue {
        span: &call.span,
        side: Culprit::Model,
        reason: "This call has more of the submitted patch than any later one.".into(),
        evidence: format!("It has {count} of the {all} lines of source that were looked for."),
        pattern: "the model wrote the patch".into(),
    })
}

/// The patch changes no source file, and the run put files back as they were.
pub fn undone_work(run: &Transcript) -> Option<Clue<'_>> {
    let patch = Patch::of(run)?;
    if run.tool_calls.iter().any(|call| patch.is_written_by(call)) {
        return None;
    }
    let call = run
        .tool_calls
        .iter()
        .rfind(|call| call.work.commands.iter().any(undoes))?;
    Some(Clue {
        span: &call.span,
        side: Culprit::Model,
        reason: format!(
            "{} was the last call to put files back as they were.",
            call.title()
        ),
        evidence: "The submitted patch has none of the source that the run is seen to write."
            .into(),
        pattern: "the model undid its own work".into(),
    })
}

fn undoes(command: &Command) -> bool {
    let verb = command.arguments().first().map_or("", String::as_str);
    command.program() == "git" && matches!(verb, "checkout" | "restore" | "stash" | "reset")
}

/// For a patch that only removes lines, or whose lines no call spells out.
pub fn last_edit_of_patch(run: &Transcript) -> Option<Clue<'_>> {
    let patch = Patch::of(run)?;
    let call = run
        .tool_calls
        .iter()
        .rfind(|call| patch.is_written_by(call))?;
    Some(Clue {
        span: &call.span,
        side: Culprit::Model,
        reason: "This call last edited a file of the submitted patch.".into(),
        evidence: format!("It is {}.", call.title()),
        pattern: "the model wrote the patch".into(),
    })
}
