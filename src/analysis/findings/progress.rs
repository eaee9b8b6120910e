//! The rules for an agent that spends its steps or its time without getting on.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use super::finding::{Finding, Rule};
use crate::analysis::quote::quoted;
use crate::analysis::timing::{TimeSplit, working_time};
use crate::model::units::{SECOND, duration, percent, plural};
use crate::model::{Kind, Map, Run};

/// A call that comes this often is a loop.
const LOOP_CALLS: u32 = 4;
/// A call repeats another if that is among this many before it.
const LOOP_WINDOW: usize = 3;

const EXPLOSION_STEPS: u64 = 30;
/// A step with less output than this has done next to nothing.
const FEW_TOKENS: u64 = 60;

const LEAST_TOOL_TIME: u64 = 5 * SECOND;

/// Tool calls that had the same arguments and result, with little else between.
#[derive(Clone, Copy)]
struct Streak {
    digest: NonZeroU32,
    calls: u32,
    first_row: u32,
}

impl Streak {
    /// Of two that are equally long, the earlier wins.
    fn beats(self, other: Self) -> bool {
        self.calls > other.calls || (self.calls == other.calls && self.first_row < other.first_row)
    }
}

/// The streaks that one agent's latest calls in a turn belong to, the newest first.
#[derive(Default)]
struct RecentCalls([Option<Streak>; LOOP_WINDOW]);

impl RecentCalls {
    /// Returns the streak that this call continues or begins.
    fn add(&mut self, digest: NonZeroU32, row: usize) -> Streak {
        let mut recent = self.0.iter().flatten();
        let streak = match recent.find(|streak| streak.digest == digest) {
            Some(&earlier) => Streak {
                calls: earlier.calls + 1,
                ..earlier
            },
            None => Streak {
                digest,
                calls: 1,
                first_row: row as u32,
            },
        };
        self.0.rotate_right(1);
        self.0[0] = Some(streak);
        streak
    }
}

pub fn repeated_call(run: &Run) -> Option<Finding> {
    let streak = longest_streak(run)?;
    if streak.calls < LOOP_CALLS {
        return None;
    }
    let first = &run.spans[streak.first_row as usize];
    let evidence = format!(
        "{} was called {} times with the same arguments and result.",
        quoted(&first.title()),
        streak.calls
    );
    Some(Finding::new(Rule::Loop, first, evidence))
}

fn longest_streak(run: &Run) -> Option<Streak> {
    let mut recent_by_owner = Map::<u32, RecentCalls>::default();
    let mut longest = None;
    for (row, span) in run.of_kind(Kind::Tool) {
        if let Some(digest) = span.digest
            && !span.unfinished
        {
            let recent = recent_by_owner.entry(run.nodes[row].owner).or_default();
            let streak = recent.add(digest, row);
            if longest.is_none_or(|longest| streak.beats(longest)) {
                longest = Some(streak);
            }
        }
    }
    longest
}

/// One agent's model calls in one turn.
#[derive(Default)]
struct Effort {
    steps: u64,
    output_tokens: u64,
}

impl Effort {
    fn mean_output(&self) -> u64 {
        self.output_tokens / self.steps
    }

    fn is_explosion(&self) -> bool {
        self.steps >= EXPLOSION_STEPS && self.mean_output() < FEW_TOKENS
    }
}

pub fn step_explosion(run: &Run) -> Option<Finding> {
    let mut by_owner = BTreeMap::<u32, Effort>::new();
    for (row, span) in run.of_kind(Kind::Model) {
        if let Some(call) = &span.call
            && !call.partial_output
            && let Some(usage) = call.usage()
        {
            let effort = by_owner.entry(run.nodes[row].owner).or_default();
            effort.steps += 1;
            effort.output_tokens += usage.output;
        }
    }

    let (owner, effort) = by_owner
        .into_iter()
        .filter(|(_, effort)| effort.is_explosion())
        .max_by_key(|(_, effort)| effort.steps)?;
    let evidence = format!(
        "One turn took {}, with {} of output each on average.",
        plural(effort.steps, "step"),
        plural(effort.mean_output(), "token")
    );
    let turn = &run.spans[owner as usize];
    Some(Finding::new(Rule::StepExplosion, turn, evidence))
}

pub fn tool_bound(run: &Run, time: &TimeSplit) -> Option<Finding> {
    let active = run.duration(0)?;
    if time.tools < LEAST_TOOL_TIME || time.tools <= active / 2 {
        return None;
    }
    let tools = TimeSplit::working_tools(run);
    let (row, slowest) = tools.max_by_key(|&(row, _)| working_time(run, row))?;
    let evidence = format!(
        "Tools took {} of the time; the slowest was {} at {}.",
        percent(time.tools.min(active), active),
        quoted(&slowest.title()),
        duration(working_time(run, row)?)
    );
    Some(Finding::new(Rule::ToolBound, slowest, evidence))
}
