//! The rules for a coding run whose checks failed. They need no passing run. Most find who wrote
//! the thing that failed, not the mistake in it, and say no more than that.

use crate::analysis::blame::Culprit;
use crate::analysis::gist::misses_file;
use crate::analysis::quote::quoted;
use crate::analysis::suspects::call::{Reply, ToolCall};
use crate::analysis::suspects::case::Clue;
use crate::analysis::suspects::transcript::Transcript;
use crate::analysis::suspects::writes::{Write, is_scratch};
use crate::model::units::plural;

const SIGNS_OF_GIVING_UP: [&str; 14] = [
    "i cannot",
    "i can't",
    "i can’t",
    "unable to",
    "not able to",
    "not possible",
    "i won't",
    "could you",
    "please provide",
    "would you like",
    "do you want",
    "please let me know",
    "无法",
    "不能",
];

const NETWORK_ERRORS: [&str; 6] = [
    "could not resolve host",
    "temporary failure in name resolution",
    "network is unreachable",
    "failed to establish a new connection",
    "max retries exceeded with url",
    "proxyerror",
];

const SERVER_DOWN: [&str; 3] = ["connection refused", "connectionrefused", "not running"];

/// How much of the end of a reply is its last word.
const CLOSING_CHARS: usize = 600;

/// The run did not come to a last word of its own: it called no tool, or its log ends in one.
pub fn stopped_short(run: &Transcript) -> Option<Clue<'_>> {
    let last = run.replies.last()?;
    match run.tool_calls.last() {
        None => {
            let reason = "This answer ended the run, with no tool called.";
            Some(Clue::in_reply(last, reason, "the model called no tool"))
        }
        Some(call) if call.row > last.row && run.patch.is_none() && !is_closing(call) => {
            Some(Clue {
                span: &last.span,
                side: Culprit::Unknown,
                reason: "The log ends in this answer's tool call, with no reply after it.".into(),
                evidence: format!("The call is {}.", call.title()),
                pattern: "the log ends in a tool call".into(),
            })
        }
        Some(_) => None,
    }
}

/// Some agents end a run by a tool.
fn is_closing(call: &ToolCall) -> bool {
    let title = call.span.title().to_lowercase();
    ["finish", "submit", "complete"]
        .iter()
        .any(|word| title.contains(word))
}

/// It wrote nothing that could be the solution, and a check misses a file or the model gave up.
pub fn nothing_written(run: &Transcript) -> Option<Clue<'_>> {
    let last = run.replies.last()?;
    if solution_writes(run).next().is_some() {
        return None;
    }
    let reason = if gives_up(last) {
        "The run ended on this reply, which asks or declines, with no solution seen to be written."
    } else if run.failed_checks.first().is_some_and(misses_file) {
        "The run ended on this reply, and no call is seen to write the file that the check misses."
    } else {
        return None;
    };
    Some(Clue::in_reply(
        last,
        reason,
        "the model stopped before it wrote a solution",
    ))
}

fn gives_up(reply: &Reply) -> bool {
    let text = reply.message.text.trim_end().to_lowercase();
    let start = text.floor_char_boundary(text.len().saturating_sub(CLOSING_CHARS));
    let opening = &text[..text.floor_char_boundary(CLOSING_CHARS)];
    let has_sign = |part: &str| SIGNS_OF_GIVING_UP.iter().any(|sign| part.contains(sign));
    let closing = &text[start..];
    closing.ends_with('?')
        || closing.contains("? ")
        || closing.contains("?\n")
        || has_sign(closing)
        || has_sign(opening)
}

/// A check finds a server down, and the run started one in the background.
pub fn server_down(run: &Transcript) -> Option<Clue<'_>> {
    let check = run.failed_checks.first()?;
    let message = check.message.to_lowercase();
    if !SERVER_DOWN.iter().any(|sign| message.contains(sign)) {
        return None;
    }
    let call = run
        .tool_calls
        .iter()
        .rfind(|call| call.work.is_in_background)?;
    Some(Clue {
        span: &call.span,
        side: Culprit::Unknown,
        reason: format!(
            "{} was the last to start a process in the background.",
            call.title()
        ),
        evidence: format!(
            "The check reached no server: {}.",
            quoted(check.first_line())
        ),
        pattern: "a server was down when it was checked".into(),
    })
}

/// A call could not reach the network, and the check misses a file.
pub fn network_blocked(run: &Transcript) -> Option<Clue<'_>> {
    let (call, line) = run
        .tool_calls
        .iter()
        .find_map(|call| Some((call, network_error(call)?)))?;
    let last = run.replies.last()?;
    if gives_up(last) {
        let reason = "After a call could not reach the network, this reply asks or declines.";
        return Some(Clue::in_reply(
            last,
            reason,
            "the model gave up after a network error",
        ));
    }
    if !run.failed_checks.first().is_some_and(misses_file) {
        return None;
    }
    Some(Clue {
        span: &call.span,
        side: Culprit::Tool,
        reason: format!(
            "{} was the first call that could not reach the network.",
            call.title()
        ),
        evidence: format!("It gave {}.", quoted(line)),
        pattern: "a call could not reach the network".into(),
    })
}

fn network_error(call: &ToolCall) -> Option<&str> {
    call.result.text.lines().find(|line| {
        let line = line.to_lowercase();
        let is_local =
            line.contains("localhost") || line.contains("127.0.0.1") || line.contains('…');
        !is_local && NETWORK_ERRORS.iter().any(|error| line.contains(error))
    })
}

/// The message of a failed check, or else the verifier's output, names a file that the run wrote.
pub fn named_file(run: &Transcript) -> Option<Clue<'_>> {
    let checks = run.failed_checks.iter().map(|check| &*check.message);
    let in_messages = checks
        .chain(run.unchecked.as_deref())
        .map(|text| (text, "a failed check"));
    let in_output = (failures_in(&run.verifier_output), "the verifier's output");
    for (text, source) in in_messages.chain([in_output]) {
        let named = solution_writes(run)
            .filter_map(|(_, write)| Some((mention(text, write.name())?, write)));
        if let Some((_, write)) = named.min_by_key(|&(position, _)| position) {
            return author(
                run,
                write,
                &format!("which {source} names"),
                "a file that the check names",
            );
        }
    }
    None
}

/// The part of pytest's output that has the source of the failed tests.
fn failures_in(output: &str) -> &str {
    let start = output.find("= FAILURES =").or(output.find("= ERRORS ="));
    let failures = &output[start.unwrap_or(0)..];
    failures.split("= PASSES =").next().unwrap_or(failures)
}

/// Where a text first has a file's name, other than as a part of a longer one.
fn mention(text: &str, name: &str) -> Option<usize> {
    let is_in_name = |character: char| character.is_alphanumeric() || "_-".contains(character);
    let mut places = text.match_indices(name).map(|(start, _)| start);
    places.find(|&start| {
        let before = &text[..start];
        let is_file = name.contains('.') || before.ends_with('/');
        is_file
            && !before.ends_with(is_in_name)
            && !text[start + name.len()..].starts_with(is_in_name)
    })
}

/// With no file named, the largest is the likeliest to be what was checked.
pub fn largest_file(run: &Transcript) -> Option<Clue<'_>> {
    run.failed_checks.first()?;
    let (_, largest) = solution_writes(run).max_by_key(|(_, write)| write.size)?;
    let what = "the largest file that the run is seen to write";
    author(run, largest, what, "its largest file")
}

fn solution_writes(run: &Transcript) -> impl Iterator<Item = (&ToolCall, &Write)> {
    // A command that exits with an error has often written its files first.
    let calls = run
        .tool_calls
        .iter()
        .filter(|call| call.is_shell || !call.failed());
    let writes = calls.flat_map(|call| call.work.writes.iter().map(move |write| (call, write)));
    writes.filter(|(_, write)| !is_scratch(&write.path) && !write.name().is_empty())
}

/// The last call to write half as much of a file as its last whole write, or its largest edit.
fn author<'a>(run: &'a Transcript, file: &Write, what: &str, pattern: &str) -> Option<Clue<'a>> {
    let writes: Vec<_> = solution_writes(run)
        .filter(|(_, write)| write.name() == file.name())
        .collect();
    let last_whole = writes.iter().rposition(|(_, write)| write.is_whole);
    let largest = writes.iter().map(|(_, write)| write.size).max()?;
    let least = last_whole.map_or(largest, |position| writes[position].1.size) / 2;
    let position = writes.iter().rposition(|(_, write)| write.size >= least)?;
    let (call, write) = writes[position];

    let verb = if write.is_whole { "wrote" } else { "edited" };
    let (when, evidence) = match writes.len() - position - 1 {
        0 => (
            "last ",
            "It is where to start, and may not be the mistake.".to_owned(),
        ),
        later => ("", format!("{} followed.", plural(later, "smaller edit"))),
    };
    Some(Clue {
        span: &call.span,
        side: Culprit::Model,
        reason: format!("This call {when}{verb} {}, {what}.", quoted(&write.path)),
        evidence,
        pattern: format!("the model wrote {pattern}"),
    })
}
