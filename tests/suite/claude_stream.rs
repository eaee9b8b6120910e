//! The counting traps of what `claude -p` prints.

use serde_json::{Value, json};

use crate::support::*;

fn record(kind: &str, more: Value) -> Value {
    merged(
        json!({"type": kind, "session_id": "s", "parent_tool_use_id": null}),
        more,
    )
}

fn block(id: &str, uuid: &str) -> Value {
    let message = json!({
        "id": id,
        "model": "m",
        "content": [{"type": "text", "text": uuid}],
        "usage": {"input_tokens": 100, "output_tokens": 1},
    });
    record("assistant", json!({"uuid": uuid, "message": message}))
}

fn result(input: u64, output: u64) -> Value {
    let usage = json!({"m": {"inputTokens": input, "outputTokens": output}});
    record(
        "result",
        json!({"uuid": "r", "total_cost_usd": 9, "result": "done", "modelUsage": usage}),
    )
}

fn two_answers() -> String {
    lines(&[block("a", "1"), block("a", "2"), block("b", "3")])
}

#[test]
fn the_result_makes_up_for_placeholder_outputs() {
    let stream = two_answers() + &lines(&[result(200, 80)]);
    let expected = json!({"output_tokens": 80, "model_calls": 2, "undercounted_calls": 0});
    assert_has(&totals_of(&[("out.jsonl", stream)]), expected);
}

#[test]
fn with_no_result_the_output_is_a_lower_bound() {
    let totals = totals_of(&[("out.jsonl", two_answers())]);
    assert_eq!(totals["undercounted_calls"], 2);
}

#[test]
fn the_json_format_has_only_its_totals_and_its_own_cost_is_no_bill() {
    let totals = totals_of(&[("out.json", result(200, 80).to_string())]);
    assert_has(
        &totals,
        json!({"input_tokens": 200, "cost_usd": 0.0, "unpriced_calls": 1}),
    );
}

#[test]
fn in_a_trial_it_stands_for_the_trajectory_and_takes_its_prompt() {
    let step =
        json!({"source": "agent", "metrics": {"prompt_tokens": 100, "completion_tokens": 1}});
    let steps = json!([{"source": "user", "message": "the task"}, step, step, step]);
    let trajectory = json!({"schema_version": "ATIF-v1.2", "steps": steps});
    let stream = two_answers() + "a line of stderr\n" + &lines(&[result(200, 80)]);
    let project = Project::with(&[
        (
            "t/result.json",
            json!({"task_name": "t", "trial_name": "t__1"}).to_string(),
        ),
        ("t/agent/trajectory.json", trajectory.to_string()),
        ("t/agent/claude-code.txt", stream),
    ]);

    assert_has(
        &project.build()["totals"],
        json!({"input_tokens": 200, "model_calls": 2}),
    );
    assert!(
        project
            .spans()
            .iter()
            .any(|span| span["target"] == "the task")
    );
}

#[test]
fn a_resumed_process_does_not_count_the_calls_of_one_that_was_killed() {
    let at = |record: Value, ms: u64| merged(record, json!({"timestamp": iso(ms)}));
    let init = record("system", json!({"subtype": "init"}));
    let own = json!({"model_usage_since_last_result": result(100, 80)["modelUsage"]});
    let stream = [
        at(block("a", "1"), 1),
        init,
        at(block("b", "2"), 9),
        merged(result(100, 80), own),
    ];
    let expected = json!({"input_tokens": 200, "output_tokens": 81, "undercounted_calls": 1});
    assert_has(&totals_of(&[("out.jsonl", lines(&stream))]), expected);
}

#[test]
fn a_tool_whose_start_the_log_lacks_has_no_time() {
    let call = json!({"content": [{"type": "tool_use", "id": "t", "name": "Bash", "input": {}}]});
    let answered = json!({"content": [{"type": "tool_result", "tool_use_id": "t"}]});
    let stream = [
        record(
            "user",
            json!({"timestamp": iso(0), "message": {"content": "go"}}),
        ),
        merged(block("a", "1"), json!({"message": call})),
        record(
            "user",
            json!({"timestamp": iso(60_000), "message": answered}),
        ),
    ];
    let project = Project::with_file("out.jsonl", lines(&stream));
    let run = &project.build()["runs"][0];
    assert_eq!(run["findings"], json!([]));
    let page = project.read(&format!("site/{}", run["page"].as_str().unwrap()));
    assert!(!page.contains("1m 00s tools"));
}
