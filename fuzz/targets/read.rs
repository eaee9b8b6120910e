//! Takes any bytes through every reader that will have them, and on through the analysis to a page.
#![no_main]

mod common;

use tracesite::config::Verdicts;
use tracesite::formats::{Reading, read_stream};
use tracesite::input::results;
use tracesite::output::store::Store;
use tracesite::redact::Redactor;

const KNOWN_BY_PATH: [&str; 3] = [
    "trial/verifier/test-stdout.txt",
    "trial/verifier/ctrf.json",
    "trial/agent/output.txt",
];

libfuzzer_sys::fuzz_target!(init: common::use_one_thread(), |bytes: &[u8]| fuzz(bytes));

fn fuzz(bytes: &[u8]) {
    let store = Store::default();
    let redactor = Redactor::default();
    let read_as = |name| {
        common::read_into(&store, bytes, |writer| {
            let reading = Reading {
                redactor: &redactor,
                verdicts: &Verdicts::default(),
                writer,
            };
            read_stream(name, bytes, &reading)
        })
    };
    let contents = read_as("fuzz.json");
    if contents.fragments.is_empty() {
        let _ = results::parse(&String::from_utf8_lossy(bytes));
        for name in KNOWN_BY_PATH {
            read_as(name);
        }
    }
    common::publish(contents, &store);
}
