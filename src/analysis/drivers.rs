//! Splits the change in cost between two runs into causes that add up to it exactly.
//!
//! Calls are paired by position. Each pair changes one thing at a time, at the baseline's prices: the size of the
//! prompt, how much of it was cached, and the length of the answer. What is left is the change of model or price.

use serde::{Deserialize, Serialize};

use crate::model::{Money, Run, Span, Usage};
use crate::redact::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    TaskSet,
    MoreCalls,
    LongerContext,
    CacheMisses,
    LongerOutput,
    ModelMix,
}

impl Driver {
    pub const ALL: [Self; 6] = [
        Self::TaskSet,
        Self::MoreCalls,
        Self::LongerContext,
        Self::CacheMisses,
        Self::LongerOutput,
        Self::ModelMix,
    ];

    /// What to call it, for a rise or a fall.
    pub fn name(self, amount: Money) -> &'static str {
        let [rise, fall] = match self {
            Self::TaskSet => ["runs added", "runs removed"],
            Self::MoreCalls => ["more calls", "fewer calls"],
            Self::LongerContext => ["longer context", "shorter context"],
            Self::CacheMisses => ["cache misses", "better caching"],
            Self::LongerOutput => ["longer output", "shorter output"],
            Self::ModelMix => ["dearer models", "cheaper models"],
        };
        if amount.0 < 0 { fall } else { rise }
    }
}

/// One driver's part in the change between two runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contribution {
    pub amount: Money,
    /// The first of the candidate's calls that has a large part in it, counted from 1, and its span.
    pub from_call: Option<usize>,
    pub span_id: Id,
}

/// The change in cost between two runs, by driver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CostSplit([Contribution; Driver::ALL.len()]);

impl std::ops::Index<Driver> for CostSplit {
    type Output = Contribution;

    fn index(&self, driver: Driver) -> &Contribution {
        &self.0[driver as usize]
    }
}

pub fn split(baseline: &Run, candidate: &Run) -> CostSplit {
    let mut amounts: [Vec<(Money, usize, &Id)>; 6] = Default::default();
    // A title or a grader's call would shift the positions of the others.
    for aside in [false, true] {
        let calls = |run| paid_calls(run, aside);
        let (before, after) = (calls(baseline), calls(candidate));
        for position in 0..before.len().max(after.len()) {
            let span_id = after
                .get(position)
                .map_or(&candidate.spans[0].id, |span| &span.id);
            for (driver, amount) in
                split_call(before.get(position).copied(), after.get(position).copied())
            {
                amounts[driver as usize].push((amount, position + 1, span_id));
            }
        }
    }
    CostSplit(amounts.map(|parts| {
        let amount: Money = parts.iter().map(|part| part.0).sum();
        let size = |part: &(Money, usize, &Id)| part.0.0 * amount.0.signum();
        let largest = parts.iter().map(size).max().unwrap_or(0);
        let first = parts.iter().find(|part| size(part) * 4 >= largest);
        first
            .map(|&(_, from_call, span_id)| Contribution {
                amount,
                from_call: Some(from_call),
                span_id: span_id.clone(),
            })
            .unwrap_or_default()
    }))
}

fn paid_calls(run: &Run, aside: bool) -> Vec<&Span> {
    run.spans
        .iter()
        .filter(|span| span.aside == aside && span.totals().has_usage())
        .collect()
}

fn split_call(before: Option<&Span>, after: Option<&Span>) -> Vec<(Driver, Money)> {
    let cost = |span: Option<&Span>| span.map_or(Money(0), |span| span.totals().cost);
    let change = cost(after) - cost(before);
    let (Some(before), Some(after)) = (before, after) else {
        return vec![(Driver::MoreCalls, change)];
    };
    let rates = |span: &Span| span.call.as_ref()?.effective_rates();
    let (Some(rates), Some(_)) = (rates(before), rates(after)) else {
        return vec![(Driver::ModelMix, change)];
    };

    let (then, now) = (
        before.usage().unwrap_or_default(),
        after.usage().unwrap_or_default(),
    );
    let input_cost = |usage: Usage| rates.cost(&Usage { output: 0, ..usage });
    let resized = if then.input() == 0 {
        input_cost(now)
    } else {
        input_cost(then).share(now.input() as f64, then.input() as f64)
    };
    let output = rates.cost_by_class(&now)[4] - rates.cost_by_class(&then)[4];
    let (context, cache) = (resized - input_cost(then), input_cost(now) - resized);
    let rest = change - context - cache - output;
    vec![
        (Driver::LongerContext, context),
        (Driver::CacheMisses, cache),
        (Driver::LongerOutput, output),
        (Driver::ModelMix, rest),
    ]
}
