//! The counting traps of pi.

use serde_json::{Value, json};

use crate::support::*;

fn header(id: &str, ms: u64) -> Value {
    json!({"type": "session", "version": 3, "id": id, "timestamp": iso(ms), "cwd": "/w"})
}

fn usage() -> Value {
    json!({"input": 1, "cacheRead": 90, "cacheWrite": 9, "output": 10, "reasoning": 4})
}

fn said(ms: u64, more: Value) -> Value {
    let message = json!({
        "role": "assistant",
        "model": "m",
        "usage": usage(),
        "stopReason": "stop",
        "timestamp": EPOCH_MS + ms,
    });
    merged(message, more)
}

fn entry(message: Value) -> Value {
    json!({"type": "message", "timestamp": iso(99), "message": message})
}

fn tool_call() -> Value {
    json!({"content": [{"type": "toolCall", "id": "t", "name": "subagent", "arguments": {}}]})
}

fn session(records: &[Value]) -> String {
    lines(&[header("s", 0)]) + &lines(records)
}

#[test]
fn summaries_count_and_a_context_size_does_not() {
    let compaction = json!({"type": "compaction", "tokensBefore": 9999, "usage": usage()});
    let branch = json!({"type": "branch_summary", "summary": "left", "usage": usage()});
    let records = [entry(said(1, json!({}))), compaction, branch];
    assert_eq!(counted(&[("s.jsonl", session(&records))]), [300, 30, 3, 0]);
}

#[test]
fn a_broken_answer_is_billed_but_runs_no_tool_and_an_empty_abort_is_no_call() {
    let broken = merged(said(1, tool_call()), json!({"stopReason": "error"}));
    let zeros = json!({"input": 0, "cacheRead": 0, "cacheWrite": 0, "output": 0});
    let aborted = said(2, json!({"stopReason": "aborted", "usage": zeros}));
    let expected = json!({
        "input_tokens": 100,
        "model_calls": 1,
        "failed_model_calls": 1,
        "undercounted_calls": 1,
        "tool_calls": 0,
    });
    let file = session(&[entry(broken), entry(aborted)]);
    assert_has(&totals_of(&[("s.jsonl", file)]), expected);
}

#[test]
fn a_subagent_counts_by_its_messages_and_once_though_a_fork_copies_it() {
    let results = json!([{"agent": "a", "messages": [said(2, json!({}))], "usage": usage()}]);
    let result = json!({"role": "toolResult", "toolCallId": "t", "details": {"results": results}});
    let history = [entry(said(1, tool_call())), entry(result)];
    let fork =
        lines(&[header("fork", 200)]) + &lines(&history) + &lines(&[entry(said(300, json!({})))]);

    let files = [("a.jsonl", session(&history)), ("b.jsonl", fork)];
    let runs = &Project::with(&files).build()["runs"];
    assert_eq!(each(&each(runs, "totals"), "model_calls"), json!([2, 1]));
}

#[test]
fn a_stream_counts_each_message_at_its_end_only() {
    let message = said(1, json!({}));
    let mut records = vec![json!({"type": "agent_start"})];
    for kind in ["message_start", "message_update", "message_end", "turn_end"] {
        records.push(json!({"type": kind, "message": message}));
    }
    assert_eq!(
        counted(&[("out.jsonl", session(&records))]),
        [100, 10, 1, 0]
    );
}

#[test]
fn its_own_cost_is_used_only_for_a_model_with_no_price() {
    let cost = |model: &str| {
        let message = said(1, json!({"model": model, "usage": {"cost": {"total": 7}}}));
        totals_of(&[("s.jsonl", session(&[entry(message)]))])["cost_usd"].clone()
    };
    assert_eq!(cost("home-made"), 7.0);
    assert!(cost("claude-haiku-4-5").as_f64().unwrap() < 0.01);
}
