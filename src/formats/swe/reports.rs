//! SWE-bench's reports, on one task or on a whole run. They hold verdicts and no activity, and
//! assembly finds the runs that they judge.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::formats::fields::{List, Obj, Str, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, SpanRef, Verdict};
use crate::formats::score::Score;
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::{Cause, Place};

const EMPTY_PATCH: &str = "The patch is empty.";

pub const TASK_REPORT: RecordsFormat = RecordsFormat {
    name: "SWE-bench report",
    recognise: is_task_report,
    read: read_task_report,
};

pub const RUN_REPORT: RecordsFormat = RecordsFormat {
    name: "SWE-bench run report",
    recognise: |shape| shape.has("resolved_ids") && shape.has("unresolved_ids"),
    read: read_run_report,
};

/// Its keys are the names of tasks, unless it is the inside of one such.
fn is_task_report(shape: &Shape) -> bool {
    const KEY: &str = "patch_successfully_applied";
    let is_by_task = shape.is_whole_first_record() && shape.has_only_nested_values();
    (shape.has(KEY) && shape.has("resolved")) || (is_by_task && shape.mentions(KEY))
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct TaskReport<'a> {
    resolved: Str<'a>,
    /// The tests could not be run, which says nothing of the patch.
    infra_failure: Str<'a>,
    patch_exists: Str<'a>,
    patch_successfully_applied: Str<'a>,
    tests_status: Obj<Tests<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    rename_all = "SCREAMING_SNAKE_CASE",
    bound(deserialize = "'de: 'a")
)]
struct Tests<'a> {
    fail_to_pass: Obj<Outcomes<'a>>,
    pass_to_pass: Obj<Outcomes<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Outcomes<'a> {
    success: List<Str<'a>>,
    failure: List<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct RunReport<'a> {
    resolved_ids: List<Str<'a>>,
    unresolved_ids: List<Str<'a>>,
    empty_patch_ids: List<Str<'a>>,
    infra_failure_ids: List<Str<'a>>,
    error_ids: List<Str<'a>>,
}

fn read_task_report(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let json = record.raw()?;
        let mut reports: BTreeMap<Str, Obj<TaskReport>> = parse_or_default(json);
        if reports.contains_key("resolved") {
            reports = [(recorder.folder_name().into(), parse_or_default(json))].into();
        }
        for (task, report) in &reports {
            if !report.resolved.is_empty() {
                report.record(task, recorder);
            }
        }
        Ok(())
    });
}

impl TaskReport<'_> {
    fn record(&self, task: &str, recorder: &mut Recorder) {
        if self.infra_failure.is_true() {
            return record_error(task, Cause::Verifier, recorder);
        }
        let root = judge(task, Some(self.resolved.is_true()), recorder);
        recorder.thread(root).mark_preferred();
        if self.patch_exists == "false" {
            leave_unchecked(root, EMPTY_PATCH, recorder);
        } else if self.patch_successfully_applied == "false" {
            leave_unchecked(root, "The patch could not be applied.", recorder);
        }

        let tests = &self.tests_status;
        let groups = [
            (&tests.fail_to_pass, "It was to be fixed, and still fails."),
            (&tests.pass_to_pass, "It passed before the patch."),
        ];
        let mut listing = String::new();
        for (outcomes, message) in groups {
            for name in outcomes.failure.iter() {
                recorder.thread(root).add_check(name, false, message);
                listing += &format!("failed {name}\n");
            }
            for name in outcomes.success.iter() {
                recorder.thread(root).add_check(name, true, "");
            }
        }
        recorder.span(root).add_result(&listing);
    }
}

fn read_run_report(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let report: RunReport = record.parse()?;
        let not_run: BTreeSet<&Str> = report.infra_failure_ids.iter().collect();
        for task in &not_run {
            record_error(task, Cause::Verifier, recorder);
        }
        // These may be the patch's fault, or the grader's.
        for task in report
            .error_ids
            .iter()
            .filter(|task| !not_run.contains(task))
        {
            record_error(task, Cause::Unchecked, recorder);
        }
        for task in report.resolved_ids.iter() {
            judge(task, Some(true), recorder);
        }
        for task in report
            .unresolved_ids
            .iter()
            .filter(|task| !not_run.contains(task))
        {
            judge(task, Some(false), recorder);
        }
        for task in report.empty_patch_ids.iter() {
            let root = judge(task, Some(false), recorder);
            leave_unchecked(root, EMPTY_PATCH, recorder);
        }
        Ok(())
    });
}

fn leave_unchecked(root: SpanRef, why: &str, recorder: &mut Recorder) {
    recorder.span(root).fail("", why);
    recorder.span(root).set_cause(Cause::Unchecked);
}

fn record_error(task: &str, cause: Cause, recorder: &mut Recorder) {
    let root = judge(task, None, recorder);
    recorder
        .span(root)
        .fail("", "The grader ended in an error.");
    recorder.span(root).set_cause(cause);
}

fn judge(task: &str, passed: Option<bool>, recorder: &mut Recorder) -> SpanRef {
    let root = recorder.appendix("test report", Place::Report, &format!("{task} {passed:?}"));
    recorder.thread(root).add_verdict(&Verdict {
        task,
        passed,
        score: &Score::Absent,
        is_from_root: true,
    });
    root
}
