//! The rules. Each gives clues; the earliest strong clue leads, and what led up to it follows.

use std::collections::BTreeSet;

use super::acts::{Act, words};
use super::{Known, Suspect, Trail};
use crate::analysis::findings::{Side, quoted};
use crate::model::units::plural;
use crate::model::{Kind, Set};

const MOST_SUSPECTS: usize = 3;

struct Clue {
    /// An index into the trail.
    act: usize,
    side: Side,
    reason: String,
    evidence: String,
    pattern: String,
}

struct Case<'a> {
    trail: &'a Trail,
    known: &'a Known<'a>,
    /// Whether arguments and results may be quoted.
    may_quote: bool,
}

pub fn suspects(trail: &Trail, known: &Known, may_quote: bool) -> Vec<Suspect> {
    let case = Case { trail, known, may_quote };
    let mut strong: Vec<_> =
        trail.tools().filter_map(|(index, act)| case.strong_clue(index, act)).take(MOST_SUSPECTS).collect();
    strong.extend(case.broken_request());
    let first_change = strong.iter().map(|clue| clue.act).find(|&index| case.is_new_change(&trail.0[index]));
    let later = strong.split_off(strong.len().min(1));
    let lead_up = first_change
        .into_iter()
        .flat_map(|change| [case.source_of_arguments(change), case.reply_before(change)])
        .flatten();
    let rest =
        [case.omission(), case.unfounded_number(), case.unrecovered_error(), case.last_word()].into_iter().flatten();

    let mut ranked = Set::default();
    let clues = strong.into_iter().chain(lead_up).chain(later).chain(rest).filter(|clue| ranked.insert(clue.act));
    let suspect = |Clue { act, side, reason, evidence, pattern }| Suspect {
        span_id: trail.0[act].span.id.clone(),
        side,
        reason,
        evidence,
        pattern,
    };
    clues.take(MOST_SUSPECTS).map(suspect).collect()
}

impl Case<'_> {
    fn quote(&self, text: &str) -> String {
        if self.may_quote { quoted(text) } else { "(text left out)".into() }
    }

    fn verb(&self, act: &Act) -> String {
        quoted(if self.may_quote { &act.verb } else { &act.span.label })
    }

    fn is_new_change(&self, act: &Act) -> bool {
        act.changes_state && !act.span.failed() && !self.known.effects.contains_key(&act.effect())
    }

    fn strong_clue(&self, index: usize, act: &Act) -> Option<Clue> {
        self.new_error(index, act).or_else(|| self.new_change(index, act)).or_else(|| self.new_result(index, act))
    }

    /// A call that worked in the passing runs fails here, for good.
    fn new_error(&self, index: usize, act: &Act) -> Option<Clue> {
        let failure = act.span.failure.as_ref().filter(|_| !act.recovered)?;
        let earlier = self.known.calls.get(&act.call())?;
        earlier.iter().all(|other| !other.span.failed() || other.recovered).then(|| Clue {
            act: index,
            side: Side::Tool,
            reason: format!("{} failed here, and worked in the passing runs.", quoted(&act.span.title())),
            evidence: format!(
                "It gave {}.",
                if act.output.is_empty() { quoted(&failure.line()) } else { self.quote(&act.output) }
            ),
            pattern: format!("{} failed", self.verb(act)),
        })
    }

    /// The model changed something in a way that no passing run did.
    fn new_change(&self, index: usize, act: &Act) -> Option<Clue> {
        if !self.is_new_change(act) {
            return None;
        }
        let shared = |other: &&Act| other.arguments.intersection(&act.arguments).count();
        let nearest =
            self.known.tools().filter(|other| other.verb == act.verb && other.changes_state).max_by_key(shared);
        let only_in = |act: &Act, other: &Act| {
            let values = act
                .values()
                .filter(|value| !other.arguments.contains(value))
                .map(|(name, value)| format!("{name}={value}"));
            let values = values.collect::<Vec<_>>().join(", ");
            if values.is_empty() { "nothing more".into() } else { self.quote(&values) }
        };
        let (evidence, pattern) = match nearest {
            Some(other) => (
                format!("This call has {}; the nearest passing one has {}.", only_in(act, other), only_in(other, act)),
                "was called with other arguments",
            ),
            None => (format!("No passing run called {}.", self.verb(act)), "was called, which no passing run did"),
        };
        let reason = format!("The model called {}, a change that no passing run made.", quoted(&act.span.title()));
        Some(Clue { act: index, side: Side::Model, reason, evidence, pattern: format!("{} {pattern}", self.verb(act)) })
    }

    /// A call that the passing runs made too returns words that none of them saw.
    fn new_result(&self, index: usize, act: &Act) -> Option<Clue> {
        self.known.calls.get(&act.call()).filter(|_| !act.span.failed())?;
        let own: Set<String> = act.arguments.iter().flat_map(|(_, value)| words(value)).collect();
        let is_new = |word: &String| {
            word.chars().all(char::is_alphabetic) && !self.known.seen.contains(word) && !own.contains(word)
        };
        let line = act.output.lines().find(|line| words(line).any(|word| is_new(&word)))?;
        Some(Clue {
            act: index,
            side: Side::Tool,
            reason: format!("{} returned text that no passing run got.", quoted(&act.span.title())),
            evidence: format!("It begins at {}.", self.quote(line)),
            pattern: format!("{} returned something new", self.verb(act)),
        })
    }

    /// The run ended on a request that failed.
    fn broken_request(&self) -> Option<Clue> {
        let (index, act) = self.replies().next_back()?;
        let failure = act.span.failure.as_ref()?;
        Some(Clue {
            act: index,
            side: Side::Model,
            reason: "The last request to the model failed.".into(),
            evidence: format!("It gave {}.", quoted(&failure.line())),
            pattern: "the last model request failed".into(),
        })
    }

    fn replies(&self) -> impl DoubleEndedIterator<Item = (usize, &Act)> {
        self.trail.0.iter().enumerate().filter(|(_, act)| act.span.kind == Kind::Model)
    }

    /// Every passing run made a change that this one never did.
    fn omission(&self) -> Option<Clue> {
        let made: Set<u64> =
            self.trail.tools().filter(|(_, act)| !act.span.failed()).map(|(_, act)| act.effect()).collect();
        let is_needed = |act: &&Act| {
            self.known.effects.get(&act.effect()).is_some_and(|(runs, _)| *runs == self.known.trails.len())
        };
        let missing = self.known.tools().filter(is_needed).find(|act| !made.contains(&act.effect()))?;
        Some(Clue {
            act: self.replies().next_back()?.0,
            side: Side::Model,
            reason: format!("The run ended without {}.", quoted(&missing.span.title())),
            evidence: format!("Every passing run ({}) made that change.", self.known.trails.len()),
            pattern: format!("{} was never called as needed", self.verb(missing)),
        })
    }

    /// The result that gave the model the arguments of its wrong change.
    fn source_of_arguments(&self, change: usize) -> Option<Clue> {
        let usual: Set<String> =
            self.known.tools().flat_map(|act| &act.arguments).flat_map(|(_, value)| words(value)).collect();
        let new: BTreeSet<String> = self.trail.0[change]
            .values()
            .flat_map(|(_, value)| words(value))
            .filter(|word| !usual.contains(word))
            .collect();
        let supplied = |(index, act): (usize, &Act)| {
            Some((index, words(&act.output).find(|word| word.len() > 3 && new.contains(word))?))
        };
        let (index, word) = self.trail.tools().rev().filter(|(index, _)| *index < change).find_map(supplied)?;
        let act = &self.trail.0[index];
        Some(Clue {
            act: index,
            side: Side::Tool,
            reason: format!("{} supplied a value that the wrong change used.", quoted(&act.span.title())),
            evidence: format!("Its result has {}, which no passing run passed to a tool.", self.quote(&word)),
            pattern: format!("{} supplied a wrong value", self.verb(act)),
        })
    }

    /// The last thing that the model told the user before its wrong change.
    fn reply_before(&self, change: usize) -> Option<Clue> {
        let issuer = self.replies().rfind(|(index, _)| *index < change)?.0;
        let (index, act) = self.replies().rfind(|(index, act)| *index < issuer && !act.output.is_empty())?;
        Some(self.reply_clue(index, act, "This reply led up to the wrong change.", "a reply led to a wrong change"))
    }

    /// The first reply with a number that no passing run gave.
    fn unfounded_number(&self) -> Option<Clue> {
        let is_new = |word: &String| word.parse::<f64>().is_ok() && !self.known.said.contains(word);
        let (index, act, number) =
            self.replies().find_map(|(index, act)| Some((index, act, words(&act.output).find(is_new)?)))?;
        let reason = format!("This reply gives the number {}, which no passing run gave.", self.quote(&number));
        Some(self.reply_clue(index, act, &reason, "a reply gave a number that no passing run gave"))
    }

    fn unrecovered_error(&self) -> Option<Clue> {
        let is_usual = |act: &Act| {
            self.known.calls.get(&act.call()).is_some_and(|earlier| earlier.iter().any(|other| other.span.failed()))
        };
        let (index, act) = self.trail.tools().find(|(_, act)| act.span.failed() && !act.recovered && !is_usual(act))?;
        Some(Clue {
            act: index,
            side: Side::Model,
            reason: format!("The model called {}, which failed, and no passing run did.", quoted(&act.span.title())),
            evidence: format!("It gave {}.", self.quote(&act.output)),
            pattern: format!("{} was called in a way that fails", self.verb(act)),
        })
    }

    /// With nothing else to go on, the answer itself.
    fn last_word(&self) -> Option<Clue> {
        let (index, act) = self.replies().next_back()?;
        let reason = format!(
            "The final answer may be wrong; it is held against {}.",
            plural(self.known.trails.len(), "passing run")
        );
        Some(self.reply_clue(index, act, &reason, "the final answer differs"))
    }

    fn reply_clue(&self, index: usize, act: &Act, reason: &str, pattern: &str) -> Clue {
        let evidence = if act.output.is_empty() {
            "Its text is not in the log.".into()
        } else {
            format!("It says {}.", self.quote(&act.output))
        };
        Clue { act: index, side: Side::Model, reason: reason.into(), evidence, pattern: pattern.into() }
    }
}
