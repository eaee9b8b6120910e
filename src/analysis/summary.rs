//! All that the rest of a build keeps of a run once its page is written.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::blame::{Blame, blame};
use super::findings::{self, Finding};
use super::retries::{self, Retry};
use super::timing::TimeSplit;
use crate::model::units::SECOND;
use crate::model::{About, ChunkUse, Kind, Money, Rates, Run, Span, Totals, Warning};
use crate::redact::{Id, Text};

pub const DAY: u64 = 86_400 * SECOND;
pub const COSTLIEST_TURNS: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub id: Id,
    pub name: Text,
    pub about: About,
    /// What groups the run if it has neither task nor prompt.
    pub root_name: Text,
    pub format: Text,
    pub files: Vec<Text>,
    pub is_baseline: bool,
    pub start: u64,
    pub active: Option<u64>,
    pub spans: usize,
    pub depth: u32,
    pub errors: usize,
    pub is_unfinished: bool,
    pub totals: Totals,
    pub models: Vec<(Text, ModelUse)>,
    /// By the start of each UTC day.
    pub days: Vec<(u64, Totals)>,
    pub costliest_turns: Vec<TurnUse>,
    pub tools: Vec<(Text, Tally)>,
    /// By error code.
    pub retries: Vec<(Text, Tally)>,
    pub time: TimeSplit,
    /// Of each model call that has one.
    pub first_tokens: Vec<u64>,
    pub latencies: Vec<u64>,
    pub findings: Vec<Finding>,
    pub blame: Option<Blame>,
    pub warnings: Vec<Warning>,
    pub chunks: Vec<ChunkUse>,
    pub dropped: Vec<Id>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelUse {
    pub totals: Totals,
    pub cost_by_class: [Money; 5],
    /// Those of its first priced call.
    pub rates: Option<Rates>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TurnUse {
    pub span_id: Id,
    /// 0 for a run with no turns.
    pub number: u32,
    pub prompt: Text,
    pub totals: Totals,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub count: u64,
    pub failed: u64,
    pub time: Option<u64>,
    /// The span to look at: the first failure, else the first of all.
    pub example: Id,
}

impl ModelUse {
    pub fn add(&mut self, other: &Self) {
        self.totals += other.totals;
        self.cost_by_class
            .iter_mut()
            .zip(other.cost_by_class)
            .for_each(|(sum, cost)| *sum += cost);
        self.rates = self.rates.or(other.rates);
    }
}

impl Tally {
    fn of(span: &Span, time: Option<u64>) -> Self {
        Self {
            count: 1,
            failed: span.failed().into(),
            time,
            example: span.id.clone(),
        }
    }

    /// Returns whether the other's example is now this one's.
    pub fn add(&mut self, other: &Self) -> bool {
        let takes_example = self.count == 0 || self.failed == 0 && other.failed > 0;
        if takes_example {
            self.example = other.example.clone();
        }
        (self.count, self.failed) = (self.count + other.count, self.failed + other.failed);
        self.time = self
            .time
            .into_iter()
            .chain(other.time)
            .reduce(u64::saturating_add);
        takes_example
    }
}

impl Summary {
    pub fn of(run: &Run, is_baseline: bool) -> Self {
        let (mut models, mut days) = (
            BTreeMap::<&Text, ModelUse>::new(),
            BTreeMap::<u64, Totals>::new(),
        );
        let (mut turns, mut tools) = (
            BTreeMap::<u32, Totals>::new(),
            BTreeMap::<&Text, Tally>::new(),
        );
        let (mut first_tokens, mut latencies) = (Vec::new(), Vec::new());
        for (row, span) in run
            .spans
            .iter()
            .enumerate()
            .filter(|(_, span)| span.is_call() || span.call.is_some())
        {
            let totals = span.totals();
            *turns.entry(span.turn).or_default() += totals;
            if span.kind == Kind::Tool {
                tools
                    .entry(&span.label)
                    .or_default()
                    .add(&Tally::of(span, run.duration(row)));
            }
            let Some(call) = span.call.as_deref() else {
                continue;
            };
            let (rates, usage) = (
                call.effective_rates().filter(|_| totals.priced_calls > 0),
                totals.usage,
            );
            let cost_by_class = rates
                .map(|rates| rates.cost_by_class(&usage))
                .unwrap_or_default();
            models.entry(call.model()).or_default().add(&ModelUse {
                totals,
                cost_by_class,
                rates,
            });
            *days.entry(span.start / DAY * DAY).or_default() += totals;
            first_tokens.extend(call.first_token);
            latencies.extend(
                run.duration(row)
                    .filter(|_| span.kind == Kind::Model && !span.failed() && !span.unfinished),
            );
        }
        let mut retries = BTreeMap::<Text, Tally>::new();
        for Retry { row, lost } in retries::retries(run) {
            retries
                .entry(retries::error_code(&run.spans[row]))
                .or_default()
                .add(&Tally::of(&run.spans[row], lost));
        }
        let (time, root) = (TimeSplit::of(run), &run.spans[0]);
        Self {
            id: run.id.clone(),
            name: run.name().clone(),
            about: run.about.clone(),
            root_name: if matches!(root.kind, Kind::Session | Kind::Virtual) {
                Text::default()
            } else {
                root.name.clone()
            },
            format: run.format.clone(),
            files: run.files.clone(),
            is_baseline,
            start: root.start,
            active: run.duration(0),
            spans: run.spans.len() - usize::from(root.kind == Kind::Virtual),
            depth: run
                .nodes
                .iter()
                .map(|node| node.depth + 1)
                .max()
                .unwrap_or(0),
            errors: run.spans.iter().filter(|span| span.failed()).count(),
            is_unfinished: run.spans.iter().any(|span| span.unfinished),
            totals: Totals {
                lost_records: run.warnings.lost_records(),
                ..turns.values().copied().sum()
            },
            models: models
                .into_iter()
                .map(|(model, used)| (model.clone(), used))
                .collect(),
            days: days.into_iter().collect(),
            costliest_turns: costliest_turns(run, turns),
            tools: tools
                .into_iter()
                .map(|(tool, tally)| (tool.clone(), tally))
                .collect(),
            retries: retries.into_iter().collect(),
            first_tokens,
            latencies,
            findings: findings::findings(run, &time),
            blame: blame(run),
            time,
            warnings: run.warnings.list(),
            chunks: run.chunks.clone(),
            dropped: run.dropped.clone(),
        }
    }

    /// The models, the one with the most tokens first.
    pub fn model_names(&self) -> Vec<&str> {
        let mut models: Vec<_> = self
            .models
            .iter()
            .filter(|(model, _)| !model.is_empty())
            .collect();
        models.sort_by_key(|(_, used)| std::cmp::Reverse(used.totals.usage.total()));
        models.into_iter().map(|(model, _)| &**model).collect()
    }

    /// What to call another run on this one's page. Runs of one task often have the same name.
    pub fn name_for(&self, other: &Self) -> String {
        let is_a_prompt = other
            .about
            .prompt
            .as_ref()
            .is_some_and(|prompt| prompt.text == other.name);
        if other.name != self.name && !is_a_prompt {
            return other.name.to_string();
        }
        let id = other.id.trim_start_matches("session-");
        format!("run {}", &id[..id.floor_char_boundary(13)])
    }

    pub fn verdict(&self) -> &'static str {
        self.about.passed.map_or(
            "unscored",
            |passed| if passed { "passed" } else { "failed" },
        )
    }
}

/// What orders things by how much they cost, and unpriced ones by their tokens.
pub fn expense(totals: &Totals) -> std::cmp::Reverse<(Money, u64)> {
    std::cmp::Reverse((totals.cost, totals.usage.total()))
}

fn costliest_turns(run: &Run, turns: BTreeMap<u32, Totals>) -> Vec<TurnUse> {
    let has_turns = turns.keys().any(|&number| number > 0);
    let mut turns: Vec<_> = turns
        .into_iter()
        .filter(|(number, totals)| totals.has_usage() && (*number > 0 || !has_turns))
        .collect();
    turns.sort_by_key(|(_, totals)| expense(totals));
    let describe = |(number, totals): (u32, Totals)| {
        let first = run
            .spans
            .iter()
            .find(|span| span.turn == number)
            .unwrap_or(&run.spans[0]);
        let prompt = if first.kind == Kind::Turn {
            first.target.clone()
        } else {
            Text::default()
        };
        TurnUse {
            span_id: first.id.clone(),
            number,
            prompt,
            totals,
        }
    };
    turns
        .into_iter()
        .take(COSTLIEST_TURNS)
        .map(describe)
        .collect()
}
