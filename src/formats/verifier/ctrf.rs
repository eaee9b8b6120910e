//! A report in the Common Test Report Format, which a trial's verifier may write.

use serde::Deserialize;

use super::pytest;
use crate::formats::fields::{List, Obj, Str, first_non_empty, parse_or_default};
use crate::formats::format::TextFormat;
use crate::formats::recorder::Recorder;
use crate::model::Place;

pub const CTRF: TextFormat = TextFormat {
    name: "CTRF",
    recognise: |folder, name| {
        folder == "verifier" && name.contains("ctrf") && name.ends_with(".json")
    },
    may_be_log: false,
    read,
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Report<'a> {
    results: Obj<Results<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Results<'a> {
    tests: List<Obj<Test<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Test<'a> {
    name: Str<'a>,
    status: Str<'a>,
    /// pytest's plugin writes the same words here for every failure.
    message: Str<'a>,
    trace: Str<'a>,
}

fn read(text: &str, recorder: &mut Recorder) {
    let report: Report = parse_or_default(text);
    let tests = &report.results.tests;
    if tests.is_empty() {
        return;
    }
    let root = recorder.appendix("test report", Place::Output, "");
    recorder.thread(root).add_alias("verifier");

    let mut listing = String::new();
    for test in tests.iter() {
        listing += &format!("{} {}\n", test.status, test.name);
        if test.status == "passed" {
            recorder.thread(root).add_check(&test.name, true, "");
        } else if test.status == "failed" {
            let trace: Vec<&str> = test.trace.lines().collect();
            let exception = pytest::last_exception(&trace);
            let message = first_non_empty([&exception, &test.message, &test.trace]);
            recorder.thread(root).add_check(&test.name, false, message);
            listing += &format!("{}\n\n", first_non_empty([&test.trace, &test.message]));
        }
    }
    recorder.span(root).add_result(&listing);
}
