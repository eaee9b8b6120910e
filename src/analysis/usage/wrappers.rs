//! Agents and chains often report the total usage of the calls below them. Such a total counts
//! only if no descendant has any usage.

use std::ops::{Add, Sub};

use crate::model::{Kind, Run, Span, Usage, WarningKind};

pub fn drop_repeated_totals(run: &mut Run) {
    if !run.spans.iter().any(is_wrapper) {
        return;
    }
    let mut sums_from = vec![Sums::default(); run.spans.len() + 1];
    let mut next_with_usage = None;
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
                    if !below.agrees_with(claimed.into()) {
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
}

fn is_wrapper(span: &Span) -> bool {
    span.call.is_some() && span.kind != Kind::Model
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
