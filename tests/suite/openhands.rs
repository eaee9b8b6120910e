//! The counting traps of OpenHands.

use serde_json::{Value, json};

use crate::support::*;

fn metrics(ids: &[&str]) -> Value {
    let usage = json!({"model": "m", "prompt_tokens": 100, "completion_tokens": 10});
    let usages = ids
        .iter()
        .map(|id| merged(usage.clone(), json!({"response_id": id})));
    json!({"token_usages": usages.collect::<Value>(), "accumulated_token_usage": usage})
}

fn action(id: &str, response: &str) -> Value {
    json!({
        "id": id,
        "kind": "ActionEvent",
        "timestamp": iso(0),
        "tool_name": "terminal",
        "tool_call_id": id,
        "llm_response_id": response,
    })
}

fn observation(id: &str, exit_code: i32) -> Value {
    let observation = json!({"is_error": false, "exit_code": exit_code});
    json!({"kind": "ObservationEvent", "tool_call_id": id, "observation": observation})
}

fn add_conversation(project: &Project, folder: &str, usage: Value, events: &[Value]) {
    let state = json!({
        "id": folder.rsplit('/').next(),
        "agent": {},
        "execution_status": "finished",
        "persistence_dir": format!("/logs/{folder}"),
        "stats": {"usage_to_metrics": usage},
    });
    project.write(
        &format!("traces/{folder}/base_state.json"),
        state.to_string(),
    );
    for (number, event) in events.iter().enumerate() {
        let name = format!("traces/{folder}/events/event-{number:05}-x.json");
        project.write(&name, event.to_string());
    }
}

#[test]
fn parallel_actions_are_one_call_and_a_request_with_no_event_counts_too() {
    let project = Project::new();
    let usage = json!({"agent": metrics(&["r"]), "titler": metrics(&["other"])});
    let events = [
        action("a", "r"),
        action("b", "r"),
        observation("a", 0),
        observation("b", 1),
    ];
    add_conversation(&project, "c", usage, &events);

    let summary = project.build();
    let expected = json!({"input_tokens": 200, "model_calls": 2, "failed_tool_calls": 1});
    assert_has(&summary["totals"], expected);
    assert_eq!(summary["skipped"], json!([]));
}

#[test]
fn a_subagent_counts_once_with_or_without_its_own_folder() {
    let project = Project::new();
    let usage = json!({"agent": metrics(&["r"]), "task:1": metrics(&["child"])});
    add_conversation(&project, "c", usage, &[action("a", "r")]);
    assert_eq!(project.build()["totals"]["input_tokens"], 200);

    let usage = json!({"agent": metrics(&["child"])});
    add_conversation(&project, "c/subagents/s", usage, &[action("b", "child")]);
    let summary = project.build();
    assert_has(
        &summary["totals"],
        json!({"input_tokens": 200, "model_calls": 2}),
    );
    assert_eq!(each(&summary["runs"], "id"), json!(["c"]));
}

#[test]
fn local_times_are_moved_to_utc_by_those_of_the_costs() {
    let project = Project::new();
    project.copy_samples("formats/openhands", "traces");
    let prompt_time = &project.spans()[1]["start_time_unix_nano"];
    assert_eq!(prompt_time, "1796202000020000000");
}

#[test]
fn every_attempt_is_paid_for_and_only_the_submitted_one_is_judged() {
    let line = |attempt: u32| {
        let id = format!("r{attempt}");
        let history = [action(&id, &id)];
        json!({
            "instance_id": "t",
            "attempt": attempt,
            "history": history,
            "metrics": metrics(&[&id]),
        })
    };
    let report = json!({"resolved_ids": ["t"], "unresolved_ids": []});
    let files = [
        ("output.critic_attempt_1.jsonl", lines(&[line(1)])),
        ("output.critic_attempt_2.jsonl", lines(&[line(2)])),
        ("output.jsonl", lines(&[line(2)])),
        ("output.report.json", report.to_string()),
    ];
    let project = Project::with(&files);
    let summary = project.build();
    assert_eq!(summary["totals"]["input_tokens"], 200);
    assert_eq!(each(&summary["runs"], "task"), json!([null, "t"]));
    assert_eq!(each(&summary["runs"], "passed"), json!([null, true]));

    // With no text, the two copies of an attempt have the very same spans.
    project.ok("build -o bare --content none");
    let from_site = project.summary("build bare");
    assert_eq!(each(&from_site["runs"], "passed"), json!([null, true]));
}
