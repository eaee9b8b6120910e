//! Plain lists of messages, and the results of the τ benchmarks.

use serde_json::{Value, json};

use crate::support::*;

fn said(role: &str, text: &str) -> Value {
    json!({"role": role, "content": text})
}

fn calls(id: &str) -> Value {
    let call = json!({"id": id, "function": {"name": "look", "arguments": "{not json"}});
    json!({"role": "assistant", "content": null, "tool_calls": [call]})
}

fn result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

fn runs(text: String) -> usize {
    let summary = Project::with_file("chat.json", text).build();
    summary["runs"].as_array().unwrap().len()
}

#[test]
fn a_conversation_is_a_list_an_object_or_loose_lines() {
    let messages = [said("user", "hello"), said("assistant", "hi")];
    let list = json!(messages);
    let object = json!({"messages": messages});
    assert_eq!(runs(lines(&messages)), 1);
    assert_eq!(runs(format!("{list:#}")), 1);
    assert_eq!(runs(lines(&[list.clone(), list.clone()])), 2);
    assert_eq!(runs(json!([list, list, list]).to_string()), 3);
    assert_eq!(runs(lines(&[object.clone(), object])), 2);
}

#[test]
fn a_list_with_no_answer_is_no_run_and_nor_is_a_trials_output() {
    let trial = json!({"task_name": "t", "trial_name": "t__1"});
    let data = json!([said("user", "hello"), said("assistant", "hi")]);
    let files = [
        ("prompts.json", json!([said("user", "hello")]).to_string()),
        ("t__1/result.json", trial.to_string()),
        ("t__1/artifacts/train.jsonl", data.to_string()),
    ];
    assert_eq!(
        each(&Project::with(&files).build()["runs"], "id"),
        json!(["t__1"])
    );
}

#[test]
fn a_broken_message_loses_only_the_rest_of_its_list() {
    let good = json!([said("user", "hello"), said("assistant", "hi")]);
    let broken = r#"[{"role": "user", "content": "a"}, {"role": oops}, {"role": "assistant"}]"#;
    let summary = Project::with_file("c.jsonl", format!("{good}\n{broken}\n{good}\n")).build();
    assert_eq!(summary["totals"]["model_calls"], 2);
    let message = "line 2: invalid JSON: expected value";
    assert_eq!(each(&summary["problems"], "message"), json!([message]));
}

#[test]
fn with_no_flag_a_tool_has_neither_failed_nor_worked() {
    let list = json!([
        said("user", "go"),
        calls("t"),
        result("t", "Error: no"),
        calls("u")
    ]);
    let project = Project::with_file("c.json", list.to_string());
    let expected = json!({"tool_calls": 2, "failed_tool_calls": 0, "calls_without_usage": 2});
    assert_has(&project.build()["totals"], expected);

    let index = project.read("site/index.html");
    assert!(!index.contains(">0%<"));
    assert!(!index.contains(">0 ms<"));
}

#[test]
fn a_run_of_responses_items_is_one_answer() {
    let items = json!([
        said("user", "go"),
        {"type": "reasoning", "summary": [{"text": "think"}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "a"}]},
        {"type": "function_call", "id": "x", "call_id": "t", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "t", "output": "seen"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "b"}]},
    ]);
    let outline = Project::with_file("c.json", items.to_string()).outline();
    assert_eq!(outline, ["session", " turn", "  chat", "  look", "  chat"]);
}

#[test]
fn only_anthropics_input_leaves_out_the_cache() {
    let usages = [
        json!({"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 10}),
        json!({
            "input_tokens": 100,
            "input_tokens_details": {"cached_tokens": 60},
            "output_tokens": 10,
        }),
        json!({"prompt_tokens": 100, "cache_read_input_tokens": 60, "completion_tokens": 10}),
    ];
    for usage in usages {
        let list = json!([merged(said("assistant", "hi"), json!({"usage": usage}))]);
        let expected = json!({"input_tokens": 100, "cache_read_tokens": 60, "output_tokens": 10});
        assert_has(&totals_of(&[("c.json", list.to_string())]), expected);
    }
}

#[test]
fn tau_bench_repeats_ids_flags_errors_in_words_and_passes_near_one() {
    let traj = [
        calls("t"),
        result("t", "Error: no"),
        calls("t"),
        result("t", "fine"),
    ];
    let results = json!([
        {"task_id": 7, "reward": 0.9999999, "traj": traj, "trial": 0},
        {"task_id": 7, "reward": 0.5, "traj": traj, "trial": 1},
        {"task_id": 7, "reward": 0, "info": {"error": "boom"}, "traj": [], "trial": 2},
    ]);
    let summary = Project::with_file("airline.json", results.to_string()).build();
    assert_has(
        &summary["totals"],
        json!({"tool_calls": 4, "failed_tool_calls": 2}),
    );
    assert_eq!(
        each(&summary["runs"], "passed"),
        json!([true, false, false])
    );
    assert_eq!(each(&summary["runs"], "task"), json!(["7", "7", "7"]));
}

#[test]
fn tau2_bench_bills_its_user_apart_and_not_its_greeting() {
    let project = Project::with_file("results.json", sample("formats/tau-bench/tau2.json"));
    let summary = project.build();
    assert_has(
        &summary["totals"],
        json!({"model_calls": 4, "input_tokens": 5540}),
    );
    assert_has(&summary, json!({"problems": [], "cautions": []}));
    assert_eq!(project.ok("show").matches("simulated user").count(), 2);
}

#[test]
fn conversations_that_differ_only_in_their_arguments_are_two() {
    let list = json!([said("user", "go"), calls("call_0")]).to_string();
    let other = list.replace("not json", "other words");
    assert_eq!(
        counted(&[("a/c.json", list), ("b/c.json", other)]),
        [0, 0, 2, 0]
    );
}

#[test]
fn tau_benchs_react_agent_calls_tools_in_its_text() {
    let action = said(
        "assistant",
        "Thought: look.\nAction:\n{\"name\": \"look\", \"arguments\": {}}",
    );
    let traj = [
        said("user", "go"),
        action,
        said("user", "API output: Error: no"),
    ];
    let results = json!([{"task_id": 1, "reward": 0, "traj": traj}]);
    let project = Project::with_file("t.json", results.to_string());
    assert_eq!(project.outline(), ["session", " turn", "  chat", "  look"]);
    assert_eq!(project.build()["totals"]["failed_tool_calls"], 1);
}
