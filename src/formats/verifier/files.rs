//! The files in which Harbor and SWE-bench keep what was printed.

use super::output::{self, TestResult};
use super::{obstacle, pytest, unittest};
use crate::formats::format::TextFormat;
use crate::formats::recorder::{Recorder, SpanRef, Verdict};
use crate::formats::score::Score;
use crate::model::{Cause, Place, Span};

pub const VERIFIER_OUTPUT: TextFormat = TextFormat {
    name: "Verifier output",
    recognise: |folder, name| {
        folder == "verifier" && matches!(name, "test-stdout.txt" | "test-stderr.txt")
    },
    may_be_log: false,
    read: read_of_verifier,
};

pub const AGENT_OUTPUT: TextFormat = TextFormat {
    name: "Agent output",
    recognise: |folder, name| folder == "agent" && name.ends_with(".txt"),
    may_be_log: true,
    read: read_of_agent,
};

/// It is in a folder that is named after the task.
pub const SWE_BENCH_OUTPUT: TextFormat = TextFormat {
    name: "SWE-bench test output",
    recognise: |_, name| name == "test_output.txt",
    may_be_log: false,
    read: read_of_swe_bench,
};

fn read_of_verifier(text: &str, recorder: &mut Recorder) {
    if text.trim().is_empty() {
        return;
    }
    let root = recorder.appendix(Span::VERIFIER_OUTPUT, Place::Output, "");
    let mut thread = recorder.thread(root);
    thread.add_alias("verifier");
    // Its names have their parameters, which those of a report lack.
    thread.mark_preferred();
    record_tests(root, text, recorder);
}

fn read_of_swe_bench(text: &str, recorder: &mut Recorder) {
    let task = recorder.folder_name();
    let root = recorder.appendix(Span::VERIFIER_OUTPUT, Place::Report, "");
    recorder.thread(root).add_verdict(&Verdict {
        task,
        passed: None,
        score: &Score::Absent,
        is_from_root: false,
    });
    record_tests(root, text, recorder);
}

fn record_tests(root: SpanRef, text: &str, recorder: &mut Recorder) {
    let text = output::plain(text);
    recorder.span(root).add_result(&text);

    let mut session = pytest::read(&text);
    session.tests.extend(unittest::read(&text));
    for TestResult {
        name,
        passed,
        message,
    } in &session.tests
    {
        recorder.thread(root).add_check(name, *passed, message);
    }

    let mut span = recorder.span(root);
    if let Some(error) = &session.collection_error {
        span.fail("", error);
        if obstacle::lacks_system_library(error) {
            span.set_cause(Cause::Verifier);
        } else {
            span.set_cause(Cause::Unchecked);
        }
    } else if session.tests.is_empty()
        && !text.contains(" passed in ")
        && let Some(line) = obstacle::of_verifier(&text)
    {
        span.fail("", line);
        span.set_cause(Cause::Verifier);
    }
}

fn read_of_agent(text: &str, recorder: &mut Recorder) {
    if text.trim().is_empty() {
        return;
    }
    let text = output::plain(text);
    let is_log = recorder.file_stem() == "claude-code.txt";
    let root = recorder.appendix("agent output", Place::Output, "");
    let mut span = recorder.span(root);
    span.add_result(&text);
    if let Some(line) = obstacle::of_agent(&text, is_log) {
        span.fail("", line);
        span.set_cause(Cause::Setup);
    }
}
