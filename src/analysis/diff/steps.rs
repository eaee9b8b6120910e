//! What counts as a step of a run, and what makes two steps alike.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::analysis::align::Key;
use crate::hash::hash;
use crate::model::{Kind, Map, Run};
use crate::redact::Text;

/// A run's calls, its subagents' included, and its other work that holds none.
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

            // A streaming call can hold the tools that it ran, and a tool its subagent.
            let is_opened = !is_step || span.kind == Kind::Model || any_within(&calls, &inside);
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

    /// Without `with_models`, calls to different models are alike.
    pub fn likenesses(&self, with_models: bool) -> Vec<Likeness> {
        let run = self.run;
        let mut likenesses = Vec::<Likeness>::with_capacity(self.rows.len());
        // The latest model call of each agent.
        let mut callers = Map::<u32, usize>::default();
        for &row in &self.rows {
            let span = &run.spans[row];
            let own = Likeness::of(run, row, with_models);
            let agent = run.nodes[row].agent;
            if span.kind == Kind::Model {
                callers.insert(agent, likenesses.len());
            } else if span.kind == Kind::Tool
                && let Some(&caller) = callers.get(&agent)
            {
                likenesses[caller].follow(&own, outcome(run, self.rows[caller]));
            }
            likenesses.push(own);
        }
        likenesses
    }
}

/// What a step is compared by.
#[derive(Clone, Copy)]
pub struct Likeness {
    /// Two steps are the same if this is. Its outcome covers what they were given and gave.
    pub key: Key,
    /// Equal for two calls of one tool, and for two model calls that called the same tools.
    pub sort: u64,
    /// It is a model call that is known by its tool calls.
    pub follows_tools: bool,
    /// The key before that, which is all that positions are compared by.
    pub plain: Key,
    /// Equal for two model calls with the same words and as many tokens of output.
    pub words: u64,
}

impl Likeness {
    fn of(run: &Run, row: usize, with_models: bool) -> Self {
        let span = &run.spans[row];
        let is_model = span.kind == Kind::Model;
        let sort = hash(&span.label);
        // What a model was sent differs wherever any step before it did.
        let given = if is_model { 0 } else { span.input.masked_hash };
        let output_tokens = span.usage().map(|usage| usage.output);
        let key = Key {
            signature: if is_model && !with_models {
                sort
            } else {
                span.signature
            },
            outcome: with_text(outcome(run, row), given, span.output.masked_hash),
        };
        Self {
            key,
            sort,
            follows_tools: false,
            plain: key,
            words: hash((span.output.masked_hash, output_tokens)),
        }
    }

    /// For two steps that stand side by side.
    pub fn is_same(&self, other: &Self) -> bool {
        let says_the_same = self.follows_tools && self.words == other.words;
        self.key == other.key || (says_the_same && self.plain == other.plain)
    }

    /// A model words the same decision anew each time, so only its tool calls count.
    fn follow(&mut self, tool: &Self, own_outcome: u64) {
        self.key.signature = hash((self.key.signature, tool.key.signature));
        self.key.outcome = with_text(own_outcome, 0, 0);
        self.plain.outcome = self.key.outcome;
        self.sort = hash((self.sort, tool.sort));
        self.follows_tools = true;
    }
}

fn with_text(outcome: u64, input_hash: u32, output_hash: u32) -> u64 {
    hash((outcome, input_hash, output_hash))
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
pub fn outcome(run: &Run, row: usize) -> u64 {
    let span = &run.spans[row];
    let error_code = span.failure.as_ref().map(|failure| &failure.code);
    let exit_code = span.exit_code.unwrap_or(0);
    let own_status = match span.kind {
        Kind::Other => span.http_status,
        _ => 0,
    };
    let statuses_below: Vec<u16> = http_statuses(run, run.children(row)).collect();
    hash((
        error_code,
        exit_code,
        own_status,
        (statuses_below, span.unfinished),
    ))
}

/// Of those rows that have one.
pub fn http_statuses(run: &Run, rows: impl Iterator<Item = usize>) -> impl Iterator<Item = u16> {
    let statuses = rows.map(|row| run.spans[row].http_status);
    statuses.filter(|&status| status > 0)
}
