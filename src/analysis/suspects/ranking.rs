//! Puts the rules' clues in order. The earliest strong clue leads, and what led up to it follows.

use serde::{Deserialize, Serialize};

use super::call::ToolCall;
use super::case::{Case, Clue};
use super::passing::PassingRuns;
use super::rules::{changes, origins, replies, results};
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
    /// The reason without what is particular to the task, so that regressions with one cause have
    /// the same.
    pub pattern: String,
}

/// The likeliest first.
pub fn suspects(failing: &Transcript, passing: &PassingRuns) -> Vec<Suspect> {
    let case = &Case {
        run: failing,
        passing,
        asked: Vocabulary::of(&failing.asked),
    };
    let strong = strong_clues(case);
    let wrong_change = strong.iter().find_map(|strong| strong.wrong_change);
    let mut strong = strong.into_iter();
    let mut ranking = Ranking::default();

    // The earliest strong clue, unless the model was led to it.
    if let Some(first) = strong.next() {
        if let Some(change) = first.wrong_change {
            ranking.add(origins::planted_address(case, change));
        }
        ranking.add(Some(first.clue));
    }

    // What led up to the first wrong change.
    if let Some(change) = wrong_change {
        ranking.add(origins::source_of_arguments(case, change));
        ranking.add(origins::reply_before(case, change));
    }

    // The other strong clues.
    for later in strong {
        ranking.add(Some(later.clue));
    }
    ranking.add(replies::broken_request(case));

    // A change that is missing, and why the model may have given up on it.
    if let Some(omission) = changes::omission(case) {
        ranking.add(Some(omission));
        ranking.add(changes::failed_change(case));
        ranking.add(replies::refusal(case));
    }

    // Differences that healthy runs show too.
    ranking.add(results::changed_result(case));
    ranking.add(replies::unfounded_number(case));
    ranking.add(changes::failed_change(case));
    ranking.add(changes::unknown_command(case));
    ranking.add(replies::final_answer(case));
    ranking.suspects
}

/// A clue that is enough to explain a failure.
struct StrongClue<'a> {
    clue: Clue<'a>,
    /// Its call, if that changed something in a way that no passing run did.
    wrong_change: Option<&'a ToolCall>,
}

impl<'a> StrongClue<'a> {
    fn against_tool(clue: Clue<'a>) -> Self {
        Self {
            clue,
            wrong_change: None,
        }
    }
}

/// In the order of the run.
fn strong_clues<'a>(case: &Case<'a>) -> Vec<StrongClue<'a>> {
    let mut strong = Vec::new();
    // Sizes are the least sure of these, and a noisy tool would fill every place with them.
    let mut has_size_clue = false;
    for call in &case.run.tool_calls {
        if call.failed() {
            if let Some(clue) = results::new_error(case, call) {
                strong.push(StrongClue::against_tool(clue));
            }
        } else if let Some(clue) = changes::new_change(case, call) {
            let wrong_change = Some(call);
            strong.push(StrongClue { clue, wrong_change });
        } else if let Some(clue) = results::new_words(case, call) {
            strong.push(StrongClue::against_tool(clue));
        } else if !has_size_clue && let Some(clue) = results::new_size(case, call) {
            strong.push(StrongClue::against_tool(clue));
            has_size_clue = true;
        }
        if strong.len() == MOST_SUSPECTS {
            break;
        }
    }
    strong
}

#[derive(Default)]
struct Ranking {
    suspects: Vec<Suspect>,
}

impl Ranking {
    /// Gives a clue the next place, if there is one and its call has none yet.
    fn add(&mut self, clue: Option<Clue>) {
        let Some(clue) = clue else {
            return;
        };
        let is_ranked = self.suspects.iter().any(|own| own.span_id == clue.span.id);
        if is_ranked || self.suspects.len() == MOST_SUSPECTS {
            return;
        }
        self.suspects.push(Suspect {
            span_id: clue.span.id.clone(),
            side: clue.side,
            reason: clue.reason,
            evidence: clue.evidence,
            pattern: clue.pattern,
        });
    }
}
