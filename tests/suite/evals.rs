//! The counting traps of Inspect logs and Harbor jobs.

use serde_json::{Value, json};

use crate::support::*;

fn model(more: Value) -> Value {
    let usage = json!({"input_tokens": 10, "input_tokens_cache_read": 90, "output_tokens": 5, "total_tokens": 105});
    merged(
        json!({"event": "model", "timestamp": iso(0), "completed": iso(10), "model": "m", "output": {"usage": usage}}),
        more,
    )
}

fn inspect_sample(uuid: &str, events: &[Value], more: Value) -> Value {
    let repeated = json!({"m": {"input_tokens": 999, "output_tokens": 999}});
    merged(
        json!({"id": 1, "epoch": 1, "uuid": uuid, "input": "go", "target": "", "model_usage": repeated, "events": events}),
        more,
    )
}

fn log(samples: &[Value]) -> String {
    json!({"version": 2, "eval": {"task": "t"}, "results": {"headline": {"scorer": "main"}}, "samples": samples})
        .to_string()
}

fn of_events(events: &[Value]) -> [u64; 4] {
    counted(&[("log.json", log(&[inspect_sample("u", events, json!({}))]))])
}

#[test]
fn input_excludes_the_cache_unless_the_total_says_otherwise() {
    assert_eq!(of_events(&[model(json!({}))]), [100, 5, 1, 0]);
    assert_eq!(
        of_events(&[model(json!({"output": {"usage": {"input_tokens": 100}}}))]),
        [100, 5, 1, 0]
    );
}

#[test]
fn retries_are_requests_and_answers_from_the_local_cache_are_not() {
    assert_eq!(
        of_events(&[
            model(json!({"retries": 2})),
            model(json!({"cache": "read"}))
        ]),
        [100, 5, 3, 2]
    );
}

#[test]
fn a_tool_with_a_span_and_an_event_is_one_call_with_its_attachment() {
    let begin = json!({"event": "span_begin", "id": "s", "type": "tool", "name": "read", "timestamp": iso(0)});
    let event = json!({"event": "tool", "function": "read", "arguments": {"path": "attachment://k"}, "timestamp": iso(0), "completed": iso(5)});
    let sample = inspect_sample(
        "u",
        &[begin, event, model(json!({}))],
        json!({"attachments": {"k": "a \"long\" name"}}),
    );
    let tools: Vec<_> = Project::with(&[("log.json", log(&[sample]))])
        .spans()
        .into_iter()
        .filter(|span| span["kind"] == "tool")
        .collect();
    assert_eq!(each(&json!(tools), "target"), json!(["a \"long\" name"]));
}

#[test]
fn the_headline_scorer_judges_and_errors_and_nan_are_unscored() {
    let scored = |uuid, value: Value| {
        inspect_sample(
            uuid,
            &[model(json!({}))],
            json!({"scores": {"another": {"value": "C"}, "main": {"value": value}}}),
        )
    };
    let errored = inspect_sample(
        "e",
        &[model(json!({}))],
        json!({"error": {"message": "boom"}}),
    );
    let text = log(&[
        scored("c", json!("C")),
        scored("p", json!("P")),
        scored("n", json!("nan")),
        errored,
    ])
    .replace("\"nan\"", "NaN");
    let runs = Project::with(&[("log.json", text)]).build()["runs"].clone();
    assert_eq!(
        (each(&runs, "passed"), each(&runs, "score")),
        (
            json!([true, false, null, null]),
            json!([1.0, 0.5, null, null])
        )
    );
    assert_eq!(runs[0]["task"], "t/1");
}

#[test]
fn an_interrupted_eval_archive_in_an_artifact_is_read_at_one_level() {
    let (sample, project) = (
        inspect_sample("u", &[model(json!({}))], json!({})).to_string(),
        Project::new(),
    );
    let members = [
        ("_journal/start.json", r#"{"eval":{"task":"t"}}"#),
        ("samples/1_epoch_1.json", &sample),
        (
            "_journal/summaries/1.json",
            &sample.replace("\"u\"", "\"v\""),
        ),
    ];
    let eval = zip(
        &members.map(|(name, text)| (name, text.as_bytes())),
        zip::CompressionMethod::Zstd,
    );
    project.write(
        "traces/artifact.zip",
        zip(&[("logs/a.eval", &eval)], zip::CompressionMethod::Deflated),
    );
    let summary = project.build();
    assert_eq!(
        (
            each(&summary["runs"], "task"),
            &summary["totals"]["input_tokens"]
        ),
        (json!(["t/1"]), &json!(100))
    );
}

fn step(ms: u64, more: Value) -> Value {
    merged(
        json!({"source": "agent", "timestamp": iso(ms), "metrics": {"prompt_tokens": 100, "cached_tokens": 60, "completion_tokens": 10, "cost_usd": 0.25}}),
        more,
    )
}

fn trajectory(steps: &[Value]) -> Value {
    let totals = json!({"total_prompt_tokens": 100, "total_completion_tokens": 10});
    json!({"schema_version": "ATIF-v1.8", "session_id": "same", "agent": {"name": "a", "model_name": "claude-sonnet-4-5"}, "steps": steps, "final_metrics": totals})
}

fn trial() -> String {
    let totals = json!({"n_input_tokens": 100, "n_output_tokens": 10, "cost_usd": 0.25});
    json!({"task_name": "t", "trial_name": "t__1", "agent_result": totals, "verifier_result": {"rewards": {"reward": 1}}}).to_string()
}

#[test]
fn a_trial_counts_once_at_its_reported_cost_wherever_its_files_are() {
    let steps = trajectory(&[step(0, json!({}))]).to_string();
    let native = sample("formats/codex/exec.jsonl");
    let in_place = vec![
        ("t__1/result.json", trial()),
        ("t__1/agent/trajectory.json", steps.clone()),
        ("t__1/agent/codex.txt", native),
    ];
    for files in [
        in_place,
        vec![("a.json", steps), ("b.json", trial())],
        vec![("t__1/result.json", trial())],
    ] {
        let summary = Project::with(&files).build();
        assert_has(
            &summary["totals"],
            json!({"input_tokens": 100, "cost_usd": 0.25}),
        );
        assert_eq!(
            (
                each(&summary["runs"], "id"),
                each(&summary["runs"], "passed")
            ),
            (json!(["t__1"]), json!([true]))
        );
    }
}

#[test]
fn copied_context_and_steps_with_no_call_are_not_counted() {
    let steps = [
        step(0, json!({"is_copied_context": true})),
        step(1, json!({"llm_call_count": 0})),
        step(2, json!({})),
    ];
    assert_eq!(
        counted(&[("t.json", trajectory(&steps).to_string())]),
        [100, 10, 1, 0]
    );
}

#[test]
fn a_session_id_is_not_unique() {
    assert_eq!(
        counted(&[0, 5].map(|ms| (
            if ms == 0 { "a.json" } else { "b.json" },
            trajectory(&[step(ms, json!({}))]).to_string()
        ))),
        [200, 20, 2, 0]
    );
}

#[test]
fn subagents_in_their_own_files_hang_under_their_call() {
    let result = json!({"content": "no", "extra": {"tool_result_is_error": true}, "subagent_trajectory_ref": [{"trajectory_path": "sub.json"}]});
    let calls = json!({"tool_calls": [{"tool_call_id": "c", "function_name": "delegate"}], "observation": {"results": [result]}});
    let project = Project::with(&[
        ("main.json", trajectory(&[step(0, calls)]).to_string()),
        ("sub.json", trajectory(&[step(5, json!({}))]).to_string()),
    ]);
    assert_eq!(
        project.outline(),
        ["session", " chat", " delegate", "  session", "   chat"]
    );
    assert_has(
        &project.build()["totals"],
        json!({"input_tokens": 200, "failed_tool_calls": 1}),
    );
}
