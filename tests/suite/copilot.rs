//! The counting traps of Copilot CLI.

use serde_json::{Value, json};

use crate::support::*;

fn event(kind: &str, ms: u64, data: Value) -> Value {
    json!({
        "type": kind,
        "id": format!("e{ms}"),
        "parentId": null,
        "timestamp": iso(ms),
        "data": data,
    })
}

fn start(id: &str, ms: u64) -> Value {
    event(
        "session.start",
        ms,
        json!({"sessionId": id, "selectedModel": "m"}),
    )
}

fn tokens(calls: u64) -> Value {
    json!({"model": "m", "inputTokens": 100 * calls, "outputTokens": 10 * calls})
}

fn message(ms: u64) -> Value {
    event(
        "assistant.message",
        ms,
        json!({"content": "words", "outputTokens": 10}),
    )
}

fn shutdown(ms: u64, calls: u64) -> Value {
    let metrics = json!({"m": {"requests": {"count": calls}, "usage": tokens(calls)}});
    event("session.shutdown", ms, json!({"modelMetrics": metrics}))
}

fn session(records: &[Value]) -> String {
    lines(&[start("s", 0)]) + &lines(records)
}

#[test]
fn a_usage_record_and_its_message_are_one_call_and_the_shutdown_adds_nothing() {
    let usage = event("session.usage_record", 1, json!({"usage": tokens(1)}));
    let records = [usage, message(2), shutdown(3, 1)];
    assert_eq!(
        counted(&[("events.jsonl", session(&records))]),
        [100, 10, 1, 0]
    );
}

#[test]
fn a_shutdown_may_count_its_process_or_the_whole_session() {
    for second in [1, 3] {
        let resume = event("session.resume", 10, json!({}));
        let first = [message(1), message(2), shutdown(3, 2)];
        let file = session(&first) + &lines(&[resume, message(11), shutdown(12, second)]);
        let expected = json!({"input_tokens": 300, "output_tokens": 30, "undercounted_calls": 0});
        assert_has(&totals_of(&[("events.jsonl", file)]), expected);
    }
}

#[test]
fn a_fork_counts_only_what_its_own_shutdown_adds() {
    let history = [message(1), shutdown(2, 1)];
    let own = [
        event("session.resume", 60, json!({})),
        message(61),
        shutdown(62, 2),
    ];
    let fork = lines(&[start("fork", 50)]) + &lines(&history) + &lines(&own);
    let files = [
        ("a/events.jsonl", session(&history)),
        ("b/events.jsonl", fork),
    ];
    assert_eq!(counted(&files), [200, 20, 2, 0]);
}

#[test]
fn a_compaction_is_in_no_shutdown() {
    let used = json!({"compactionTokensUsed": tokens(5)});
    let records = [
        message(1),
        event("session.compaction_complete", 2, used),
        shutdown(3, 1),
    ];
    assert_eq!(
        counted(&[("events.jsonl", session(&records))]),
        [600, 60, 2, 0]
    );
}

#[test]
fn a_killed_process_leaves_a_lower_bound() {
    let totals = totals_of(&[("events.jsonl", session(&[message(1)]))]);
    assert_has(
        &totals,
        json!({"output_tokens": 10, "undercounted_calls": 1}),
    );
}

#[test]
fn a_failing_command_is_a_success_with_an_exit_code_and_only_some_errors_are_requests() {
    let result = json!({"content": "no\n<exited with exit code 1>"});
    let records = [
        event(
            "tool.execution_start",
            1,
            json!({"toolCallId": "t", "toolName": "bash"}),
        ),
        event(
            "tool.execution_complete",
            2,
            json!({"toolCallId": "t", "success": true, "result": result}),
        ),
        event("session.error", 3, json!({"errorType": "mcp"})),
        event(
            "session.error",
            4,
            json!({"errorType": "query", "statusCode": 400}),
        ),
    ];
    let expected = json!({"failed_tool_calls": 1, "model_calls": 1, "failed_model_calls": 1});
    assert_has(&totals_of(&[("events.jsonl", session(&records))]), expected);
}

#[test]
fn a_stream_shows_every_attempt_and_gives_way_to_the_session_file() {
    let stream = lines(&[
        event("user.message", 1, json!({"content": "go"})),
        event("model.call_finished", 2, json!({"outcome": "error"})),
        event("model.call_finished", 3, json!({"outcome": "success"})),
        event("assistant.message", 4, json!({"content": "words"})),
        json!({"type": "result", "sessionId": "s"}),
    ]);
    assert_eq!(counted(&[("out.jsonl", stream.clone())]), [0, 0, 2, 1]);

    let stored = session(&[message(4), shutdown(5, 1)]);
    assert_eq!(
        counted(&[("out.jsonl", stream), ("events.jsonl", stored)]),
        [100, 10, 1, 0]
    );
}

#[test]
fn a_stream_that_was_cut_before_it_named_its_session_counts_nothing_twice() {
    let stream = lines(&[
        event("user.message", 1, json!({"content": "go"})),
        message(4),
    ]);
    let stored = session(&[message(4), shutdown(5, 1)]);
    assert_eq!(
        counted(&[("out.jsonl", stream), ("events.jsonl", stored)]),
        [100, 10, 1, 0]
    );
}
