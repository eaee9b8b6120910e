//! The counting traps of Inspect logs and Harbor jobs.

use serde_json::{Value, json};

use crate::support::*;

fn model(more: Value) -> Value {
    let usage = json!({
        "input_tokens": 10,
        "input_tokens_cache_read": 90,
        "output_tokens": 5,
        "total_tokens": 105,
    });
    let event = json!({
        "event": "model",
        "timestamp": iso(0),
        "completed": iso(10),
        "model": "m",
        "output": {"usage": usage},
    });
    merged(event, more)
}

/// Its `model_usage` repeats one event's usage, so it must never be added.
fn inspect_sample(uuid: &str, events: &[Value], more: Value) -> Value {
    let sample = json!({
        "id": 1,
        "epoch": 1,
        "uuid": uuid,
        "input": "go",
        "target": "",
        "model_usage": {
            "m": {"input_tokens": 10, "input_tokens_cache_read": 90, "output_tokens": 5},
        },
        "events": events,
    });
    merged(sample, more)
}

fn log(samples: &[Value]) -> String {
    let log = json!({
        "version": 2,
        "eval": {"task": "t"},
        "results": {"headline": {"scorer": "main"}},
        "samples": samples,
    });
    log.to_string()
}

fn of_events(events: &[Value]) -> [u64; 4] {
    counted(&[("log.json", log(&[inspect_sample("u", events, json!({}))]))])
}

#[test]
fn input_excludes_the_cache_unless_the_total_says_otherwise() {
    assert_eq!(of_events(&[model(json!({}))]), [100, 5, 1, 0]);

    let with_cache = model(json!({"output": {"usage": {"input_tokens": 100}}}));
    assert_eq!(of_events(&[with_cache]), [100, 5, 1, 0]);
}

#[test]
fn retries_are_requests_and_answers_from_the_local_cache_are_not() {
    let retried = model(json!({"retries": 2}));
    let cached = model(json!({"cache": "read"}));
    assert_eq!(of_events(&[retried, cached]), [100, 5, 3, 2]);
}

#[test]
fn what_a_samples_total_has_above_its_events_is_counted_once() {
    let total = json!({"model_usage": {"m": {"input_tokens": 210, "output_tokens": 25}}});
    let sample = inspect_sample("u", &[model(json!({}))], total);
    assert_eq!(counted(&[("log.json", log(&[sample]))]), [300, 25, 1, 0]);
}

#[test]
fn a_tool_with_a_span_and_an_event_is_one_call_with_its_attachment() {
    let begin = json!({
        "event": "span_begin",
        "id": "s",
        "type": "tool",
        "name": "read",
        "timestamp": iso(0),
    });
    let event = json!({
        "event": "tool",
        "function": "read",
        "arguments": {"path": "attachment://k"},
        "timestamp": iso(0),
        "completed": iso(5),
    });
    let attachments = json!({"attachments": {"k": "a \"long\" name"}});
    let sample = inspect_sample("u", &[begin, event, model(json!({}))], attachments);

    let mut tools = Project::with_file("log.json", log(&[sample])).spans();
    tools.retain(|span| span["kind"] == "tool");
    assert_eq!(each(&json!(tools), "target"), json!(["a \"long\" name"]));
}

fn scored(uuid: &str, score: &str) -> Value {
    let scores = json!({"scores": {"another": {"value": "C"}, "main": {"value": score}}});
    inspect_sample(uuid, &[model(json!({}))], scores)
}

#[test]
fn the_headline_scorer_judges_and_errors_and_nan_are_unscored() {
    let error = json!({"error": {"message": "boom"}});
    let samples = [
        scored("c", "C"),
        scored("p", "P"),
        scored("n", "nan"),
        inspect_sample("e", &[model(json!({}))], error),
    ];
    let text = log(&samples).replace("\"nan\"", "NaN");

    let runs = &Project::with_file("log.json", text).build()["runs"];
    assert_eq!(each(runs, "passed"), json!([true, false, null, null]));
    assert_eq!(each(runs, "score"), json!([1.0, 0.5, null, null]));
    assert_eq!(runs[0]["task"], "t/1");
}

#[test]
fn an_interrupted_eval_archive_in_an_artifact_is_read_at_one_level() {
    let start = r#"{"eval":{"task":"t"}}"#;
    let sample = inspect_sample("u", &[model(json!({}))], json!({})).to_string();
    let journal_copy = sample.replace("\"u\"", "\"v\"");
    let members = [
        ("_journal/start.json", start.as_bytes()),
        ("samples/1_epoch_1.json", sample.as_bytes()),
        ("_journal/summaries/1.json", journal_copy.as_bytes()),
    ];
    let eval = zip(&members, zip::CompressionMethod::Zstd);
    let artifact = zip(&[("logs/a.eval", &eval)], zip::CompressionMethod::Deflated);

    let summary = Project::with_file("artifact.zip", artifact).build();
    assert_eq!(each(&summary["runs"], "task"), json!(["t/1"]));
    assert_eq!(summary["totals"]["input_tokens"], 100);
}

fn step(ms: u64, more: Value) -> Value {
    let metrics = json!({
        "prompt_tokens": 100,
        "cached_tokens": 60,
        "completion_tokens": 10,
        "cost_usd": 0.25,
    });
    let step = json!({"source": "agent", "timestamp": iso(ms), "metrics": metrics});
    merged(step, more)
}

fn trajectory(steps: &[Value]) -> String {
    let trajectory = json!({
        "schema_version": "ATIF-v1.8",
        "session_id": "same",
        "agent": {"name": "a", "model_name": "claude-sonnet-4-5"},
        "steps": steps,
        "final_metrics": {"total_prompt_tokens": 100, "total_completion_tokens": 10},
    });
    trajectory.to_string()
}

fn trial() -> String {
    let trial = json!({
        "task_name": "t",
        "trial_name": "t__1",
        "agent_result": {"n_input_tokens": 100, "n_output_tokens": 10, "cost_usd": 0.25},
        "verifier_result": {"rewards": {"reward": 1}},
    });
    trial.to_string()
}

#[test]
fn a_trial_counts_once_at_its_reported_cost_wherever_its_files_are() {
    let steps = trajectory(&[step(0, json!({}))]);
    let in_place = vec![
        ("t__1/result.json", trial()),
        ("t__1/agent/trajectory.json", steps.clone()),
        ("t__1/agent/codex.txt", sample("formats/codex/exec.jsonl")),
    ];
    let moved = vec![("a.json", steps), ("b.json", trial())];
    let result_alone = vec![("t__1/result.json", trial())];

    for files in [in_place, moved, result_alone] {
        let summary = Project::with(&files).build();
        let expected = json!({"input_tokens": 100, "cost_usd": 0.25});
        assert_has(&summary["totals"], expected);
        assert_eq!(each(&summary["runs"], "id"), json!(["t__1"]));
        assert_eq!(each(&summary["runs"], "passed"), json!([true]));
    }
}

#[test]
fn copied_context_and_steps_with_no_call_are_not_counted() {
    let steps = [
        step(0, json!({"is_copied_context": true})),
        step(1, json!({"llm_call_count": 0})),
        step(2, json!({})),
    ];
    assert_eq!(counted(&[("t.json", trajectory(&steps))]), [100, 10, 1, 0]);
}

#[test]
fn a_session_id_is_not_unique() {
    let files = [
        ("a.json", trajectory(&[step(0, json!({}))])),
        ("b.json", trajectory(&[step(5, json!({}))])),
    ];
    assert_eq!(counted(&files), [200, 20, 2, 0]);
}

#[test]
fn subagents_in_their_own_files_hang_under_their_call() {
    let result = json!({
        "content": "no",
        "extra": {"tool_result_is_error": true},
        "subagent_trajectory_ref": [{"trajectory_path": "sub.json"}],
    });
    let calls = json!({
        "tool_calls": [{"tool_call_id": "c", "function_name": "delegate"}],
        "observation": {"results": [result]},
    });
    let project = Project::with(&[
        ("main.json", trajectory(&[step(0, calls)])),
        ("sub.json", trajectory(&[step(5, json!({}))])),
    ]);

    let outline = ["session", " chat", " delegate", "  session", "   chat"];
    assert_eq!(project.outline(), outline);
    let expected = json!({"input_tokens": 200, "failed_tool_calls": 1});
    assert_has(&project.build()["totals"], expected);
}

/// A sample in which each call is sent all the messages before it, from a pool.
fn pooled_log(calls: usize) -> String {
    let mut messages = Vec::new();
    let mut events = Vec::new();
    for call in 0..calls {
        messages.push(json!({"role": "user", "content": format!("question {call}")}));
        events.push(model(json!({"input_refs": [[0, messages.len()]]})));
        messages.push(json!({"role": "assistant", "content": format!("answer {call}")}));
    }
    let pool = json!({"events_data": {"messages": messages}});
    log(&[inspect_sample("u", &events, pool)])
}

#[test]
fn the_stored_history_of_pooled_messages_grows_as_the_log_does() {
    let sizes = [200, 2000].map(|calls| {
        let project = Project::with_file("log.json", pooled_log(calls));
        project.build();
        project.ok("build site -o copy --strict");
        project.all_text("site").len()
    });
    assert!(sizes[1] < 12 * sizes[0], "{sizes:?}");
}

#[test]
fn a_retried_samples_earlier_attempt_was_paid_for_and_is_a_lower_bound() {
    let later = model(json!({"timestamp": iso(100), "completed": iso(110)}));
    let retries = json!({"error_retries": [{"message": "boom", "events": [model(json!({}))]}]});
    let file = log(&[inspect_sample("u", &[later], retries)]);
    let expected = json!({"input_tokens": 200, "model_calls": 2, "undercounted_calls": 1});
    assert_has(&totals_of(&[("log.json", file)]), expected);
}
