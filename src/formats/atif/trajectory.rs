//! A trajectory as a thread: its identity, its turns, and the subagents that it embeds.

use super::records::{Step, Trajectory};
use super::step::{AgentStep, link_file, link_subagents};
use crate::formats::fields::first_non_empty;
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Model, Recorder, SpanRef, Total};
use crate::formats::shape::Shape;
use crate::formats::trial::totals_fingerprint;
use crate::hash::hash;
use crate::input::json::{Json, ReadError};
use crate::model::{Kind, Place, Role, WarningKind};

const VERSION_1: &str = "ATIF-v1.";
const NEWEST_MINOR_VERSION: u32 = 8;

pub const TRAJECTORY: RecordsFormat = RecordsFormat {
    name: "ATIF",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    shape.text("schema_version").starts_with("ATIF")
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let trajectory: Trajectory = record.parse()?;
        if trajectory.steps.is_empty() && !trajectory.schema_version.starts_with(VERSION_1) {
            return Err(ReadError::Unsupported("only ATIF version 1 can be read"));
        }
        let root = record_trajectory(&trajectory, recorder);
        let metrics = &trajectory.final_metrics;
        let totals = totals_fingerprint(metrics.prompt_tokens, metrics.completion_tokens);
        recorder
            .thread(root)
            .set_place(Place::Trajectory { totals });
        Ok(())
    });
}

fn record_trajectory(trajectory: &Trajectory, recorder: &mut Recorder) -> SpanRef {
    let prefix = format!("{:08x}", identity(trajectory) as u32);
    let session = first_non_empty([&trajectory.session_id, "trajectory"]);
    let id = format!("{session}-{prefix}");
    let root = recorder.session(&id);
    let agent = first_non_empty([&trajectory.agent.name, "agent"]);
    recorder.span(root).name_agent(agent);

    let mut thread = recorder.thread(root);
    thread.add_alias(&trajectory.trajectory_id);
    if is_newer(&trajectory.schema_version) {
        thread.warn(WarningKind::NewerVersion, &trajectory.schema_version);
    }

    record_steps(trajectory, &prefix, root, recorder);
    let totals = &trajectory.final_metrics;
    if totals.reported().usage().is_some() {
        recorder.span(root).state_total(&Total {
            model: trajectory.agent.model_name.to_string(),
            usage: totals.reported(),
            billing: totals.billing(),
            ..Total::default()
        });
    }

    link_file(&trajectory.continued_trajectory_ref, root, recorder);
    for subagent in trajectory.subagent_trajectories.iter() {
        let child = record_trajectory(subagent, recorder);
        let mut thread = recorder.thread(child);
        thread.set_parent(&id);
        thread.set_place(Place::Trajectory { totals: None });
    }
    root
}

fn record_steps(trajectory: &Trajectory, prefix: &str, root: SpanRef, recorder: &mut Recorder) {
    let mut turn = root;
    let mut previous_time = 0;
    for (index, step) in trajectory.steps.iter().enumerate() {
        if step.is_copied_context.is_true() {
            continue;
        }
        let id = format!("{prefix}-step-{}", index + 1);
        let time = step.timestamp.time();
        match &*step.source {
            "user" => {
                turn = recorder.open(root, Kind::Turn, &id, "turn", time);
                recorder.span(turn).add_prompt(&step.message.text());
            }
            "agent" => {
                let model = first_non_empty([&step.model_name, &trajectory.agent.model_name]);
                let agent_step = AgentStep {
                    step,
                    turn,
                    id: &id,
                    model: Model::named(model),
                    previous_time,
                    time,
                };
                agent_step.record(recorder);
            }
            _ => record_system_step(step, turn, recorder),
        }
        recorder.span(turn).close(time);
        previous_time = previous_time.max(time);
    }
}

fn record_system_step(step: &Step, turn: SpanRef, recorder: &mut Recorder) {
    let text = step.message.text();
    recorder.span(turn).add_text(Role::System, &text);
    for result in step.observation.results.iter() {
        link_subagents(result, turn, recorder);
    }
}

/// An embedded trajectory need not give a version.
fn is_newer(version: &str) -> bool {
    let Some(minor) = version.strip_prefix(VERSION_1) else {
        return !version.is_empty();
    };
    match minor.parse::<u32>() {
        Ok(minor) => minor > NEWEST_MINOR_VERSION,
        Err(_) => true,
    }
}

/// `session_id` is optional and not unique. The first time tells trajectories apart or, with no
/// clock, the content.
fn identity(trajectory: &Trajectory) -> u64 {
    let steps = trajectory.steps.iter().map(|step| &step.fields);
    let own_steps = steps.filter(|step| !step.is_copied_context.is_true());
    let first_timed = own_steps.clone().find(|step| !step.timestamp.is_empty());
    let distinction = match first_timed {
        Some(step) => hash((&step.timestamp, content_hash(step))),
        None => hash(own_steps.map(content_hash).collect::<Vec<_>>()),
    };
    hash((
        &trajectory.session_id,
        &trajectory.trajectory_id,
        distinction,
    ))
}

fn content_hash(step: &Step) -> u64 {
    let calls = step.tool_calls.iter();
    let call_ids: Vec<_> = calls.map(|call| &call.tool_call_id).collect();
    hash((
        step.message.text(),
        call_ids,
        step.metrics.prompt_tokens.whole(),
        step.metrics.completion_tokens.whole(),
    ))
}
