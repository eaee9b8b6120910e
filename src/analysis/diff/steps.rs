//! What counts as a step of a run, and what makes two steps alike.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::analysis::align::Key;
use crate::hash::hash;
use crate::model::{Kind, Run};
use crate::redact::Text;

/// What is directly under a run's root, with pure containers opened up into their calls.
pub struct Steps<'a> {
    run: &'a Run,
    pub rows: Vec<usize>,
}

impl<'a> Steps<'a> {
    pub fn of(run: &'a Run) -> Self {
        let calls: Vec<usize> = run.rows().filter(|&row| run.spans[row].is_call()).collect();
        let mut rows = Vec::new();
        let mut row = 0;
        while let Some(span) = run.spans.get(row) {
            let inside = run.descendants(row);
            if span.aside {
                row = inside.end;
                continue;
            }

            let is_other_work = row > 0
                && matches!(span.kind, Kind::Other | Kind::Agent)
                && !any_within(&calls, &inside)
                && !is_inside_last(run, &rows, row);
            let is_step = span.is_call() || is_other_work;
            if is_step {
                rows.push(row);
            }

            // A streaming call can hold the tools that it ran.
            let is_opened = !is_step || span.kind == Kind::Model;
            row = if is_opened { inside.start } else { inside.end };
        }
        Self { run, rows }
    }

    /// The models that were asked for.
    pub fn models(&self) -> BTreeSet<Text> {
        let mut models = BTreeSet::new();
        for &row in &self.rows {
            if let Some(call) = &self.run.spans[row].call {
                let model = call.asked_model();
                if !model.is_empty() && !models.contains(model) {
                    models.insert(model.clone());
                }
            }
        }
        models
    }

    /// What the steps are aligned by. Without `with_models`, calls to different models are alike.
    pub fn keys(&self, with_models: bool) -> Vec<Key> {
        let mut keys = Vec::with_capacity(self.rows.len());
        for &row in &self.rows {
            let span = &self.run.spans[row];
            let signature = if span.kind == Kind::Model && !with_models {
                hash(&span.label)
            } else {
                span.signature
            };
            let outcome = outcome(self.run, row);
            keys.push(Key { signature, outcome });
        }
        keys
    }
}

fn any_within(sorted_rows: &[usize], range: &Range<usize>) -> bool {
    let first = sorted_rows.partition_point(|&row| row < range.start);
    sorted_rows
        .get(first)
        .is_some_and(|row| range.contains(row))
}

fn is_inside_last(run: &Run, steps: &[usize], row: usize) -> bool {
    let last = steps.last();
    last.is_some_and(|&last| run.descendants(last).contains(&row))
}

/// Equal for two steps that ended in the same way.
fn outcome(run: &Run, row: usize) -> u64 {
    let span = &run.spans[row];
    let error_code = span.failure.as_ref().map(|failure| &failure.code);
    let exit_code = span.exit_code.unwrap_or(0);
    let own_status = match span.kind {
        Kind::Other => span.http_status,
        _ => 0,
    };
    let statuses_below: Vec<u16> = http_statuses(run, run.children(row)).collect();
    hash((error_code, exit_code, own_status, statuses_below))
}

/// Of those rows that have one.
pub fn http_statuses(run: &Run, rows: impl Iterator<Item = usize>) -> impl Iterator<Item = u16> {
    let statuses = rows.map(|row| run.spans[row].http_status);
    statuses.filter(|&status| status > 0)
}
