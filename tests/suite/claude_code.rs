//! The counting traps of Claude Code sessions.

use serde_json::{Value, json};

use crate::support::*;

fn line(kind: &str, uuid: &str, ms: u64, more: Value) -> Value {
    let line = json!({
        "type": kind,
        "uuid": uuid,
        "sessionId": "s",
        "timestamp": iso(ms),
        "isSidechain": false,
    });
    merged(line, more)
}

fn prompt(text: &str, ms: u64) -> Value {
    let message = json!({"content": text});
    line("user", &format!("u{ms}"), ms, json!({"message": message}))
}

fn answer(id: &str, ms: u64, output: u64, block: Value) -> Value {
    let message = json!({
        "id": id,
        "model": "m",
        "stop_reason": "end_turn",
        "content": [block],
        "usage": {
            "input_tokens": 1,
            "cache_read_input_tokens": 90,
            "cache_creation_input_tokens": 9,
            "output_tokens": output,
        },
    });
    let uuid = format!("a{ms}");
    line("assistant", &uuid, ms, json!({"message": message}))
}

fn said(id: &str, ms: u64, output: u64) -> Value {
    let block = json!({"type": "text", "text": format!("at {ms}")});
    answer(id, ms, output, block)
}

fn uses(id: &str, ms: u64, tool: &str, input: Value) -> Value {
    let block = json!({
        "type": "tool_use",
        "id": format!("tool-{id}"),
        "name": tool,
        "input": input,
    });
    answer(id, ms, 5, block)
}

fn result(id: &str, ms: u64, is_error: bool) -> Value {
    let block = json!({
        "type": "tool_result",
        "tool_use_id": format!("tool-{id}"),
        "content": "text",
        "is_error": is_error,
    });
    let message = json!({"content": [block]});
    line("user", &format!("r{ms}"), ms, json!({"message": message}))
}

/// These lines, each with more fields.
fn within(lines: &[Value], more: Value) -> Vec<Value> {
    lines
        .iter()
        .map(|line| merged(line.clone(), more.clone()))
        .collect()
}

fn project_of(records: &[Value]) -> Project {
    Project::with_file("s.jsonl", lines(records))
}

fn one_file(records: &[Value]) -> [u64; 4] {
    counted(&[("s.jsonl", lines(records))])
}

#[test]
fn one_response_on_many_lines_counts_once_and_needs_no_request_id() {
    let records = [
        prompt("go", 0),
        uses("1", 10, "Read", json!({})),
        result("1", 20, false),
        said("1", 30, 5),
    ];
    assert_eq!(one_file(&records), [100, 5, 1, 0]);
}

#[test]
fn the_largest_output_count_wins() {
    let records = [
        prompt("go", 0),
        said("1", 10, 2),
        said("1", 20, 400),
        said("1", 30, 2),
    ];
    assert_eq!(one_file(&records), [100, 400, 1, 0]);
}

#[test]
fn output_that_never_became_final_is_a_lower_bound() {
    let unfinished = merged(said("1", 10, 2), json!({"message": {"stop_reason": null}}));
    let project = project_of(&[prompt("go", 0), unfinished]);

    let summary = project.build();
    assert_eq!(summary["totals"]["undercounted_calls"], 1);
    let remarks = each(&summary["runs"][0]["remarks"], "kind");
    assert_eq!(remarks, json!(["inferred_times", "partial_usage"]));
    assert!(project.ok("show").contains("tokens ≥ 102"));
}

#[test]
fn copies_in_progress_lines_and_tool_results_are_not_counted() {
    let progress = json!({"type": "agent_progress", "agentId": "x", "message": said("2", 14, 7)});
    let sums = json!({"agentId": "x", "usage": {"input_tokens": 999, "output_tokens": 7}});
    let records = [
        prompt("go", 0),
        uses("1", 10, "Task", json!({})),
        line("progress", "p", 15, json!({"data": progress})),
        merged(result("1", 20, false), json!({"toolUseResult": sums})),
    ];
    assert_eq!(one_file(&records), [100, 5, 1, 0]);
}

#[test]
fn synthetic_lines_are_no_calls_and_api_errors_are_failed_ones() {
    let retried = json!({"subtype": "api_error", "error": {}, "retryInMs": 1.5, "retryAttempt": 1});
    let synthetic = json!({"message": {"model": "<synthetic>"}, "isApiErrorMessage": false});
    let given_up = json!({"message": {"model": "<synthetic>"}, "isApiErrorMessage": true});
    let records = [
        prompt("go", 0),
        line("system", "e", 5, retried),
        said("1", 10, 5),
        merged(said("2", 30, 0), synthetic),
        merged(said("3", 40, 0), given_up),
    ];
    assert_eq!(one_file(&records), [100, 5, 3, 2]);
}

#[test]
fn a_fork_keeps_only_its_own_calls() {
    let original = [
        prompt("go", 0),
        uses("1", 10, "Read", json!({})),
        result("1", 20, false),
        said("2", 30, 5),
    ];
    let own_lines = [prompt("on", 100), said("3", 110, 9)];
    for marker in [
        json!({"sessionId": "fork", "forkedFrom": {"sessionId": "s"}}),
        json!({"sessionId": "fork"}),
    ] {
        let mut fork = within(&original, marker);
        fork.extend(within(&own_lines, json!({"sessionId": "fork"})));
        let files = [
            ("a-fork.jsonl", lines(&fork)),
            ("b.jsonl", lines(&original)),
        ];

        let summary = Project::with(&files).build();
        assert_eq!(each(&summary["runs"], "id"), json!(["fork", "s"]));
        let totals = each(&summary["runs"], "totals");
        assert_eq!(each(&totals, "output_tokens"), json!([9, 10]));
        assert_eq!(summary["totals"]["tool_calls"], 1);

        // Without the original, the copies count.
        assert_eq!(one_file(&fork), [300, 19, 3, 0]);
    }
}

#[test]
fn a_side_question_repeats_calls_with_a_more_final_count() {
    let main = [prompt("go", 0), said("1", 10, 5)];
    let sidechain = json!({"isSidechain": true, "agentId": "btw"});
    let side = within(&[said("1", 10, 50), said("2", 20, 1)], sidechain);
    let files = [("s.jsonl", lines(&main)), ("side.jsonl", lines(&side))];
    assert_eq!(counted(&files), [200, 51, 2, 0]);
}

#[test]
fn cache_writes_are_priced_by_lifetime() {
    let lifetimes = json!({"ephemeral_1h_input_tokens": 4, "ephemeral_5m_input_tokens": 5});
    let split = json!({"message": {"usage": {"cache_creation": lifetimes}}});
    let project = project_of(&[prompt("go", 0), merged(said("1", 10, 0), split)]);
    project.write("tracesite.toml", PRICES);

    let expected = json!({
        "cache_write_tokens": 9,
        "cache_write_1h_tokens": 4,
        "cost_usd": 0.02425,
    });
    assert_has(&project.build()["totals"], expected);
}

#[test]
fn subagents_hang_under_their_call_in_each_layout() {
    let launch = [
        prompt("go", 0),
        uses("1", 10, "Task", json!({"prompt": "look"})),
    ];
    let work = [
        prompt("look", 11),
        merged(said("2", 12, 1), json!({"parentUuid": "u11"})),
    ];
    let outline = [
        "session",
        " turn",
        "  chat",
        "  Task",
        "   subagent",
        "    chat",
    ];

    let mut inline = launch.to_vec();
    inline.extend(within(&work, json!({"isSidechain": true})));
    inline.push(result("1", 20, false));
    assert_eq!(project_of(&inline).outline(), outline);

    let mut main = launch.to_vec();
    let names_agent = json!({"toolUseResult": {"agentId": "x"}});
    main.push(merged(result("1", 20, false), names_agent));
    let own_file = within(&work, json!({"isSidechain": true, "agentId": "x"}));
    let project = Project::with(&[
        ("s.jsonl", lines(&main)),
        ("s/subagents/agent-x.jsonl", lines(&own_file)),
    ]);
    assert_eq!(project.outline(), outline);
}

#[test]
fn time_between_turns_and_turns_with_no_call_do_not_count() {
    let compacted = json!({
        "subtype": "compact_boundary",
        "compactMetadata": {"trigger": "manual", "preTokens": 9999},
    });
    let project = project_of(&[
        prompt("a", 0),
        said("1", 100, 1),
        prompt("<command-name>/cost</command-name>", 9000),
        line("system", "c", 500_000, compacted),
        prompt("b", 900_000),
        said("2", 900_200, 1),
    ]);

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
    let session = &project.spans()[0];
    assert_has(session, json!({"duration_ms": 300.0, "self_ms": 0.0}));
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
    let whole = &project_of(&records).build()["totals"];
    assert_eq!(whole["failed_tool_calls"], 1);

    for cut in 1..records.len() {
        let (start, end) = records.split_at(cut);
        let project = Project::with(&[("b.jsonl", lines(start)), ("a.jsonl", lines(end))]);
        assert_eq!(&project.build()["totals"], whole, "cut at {cut}");
    }
}

#[test]
fn unknown_records_are_counted_and_skipped() {
    let unknown = json!({"type": "hologram", "message": 7, "data": []});
    let summary = project_of(&[prompt("go", 0), said("1", 10, 5), unknown]).build();

    let warning = &summary["runs"][0]["warnings"][0];
    assert_has(warning, json!({"kind": "unknown_record", "count": 1}));
    assert_eq!(summary["problems"], json!([]));
}
