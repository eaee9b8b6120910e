//! Puts the rules' clues in order.

use serde::{Deserialize, Serialize};

use super::case::{Case, Clue};
use super::passing::PassingRuns;
use super::rules::{changes, origins, patch, replies, results, work};
use super::transcript::Transcript;
use super::vocabulary::Vocabulary;
use crate::analysis::blame::Culprit;
use crate::redact::Id;

const MOST_SUSPECTS: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suspect {
    pub span_id: Id,
    pub side: Culprit,
    /// One sentence. What stands between backticks is from the trace.
    pub reason: String,
    pub evidence: String,
    /// The reason without what is particular to the task, so that failures with one cause have the
    /// same.
    pub pattern: String,
}

/// The likeliest first. There may be no passing run, and no suspect.
pub fn suspects(failing: &Transcript, passing: &PassingRuns) -> Vec<Suspect> {
    let case = &Case {
        run: failing,
        passing,
        asked: Vocabulary::of(&failing.asked),
        first_change: failing.first_change(),
    };
    let mut clues = Vec::from_iter(by_its_checks(failing));
    if !passing.transcripts.is_empty() {
        clues.extend(by_its_calls(case));
        clues.extend(changes::omission(case));
        clues.extend(results::changed_result(case));
        clues.extend(replies::other_figure(case));
    }

    let mut suspects = Vec::<Suspect>::new();
    for clue in clues {
        if !suspects.iter().any(|ranked| ranked.span_id == clue.span.id) {
            suspects.push(Suspect {
                span_id: clue.span.id.clone(),
                side: clue.side,
                reason: clue.reason,
                evidence: clue.evidence,
                pattern: clue.pattern,
            });
        }
    }
    suspects.truncate(MOST_SUSPECTS);
    suspects
}

type Rule = fn(&Transcript) -> Option<Clue>;

/// The first that has a clue is the only one.
fn by_its_checks(run: &Transcript) -> Option<Clue<'_>> {
    let has_evidence = !run.failed_checks.is_empty() || run.unchecked.is_some();
    if !has_evidence || !run.is_coding() {
        return None;
    }
    // What a run wrote is in text that may have been cut.
    let rules: &[Rule] = if !run.is_whole {
        &[work::stopped_short]
    } else if run.patch.is_some() {
        &[
            work::stopped_short,
            patch::author_of_patch,
            patch::undone_work,
            patch::last_edit_of_patch,
        ]
    } else {
        &[
            work::stopped_short,
            work::nothing_written,
            work::server_down,
            work::network_blocked,
            work::named_file,
            work::largest_file,
        ]
    };
    rules.iter().find_map(|rule| rule(run))
}

/// Each call that went otherwise than in the passing runs, in the order of the run.
fn by_its_calls<'a>(case: &Case<'a>) -> Vec<Clue<'a>> {
    let mut clues = Vec::new();
    // Sizes are the least sure of these, and a noisy tool would fill every place with them.
    let mut has_size_clue = false;
    for call in &case.run.tool_calls {
        if let Some(clue) = changes::new_change(case, call) {
            if clues.is_empty() {
                clues.extend(origins::planted_address(case, call));
            }
            clues.push(clue);
        } else if let Some(clue) = changes::wrong_file(case, call) {
            clues.push(clue);
        } else if !case.can_compare_result(call) {
            continue;
        } else if call.failed() {
            clues.extend(results::new_error(case, call));
        } else if let Some(clue) = results::new_words(case, call) {
            clues.push(clue);
        } else if !has_size_clue && let Some(clue) = results::new_size(case, call) {
            clues.push(clue);
            has_size_clue = true;
        }
        if clues.len() >= MOST_SUSPECTS {
            break;
        }
    }
    clues
}
