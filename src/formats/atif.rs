//! ATIF, the agent trajectory format that Harbor writes: steps with one timestamp each and no durations.

use serde::Deserialize;

use super::Format;
use super::fields::{List, Num, Obj, Raw, Str, first};
use super::harbor::fingerprint;
use super::messages::Content;
use super::recorder::{At, Recorder};
use crate::input::json::{Fault, Json};
use crate::model::{Alias, Kind, Place, Reported, Role, Timing, WarningKind, hash};

const NEWEST_MINOR_VERSION: u32 = 8;

pub const FORMAT: Format = Format {
    name: "ATIF",
    recognise: |shape| shape.text("schema_version").starts_with("ATIF"),
    read,
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Trajectory<'a> {
    schema_version: Str<'a>,
    session_id: Str<'a>,
    trajectory_id: Str<'a>,
    agent: Obj<Agent<'a>>,
    steps: List<Obj<Step<'a>>>,
    final_metrics: Obj<Metrics>,
    subagent_trajectories: List<Obj<Trajectory<'a>>>,
    continued_trajectory_ref: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Agent<'a> {
    name: Str<'a>,
    model_name: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Step<'a> {
    source: Str<'a>,
    timestamp: Str<'a>,
    model_name: Str<'a>,
    message: Content<'a>,
    reasoning_content: Str<'a>,
    tool_calls: List<Obj<ToolCall<'a>>>,
    observation: Obj<Observation<'a>>,
    metrics: Obj<Metrics>,
    llm_call_count: Num,
    is_copied_context: Str<'a>,
    extra: Obj<Extra>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolCall<'a> {
    tool_call_id: Str<'a>,
    function_name: Str<'a>,
    arguments: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Observation<'a> {
    results: List<Obj<Outcome<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Outcome<'a> {
    source_call_id: Str<'a>,
    content: Content<'a>,
    subagent_trajectory_ref: List<Obj<Reference<'a>>>,
    extra: Obj<Extra>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Reference<'a> {
    trajectory_id: Str<'a>,
    trajectory_path: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metrics {
    #[serde(alias = "total_prompt_tokens")]
    prompt_tokens: Num,
    #[serde(alias = "total_completion_tokens")]
    completion_tokens: Num,
    #[serde(alias = "total_cached_tokens")]
    cached_tokens: Num,
    #[serde(alias = "total_cost_usd")]
    cost_usd: Num,
    extra: Obj<Extra>,
}

/// What the Claude Code adapter adds, since ATIF has no field for either.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extra {
    cache_creation_input_tokens: Num,
    tool_result_is_error: Option<serde_json::Value>,
}

impl Extra {
    fn is_error(&self) -> bool {
        self.tool_result_is_error == Some(true.into())
    }
}

impl Metrics {
    fn record(&self, at: At, recorder: &mut Recorder) {
        let call = recorder[at].call_mut();
        call.billed = self.cost_usd.billed();
        call.reported = Reported {
            input: self.prompt_tokens.count(),
            cache_read: self.cached_tokens.count(),
            cache_write: self.extra.cache_creation_input_tokens.count(),
            output: self.completion_tokens.count(),
            ..Reported::default()
        };
    }
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let trajectory: Trajectory = record.parse()?;
        if trajectory.steps.is_empty() && !trajectory.schema_version.starts_with("ATIF-v1.") {
            return Err(Fault::Bad("only ATIF version 1 can be read".into(), 0));
        }
        let root = trajectory.record(recorder);
        let totals = &trajectory.final_metrics;
        recorder.head(root).place = Place::Trajectory {
            totals: fingerprint(totals.prompt_tokens, totals.completion_tokens),
        };
        Ok(())
    });
}

impl Trajectory<'_> {
    fn own_steps(&self) -> impl Iterator<Item = (usize, &Obj<Step<'_>>)> {
        self.steps
            .iter()
            .enumerate()
            .filter(|(_, step)| !step.is_copied_context.is_true())
    }

    /// `session_id` is optional and not unique. The first time tells trajectories apart or, with no clock, the content.
    fn identity(&self) -> u64 {
        let content = |(_, step): (usize, &Obj<Step>)| {
            let calls: Vec<_> = step
                .tool_calls
                .iter()
                .map(|call| &call.tool_call_id)
                .collect();
            hash((
                step.message.text(),
                calls,
                step.metrics.prompt_tokens.whole(),
                step.metrics.completion_tokens.whole(),
            ))
        };
        let first_timed = self
            .own_steps()
            .find(|(_, step)| !step.timestamp.is_empty());
        let distinct = match first_timed {
            Some(first) => hash((&first.1.timestamp, content(first))),
            None => hash(self.own_steps().map(content).collect::<Vec<_>>()),
        };
        hash((&self.session_id, &self.trajectory_id, distinct))
    }

    fn record(&self, recorder: &mut Recorder) -> At {
        let prefix = format!("{:08x}", self.identity() as u32);
        let root = recorder.session(&format!(
            "{}-{prefix}",
            first([&self.session_id, "trajectory"])
        ));
        recorder[root].label = recorder.name(first([&self.agent.name, "agent"]));
        recorder.alias(root, &self.trajectory_id);
        let minor = self
            .schema_version
            .strip_prefix("ATIF-v1.")
            .and_then(|minor| minor.parse::<u32>().ok());
        if minor.is_none_or(|minor| minor > NEWEST_MINOR_VERSION) && !self.schema_version.is_empty()
        {
            recorder.warn(root, WarningKind::NewerVersion, &self.schema_version);
        }
        let (mut turn, mut previous) = (root, 0);
        for (index, step) in self.own_steps() {
            let (id, time) = (
                format!("{prefix}-step-{}", index + 1),
                step.timestamp.time(),
            );
            match &*step.source {
                "user" => {
                    turn = recorder.open(root, Kind::Turn, &id, "turn", time);
                    recorder.prompt(turn, &step.message.text());
                }
                "agent" => self.agent_step(step, turn, &id, [previous, time], recorder),
                _ => {
                    recorder.say(turn, Role::System, &step.message.text());
                    step.observation
                        .results
                        .iter()
                        .for_each(|result| link_subagents(result, turn, recorder));
                }
            }
            recorder.close(turn, time);
            previous = previous.max(time);
        }
        if self.steps.iter().all(|step| !step.metrics.is_present) && self.final_metrics.is_present {
            self.final_metrics.record(root, recorder);
        }
        link_file(&self.continued_trajectory_ref, root, recorder);
        for subagent in self.subagent_trajectories.iter() {
            let child = subagent.record(recorder);
            recorder.head(child).parent = Some(recorder.head(root).thread.clone());
            recorder.head(child).place = Place::Trajectory { totals: None };
        }
        root
    }

    fn agent_step(
        &self,
        step: &Step,
        turn: At,
        id: &str,
        [previous, time]: [u64; 2],
        recorder: &mut Recorder,
    ) {
        const MOST_CALLS: u32 = 1000;
        let model = recorder.name(first([&step.model_name, &self.agent.model_name]));
        let start = if previous == 0 {
            time
        } else {
            previous.min(time)
        };
        let calls = step
            .llm_call_count
            .whole()
            .map_or(1, |_| step.llm_call_count.ordinal().min(MOST_CALLS));
        // A step that stands for several calls has only their sum, which goes on the last.
        for _ in 1..calls {
            let earlier = recorder.model_call(turn, &format!("{id}-call"), &model, start);
            recorder[earlier].call_mut().reported = Reported {
                input: Some(0).into(),
                output: Some(0).into(),
                ..Reported::default()
            };
            (recorder[earlier].timing, recorder[earlier].unfinished) = (Timing::Unknown, false);
        }
        let answer = if calls == 0 {
            recorder.open(turn, Kind::Other, id, "reply", start)
        } else {
            recorder.model_call(turn, id, &model, start)
        };
        if calls > 0 {
            step.metrics.record(answer, recorder);
        }
        recorder.say(answer, Role::Reasoning, &step.reasoning_content);
        recorder.say(answer, Role::Assistant, &step.message.text());
        recorder.close(answer, time);
        recorder.doubt(answer, Timing::Inferred);

        let open = |call: &Obj<ToolCall>| {
            let tool = recorder.tool_call(
                turn,
                &call.tool_call_id,
                &call.function_name,
                &call.arguments.text(),
                time,
            );
            (recorder[tool].timing, recorder[tool].unfinished) = (Timing::Unknown, false);
            tool
        };
        let tools: Vec<_> = step.tool_calls.iter().map(open).collect();
        for (index, result) in step.observation.results.iter().enumerate() {
            // A result that names no call answers the one in its position or, if there are fewer results, the last.
            let named = step
                .tool_calls
                .iter()
                .position(|call| call.tool_call_id == result.source_call_id);
            let by_position = if step.observation.results.len() == tools.len() {
                tools.get(index)
            } else {
                tools.last()
            };
            let (at, text) = (
                named
                    .map(|index| tools[index])
                    .or(by_position.copied())
                    .unwrap_or(answer),
                result.content.text(),
            );
            recorder.result(at, &text);
            if at != answer && (result.extra.is_error() || step.extra.is_error()) {
                recorder.fail(at, "", &text);
            }
            link_subagents(result, at, recorder);
        }
    }
}

fn link_subagents(result: &Outcome, at: At, recorder: &mut Recorder) {
    for reference in result.subagent_trajectory_ref.iter() {
        if !reference.trajectory_id.is_empty() {
            recorder.launch(at, &reference.trajectory_id);
        }
        link_file(&reference.trajectory_path, at, recorder);
    }
}

/// Claims the trajectory in a file beside this one.
fn link_file(path: &str, at: At, recorder: &mut Recorder) {
    let Some(file) = path
        .rsplit(['/', '\\'])
        .next()
        .filter(|file| !file.is_empty())
    else {
        return;
    };
    let folder = recorder
        .source
        .name
        .rfind('/')
        .map_or("", |slash| &recorder.source.name[..=slash]);
    let name = Alias::of_file(&recorder.redactor.path(&format!("{folder}{file}")));
    recorder.launch_as(at, name);
    recorder.head(at).children.push(name);
}
