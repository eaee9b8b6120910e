//! Agents and chains often report the total usage of the calls below them. Such a total counts
//! only if no descendant has any usage.

use std::ops::{Add, Range, Sub};

use crate::model::{Kind, Run, Span, Usage, WarningKind};

pub fn drop_repeated_totals(run: &mut Run) {
    if !run.spans.iter().any(is_wrapper) {
        return;
    }
    let mut sums_from = vec![Sums::default(); run.spans.len() + 1];
    let mut next_with_usage = None;
    let mut confirmed = Vec::new();
    for row in run.rows().rev() {
        let descendants = run.descendants(row);
        let from_next_row = sums_from[row + 1];
        let from_next_subtree = sums_from[descendants.end];
        let span = &mut run.spans[row];

        if is_wrapper(span) {
            let has_usage_below = next_with_usage.is_some_and(|next| descendants.contains(&next));
            match span.usage() {
                None => span.call = None,
                Some(claimed) if has_usage_below => {
                    span.call = None;
                    let below = from_next_row - from_next_subtree;
                    if below.agrees_with(claimed.into()) {
                        confirmed.push(descendants);
                    } else {
                        run.warnings.add(WarningKind::UsageMismatch, 1);
                    }
                }
                Some(_) => run.warnings.add(WarningKind::UsageWithoutCalls, 1),
            }
        }
        if span.usage().is_some() || span.counted_elsewhere {
            next_with_usage = Some(row);
        }

        let own = Tokens::from(span.usage().unwrap_or_default());
        sums_from[row].all = from_next_row.all + own;
        sums_from[row].outside_tools = if span.kind == Kind::Tool {
            from_next_subtree.outside_tools
        } else {
            from_next_row.outside_tools + own
        };
    }
    if run.spans[0].kind == Kind::Session {
        mark_within_total(run, confirmed);
    }
}

/// A harness may log one answer as several steps, with the usage on one of them. Its own total
/// then shows that the others lack nothing. A tracer's total shows no such thing, since it is
/// made of the same spans. The stretches come in the order of their starts, from the last.
fn mark_within_total(run: &mut Run, confirmed: Vec<Range<usize>>) {
    let mut marked_to = 0;
    for rows in confirmed.into_iter().rev() {
        for row in rows.start.max(marked_to)..rows.end {
            if let Some(call) = &mut run.spans[row].call {
                call.is_within_total |= call.usage().is_none();
            }
        }
        marked_to = marked_to.max(rows.end);
    }
}

fn is_wrapper(span: &Span) -> bool {
    span.kind != Kind::Model && span.call.as_ref().is_some_and(|call| !call.is_remainder)
}

/// The usage of a range of rows.
#[derive(Clone, Copy, Default)]
struct Sums {
    all: Tokens,
    /// Without the subagents, which run inside tools.
    outside_tools: Tokens,
}

impl Sums {
    /// Some producers count subagents in a total, and some do not.
    fn agrees_with(self, total: Tokens) -> bool {
        total == self.all || total == self.outside_tools
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            all: self.all - other.all,
            outside_tools: self.outside_tools - other.outside_tools,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Tokens {
    input: u64,
    output: u64,
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        Self {
            input: usage.input(),
            output: usage.output,
        }
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input + other.input,
            output: self.output + other.output,
        }
    }
}

impl Sub for Tokens {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            input: self.input - other.input,
            output: self.output - other.output,
        }
    }
}
