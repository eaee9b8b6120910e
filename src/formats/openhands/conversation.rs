//! The two places that events are kept in, each as a thread.

use super::events::Events;
use super::metrics::Requests;
use super::records::{BenchmarkLine, Event, State};
use crate::formats::chat::run_id;
use crate::formats::dialogue::Dialogue;
use crate::formats::fields::{Obj, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, Trial};
use crate::formats::score::Score;
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::layout::split_folder;

const NAME: &str = "OpenHands";

/// `base_state.json`, followed by the files of its `events` folder.
pub const CONVERSATION: RecordsFormat = RecordsFormat {
    name: NAME,
    recognise: |shape| shape.has("agent") && shape.has("execution_status"),
    read: read_conversation,
};

pub const BENCHMARK: RecordsFormat = RecordsFormat {
    name: NAME,
    recognise: is_benchmark_line,
    read: read_benchmark,
};

/// Lines from before the SDK have no `attempt`, and other events.
fn is_benchmark_line(shape: &Shape) -> bool {
    ["instance_id", "attempt", "history"]
        .iter()
        .all(|key| shape.has(key))
}

fn read_conversation(json: &mut Json, recorder: &mut Recorder) {
    let records = json.owned_records();
    let Some((state, events)) = records.split_first() else {
        return;
    };
    let state: State = parse_or_default(state);
    let events: Vec<Obj<Event>> = events.iter().map(|event| parse_or_default(event)).collect();

    // This is how folders are named.
    let root = recorder.session(&state.id.replace('-', ""));
    recorder.set_folder(&state.workspace.working_dir);
    let mut folders = state.persistence_dir.rsplit(['/', '\\']).skip(1);
    let mut dialogue = Dialogue::new(root);
    if let (Some("subagents"), Some(parent)) = (folders.next(), folders.next()) {
        recorder.thread(root).set_parent(parent);
        dialogue = Dialogue::of_subagent(root);
    }

    let mut requests = Requests::default();
    for (purpose, metrics) in state.stats.usage_to_metrics.iter() {
        requests.add(purpose, metrics);
    }
    Events::new(dialogue, requests).record(&events, recorder);
}

fn read_benchmark(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        record_line(&record.parse()?, recorder);
        Ok(())
    });
}

/// `output.jsonl` repeats the attempt that was submitted. Only that one is a run of the task, since
/// the others are never graded.
fn record_line(line: &BenchmarkLine, recorder: &mut Recorder) {
    // A run that crashed has no events.
    let (folder, _) = split_folder(recorder.file_name());
    let first_event = line.history.first().map_or(folder, |event| &event.id);
    let id = run_id(&line.instance_id, (first_event, &line.attempt, &line.error));
    let root = recorder.session(&id);
    let is_submitted = !recorder.file_stem().contains("critic_attempt");
    let mut thread = recorder.thread(root);
    thread.set_edition(is_submitted.into());
    thread.describe_trial(&Trial {
        name: &format!("{}, attempt {}", line.instance_id, line.attempt),
        task: if is_submitted { &line.instance_id } else { "" },
        score: Score::Absent,
    });

    let mut requests = Requests::default();
    requests.add("", &line.metrics);
    let mut events = Events::new(Dialogue::new(root), requests);
    events.record(&line.history, recorder);
    let patch = line.test_result.git_patch;
    if patch.is_present() {
        recorder.patch(root, &patch.text(), events.dialogue.latest_time());
    }
    if !line.error.is_empty() {
        events.dialogue.fail("", &line.error, recorder);
    }
}
