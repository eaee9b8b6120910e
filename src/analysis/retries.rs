//! The failed requests that were made again, and the time that they lost.

use crate::model::{Kind, Map, Run, Span};
use crate::redact::Text;

pub struct Retry {
    /// Of the attempt that failed.
    pub row: usize,
    /// From its start to that of the next attempt, if the log has its times.
    pub lost: Option<u64>,
}

pub fn retries(run: &Run) -> Vec<Retry> {
    let mut retries = Vec::new();
    // By owner, the row of its latest request if that failed.
    let mut just_failed = Map::<u32, usize>::default();
    for (row, span) in run.of_kind(Kind::Model) {
        let owner = run.nodes[row].owner;
        if !just_failed.is_empty()
            && let Some(failed) = just_failed.remove(&owner)
            && span.call.as_ref().is_some_and(|call| call.attempt > 1)
        {
            let is_timed = run.duration(failed).is_some();
            let wait = span.start.saturating_sub(run.spans[failed].start);
            retries.push(Retry {
                row: failed,
                lost: is_timed.then_some(wait),
            });
        }
        if span.failed() {
            just_failed.insert(owner, row);
        }
    }
    retries
}

/// What retries are grouped by.
pub fn error_code(span: &Span) -> Text {
    match &span.failure {
        Some(failure) if !failure.code.is_empty() => failure.code.clone(),
        _ => "no code".into(),
    }
}
