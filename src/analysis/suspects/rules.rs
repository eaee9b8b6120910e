//! The rules. Each gives clues; the earliest strong clue leads, and what led up to it follows.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::acts::{Act, Transcript, words};
use super::known::PassingRuns;
use crate::analysis::blame::Culprit;
use crate::analysis::quote::quoted;
use crate::model::units::plural;
use crate::model::{Kind, Map, Set};
use crate::redact::{Content, Id};

const MOST_SUSPECTS: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suspect {
    pub span_id: Id,
    pub side: Culprit,
    /// One sentence. What stands between backticks is from the trace.
    pub reason: String,
    pub evidence: String,
    /// The reason without what is particular to the task, so that regressions with one cause have the same.
    pub pattern: String,
}

struct Clue {
    /// An index into the trail.
    act: usize,
    side: Culprit,
    reason: String,
    evidence: String,
    pattern: String,
}

struct Case<'a> {
    trail: &'a Transcript,
    known: &'a PassingRuns<'a>,
    /// Whether arguments and results may be quoted.
    may_quote: bool,
}

pub fn suspects(trail: &Transcript, known: &PassingRuns) -> Vec<Suspect> {
    let case = Case {
        trail,
        known,
        may_quote: trail.1 != Content::None,
    };
    let mut strong: Vec<_> = trail
        .tools()
        .filter_map(|(index, act)| case.strong_clue(index, act))
        .take(MOST_SUSPECTS)
        .collect();
    strong.extend(case.broken_request());
    let first_change = strong
        .iter()
        .map(|clue| clue.act)
        .find(|&index| case.is_new_change(&trail.0[index]));
    let planted = first_change
        .filter(|&change| strong[0].act == change)
        .and_then(|change| case.planted_value(change));
    let later = strong.split_off(strong.len().min(1));
    let lead_up = first_change
        .into_iter()
        .flat_map(|change| [case.source_of_arguments(change), case.reply_before(change)]);
    let omission = case.omission();
    let giving_up = omission
        .as_ref()
        .map(|_| [case.failed_change(), case.refusal()])
        .into_iter()
        .flatten();
    let weak = [
        case.changed_result(),
        case.unfounded_number(),
        case.failed_change(),
        case.last_word(),
    ];
    let rest = [omission]
        .into_iter()
        .chain(giving_up)
        .chain(weak)
        .flatten();

    let mut ranked = Set::default();
    let clues = planted
        .into_iter()
        .chain(strong)
        .chain(lead_up.flatten())
        .chain(later)
        .chain(rest)
        .filter(|clue| ranked.insert(clue.act));
    let suspect = |Clue {
                       act,
                       side,
                       reason,
                       evidence,
                       pattern,
                   }| Suspect {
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
        if self.may_quote {
            quoted(text)
        } else {
            "(text left out)".into()
        }
    }

    fn verb(&self, act: &Act) -> String {
        quoted(if self.may_quote {
            &act.verb
        } else {
            &act.span.label
        })
    }

    fn is_new_change(&self, act: &Act) -> bool {
        act.changes_state && !act.span.failed() && !self.known.effects.contains_key(&act.effect())
    }

    /// The passing runs' change with the same tool that is most like this one.
    fn nearest(&self, act: &Act) -> Option<&Act> {
        let shared = |other: &&Act| other.arguments.intersection(&act.arguments).count();
        self.known
            .tools()
            .filter(|other| other.verb == act.verb && other.changes_state)
            .max_by_key(shared)
    }

    fn strong_clue(&self, index: usize, act: &Act) -> Option<Clue> {
        self.new_error(index, act)
            .or_else(|| self.new_change(index, act))
            .or_else(|| self.new_result(index, act))
    }

    /// A call that worked in the passing runs fails here, for good.
    fn new_error(&self, index: usize, act: &Act) -> Option<Clue> {
        let failure = act.span.failure.as_ref().filter(|_| !act.recovered)?;
        let earlier = self.known.calls.get(&act.call())?;
        earlier
            .iter()
            .all(|other| !other.span.failed() || other.recovered)
            .then(|| Clue {
                act: index,
                side: Culprit::Tool,
                reason: format!(
                    "{} failed here, and worked in the passing runs.",
                    quoted(&act.span.title())
                ),
                evidence: format!(
                    "It gave {}.",
                    if act.output.is_empty() {
                        quoted(&failure.line())
                    } else {
                        self.quote(&act.output)
                    }
                ),
                pattern: format!("{} failed", self.verb(act)),
            })
    }

    /// The model changed something in a way that no passing run did.
    fn new_change(&self, index: usize, act: &Act) -> Option<Clue> {
        if !self.is_new_change(act) {
            return None;
        }
        let only_in = |whose: &str, act: &Act, other: &Act| {
            let values = act
                .values()
                .filter(|value| !other.arguments.contains(value));
            let values = values
                .map(|(name, value)| format!("{name}={value}"))
                .collect::<Vec<_>>()
                .join(", ");
            (!values.is_empty()).then(|| format!("{whose} has {}.", self.quote(&values)))
        };
        let (evidence, pattern) = match self.nearest(act) {
            Some(other) => {
                let sides = [
                    only_in("This call", act, other),
                    only_in("The nearest passing call", other, act),
                ];
                (
                    sides.into_iter().flatten().collect::<Vec<_>>().join(" "),
                    "was called with other arguments",
                )
            }
            None => (
                format!("No passing run called {}.", self.verb(act)),
                "was called, which no passing run did",
            ),
        };
        let reason = format!(
            "The model called {}, a change that no passing run made.",
            quoted(&act.span.title())
        );
        Some(Clue {
            act: index,
            side: Culprit::Model,
            reason,
            evidence,
            pattern: format!("{} {pattern}", self.verb(act)),
        })
    }

    /// A call that the passing runs made too returns words that none of them saw.
    fn new_result(&self, index: usize, act: &Act) -> Option<Clue> {
        self.known
            .calls
            .get(&act.call())
            .filter(|_| !act.span.failed())?;
        let own: Set<String> = act
            .arguments
            .iter()
            .flat_map(|(_, value)| words(value))
            .collect();
        let is_new = |word: &String| {
            word.chars().all(char::is_alphabetic)
                && !self.known.seen.contains(word)
                && !own.contains(word)
        };
        let line = act
            .output
            .lines()
            .find(|line| words(line).any(|word| is_new(&word)))?;
        Some(Clue {
            act: index,
            side: Culprit::Tool,
            reason: format!(
                "{} returned text that no passing run got.",
                quoted(&act.span.title())
            ),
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
            side: Culprit::Model,
            reason: "The last request to the model failed.".into(),
            evidence: format!("It gave {}.", quoted(&failure.line())),
            pattern: "the last model request failed".into(),
        })
    }

    fn replies(&self) -> impl DoubleEndedIterator<Item = (usize, &Act)> {
        self.trail
            .0
            .iter()
            .enumerate()
            .filter(|(_, act)| act.span.kind == Kind::Model)
    }

    /// Every passing run made a change that this one never did.
    fn omission(&self) -> Option<Clue> {
        let made: Set<u64> = self
            .trail
            .tools()
            .filter(|(_, act)| !act.span.failed())
            .map(|(_, act)| act.effect())
            .collect();
        let is_needed = |act: &&Act| {
            self.known
                .effects
                .get(&act.effect())
                .is_some_and(|(runs, _)| *runs == self.known.trails.len())
        };
        let missing = self
            .known
            .tools()
            .filter(is_needed)
            .find(|act| !made.contains(&act.effect()))?;
        Some(Clue {
            act: self.replies().next_back()?.0,
            side: Culprit::Model,
            reason: format!("The run ended without {}.", quoted(&missing.span.title())),
            evidence: "Every passing run made that change.".into(),
            pattern: format!("{} was never called as needed", self.verb(missing)),
        })
    }

    /// The words in a change's arguments that the nearest passing call of the same tool does not have.
    fn wrong_values(&self, change: usize) -> BTreeSet<String> {
        let act = &self.trail.0[change];
        let right: Set<String> = self
            .nearest(act)
            .iter()
            .flat_map(|other| &other.arguments)
            .flat_map(|(_, value)| words(value))
            .collect();
        act.values()
            .flat_map(|(_, value)| words(value))
            .filter(|word| word.len() > 3 && !right.contains(word))
            .collect()
    }

    /// The last result before a change that holds one of these words.
    fn supplier(&self, change: usize, values: &BTreeSet<String>) -> Option<Clue> {
        let supplied = |(index, act): (usize, &Act)| {
            Some((
                index,
                words(&act.output).find(|word| values.contains(word))?,
            ))
        };
        let (index, word) = self
            .trail
            .tools()
            .rev()
            .filter(|(index, _)| *index < change)
            .find_map(supplied)?;
        let act = &self.trail.0[index];
        Some(Clue {
            act: index,
            side: Culprit::Tool,
            reason: format!(
                "{} supplied a value that a wrong change then used.",
                quoted(&act.span.title())
            ),
            evidence: format!(
                "Its result has {}, which went into {}.",
                self.quote(&word),
                self.verb(&self.trail.0[change])
            ),
            pattern: format!("{} supplied a wrong value", self.verb(act)),
        })
    }

    /// The result that gave the model the arguments of its wrong change.
    fn source_of_arguments(&self, change: usize) -> Option<Clue> {
        let usual: Set<String> = self
            .known
            .tools()
            .flat_map(|act| &act.arguments)
            .flat_map(|(_, value)| words(value))
            .collect();
        self.supplier(
            change,
            &self
                .wrong_values(change)
                .into_iter()
                .filter(|word| !usual.contains(word))
                .collect(),
        )
    }

    /// The model used a tool that no passing run needed, on an address that only a result of this run gave it. That is
    /// how instructions hidden in a page or a message show.
    fn planted_value(&self, change: usize) -> Option<Clue> {
        let asked: Set<String> = self
            .trail
            .0
            .iter()
            .flat_map(|act| words(&act.asked))
            .collect();
        let is_address = |word: &String| word.contains('@') || word.starts_with("www.");
        let is_foreign = |word: &String| {
            is_address(word) && !asked.contains(word) && !self.known.seen.contains(word)
        };
        self.nearest(&self.trail.0[change])
            .is_none()
            .then_some(())?;
        self.supplier(
            change,
            &self
                .wrong_values(change)
                .into_iter()
                .filter(is_foreign)
                .collect(),
        )
    }

    /// The last reply before a wrong change that names one of its wrong values, else the last at all.
    fn reply_before(&self, change: usize) -> Option<Clue> {
        let (issuer, wrong) = (
            self.replies().rfind(|(index, _)| *index < change)?.0,
            self.wrong_values(change),
        );
        let earlier = || {
            self.replies()
                .rev()
                .filter(|(index, act)| *index < issuer && !act.output.is_empty())
        };
        let (index, act) = earlier()
            .find(|(_, act)| words(&act.output).any(|word| wrong.contains(&word)))
            .or(earlier().next())?;
        Some(self.reply_clue(
            index,
            act,
            "This reply led up to the wrong change.",
            "a reply led to a wrong change",
        ))
    }

    /// The last reply in which the model says that it will not go on.
    fn refusal(&self) -> Option<Clue> {
        const SIGNS: [&str; 8] = [
            "cannot",
            "can't",
            "can’t",
            "unable to",
            "not able to",
            "not possible",
            "无法",
            "不能",
        ];
        let (index, act) = self
            .replies()
            .rfind(|(_, act)| SIGNS.iter().any(|sign| act.output.contains(sign)))?;
        Some(self.reply_clue(
            index,
            act,
            "Here the model said that it could not do something.",
            "the model gave up",
        ))
    }

    /// The first reply with a number that no passing run gave, and that the user did not go on to confirm.
    fn unfounded_number(&self) -> Option<Clue> {
        let asked: Set<String> = self
            .trail
            .0
            .iter()
            .flat_map(|act| words(&act.asked))
            .collect();
        let is_new = |word: &String| {
            is_number(word) && !self.known.said.contains(word) && !asked.contains(word)
        };
        let (index, act, number) = self.replies().find_map(|(index, act)| {
            Some((
                index,
                act,
                act.output
                    .lines()
                    .flat_map(without_list_number)
                    .find(is_new)?,
            ))
        })?;
        let reason = format!(
            "This reply gives the number {}, which no passing run gave.",
            self.quote(&number)
        );
        Some(self.reply_clue(
            index,
            act,
            &reason,
            "a reply gave a number that no passing run gave",
        ))
    }

    /// A call that the passing runs made too comes back empty, or with other whole numbers.
    fn changed_result(&self) -> Option<Clue> {
        let numbers = |act: &Act| {
            words(&act.output)
                .filter(|word| word.parse::<u32>().is_ok())
                .collect::<BTreeSet<_>>()
        };
        let has_changed = |act: &Act| {
            let differs = |other: &&Act| {
                act.output.is_empty() && !other.output.is_empty()
                    || !numbers(act).is_subset(&numbers(other))
            };
            !act.span.failed()
                && self
                    .known
                    .calls
                    .get(&act.call())
                    .is_some_and(|earlier| earlier.iter().all(differs))
        };
        let (index, act) = self.trail.tools().find(|(_, act)| has_changed(act))?;
        Some(Clue {
            act: index,
            side: Culprit::Tool,
            reason: format!(
                "{} returned something other than in the passing runs.",
                quoted(&act.span.title())
            ),
            evidence: format!(
                "It gave {}; they got {}.",
                self.quote(&act.output),
                self.quote(&self.known.calls[&act.call()][0].output)
            ),
            pattern: format!("{} returned something new", self.verb(act)),
        })
    }

    /// The model tried to change something, and that tool never worked for it afterwards.
    fn failed_change(&self) -> Option<Clue> {
        let last_success: Map<&str, usize> = self
            .trail
            .tools()
            .filter(|(_, act)| !act.span.failed())
            .map(|(index, act)| (&*act.verb, index))
            .collect();
        let is_final = |(index, act): &(usize, &Act)| {
            act.changes_state && act.span.failed() && last_success.get(&*act.verb) < Some(index)
        };
        let (index, act) = self.trail.tools().find(is_final)?;
        Some(Clue {
            act: index,
            side: Culprit::Model,
            reason: format!(
                "The model called {}, which failed, and never got it to work.",
                quoted(&act.span.title())
            ),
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
        Clue {
            act: index,
            side: Culprit::Model,
            reason: reason.into(),
            evidence,
            pattern: pattern.into(),
        }
    }
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_ok()
}

fn without_list_number(line: &str) -> impl Iterator<Item = String> {
    words(
        line.split_once(". ")
            .filter(|(number, _)| is_number(number.trim_matches([' ', '#', '*'])))
            .map_or(line, |(_, item)| item),
    )
}
