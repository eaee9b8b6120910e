//! The paths of a site's files. Each is made from a hash, so no name or id in a trace can choose one.

use crate::analysis::report::Report;
use crate::analysis::summary::Summary;
use crate::model::{BatchLabel, RunKey, hash};

pub fn run_key(run: &Summary) -> u64 {
    let batch = if run.is_baseline {
        BatchLabel::Baseline
    } else {
        BatchLabel::Current
    };
    hash(RunKey {
        batch,
        id: run.id.clone(),
    })
}

pub fn run(run: &Summary) -> String {
    format!("runs/{:016x}.html", run_key(run))
}

pub fn span(in_run: &Summary, span_id: &str) -> String {
    if span_id.is_empty() {
        run(in_run)
    } else {
        format!("{}#span={}", run(in_run), encoded(span_id))
    }
}

/// Text as the value of a parameter in a link.
pub fn encoded(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
    text.bytes()
        .map(|byte| {
            if is_plain(byte) {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect()
}

pub fn diff(a: &Summary, b: &Summary) -> String {
    format!("diffs/{:016x}.html", hash((run_key(a), run_key(b))))
}

/// The page that compares a run with its reference, if there is one.
pub fn main_diff(report: &Report, run: usize) -> Option<String> {
    report
        .main_pair
        .get(&run)
        .map(|pair| diff(&report.runs[pair.a], &report.runs[pair.b]))
}
