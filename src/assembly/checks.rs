//! Makes one list of the checks that a run's files tell of.

use std::cmp::Reverse;

use super::subagents::Thread;
use crate::model::{Check, Map, Place, Rank, Run, Set, Timing};

/// `stated` are those of a results file.
pub fn gather(threads: &[Thread], stated: &[Check]) -> Vec<Check> {
    let mut by_rank: Vec<&Thread> = threads.iter().collect();
    by_rank.sort_by_key(|thread| Reverse(thread.head.rank));

    let mut checks = Vec::new();
    let mut is_complete = false;
    for thread in by_rank {
        for body in thread.bodies.iter().filter(|body| !body.checks.is_empty()) {
            add(&body.checks, is_complete, &mut checks);
            // The output beside such a report also has the tests that do not count.
            is_complete |=
                thread.head.place == Place::Report && thread.head.rank == Rank::Preferred;
        }
    }
    add(stated, false, &mut checks);
    checks.sort_by_key(|check| check.passed);
    checks
}

/// A check that is there already only gets a message. If the list `is_complete`, no other is added.
fn add(new: &[Check], is_complete: bool, checks: &mut Vec<Check>) {
    let known: Set<(String, bool)> = checks.iter().map(identity).collect();
    let mut messages = Map::default();
    for check in new.iter().rev().filter(|check| !check.message.is_empty()) {
        messages.insert((check.bare_name().to_owned(), check.passed), &check.message);
        messages.insert((check.name.to_string(), check.passed), &check.message);
    }
    for check in checks.iter_mut() {
        let by_whole_name = messages.get(&(check.name.to_string(), check.passed));
        if let Some(&message) = by_whole_name.or(messages.get(&identity(check)))
            && (is_complete || check.message.is_empty())
        {
            check.message = message.clone();
        }
    }
    if !is_complete {
        let unknown = new.iter().filter(|check| !known.contains(&identity(check)));
        checks.extend(unknown.cloned());
    }
}

fn identity(check: &Check) -> (String, bool) {
    (check.bare_name().to_owned(), check.passed)
}

/// What a grader wrote has no time, and comes after all that it judged.
pub fn place_last(threads: &[Thread], run: &mut Run) {
    let graders = threads
        .iter()
        .filter(|thread| thread.head.place.is_appendix());
    let mut rows = graders.flat_map(|thread| thread.rows.clone()).peekable();
    if rows.peek().is_none() {
        return;
    }
    let end = run.spans.iter().map(|span| span.end).max().unwrap_or(0);
    for row in rows {
        let span = &mut run.spans[row];
        span.start = end;
        span.end = end;
        span.timing = Timing::Unknown;
    }
}
