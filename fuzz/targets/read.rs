//! Takes any bytes through every reader that will have them, and on through the analysis to a page.
#![no_main]

mod common;

use tracesite::config::Verdicts;
use tracesite::formats::{Reading, read_stream};
use tracesite::input::results;
use tracesite::output::store::Store;
use tracesite::redact::Redactor;

libfuzzer_sys::fuzz_target!(init: common::use_one_thread(), |bytes: &[u8]| fuzz(bytes));

fn fuzz(bytes: &[u8]) {
    let store = Store::default();
    let redactor = Redactor::default();
    let contents = common::read_into(&store, bytes, |writer| {
        let reading = Reading {
            redactor: &redactor,
            verdicts: &Verdicts::default(),
            writer,
        };
        read_stream("fuzz.json", bytes, &reading)
    });
    if contents.fragments.is_empty() {
        let text = String::from_utf8_lossy(bytes);
        let _ = results::parse(&text);
        redactor.hide(&text);
    }
    common::publish(contents, &store);
}
