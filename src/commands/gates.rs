//! The checks that fail a CI job. A gate that cannot be judged fails too, and says why.

use crate::cli::Gates;
use crate::model::units::{dollars, plural};
use crate::model::{Money, Totals};
use crate::pipeline::{Built, Compared};

/// An error is the reason why a gate failed.
type Check = Result<(), String>;

/// A line for each gate that failed.
pub fn failures(gates: &Gates, built: &Built) -> Vec<String> {
    let totals = &built.outcome.totals;
    let compared = built.outcome.compared.as_ref();
    let mut failures = Vec::new();

    if gates.fail_on_regression
        && let Some(compared) = compared
        && let Err(reason) = check_regressions(compared)
    {
        failures.push(format!("--fail-on-regression: {reason}"));
    }

    if let Some(usd) = gates.max_cost
        && let Err(reason) = check_cost(totals, Money::from_usd(usd))
    {
        failures.push(format!("--max-cost: {reason}"));
    }

    if let Some(percent) = gates.max_cost_increase
        && let Some(compared) = compared
        && let Err(reason) = check_cost_increase(&compared.baseline, totals, percent)
    {
        failures.push(format!("--max-cost-increase: {reason}"));
    }

    if gates.strict && !built.notices.problems.is_empty() {
        let problems = plural(built.notices.problems.len(), "problem");
        failures.push(format!("--strict: {problems} in the input"));
    }
    failures
}

fn check_regressions(compared: &Compared) -> Check {
    if compared.scored_on_both_sides == 0 {
        return Err("no task has a verdict on both sides; give verdicts with --results".into());
    }
    if compared.regressed > 0 {
        return Err(format!("{} regressed", plural(compared.regressed, "task")));
    }
    Ok(())
}

fn check_cost(batch: &Totals, limit: Money) -> Check {
    if batch.cost > limit {
        return Err(format!(
            "the batch cost {}, over the limit of {}",
            dollars(batch.cost),
            dollars(limit)
        ));
    }
    check_cost_is_known(batch, "batch")
}

fn check_cost_increase(baseline: &Totals, batch: &Totals, percent: f64) -> Check {
    check_cost_is_known(batch, "batch")?;
    check_cost_is_known(baseline, "baseline")?;

    if batch.cost - baseline.cost > baseline.cost.share(percent, 100.0) {
        return Err(format!(
            "the cost rose from {} to {}, more than {percent}%",
            dollars(baseline.cost),
            dollars(batch.cost)
        ));
    }
    Ok(())
}

fn check_cost_is_known(totals: &Totals, side: &str) -> Check {
    if totals.unpriced_calls > 0 {
        let calls = plural(totals.unpriced_calls, "unpriced call");
        return Err(format!(
            "the {side} has {calls}; add the prices to tracesite.toml"
        ));
    }
    if totals.priced_calls == 0 && totals.undercounted_calls > 0 {
        return Err(format!(
            "no call of the {side} recorded its tokens, so its cost is unknown"
        ));
    }
    Ok(())
}
