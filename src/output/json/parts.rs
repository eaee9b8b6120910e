//! What several of the JSON documents hold, and how they are written.

use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};

use crate::analysis::blame::Blame;
use crate::analysis::findings::Finding;
use crate::analysis::summary::Summary;
use crate::analysis::suspects::Suspect;
use crate::model::units::milliseconds;
use crate::model::{Check, Notice, Totals, Warning};
use crate::payload::links;
use crate::redact::Text;

pub fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    serde_json::to_writer(&mut out, value)?;
    out.write_all(b"\n")?;
    out.flush()
}

/// A list that is written as it is made.
pub struct Each<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

#[derive(Serialize)]
pub struct TotalsJson {
    input_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
    cache_write_1h_tokens: u64,
    output_tokens: u64,
    model_calls: u64,
    failed_model_calls: u64,
    tool_calls: u64,
    failed_tool_calls: u64,
    cost_usd: f64,
    unpriced_calls: u64,
    calls_without_usage: u64,
    undercounted_calls: u64,
    lost_records: u64,
}

impl TotalsJson {
    pub fn of(totals: &Totals) -> Self {
        Self {
            input_tokens: totals.usage.input(),
            cache_read_tokens: totals.usage.cache_read,
            cache_write_tokens: totals.usage.cache_write(),
            cache_write_1h_tokens: totals.usage.cache_write_1h,
            output_tokens: totals.usage.output,
            model_calls: totals.model_calls,
            failed_model_calls: totals.failed_model_calls,
            tool_calls: totals.tool_calls,
            failed_tool_calls: totals.failed_tool_calls,
            cost_usd: totals.cost.usd(),
            unpriced_calls: totals.unpriced_calls,
            calls_without_usage: totals.calls_without_usage,
            undercounted_calls: totals.undercounted_calls,
            lost_records: totals.lost_records,
        }
    }
}

#[derive(Serialize)]
pub struct RunJson<'a> {
    id: &'a str,
    name: &'a str,
    page: String,
    format: &'a str,
    files: &'a [Text],
    task: Option<&'a str>,
    passed: Option<bool>,
    score: Option<f64>,
    models: Vec<&'a str>,
    active_ms: Option<f64>,
    totals: TotalsJson,
    warnings: &'a [Warning],
    remarks: &'a [Warning],
    findings: &'a [Finding],
    checks: &'a [Check],
    failure: Option<&'a Blame>,
    suspects: &'a [Suspect],
}

impl<'a> RunJson<'a> {
    pub fn of(run: &'a Summary, suspects: &'a [Suspect]) -> Self {
        Self {
            id: &run.id,
            name: &run.name,
            page: links::run(run),
            format: &run.format,
            files: &run.files,
            task: run.about.task.as_deref(),
            passed: run.about.passed,
            score: run.about.score,
            models: run.model_names(),
            active_ms: run.active.map(milliseconds),
            totals: TotalsJson::of(&run.totals),
            warnings: &run.warnings,
            remarks: &run.remarks,
            findings: &run.findings,
            checks: &run.checks,
            failure: run.blame.as_ref(),
            suspects,
        }
    }
}

#[derive(Serialize)]
pub struct NoticeJson<'a> {
    file: &'a str,
    message: String,
}

impl<'a> NoticeJson<'a> {
    pub fn each_of(notices: &'a [Notice]) -> Vec<Self> {
        let json = |notice: &'a Notice| Self {
            file: &notice.file,
            message: notice.message(),
        };
        notices.iter().map(json).collect()
    }
}
