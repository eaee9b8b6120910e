//! The checks that fail a CI job. A gate that cannot be judged fails too, and says why.

use crate::cli::Gates;
use crate::model::units::{dollars, plural};
use crate::model::{Money, Notices, Totals};
use crate::pipeline::{Built, Compared};

/// An error is the reason why a gate failed.
type Check = Result<(), String>;

/// A line for each gate that failed.
pub fn failures(gates: &Gates, built: &Built) -> Vec<String> {
    let totals = &built.outcome.totals;
    let mut checks = Vec::new();
    if let Some(compared) = &built.outcome.compared {
        if gates.fail_on_regression {
            let check = check_regressions(compared, gates.allow_missing);
            checks.push(("--fail-on-regression", check));
        }
        if let Some(percent) = gates.max_cost_increase {
            let check = check_cost_increase(compared, totals, percent);
            checks.push(("--max-cost-increase", check));
        }
    }
    if let Some(usd) = gates.max_cost {
        checks.push(("--max-cost", check_cost(totals, Money::from_usd(usd))));
    }
    if gates.strict {
        checks.push(("--strict", Ok(())));
    }

    let mut failures = Vec::new();
    for (gate, check) in checks {
        if let Err(reason) = check.and_then(|()| check_all_was_read(&built.notices)) {
            failures.push(format!("{gate}: {reason}"));
        }
    }
    failures
}

/// No gate passes what it could not see.
fn check_all_was_read(notices: &Notices) -> Check {
    let files = notices.unread_files().len();
    if files > 0 {
        return Err(format!(
            "{} could not be read in full",
            plural(files, "file")
        ));
    }
    Ok(())
}

fn check_regressions(compared: &Compared, allow_missing: bool) -> Check {
    if compared.regressed > 0 {
        return Err(format!("{} regressed", plural(compared.regressed, "task")));
    }
    if compared.has_rate_fallen {
        return Err("the pass rate fell by more than chance".into());
    }
    if compared.have_crashes_risen {
        return Err("more runs crashed than in the baseline, by more than chance".into());
    }
    if compared.missing > 0 && !allow_missing {
        return Err(format!(
            "the batch lacks {} of the baseline; if that is meant, add --allow-missing",
            plural(compared.missing, "task")
        ));
    }
    if compared.scored_on_both_sides == 0 {
        return Err("no task has a verdict on both sides; give verdicts with --results".into());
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

fn check_cost_increase(compared: &Compared, batch: &Totals, percent: f64) -> Check {
    let baseline = &compared.baseline;
    check_cost_is_known(batch, "batch")?;
    check_cost_is_known(baseline, "baseline")?;
    if compared.unrecorded_runs > 0 {
        let runs = plural(compared.unrecorded_runs, "run");
        return Err(format!(
            "the batch has {runs} with no usage where the baseline's had some"
        ));
    }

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
    if totals.unmetered_calls > 0 {
        let calls = plural(totals.unmetered_calls, "call");
        return Err(format!(
            "the {side} has {calls} with no token counts, so its cost is unknown"
        ));
    }
    if totals.priced_calls == 0 {
        return Err(format!(
            "no call of the {side} recorded its tokens, so its cost is unknown"
        ));
    }
    Ok(())
}
