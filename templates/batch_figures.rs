//! The index's top line of figures. Each has the baseline's under it, if there is one.

use maud::{Markup, html};

use super::figures::{self, Figure, is_unknown};
use crate::analysis::report::Report;
use crate::analysis::rollups::{Rollups, percentiles};
use crate::model::units::{self, duration, grouped, percent, plural};

pub fn line(report: &Report) -> Markup {
    let batch = &report.rollups;
    let totals = &batch.totals;
    let has_failures = batch.passed < batch.scored;
    let figures = [
        compared(report, "Runs", |batch| grouped(batch.runs as u64)).link("#at=runs"),
        compared(report, "Pass rate", pass_rate)
            .note(passes_note(batch))
            .link(has_failures.then_some("#at=runs&runs-kind=failed")),
        compared(report, "Cost", |batch| units::cost(&batch.totals))
            .note(figures::cost_note(totals))
            .link("#at=runs&runs-sort=-Cost"),
        compared(report, "Tokens", |batch| units::tokens(&batch.totals))
            .note(figures::tokens_note(totals))
            .link("#at=runs&runs-sort=-Tokens"),
        compared(report, "Read from cache", |batch| {
            figures::cache_share(&batch.totals)
        }),
        compared(report, "Model / tool time", time_split).link("#at=runs&runs-sort=-Time"),
        compared(report, "Model call P50 / P95", |batch| {
            percentiles(batch.latency)
        }),
        compared(report, "First token P50 / P95", |batch| {
            percentiles(batch.first_token)
        })
        .note(first_tokens_note(batch)),
    ];
    html! {
        dl.figures {
            @for figure in figures { (figure) }
        }
    }
}

fn compared(report: &Report, label: &'static str, value_of: fn(&Rollups) -> String) -> Figure {
    let value = value_of(&report.rollups);
    let Some(comparison) = &report.comparison else {
        return Figure::new(label, value);
    };
    let before = value_of(&comparison.baseline);
    // Two lower bounds that are alike say nothing of the figures behind them.
    if before != value || value.starts_with('≥') {
        Figure::new(label, value).note(format!("was {before}"))
    } else if is_unknown(&value) {
        Figure::new(label, value)
    } else {
        Figure::new(label, value).note("unchanged".to_owned())
    }
}

fn pass_rate(batch: &Rollups) -> String {
    if batch.attempts() == 0 {
        return "unscored".into();
    }
    percent(batch.passed as u64, batch.attempts() as u64)
}

fn passes_note(batch: &Rollups) -> Option<String> {
    let passed = grouped(batch.passed as u64);
    if batch.crashed > 0 {
        let attempts = plural(batch.attempts(), "run");
        let crashed = grouped(batch.crashed as u64);
        return Some(format!("{passed} of {attempts}, {crashed} crashed"));
    }
    if batch.scored == 0 {
        return None;
    }
    Some(format!(
        "{passed} of {}",
        plural(batch.scored, "scored run")
    ))
}

fn time_split(batch: &Rollups) -> String {
    match (batch.time.model, batch.time.tools) {
        (0, 0) => "not recorded".into(),
        (model, 0) => format!("{} / –", duration(model)),
        (0, tools) => format!("– / {}", duration(tools)),
        (model, tools) => format!("{} / {}", duration(model), duration(tools)),
    }
}

fn first_tokens_note(batch: &Rollups) -> Option<String> {
    if batch.first_tokens_recorded == 0 || batch.totals.model_calls == 0 {
        return None;
    }
    let calls = plural(batch.totals.model_calls, "call");
    Some(format!(
        "{} of {calls}",
        grouped(batch.first_tokens_recorded)
    ))
}
