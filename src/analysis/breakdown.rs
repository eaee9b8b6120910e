//! Where one run's money and time went: by model, day, turn and tool.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::retries::{Retry, error_code, retries};
use super::timing::working_time;
use crate::model::units::SECOND;
use crate::model::{Call, Kind, Money, Rates, Run, Span, Timing, Totals};
use crate::redact::{Id, Text};

const DAY: u64 = 86_400 * SECOND;
pub const COSTLIEST_TURNS: usize = 10;

/// These are lists rather than maps, since a batch holds a breakdown of every run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Breakdown {
    pub models: Vec<(Text, ModelUse)>,
    /// By the start of each UTC day.
    pub days: Vec<(u64, Totals)>,
    pub costliest_turns: Vec<TurnUse>,
    pub tools: Vec<(Text, Tally)>,
    /// By error code.
    pub retries: Vec<(Text, Tally)>,
    /// Of each model call that has one.
    pub first_tokens: Vec<u64>,
    /// Of each model call that was answered.
    pub latencies: Vec<u64>,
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
    /// How many have no outcome in the log.
    pub unjudged: u64,
    pub time: Option<u64>,
    /// The span to look at: the first failure, else the first of all.
    pub example: Id,
}

impl Breakdown {
    /// Also returns what the run's spans add up to.
    pub fn of(run: &Run) -> (Self, Totals) {
        let mut sums = Sums::default();
        for (row, span) in run.spans.iter().enumerate() {
            if span.is_call() || span.call.is_some() {
                sums.add(span, working_time(run, row));
            }
        }
        let mut totals: Totals = sums.turns.values().copied().sum();

        // A record that was lost may have been of any model and any turn.
        totals.lost_records = run.warnings.lost_records();
        let models = sums.models.values_mut().map(|used| &mut used.totals);
        for part in models.chain(sums.turns.values_mut()) {
            part.lost_records = totals.lost_records;
        }

        let breakdown = Self {
            models: listed(sums.models),
            days: sums.days.into_iter().collect(),
            costliest_turns: costliest_turns(run, sums.turns),
            tools: listed(sums.tools),
            retries: retries_by_code(run),
            first_tokens: sums.first_tokens,
            latencies: sums.latencies,
        };
        (breakdown, totals)
    }
}

#[derive(Default)]
struct Sums<'a> {
    models: BTreeMap<&'a Text, ModelUse>,
    days: BTreeMap<u64, Totals>,
    turns: BTreeMap<u32, Totals>,
    tools: BTreeMap<&'a Text, Tally>,
    first_tokens: Vec<u64>,
    latencies: Vec<u64>,
}

impl<'a> Sums<'a> {
    fn add(&mut self, span: &'a Span, duration: Option<u64>) {
        let totals = span.totals();
        *self.turns.entry(span.turn).or_default() += totals;
        if span.kind == Kind::Tool {
            let tally = self.tools.entry(&span.label).or_default();
            tally.add(&Tally::of(span, duration));
        }
        let Some(call) = span.call.as_deref() else {
            return;
        };
        let model = self.models.entry(call.model()).or_default();
        model.add(&ModelUse::of(call, totals));
        *self.days.entry(span.start / DAY * DAY).or_default() += totals;
        self.first_tokens.extend(call.first_token);
        if span.kind == Kind::Model && !span.failed() && !span.unfinished {
            // A start that is inferred from a line with the same time tells nothing.
            self.latencies
                .extend(duration.filter(|&length| length > 0 || span.timing == Timing::Recorded));
        }
    }
}

fn listed<T>(by_name: BTreeMap<&Text, T>) -> Vec<(Text, T)> {
    let entries = by_name.into_iter();
    entries.map(|(name, value)| (name.clone(), value)).collect()
}

fn retries_by_code(run: &Run) -> Vec<(Text, Tally)> {
    let mut by_code = BTreeMap::<Text, Tally>::new();
    for Retry { row, lost } in retries(run) {
        let span = &run.spans[row];
        let tally = by_code.entry(error_code(span)).or_default();
        tally.add(&Tally::of(span, lost));
    }
    by_code.into_iter().collect()
}

/// What sorts things from the costliest down, and unpriced ones by their tokens.
pub fn by_expense(totals: &Totals) -> impl Ord + use<> {
    Reverse((totals.cost, totals.usage.total()))
}

fn costliest_turns(run: &Run, mut by_number: BTreeMap<u32, Totals>) -> Vec<TurnUse> {
    let has_turns = by_number.keys().any(|&number| number > 0);
    if has_turns {
        by_number.remove(&0);
    }
    by_number.retain(|_, totals| totals.has_usage());
    let mut turns: Vec<(u32, Totals)> = by_number.into_iter().collect();
    turns.sort_by_key(|(_, totals)| by_expense(totals));
    turns.truncate(COSTLIEST_TURNS);
    turns
        .into_iter()
        .map(|(number, totals)| TurnUse::of(run, number, totals))
        .collect()
}

impl TurnUse {
    fn of(run: &Run, number: u32, totals: Totals) -> Self {
        let first = run.spans.iter().find(|span| span.turn == number);
        let first = first.unwrap_or(&run.spans[0]);
        let prompt = match first.kind {
            Kind::Turn => first.target.clone(),
            _ => Text::default(),
        };
        Self {
            span_id: first.id.clone(),
            number,
            prompt,
            totals,
        }
    }
}

impl ModelUse {
    fn of(call: &Call, totals: Totals) -> Self {
        let mut used = Self {
            totals,
            ..Self::default()
        };
        if totals.priced_calls > 0
            && let Some(rates) = call.effective_rates()
        {
            used.cost_by_class = rates.cost_by_class(&totals.usage);
            used.rates = Some(rates);
        }
        used
    }

    pub fn add(&mut self, other: &Self) {
        self.totals += other.totals;
        for (sum, cost) in self.cost_by_class.iter_mut().zip(other.cost_by_class) {
            *sum += cost;
        }
        self.rates = self.rates.or(other.rates);
    }
}

impl Tally {
    fn of(span: &Span, time: Option<u64>) -> Self {
        Self {
            count: 1,
            failed: span.failed().into(),
            unjudged: span.outcome_unknown.into(),
            time,
            example: span.id.clone(),
        }
    }

    /// Whether adding the other makes its example this one's.
    pub fn prefers_example_of(&self, other: &Self) -> bool {
        self.count == 0 || (self.failed == 0 && other.failed > 0)
    }

    pub fn add(&mut self, other: &Self) {
        if self.prefers_example_of(other) {
            self.example = other.example.clone();
        }
        self.count += other.count;
        self.failed += other.failed;
        self.unjudged += other.unjudged;
        if let Some(time) = other.time {
            self.time = Some(time.saturating_add(self.time.unwrap_or(0)));
        }
    }
}
