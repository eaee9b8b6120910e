//! The rule against the model for what it said.

use crate::analysis::blame::Culprit;
use crate::analysis::quote::quoted;
use crate::analysis::suspects::case::{Case, Clue};
use crate::analysis::suspects::excerpt::words;
use crate::analysis::suspects::transcript::Transcript;
use crate::model::{Set, Span};

/// Shorter sentences, such as the items of a list, are alike by chance.
const FEWEST_WORDS: usize = 5;
/// Two sentences are on the same point if they share this much of their words.
const LEAST_LIKENESS: f64 = 0.4;
/// No more sentences of a run are looked at.
const MOST_SENTENCES: usize = 500;

/// A passing run told the user a figure that this one never did, and where this one makes the same
/// point, it has a figure that no passing run has.
pub fn other_figure<'a>(case: &Case<'a>) -> Option<Clue<'a>> {
    let passing = case.passing.transcripts;
    let is_all_kept = case.run.is_whole && passing.iter().all(|run| run.is_whole);
    if case.run.is_coding() || !is_all_kept {
        return None;
    }
    let own = statements(case.run);
    let theirs: Vec<Statement> = passing.iter().flat_map(statements).collect();
    let said_here = figures(&own);
    let said_there = figures(&theirs);
    let is_missing = |figure: &String| !said_here.contains(&**figure);
    let is_new = |figure: &String| !said_there.contains(&**figure);

    let mut best = None;
    let mut best_likeness = LEAST_LIKENESS;
    for right in theirs
        .iter()
        .filter(|right| right.figures.iter().any(is_missing))
    {
        for wrong in own.iter().filter(|wrong| wrong.figures.iter().any(is_new)) {
            let likeness = wrong.likeness(right);
            if likeness > best_likeness {
                best_likeness = likeness;
                best = Some((wrong, right));
            }
        }
    }
    let (wrong, right) = best?;
    Some(Clue {
        span: wrong.span,
        side: Culprit::Model,
        reason: "This reply gives another figure than a passing run gave on the same point.".into(),
        evidence: format!(
            "It says {}; the passing run says {}.",
            quoted(wrong.text),
            quoted(right.text)
        ),
        pattern: "a reply gave another figure".into(),
    })
}

/// A sentence with a number in it.
struct Statement<'a> {
    span: &'a Span,
    text: &'a str,
    figures: Vec<String>,
    words: Set<String>,
}

impl Statement<'_> {
    fn likeness(&self, other: &Self) -> f64 {
        if self.words.len().min(other.words.len()) < FEWEST_WORDS {
            return 0.0;
        }
        let shared = self.words.intersection(&other.words).count();
        shared as f64 / self.words.union(&other.words).count() as f64
    }
}

fn statements(run: &Transcript) -> Vec<Statement<'_>> {
    let mut statements = Vec::new();
    for reply in &run.replies {
        for text in reply.message.text.lines().flat_map(|line| line.split(". ")) {
            let (figures, others): (Vec<_>, Vec<_>) = words(text).partition(|word| is_number(word));
            // A number alone counts the items of a list.
            if !figures.is_empty() && !others.is_empty() {
                statements.push(Statement {
                    span: &reply.span,
                    text,
                    figures,
                    words: others.into_iter().collect(),
                });
            }
        }
    }
    statements.truncate(MOST_SENTENCES);
    statements
}

fn figures<'s>(statements: &'s [Statement]) -> Set<&'s str> {
    let all = statements.iter().flat_map(|statement| &statement.figures);
    all.map(String::as_str).collect()
}

/// The first test keeps out `inf` and `nan`.
fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit()) && word.parse::<f64>().is_ok()
}
