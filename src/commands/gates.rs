//! The checks that fail a CI job. A gate that cannot be judged fails too, and says why.

use crate::cli::Gates;
use crate::model::units::{dollars, plural};
use crate::model::{Money, Totals};
use crate::pipeline::Built;

pub fn failures(gates: &Gates, built: &Built) -> Vec<String> {
    let (totals, compared, problems) = (
        &built.outcome.totals,
        built.outcome.compared.as_ref(),
        built.notices.problems.len(),
    );
    let regression = compared
        .filter(|_| gates.fail_on_regression)
        .and_then(|compared| match compared.regressed {
            _ if compared.scored_on_both_sides == 0 => {
                Some("no task has a verdict on both sides; give verdicts with --results".into())
            }
            0 => None,
            count => Some(format!("{} regressed", plural(count, "task"))),
        });
    let cost = gates.max_cost.map(Money::from_usd).and_then(|limit| {
        let over = (totals.cost > limit).then(|| {
            format!(
                "the batch cost {}, over the limit of {}",
                dollars(totals.cost),
                dollars(limit)
            )
        });
        over.or_else(|| unknown_cost(totals, "batch"))
    });
    let increase = gates
        .max_cost_increase
        .zip(compared)
        .and_then(|(percent, compared)| {
            let (before, after) = (compared.baseline.cost, totals.cost);
            let over = (after - before > before.share(percent, 100.0)).then(|| {
                format!(
                    "the cost rose from {} to {}, more than {percent}%",
                    dollars(before),
                    dollars(after)
                )
            });
            unknown_cost(totals, "batch")
                .or_else(|| unknown_cost(&compared.baseline, "baseline"))
                .or(over)
        });
    let strict = (gates.strict && problems > 0)
        .then(|| format!("{} in the input", plural(problems, "problem")));
    let named = [
        ("--fail-on-regression", regression),
        ("--max-cost", cost),
        ("--max-cost-increase", increase),
        ("--strict", strict),
    ];
    named
        .into_iter()
        .filter_map(|(gate, failure)| Some(format!("{gate}: {}", failure?)))
        .collect()
}

fn unknown_cost(totals: &Totals, side: &str) -> Option<String> {
    if totals.unpriced_calls > 0 {
        return Some(format!(
            "the {side} has {}; add the prices to tracesite.toml",
            plural(totals.unpriced_calls, "unpriced call")
        ));
    }
    (totals.priced_calls == 0 && totals.undercounted_calls > 0)
        .then(|| format!("no call of the {side} recorded its tokens, so its cost is unknown"))
}
