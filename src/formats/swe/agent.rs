//! SWE-agent's `<task>.traj`. It has no clock and no exit codes, and its token counts are guesses
//! of its own, so only its cost is read.

use serde::Deserialize;

use crate::formats::chat::run_id;
use crate::formats::dialogue::{Dialogue, Outcome, Times};
use crate::formats::fields::{List, Num, Obj, Raw, Str, first_non_empty, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::messages::Content;
use crate::formats::recorder::{Model, Recorder, SpanRef, Total, Trial};
use crate::formats::score::Score;
use crate::formats::shape::Shape;
use crate::hash::hash;
use crate::input::json::Json;
use crate::model::{Billing, Role};

pub const SWE_AGENT: RecordsFormat = RecordsFormat {
    name: "SWE-agent",
    recognise,
    read,
};

/// Of the requests that are in no step, this many are shown.
const MOST_FURTHER_CALLS: u32 = 1000;

fn recognise(shape: &Shape) -> bool {
    let has_steps = shape.has("trajectory") && shape.has("history");
    (has_steps || shape.has("attempts")) && shape.has("info") && shape.mentions("model_stats")
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Trajectory<'a> {
    trajectory: List<Obj<Step<'a>>>,
    history: List<Obj<Message<'a>>>,
    info: Obj<Info<'a>>,
    /// JSON, mostly in a string.
    replay_config: Raw<'a>,
    /// An agent that retries has each try here.
    attempts: List<Obj<Trajectory<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Step<'a> {
    thought: Str<'a>,
    response: Str<'a>,
    action: Str<'a>,
    observation: Str<'a>,
    execution_time: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Str<'a>,
    content: Content<'a>,
    is_demo: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Info<'a> {
    exit_status: Str<'a>,
    submission: Str<'a>,
    model_stats: Obj<Stats>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats {
    api_calls: Num,
    instance_cost: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Config<'a> {
    agent: Obj<AgentConfig<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct AgentConfig<'a> {
    model: Obj<ModelConfig<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ModelConfig<'a> {
    name: Str<'a>,
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let whole: Obj<Trajectory> = record.parse()?;
        let attempts = match &*whole.attempts {
            [] => std::slice::from_ref(&whole),
            several => several,
        };
        let task = recorder.file_stem();
        let fingerprints: Vec<u64> = attempts.iter().map(|one| one.fingerprint()).collect();
        let root = recorder.session(&run_id(task, fingerprints));
        recorder.thread(root).describe_trial(&Trial {
            name: task,
            task,
            score: Score::Absent,
        });
        for (number, attempt) in (1..).zip(attempts) {
            attempt.record(number, root, recorder);
        }
        recorder.patch(root, &whole.info.submission, 0);
        Ok(())
    });
}

impl Trajectory<'_> {
    fn fingerprint(&self) -> u64 {
        let mut fingerprint = hash(
            self.info
                .model_stats
                .instance_cost
                .float()
                .map(f64::to_bits),
        );
        for step in self.trajectory.iter() {
            let time = step.execution_time.float().map(f64::to_bits);
            fingerprint = hash((fingerprint, &step.response, &step.action, time));
        }
        fingerprint
    }

    fn record(&self, attempt: u32, root: SpanRef, recorder: &mut Recorder) {
        let config = self.replay_config.text();
        let config: Config = parse_or_default(&config);
        let model = Model::named(&config.agent.model.name);
        let mut dialogue = Dialogue::new(root);
        self.record_prompt(attempt, &mut dialogue, recorder);

        let (steps, exit) = self.steps_and_exit();
        for (number, step) in (1..).zip(steps) {
            let id = format!("step-{attempt}-{number}");
            step.record(&id, model, &mut dialogue, recorder);
        }
        // The answer that breaks the cost limit is in no step.
        let stats = &self.info.model_stats;
        let further = stats.api_calls.ordinal().saturating_sub(steps.len() as u32);
        for _ in 0..further.min(MOST_FURTHER_CALLS) {
            dialogue.answer("call", model, Times::UNKNOWN, recorder);
        }
        let status = &self.info.exit_status;
        if !matches!(&**status, "" | "submitted") {
            dialogue.fail(status, exit, recorder);
        }
        dialogue.finish(recorder);

        if let Some(usd) = stats.instance_cost.billed() {
            recorder.span(root).state_total(&Total {
                id: attempt.to_string(),
                model: model.name.to_owned(),
                billing: Billing::estimated(Some(usd)),
                ..Total::default()
            });
        }
    }

    fn record_prompt(&self, attempt: u32, dialogue: &mut Dialogue, recorder: &mut Recorder) {
        for message in self.history.iter() {
            let text = message.content.text();
            match &*message.role {
                _ if message.is_demo.is_true() => dialogue.note(Role::Context, &text),
                "system" => dialogue.note(Role::System, &text),
                "user" => return dialogue.prompt(&attempt.to_string(), &text, 0, recorder),
                _ => return,
            }
        }
    }

    /// A run that the harness ends has a last step that no model wrote, which says why.
    fn steps_and_exit(&self) -> (&[Obj<Step<'_>>], &str) {
        let was_ended = self.info.exit_status.contains("exit_");
        match self.trajectory.split_last() {
            Some((last, before))
                if was_ended && (last.action.is_empty() || last.action.starts_with("exit_")) =>
            {
                (before, &last.response)
            }
            _ => (&self.trajectory, ""),
        }
    }
}

impl Step<'_> {
    fn record(&self, id: &str, model: Model, dialogue: &mut Dialogue, recorder: &mut Recorder) {
        let call = dialogue.answer(id, model, Times::UNKNOWN, recorder);
        let words = first_non_empty([&self.thought, &self.response]);
        recorder.span(call).add_text(Role::Assistant, words);
        if self.action.trim().is_empty() {
            dialogue.note(Role::Context, &self.observation);
            return;
        }
        let id = format!("{id}-action");
        let tool = dialogue.command(&id, self.action.trim(), recorder);
        dialogue.result(&id, &self.observation, Outcome::Unknown, 0, recorder);
        if let Some(seconds) = self.execution_time.float() {
            let attributes = serde_json::json!({ "execution_time": seconds }).to_string();
            recorder.span(tool).add_text(Role::Attributes, &attributes);
        }
    }
}
