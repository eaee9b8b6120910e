//! The paths of a site's pages. Each is made from a hash, so no name or id in a trace can choose
//! one.

use crate::analysis::report::Report;
use crate::analysis::summary::Summary;
use crate::hash::hash;

/// What names a run's page.
pub fn run_hash(run: &Summary) -> u64 {
    hash(run.key())
}

pub fn run(run: &Summary) -> String {
    format!("runs/{:016x}.html", run_hash(run))
}

/// With an empty id, the run itself.
pub fn span(in_run: &Summary, span_id: &str) -> String {
    if span_id.is_empty() {
        return run(in_run);
    }
    format!("{}#span={}", run(in_run), encoded(span_id))
}

/// Text as the value of a parameter in a link.
pub fn encoded(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}

pub fn diff(a: &Summary, b: &Summary) -> String {
    format!("diffs/{:016x}.html", hash((run_hash(a), run_hash(b))))
}

/// The page that compares a run with its reference, if there is one.
pub fn main_diff(report: &Report, run: &Summary) -> Option<String> {
    let pair = report.pairs.main_of(run)?;
    Some(diff(pair.a, pair.b))
}
