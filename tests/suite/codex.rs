//! The counting traps of Codex's three logs.

use serde_json::{Value, json};

use crate::support::*;

/// A UUIDv7 made at this time.
fn id(ms: u64) -> String {
    let time = format!("{:012x}", EPOCH_MS + ms);
    format!("{}-{}-7000-8000-000000000000", &time[..8], &time[8..])
}

fn tokens(input: u64) -> Value {
    json!({"input_tokens": input, "output_tokens": input / 10, "total_tokens": 999_999})
}

/// A notification of the app server.
fn note(method: &str, thread: u64, turn: u64, more: Value) -> Value {
    let params = merged(json!({"threadId": id(thread), "turnId": id(turn)}), more);
    json!({"method": method, "params": params, "emittedAtMs": EPOCH_MS + turn})
}

fn started(thread: u64, turn: u64) -> Value {
    note("turn/started", thread, turn, json!({}))
}

fn usage(thread: u64, turn: u64, last: u64, total: u64) -> Value {
    let usage = json!({"tokenUsage": {"last": tokens(last), "total": tokens(total)}});
    note("thread/tokenUsage/updated", thread, turn, usage)
}

fn stream(records: &[Value]) -> [u64; 4] {
    counted(&[("stream.jsonl", lines(records))])
}

#[test]
fn repeated_usage_notifications_count_once() {
    let records = [
        started(0, 1),
        usage(0, 1, 100, 100),
        usage(0, 1, 100, 100),
        usage(0, 1, 100, 200),
    ];
    assert_eq!(stream(&records), [200, 20, 2, 0]);
}

#[test]
fn usage_replayed_on_resume_under_an_old_turn_is_not_counted() {
    let records = [
        usage(0, 1, 100, 100),
        started(0, 2),
        usage(0, 2, 100, 100),
        usage(0, 2, 50, 150),
    ];
    assert_eq!(stream(&records), [50, 5, 1, 0]);
}

#[test]
fn empty_usage_and_a_total_that_goes_backwards_change_nothing() {
    let records = [
        started(0, 1),
        usage(0, 1, 300, 300),
        usage(0, 1, 0, 0),
        started(0, 2),
        usage(0, 2, 100, 100),
    ];
    assert_eq!(stream(&records), [400, 40, 2, 0]);
}

#[test]
fn raw_responses_are_not_added() {
    let raw = note("rawResponse/completed", 0, 1, json!({"usage": tokens(100)}));
    let records = [started(0, 1), raw, usage(0, 1, 100, 100)];
    assert_eq!(stream(&records), [100, 10, 1, 0]);
}

#[test]
fn a_subagent_counts_under_its_spawn_without_its_parents_usage() {
    let spawn = json!({
        "type": "collabAgentToolCall",
        "id": "c",
        "tool": "spawnAgent",
        "receiverThreadIds": [id(5)],
        "model": "m",
    });
    let records = [
        started(0, 1),
        usage(0, 1, 100, 100),
        started(5, 6),
        usage(5, 6, 100, 100),
        usage(5, 6, 30, 130),
        note("item/completed", 0, 1, json!({"item": spawn})),
    ];
    assert_eq!(stream(&records), [130, 13, 2, 0]);
    assert_eq!(
        Project::with_file("s.jsonl", lines(&records)).outline(),
        [
            "session",
            " turn",
            "  chat",
            "  spawn_agent",
            "   subagent",
            "    turn",
            "     chat"
        ]
    );
}

fn thread_started(thread: u64) -> Value {
    json!({"method": "thread/started", "params": {"thread": {"id": id(thread)}}})
}

#[test]
fn separate_threads_may_have_equal_usage() {
    let records = [
        thread_started(0),
        thread_started(5),
        started(0, 1),
        usage(0, 1, 100, 100),
        started(5, 6),
        usage(5, 6, 100, 100),
    ];
    assert_eq!(stream(&records), [200, 20, 2, 0]);
}

#[test]
fn each_error_is_one_failed_request_though_the_turn_repeats_it() {
    let error = json!({"message": "boom"});
    let failed_turn = json!({"status": "failed", "error": error});
    let records = [
        started(0, 1),
        note("error", 0, 1, json!({"error": error})),
        note("error", 0, 1, json!({"error": error})),
        note("turn/completed", 0, 1, json!({"turn": failed_turn})),
    ];
    assert_eq!(stream(&records), [0, 0, 2, 2]);
}

/// A line of a rollout.
fn entry(kind: &str, payload: Value) -> Value {
    json!({"timestamp": iso(50), "type": kind, "payload": payload})
}

fn header(thread: u64, more: Value) -> Value {
    entry("session_meta", merged(json!({"id": id(thread)}), more))
}

fn turn(turn: u64) -> Value {
    let event = json!({"type": "task_started", "turn_id": id(turn)});
    entry("event_msg", event)
}

fn record(response: &str, input: u64) -> Value {
    let record = json!({
        "response_id": response,
        "model": "m",
        "usage": tokens(input),
        "thread_token_usage": tokens(9000),
    });
    entry("token_usage_record", record)
}

fn count(last: u64, total: u64) -> Value {
    let info = json!({"last_token_usage": tokens(last), "total_token_usage": tokens(total)});
    entry("event_msg", json!({"type": "token_count", "info": info}))
}

#[test]
fn records_win_over_the_counts_that_mirror_them_turn_by_turn() {
    let records = [
        header(0, json!({})),
        turn(1),
        count(100, 100),
        count(100, 100),
        turn(2),
        record("r", 50),
        count(50, 150),
        record("r", 50),
    ];
    assert_eq!(counted(&[("r.jsonl", lines(&records))]), [150, 15, 2, 0]);
}

#[test]
fn a_fork_skips_the_turns_older_than_itself() {
    let fork = [
        header(10, json!({"forked_from_id": id(0)})),
        header(0, json!({})),
        turn(1),
        count(100, 100),
        turn(11),
        count(100, 100),
        count(40, 140),
    ];
    assert_eq!(counted(&[("fork.jsonl", lines(&fork))]), [40, 4, 1, 0]);
}

#[test]
fn a_revert_continues_one_thread_and_its_reverted_turn_was_paid_for() {
    let first = [
        header(0, json!({})),
        turn(1),
        record("a", 100),
        turn(2),
        record("b", 200),
    ];
    let second = [header(0, json!({})), turn(3), record("c", 400)];

    let summary = Project::with(&[("1.jsonl", lines(&first)), ("2.jsonl", lines(&second))]).build();
    let totals = each(&summary["runs"], "totals");
    assert_eq!(each(&totals, "input_tokens"), json!([700]));
}

#[test]
fn a_thread_in_a_rollout_and_in_streams_counts_once() {
    let rollout = [header(0, json!({})), turn(1), record("a", 100)];
    let stream = [
        started(0, 1),
        usage(0, 1, 100, 100),
        started(0, 2),
        usage(0, 2, 50, 150),
    ];
    let files = [
        ("rollout.jsonl", lines(&rollout)),
        ("stream.jsonl", lines(&stream)),
        ("exec.jsonl", exec(100)),
    ];
    assert_eq!(counted(&files), [150, 15, 2, 0]);
}

fn call(id: &str, name: &str, arguments: Value) -> Value {
    let item = json!({
        "type": "function_call",
        "call_id": id,
        "name": name,
        "arguments": arguments.to_string(),
    });
    entry("response_item", item)
}

fn output(id: &str, text: &str) -> Value {
    let item = json!({"type": "function_call_output", "call_id": id, "output": text});
    entry("response_item", item)
}

#[test]
fn scripts_and_polls_are_no_tool_calls() {
    let command = json!({
        "type": "CommandExecution",
        "id": "exec-1",
        "command": ["sh", "-c", "ls"],
        "exit_code": 0,
    });
    let completed = json!({"type": "item_completed", "item": command});
    let records = [
        header(0, json!({})),
        turn(1),
        // A script that runs one command.
        call("a", "exec", json!("script")),
        entry("event_msg", completed),
        output("a", "done"),
        // A command that fails only when it is polled.
        call("b", "exec_command", json!({"cmd": "make"})),
        output("b", "Process running with session ID 7\nOutput:\n"),
        call("c", "write_stdin", json!({"session_id": 7})),
        output("c", "Process exited with code 2\nOutput:\nno"),
    ];

    let totals = &Project::with_file("r.jsonl", lines(&records)).build()["totals"];
    assert_has(totals, json!({"tool_calls": 2, "failed_tool_calls": 1}));
}

fn exec(total: u64) -> String {
    lines(&[
        json!({"type": "thread.started", "thread_id": id(0)}),
        json!({"type": "turn.started"}),
        json!({"type": "turn.completed", "usage": tokens(total)}),
    ])
}

#[test]
fn exec_reports_a_running_total_with_no_clock_and_no_price() {
    let project = Project::with(&[
        ("a.jsonl", exec(300)),
        ("b.jsonl", exec(100)),
        ("copy.jsonl", exec(300)),
    ]);
    let summary = project.build();
    let expected = json!({"input_tokens": 300, "unpriced_calls": 2});
    assert_has(&summary["totals"], expected);

    let run = &summary["runs"][0];
    assert_eq!(run["active_ms"], Value::Null);
    assert_eq!(run["warnings"], json!([]));
    let remarks = each(&run["remarks"], "kind");
    assert_eq!(remarks, json!(["no_clock", "usage_without_calls"]));
}

#[test]
fn a_review_thread_counts_in_the_run_that_it_reviews() {
    let main = [header(0, json!({})), turn(1), record("a", 100)];
    let of_main = json!({"parent_thread_id": id(0)});
    let review = [header(5, of_main), turn(6), record("b", 50)];
    let files = [
        ("main.jsonl", lines(&main)),
        ("review.jsonl", lines(&review)),
    ];

    let summary = Project::with(&files).build();
    assert_eq!(each(&summary["runs"], "id"), json!([id(0)]));
    assert_eq!(summary["totals"]["input_tokens"], 150);
}
