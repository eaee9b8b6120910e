//! Puts the difference between two runs into words.

use std::collections::BTreeSet;

use super::steps::{self, http_statuses};
use crate::analysis::quote::{quoted, quoted_error};
use crate::model::{Kind, Run};
use crate::redact::Text;

const MOST_STATUSES_SHOWN: usize = 8;

/// For two steps that stand side by side, by the first thing in which they differ.
pub fn changed_step(a: &Run, row_a: usize, b: &Run, row_b: usize) -> String {
    let step_a = &a.spans[row_a];
    let step_b = &b.spans[row_b];
    let title = quoted(&step_b.title());
    let is_model = step_b.kind == Kind::Model;
    if !is_model && step_a.signature != step_b.signature && step_a.title() != step_b.title() {
        return format!("A has {} and B has {title}", quoted(&step_a.title()));
    }
    if steps::outcome(a, row_a) != steps::outcome(b, row_b) {
        let in_a = outcome(a, row_a);
        let in_b = outcome(b, row_b);
        return format!("{title} {in_a} in A and {in_b} in B");
    }
    if is_model {
        "the model answered otherwise".into()
    } else if step_a.input.masked_hash == step_b.input.masked_hash {
        format!("{title} returned something else")
    } else {
        format!("{title} was given other arguments")
    }
}

/// For a step that only the run with this letter took.
pub fn lone_step(letter: char, run: &Run, row: usize) -> String {
    let title = quoted(&run.spans[row].title());
    format!("only {letter} has {title}, which {}", outcome(run, row))
}

fn outcome(run: &Run, row: usize) -> String {
    let span = &run.spans[row];
    if span.failed() {
        return format!("failed ({})", quoted_error(span));
    }
    if span.unfinished {
        return "never finished".into();
    }
    let statuses: Vec<String> = http_statuses(run, run.children(row).chain([row]))
        .take(MOST_STATUSES_SHOWN)
        .map(|status| status.to_string())
        .collect();
    if statuses.is_empty() {
        let word = if span.outcome_unknown {
            "ran"
        } else {
            "succeeded"
        };
        return word.into();
    }
    format!("got HTTP {}", statuses.join(" then "))
}

pub fn other_models(in_a: &BTreeSet<Text>, in_b: &BTreeSet<Text>) -> String {
    let in_a = model_list(in_a);
    let in_b = model_list(in_b);
    format!("A used {in_a} and B {in_b}; that is not counted as a difference.")
}

fn model_list(models: &BTreeSet<Text>) -> String {
    if models.is_empty() {
        return "no named model".into();
    }
    let names: Vec<&str> = models.iter().map(|model| &**model).collect();
    quoted(&names.join(", "))
}
