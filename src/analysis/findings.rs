//! Named rules for what goes wrong in a run. A healthy run has no findings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::quote::{quoted, quoted_error as error};
use super::retries::{self, error_code};
use super::timing::TimeSplit;
use crate::model::units::{SECOND, compact, dollars, duration, percent, plural};
use crate::model::{Cause, Kind, Map, Money, Run, Span, Usage};
use crate::redact::{Id, Text};

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    AuthenticationFailed,
    BrokenStream,
    LengthCut,
    Loop,
    CacheLost,
    StepExplosion,
    Retries,
    ToolBound,
}

impl Rule {
    pub fn title(self) -> &'static str {
        match self {
            Self::AuthenticationFailed => "Authentication failed",
            Self::BrokenStream => "Broken stream",
            Self::LengthCut => "Answer cut short",
            Self::Loop => "Loop",
            Self::CacheLost => "Cache lost",
            Self::StepExplosion => "Step explosion",
            Self::Retries => "Retries",
            Self::ToolBound => "Tool-bound",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub rule: Rule,
    pub span_id: Id,
    /// A sentence. What stands between backticks is from the trace.
    pub evidence: String,
}

type Found = Option<(usize, String)>;

pub fn findings(run: &Run, time: &TimeSplit) -> Vec<Finding> {
    let found = [
        (Rule::AuthenticationFailed, authentication_failed(run)),
        (Rule::BrokenStream, broken_stream(run)),
        (Rule::LengthCut, length_cut(run)),
        (Rule::Loop, repeated_call(run)),
        (Rule::CacheLost, cache_lost(run)),
        (Rule::StepExplosion, step_explosion(run)),
        (Rule::Retries, retries(run)),
        (Rule::ToolBound, tool_bound(run, time)),
    ];
    let finding = |(rule, found): (Rule, Found)| {
        found.map(|(row, evidence)| Finding {
            rule,
            span_id: run.spans[row].id.clone(),
            evidence,
        })
    };
    found.into_iter().filter_map(finding).collect()
}

fn cause(span: &Span) -> Option<Cause> {
    if matches!(span.http_status, 401) {
        Some(Cause::Authentication)
    } else {
        span.failure.as_ref()?.cause
    }
}

fn authentication_failed(run: &Run) -> Found {
    let mut before_any_work = run
        .of_kind(Kind::Model)
        .take_while(|(_, span)| span.failed() || span.usage().is_none());
    let (row, span) = before_any_work
        .find(|(_, span)| span.failed() && cause(span) == Some(Cause::Authentication))?;
    Some((
        row,
        format!(
            "The provider refused the credentials before any work was done: {}.",
            error(span)
        ),
    ))
}

/// The first of the model calls that pass a test, and their number.
fn calls_where(run: &Run, test: impl Fn(&Span) -> bool) -> Option<(usize, usize)> {
    let mut rows = run
        .of_kind(Kind::Model)
        .filter(|(_, span)| test(span))
        .map(|(row, _)| row);
    Some((rows.next()?, rows.count() + 1))
}

fn broken_stream(run: &Run) -> Found {
    let (row, count) = calls_where(run, |span| {
        let was_cancelled = span
            .failure
            .as_ref()
            .is_none_or(|failure| matches!(&*failure.code, "interrupted" | "aborted" | "ABORTED"));
        let had_begun = span
            .call
            .as_ref()
            .is_some_and(|call| call.first_token.is_some() && call.usage().is_none());
        !was_cancelled && (had_begun || cause(span) == Some(Cause::BrokenStream))
    })?;
    Some((
        row,
        format!(
            "{} ended without a finish reason: {}.",
            plural(count, "stream"),
            error(&run.spans[row])
        ),
    ))
}

pub(super) fn was_cut_by_length(span: &Span) -> bool {
    let reasons = [
        "length",
        "max_tokens",
        "max-tokens",
        "max_output_tokens",
        "model_length",
    ];
    span.call.as_ref().is_some_and(|call| {
        reasons
            .iter()
            .any(|reason| call.finish_reason.eq_ignore_ascii_case(reason))
    })
}

fn length_cut(run: &Run) -> Found {
    let (row, count) = calls_where(run, was_cut_by_length)?;
    let after = run.spans[row]
        .usage()
        .map(|usage| format!(", the first after {}", plural(usage.output, "token")));
    Some((
        row,
        format!(
            "{} stopped at the length limit{}.",
            plural(count, "answer"),
            after.unwrap_or_default()
        ),
    ))
}

fn retries(run: &Run) -> Found {
    let retried = retries::retries(run);
    let first = retried.first()?.row;
    let mut codes = BTreeMap::<Text, usize>::new();
    retried
        .iter()
        .for_each(|retry| *codes.entry(error_code(&run.spans[retry.row])).or_default() += 1);
    let codes: Vec<_> = codes
        .iter()
        .take(6)
        .map(|(code, count)| format!("{} ×{count}", quoted(code)))
        .collect();
    let lost = retried
        .iter()
        .filter_map(|retry| retry.lost)
        .reduce(u64::saturating_add);
    let cost = lost
        .map(|lost| format!(", costing {}", duration(lost)))
        .unwrap_or_default();
    Some((
        first,
        format!(
            "{} ({}){cost}.",
            plural(retried.len(), "retry"),
            codes.join(", ")
        ),
    ))
}

/// The same arguments gave the same result again and again, with little else between.
fn repeated_call(run: &Run) -> Found {
    const TIMES: u32 = 4;
    // For each agent and turn, its last three calls: the digest, how often it has come, and the row where it first did.
    let (mut recent, mut longest) = (
        Map::<u32, [(Option<std::num::NonZeroU32>, u32, u32); 3]>::default(),
        None,
    );
    for (row, span) in run
        .of_kind(Kind::Tool)
        .filter(|(_, span)| !span.unfinished && span.digest.is_some())
    {
        let recent = recent.entry(run.nodes[row].owner).or_default();
        let (_, count, first) = recent
            .iter()
            .copied()
            .find(|call| call.0 == span.digest)
            .unwrap_or((None, 0, row as u32));
        *recent = [(span.digest, count + 1, first), recent[0], recent[1]];
        longest = longest.max(Some((count + 1, std::cmp::Reverse(first as usize))));
    }
    let (count, std::cmp::Reverse(row)) = longest.filter(|(count, _)| *count >= TIMES)?;
    Some((
        row,
        format!(
            "{} was called {count} times with the same arguments and result.",
            quoted(&run.spans[row].title())
        ),
    ))
}

/// A prompt that had not shrunk was read from the cache far less than the one before it.
fn cache_lost(run: &Run) -> Found {
    const LEAST_TOKENS: u64 = 2000;
    // By agent and model: the last prompt's size, and how much of it was cached or should have been.
    let mut latest = Map::<(u32, u64), (u64, u64)>::default();
    let (mut first, mut calls, mut tokens, mut extra) = (None, 0, 0, Money(0));
    for (row, span) in run.of_kind(Kind::Model).filter(|(_, span)| !span.aside) {
        let Some((call, usage)) = span.call.as_deref().zip(span.usage()) else {
            continue;
        };
        let (size, cached) = latest
            .entry((run.nodes[row].agent, span.signature))
            .or_default();
        let has_grown = usage.input() >= *size;
        if has_grown && *cached >= LEAST_TOKENS && usage.cache_read < *cached / 2 {
            let (missed, paid) = (
                *cached - usage.cache_read,
                Usage {
                    cache_read: 0,
                    output: 0,
                    ..usage
                },
            );
            if let Some(rates) = call.effective_rates() {
                extra += rates.cost(&paid).share(missed as f64, paid.input() as f64)
                    - rates.cost(&Usage {
                        cache_read: missed,
                        ..Usage::default()
                    });
            }
            (first, calls, tokens) = (first.or(Some(row)), calls + 1, tokens + missed);
        }
        (*size, *cached) = (
            usage.input(),
            (usage.cache_read + usage.cache_write()).max(if has_grown { *cached } else { 0 }),
        );
    }
    let cost = if extra.0 > 0 {
        format!(", for about {} more", dollars(extra))
    } else {
        String::new()
    };
    Some((
        first?,
        format!(
            "{} paid again for {} tokens that had been cached{cost}.",
            plural(calls, "call"),
            compact(tokens)
        ),
    ))
}

fn step_explosion(run: &Run) -> Found {
    const STEPS: u64 = 30;
    const FEW_TOKENS: u64 = 60;
    let mut turns = BTreeMap::<u32, (u64, u64)>::new();
    for (row, span) in run
        .of_kind(Kind::Model)
        .filter(|(_, span)| span.call.as_ref().is_some_and(|call| !call.partial_output))
    {
        if let Some(usage) = span.usage() {
            let (steps, output) = turns.entry(run.nodes[row].owner).or_default();
            (*steps, *output) = (*steps + 1, *output + usage.output);
        }
    }
    let exploded = turns
        .into_iter()
        .filter(|(_, (steps, output))| *steps >= STEPS && output / steps < FEW_TOKENS);
    let (row, (steps, output)) = exploded.max_by_key(|(_, (steps, _))| *steps)?;
    Some((
        row as usize,
        format!(
            "One turn took {}, with {} of output each on average.",
            plural(steps, "step"),
            plural(output / steps, "token")
        ),
    ))
}

fn tool_bound(run: &Run, time: &TimeSplit) -> Found {
    const LEAST: u64 = 5 * SECOND;
    let active = run
        .duration(0)
        .filter(|&active| time.tools >= LEAST && time.tools > active / 2)?;
    let (row, span) =
        TimeSplit::working_tools(run).max_by_key(|&(row, _)| run.nodes[row].duration)?;
    let (share, slowest) = (
        percent(time.tools.min(active), active),
        duration(run.nodes[row].duration),
    );
    Some((
        row,
        format!(
            "Tools took {share} of the time; the slowest was {} at {slowest}.",
            quoted(&span.title())
        ),
    ))
}
