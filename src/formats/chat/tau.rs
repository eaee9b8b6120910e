//! τ-bench's results: a list of runs, each with its reward and its messages.

use serde::Deserialize;

use super::conversation::{Conversation, run_id};
use super::item::Item;
use crate::formats::dialogue::{Dialogue, Outcome};
use crate::formats::fields::{List, Num, Obj, Str, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, SpanRef, Trial, Verdict};
use crate::formats::score::Score;
use crate::input::json::Json;

pub const TAU: RecordsFormat = RecordsFormat {
    name: "τ-bench",
    recognise: |shape| shape.has("task_id") && shape.has("reward") && shape.has("traj"),
    read,
};

/// A reward that is this near to 1 is a pass.
const TOLERANCE: f64 = 1e-6;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Run<'a> {
    task_id: Str<'a>,
    trial: Str<'a>,
    reward: Num,
    info: Obj<Info<'a>>,
    traj: List<Obj<Item<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Info<'a> {
    error: Str<'a>,
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let run: Run = record.parse()?;
        let name = format!("task-{}-trial-{}", run.task_id, run.trial);
        let distinction = Item::fingerprint(&run.traj, recorder.file_name());
        let root = recorder.session(&run_id(&name, distinction));
        describe(root, &run.task_id, &run.trial, run.reward, recorder);

        let mut conversation = Conversation::new(root, "");
        conversation.outcome_of = outcome_of;
        for (index, item) in run.traj.iter().enumerate() {
            match item.text().strip_prefix("API output:") {
                Some(result) if index > 0 && item.role == "user" => {
                    let answer = run.traj[index - 1].text();
                    action_in_text(&answer, result.trim(), &mut conversation.dialogue, recorder);
                }
                _ => conversation.add(item, recorder),
            }
        }
        if !run.info.error.is_empty() {
            conversation.dialogue.fail("", &run.info.error, recorder);
        }
        conversation.finish(recorder);
        Ok(())
    });
}

/// The ReAct agent ends an answer with its call, and gets the result as if from the user.
fn action_in_text(answer: &str, result: &str, dialogue: &mut Dialogue, recorder: &mut Recorder) {
    let json = answer.rsplit("Action:").next().unwrap_or_default();
    let action: Item = parse_or_default(json);
    dialogue.tool(
        "action",
        &action.name,
        &action.tool_arguments(),
        0,
        recorder,
    );
    dialogue.result("action", result, outcome_of(result), 0, recorder);
}

fn outcome_of(result: &str) -> Outcome {
    let is_error = result.starts_with("Error:") || result.starts_with("Unknown action");
    Outcome::of(is_error, None)
}

/// Names and judges a run of either benchmark.
pub fn describe(root: SpanRef, task: &str, trial: &str, reward: Num, recorder: &mut Recorder) {
    let reward = reward.float();
    let mut thread = recorder.thread(root);
    thread.describe_trial(&Trial {
        name: &format!("task {task}, trial {trial}"),
        task,
        score: Score::Absent,
    });
    thread.add_verdict(&Verdict {
        task,
        passed: reward.map(|reward| (reward - 1.0).abs() <= TOLERANCE),
        score: &reward.map_or(Score::Absent, Score::Number),
        is_from_root: true,
    });
}
