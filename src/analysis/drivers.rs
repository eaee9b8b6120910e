//! Splits the change in cost between two runs into causes.
//!
//! Calls are paired by position. Each pair changes one thing at a time, at the baseline's prices:
//! the size of the prompt, how much of it was cached, and the length of the answer. What is left
//! is the change of model or price. The causes add up to the change exactly, but for the calls
//! whose cost is unknown, and their partners: those are left out.

use std::ops::Index;

use serde::{Deserialize, Serialize};

use crate::model::{Money, Rates, Run, Span, Usage};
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
        let (rise, fall) = match self {
            Self::TaskSet => ("runs added", "runs removed"),
            Self::MoreCalls => ("more calls", "fewer calls"),
            Self::LongerContext => ("longer context", "shorter context"),
            Self::CacheMisses => ("cache misses", "better caching"),
            Self::LongerOutput => ("longer output", "shorter output"),
            Self::ModelMix => ("dearer models", "cheaper models"),
        };
        if amount.0 < 0 { fall } else { rise }
    }
}

/// One driver's part in the change between two runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contribution {
    pub amount: Money,
    /// The first of the candidate's calls that has a large part in it, counted from 1.
    pub from_call: Option<usize>,
    /// Of that call.
    pub span_id: Id,
}

/// The change in cost between two runs, by driver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CostSplit([Contribution; Driver::ALL.len()]);

impl Index<Driver> for CostSplit {
    type Output = Contribution;

    fn index(&self, driver: Driver) -> &Contribution {
        &self.0[driver as usize]
    }
}

pub fn split(baseline: &Run, candidate: &Run) -> CostSplit {
    let mut parts: [Vec<Part>; Driver::ALL.len()] = Default::default();
    // A title or a grader's call would shift the positions of the others.
    for aside in [false, true] {
        let calls_before = paid_calls(baseline, aside);
        let calls_after = paid_calls(candidate, aside);
        let positions = comparable_positions(&calls_before, &calls_after, aside);
        for position in 0..positions {
            let before = calls_before.get(position).copied();
            let after = calls_after.get(position).copied();
            for (driver, amount) in split_call(before, after) {
                parts[driver as usize].push(Part {
                    amount,
                    call: position + 1,
                    span: after.unwrap_or(&candidate.spans[0]),
                });
            }
        }
    }
    CostSplit(parts.map(|of_driver| add_up(&of_driver)))
}

/// What one pair of calls adds to a driver.
struct Part<'a> {
    amount: Money,
    /// Counts from 1.
    call: usize,
    span: &'a Span,
}

/// A part is large if it is at least a quarter of the largest, in the direction of the sum.
fn add_up(parts: &[Part]) -> Contribution {
    let amount: Money = parts.iter().map(|part| part.amount).sum();
    let direction = amount.0.signum();
    let sizes = parts.iter().map(|part| part.amount.0 * direction);
    let largest = sizes.max().unwrap_or(0);
    for part in parts {
        if part.amount.0 * direction * 4 >= largest {
            return Contribution {
                amount,
                from_call: Some(part.call),
                span_id: part.span.id.clone(),
            };
        }
    }
    Contribution::default()
}

fn paid_calls(run: &Run, aside: bool) -> Vec<&Span> {
    let mut calls = Vec::new();
    for span in &run.spans {
        let totals = span.totals();
        if span.aside == aside && (totals.has_usage() || totals.unmetered_calls > 0) {
            calls.push(span);
        }
    }
    calls
}

/// A run that made fewer calls saved nothing for sure if it has a call of unknown cost, or a log
/// with no call at all. Most runs have no calls `aside`.
fn comparable_positions(before: &[&Span], after: &[&Span], aside: bool) -> usize {
    let mut by_length = [before, after];
    by_length.sort_by_key(|calls| calls.len());
    let [shorter, longer] = by_length;

    let is_unrecorded = shorter.is_empty() && !aside;
    if is_unrecorded || shorter.iter().any(|call| call.totals().lacks_costs()) {
        shorter.len()
    } else {
        longer.len()
    }
}

fn split_call(before: Option<&Span>, after: Option<&Span>) -> Vec<(Driver, Money)> {
    let change = cost(after) - cost(before);
    let (Some(before), Some(after)) = (before, after) else {
        return vec![(Driver::MoreCalls, change)];
    };
    if before.totals().lacks_costs() || after.totals().lacks_costs() {
        return Vec::new();
    }
    // A bill with no tokens cannot be taken apart.
    let (Some(rates), Some(_)) = (rates(before), rates(after)) else {
        return vec![(Driver::ModelMix, change)];
    };

    let then = before.usage().unwrap_or_default();
    let now = after.usage().unwrap_or_default();
    let input_then = input_cost(&rates, then);
    let input_now = input_cost(&rates, now);
    // What the new prompt would cost if as much of it were cached as before.
    let resized = if then.input() == 0 {
        input_now
    } else {
        input_then.share(now.input() as f64, then.input() as f64)
    };

    let context = resized - input_then;
    let cache = input_now - resized;
    let output = output_cost(&rates, now) - output_cost(&rates, then);
    let mut parts = vec![
        (Driver::LongerContext, context),
        (Driver::CacheMisses, cache),
        (Driver::ModelMix, change - context - cache - output),
    ];
    let has_partial_count = [before, after]
        .iter()
        .any(|call| call.totals().tokens_are_lower_bound());
    if !has_partial_count {
        parts.push((Driver::LongerOutput, output));
    }
    parts
}

fn cost(span: Option<&Span>) -> Money {
    span.map_or(Money(0), |span| span.totals().cost)
}

fn rates(span: &Span) -> Option<Rates> {
    span.call.as_ref()?.effective_rates()
}

fn input_cost(rates: &Rates, usage: Usage) -> Money {
    rates.cost(&Usage { output: 0, ..usage })
}

fn output_cost(rates: &Rates, usage: Usage) -> Money {
    rates.cost(&usage) - input_cost(rates, usage)
}
