//! The counting traps of Claude Code sessions.

use serde_json::{Value, json};

use crate::support::*;

fn line(kind: &str, uuid: &str, ms: u64, more: Value) -> Value {
    merged(
        json!({"type": kind, "uuid": uuid, "sessionId": "s", "timestamp": iso(ms), "isSidechain": false}),
        more,
    )
}

fn prompt(text: &str, ms: u64) -> Value {
    line(
        "user",
        &format!("u{ms}"),
        ms,
        json!({"message": {"content": text}}),
    )
}

fn answer(id: &str, ms: u64, output: u64, block: Value) -> Value {
    let usage = json!({"input_tokens": 1, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 9, "output_tokens": output});
    line(
        "assistant",
        &format!("a{ms}"),
        ms,
        json!({"message": {"id": id, "model": "m", "stop_reason": "end_turn", "content": [block], "usage": usage}}),
    )
}

fn said(id: &str, ms: u64, output: u64) -> Value {
    answer(
        id,
        ms,
        output,
        json!({"type": "text", "text": format!("at {ms}")}),
    )
}

fn uses(id: &str, ms: u64, tool: &str, input: Value) -> Value {
    answer(
        id,
        ms,
        5,
        json!({"type": "tool_use", "id": format!("tool-{id}"), "name": tool, "input": input}),
    )
}

fn result(id: &str, ms: u64, is_error: bool) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": format!("tool-{id}"), "content": "text", "is_error": is_error});
    line(
        "user",
        &format!("r{ms}"),
        ms,
        json!({"message": {"content": [block]}}),
    )
}

fn within(lines: &[Value], more: Value) -> Vec<Value> {
    lines
        .iter()
        .map(|line| merged(line.clone(), more.clone()))
        .collect()
}

fn one_file(records: &[Value]) -> [u64; 4] {
    counted(&[("s.jsonl", lines(records))])
}

#[test]
fn one_response_on_many_lines_counts_once_and_needs_no_request_id() {
    assert_eq!(
        one_file(&[
            prompt("go", 0),
            uses("1", 10, "Read", json!({})),
            result("1", 20, false),
            said("1", 30, 5)
        ]),
        [100, 5, 1, 0]
    );
}

#[test]
fn the_largest_output_count_wins() {
    assert_eq!(
        one_file(&[
            prompt("go", 0),
            said("1", 10, 2),
            said("1", 20, 400),
            said("1", 30, 2)
        ]),
        [100, 400, 1, 0]
    );
}

#[test]
fn output_that_never_became_final_is_a_lower_bound() {
    let project = Project::with(&[(
        "s.jsonl",
        lines(&[
            prompt("go", 0),
            merged(said("1", 10, 2), json!({"message": {"stop_reason": null}})),
        ]),
    )]);
    let summary = project.build();
    assert_eq!(summary["totals"]["undercounted_calls"], 1);
    assert_eq!(
        each(&summary["runs"][0]["warnings"], "kind"),
        json!(["inferred_times", "partial_usage"])
    );
    assert!(project.ok("show").contains("tokens ≥ 102"));
}

#[test]
fn copies_in_progress_lines_and_tool_results_are_not_counted() {
    let progress = line(
        "progress",
        "p",
        15,
        json!({"data": {"type": "agent_progress", "agentId": "x", "message": said("2", 14, 7)}}),
    );
    let summed = merged(
        result("1", 20, false),
        json!({"toolUseResult": {"agentId": "x", "usage": {"input_tokens": 999, "output_tokens": 7}}}),
    );
    assert_eq!(
        one_file(&[
            prompt("go", 0),
            uses("1", 10, "Task", json!({})),
            progress,
            summed
        ]),
        [100, 5, 1, 0]
    );
}

#[test]
fn synthetic_lines_are_no_calls_and_api_errors_are_failed_ones() {
    let synthetic = merged(
        said("2", 30, 0),
        json!({"message": {"model": "<synthetic>"}, "isApiErrorMessage": false}),
    );
    let retried = line(
        "system",
        "e",
        5,
        json!({"subtype": "api_error", "error": {}, "retryInMs": 1.5, "retryAttempt": 1}),
    );
    let given_up = merged(
        said("3", 40, 0),
        json!({"message": {"model": "<synthetic>"}, "isApiErrorMessage": true}),
    );
    assert_eq!(
        one_file(&[
            prompt("go", 0),
            retried,
            said("1", 10, 5),
            synthetic,
            given_up
        ]),
        [100, 5, 3, 2]
    );
}

#[test]
fn a_fork_keeps_only_its_own_calls() {
    let original = [
        prompt("go", 0),
        uses("1", 10, "Read", json!({})),
        result("1", 20, false),
        said("2", 30, 5),
    ];
    for marker in [
        json!({"sessionId": "fork", "forkedFrom": {"sessionId": "s"}}),
        json!({"sessionId": "fork"}),
    ] {
        let fork = [
            within(&original, marker),
            within(
                &[prompt("on", 100), said("3", 110, 9)],
                json!({"sessionId": "fork"}),
            ),
        ]
        .concat();
        let summary = Project::with(&[
            ("a-fork.jsonl", lines(&fork)),
            ("b.jsonl", lines(&original)),
        ])
        .build();
        assert_eq!(each(&summary["runs"], "id"), json!(["fork", "s"]));
        assert_eq!(
            each(&each(&summary["runs"], "totals"), "output_tokens"),
            json!([9, 10])
        );
        assert_eq!(summary["totals"]["tool_calls"], 1);
        assert_eq!(
            one_file(&fork),
            [300, 19, 3, 0],
            "without the original, the copies count"
        );
    }
}

#[test]
fn a_side_question_repeats_calls_with_a_more_final_count() {
    let side = within(
        &[said("1", 10, 50), said("2", 20, 1)],
        json!({"isSidechain": true, "agentId": "btw"}),
    );
    assert_eq!(
        counted(&[
            ("s.jsonl", lines(&[prompt("go", 0), said("1", 10, 5)])),
            ("side.jsonl", lines(&side))
        ]),
        [200, 51, 2, 0]
    );
}

#[test]
fn cache_writes_are_priced_by_lifetime() {
    let split = json!({"message": {"usage": {"cache_creation": {"ephemeral_1h_input_tokens": 4, "ephemeral_5m_input_tokens": 5}}}});
    let project = Project::with(&[(
        "s.jsonl",
        lines(&[prompt("go", 0), merged(said("1", 10, 0), split)]),
    )]);
    project.write("tracesite.toml", PRICES);
    assert_has(
        &project.build()["totals"],
        json!({"cache_write_tokens": 9, "cache_write_1h_tokens": 4, "cost_usd": 0.02425}),
    );
}

#[test]
fn subagents_hang_under_their_call_in_each_layout() {
    let work = [
        prompt("look", 11),
        merged(said("2", 12, 1), json!({"parentUuid": "u11"})),
    ];
    let launch = [
        prompt("go", 0),
        uses("1", 10, "Task", json!({"prompt": "look"})),
    ];
    let inline = [
        &launch[..],
        &within(&work, json!({"isSidechain": true})),
        &[result("1", 20, false)],
    ]
    .concat();
    let named = [
        &launch[..],
        &[merged(
            result("1", 20, false),
            json!({"toolUseResult": {"agentId": "x"}}),
        )],
    ]
    .concat();
    let own_file = lines(&within(&work, json!({"isSidechain": true, "agentId": "x"})));
    for files in [
        vec![("s.jsonl", lines(&inline))],
        vec![
            ("s.jsonl", lines(&named)),
            ("s/subagents/agent-x.jsonl", own_file),
        ],
    ] {
        assert_eq!(
            Project::with(&files).outline(),
            [
                "session",
                " turn",
                "  chat",
                "  Task",
                "   subagent",
                "    chat"
            ]
        );
    }
}

#[test]
fn time_between_turns_and_turns_with_no_call_do_not_count() {
    let compacted = line(
        "system",
        "c",
        500_000,
        json!({"subtype": "compact_boundary", "compactMetadata": {"trigger": "manual", "preTokens": 9999}}),
    );
    let records = [
        prompt("a", 0),
        said("1", 100, 1),
        prompt("<command-name>/cost</command-name>", 9000),
        compacted,
        prompt("b", 900_000),
        said("2", 900_200, 1),
    ];
    let project = Project::with(&[("s.jsonl", lines(&records))]);
    assert_eq!(
        project.outline(),
        [
            "session",
            " turn",
            "  chat",
            " compaction",
            " turn",
            "  chat"
        ]
    );
    assert_has(
        &project.spans()[0],
        json!({"duration_ms": 300.0, "self_ms": 0.0}),
    );
}

#[test]
fn a_session_split_anywhere_gives_the_same_totals() {
    let records = [
        prompt("go", 0),
        said("1", 5, 1),
        uses("1", 10, "Bash", json!({})),
        result("1", 20, true),
        said("2", 30, 5),
    ];
    let whole = Project::with(&[("s.jsonl", lines(&records))]).build()["totals"].clone();
    assert_eq!(whole["failed_tool_calls"], 1);
    for cut in 1..records.len() {
        assert_eq!(
            Project::with(&[
                ("b.jsonl", lines(&records[..cut])),
                ("a.jsonl", lines(&records[cut..]))
            ])
            .build()["totals"],
            whole,
            "cut at {cut}"
        );
    }
}

#[test]
fn unknown_records_are_counted_and_skipped() {
    let records = [
        prompt("go", 0),
        said("1", 10, 5),
        json!({"type": "hologram", "message": 7, "data": []}),
    ];
    let summary = Project::with(&[("s.jsonl", lines(&records))]).build();
    assert_has(
        &summary["runs"][0]["warnings"][0],
        json!({"kind": "unknown_record", "count": 1}),
    );
    assert_eq!(summary["problems"], json!([]));
}
