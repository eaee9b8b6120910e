//! SWE-bench's reports, on one task or on a whole run. They hold verdicts and no activity, and
//! assembly finds the runs that they judge.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::formats::chat::run_id;
use crate::formats::fields::{List, Obj, Str};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, Verdict};
use crate::formats::score::Score;
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::Place;

const NAME: &str = "SWE-bench report";

pub const TASK_REPORT: RecordsFormat = RecordsFormat {
    name: NAME,
    recognise: is_task_report,
    read: read_task_report,
};

pub const RUN_REPORT: RecordsFormat = RecordsFormat {
    name: NAME,
    recognise: |shape| shape.has("resolved_ids") && shape.has("unresolved_ids"),
    read: read_run_report,
};

/// Its keys are the names of tasks.
fn is_task_report(shape: &Shape) -> bool {
    shape.is_whole_first_record()
        && shape.has_only_nested_values()
        && shape.mentions("patch_successfully_applied")
        && shape.mentions("resolved")
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct TaskReport<'a> {
    resolved: Str<'a>,
    /// The tests could not be run, which says nothing of the patch.
    infra_failure: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct RunReport<'a> {
    resolved_ids: List<Str<'a>>,
    unresolved_ids: List<Str<'a>>,
    empty_patch_ids: List<Str<'a>>,
    infra_failure_ids: List<Str<'a>>,
}

fn read_task_report(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let reports: BTreeMap<Str, Obj<TaskReport>> = record.parse()?;
        for (task, report) in &reports {
            if !report.resolved.is_empty() && !report.infra_failure.is_true() {
                judge(task, report.resolved.is_true(), recorder);
            }
        }
        Ok(())
    });
}

fn read_run_report(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let report: RunReport = record.parse()?;
        for task in report.resolved_ids.iter() {
            judge(task, true, recorder);
        }
        let not_run: BTreeSet<&Str> = report.infra_failure_ids.iter().collect();
        let failed = report
            .unresolved_ids
            .iter()
            .chain(report.empty_patch_ids.iter());
        for task in failed.filter(|task| !not_run.contains(task)) {
            judge(task, false, recorder);
        }
        Ok(())
    });
}

fn judge(task: &str, passed: bool, recorder: &mut Recorder) {
    let root = recorder.session(&run_id(task, ("report", recorder.file_name())));
    let mut thread = recorder.thread(root);
    thread.set_place(Place::Report);
    thread.add_verdict(&Verdict {
        task,
        passed: Some(passed),
        score: &Score::Absent,
        is_from_root: true,
    });
}
