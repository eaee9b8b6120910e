//! The counting traps of DeepSeek Harness logs.

use serde_json::{Value, json};

use crate::support::*;

/// An event's type and data.
type Event = (&'static str, Value);

/// Numbers the events, and stamps each ten milliseconds after the last.
fn log(more_header: Value, events: &[Event]) -> String {
    let header = json!({"type": "session", "version": 4, "id": "s", "createdAt": EPOCH_MS});
    let mut records = vec![merged(header, more_header)];
    for (seq, (kind, data)) in (0..).zip(events) {
        records.push(json!({"type": kind, "seq": seq, "time": EPOCH_MS + 10 * seq, "data": data}));
    }
    lines(&records)
}

fn usage(input: u64) -> Value {
    json!({"inputTokens": input, "cacheReadTokens": 1000, "outputTokens": 10, "reasoningTokens": 4})
}

fn chunks(input: u64, reason: &str) -> [Value; 2] {
    [
        json!({"type": "usage", "usage": usage(input)}),
        json!({"type": "finish", "reason": {"kind": reason}}),
    ]
}

fn streamed(input: u64, reason: &str) -> [Value; 2] {
    let time = EPOCH_MS + 500;
    chunks(input, reason).map(|chunk| json!({"type": "chunk", "time": time, "chunk": chunk}))
}

fn message(input: u64) -> Event {
    let data = json!({
        "message": {"content": []},
        "usage": usage(input),
        "stream": streamed(input, "stop"),
    });
    ("assistant/message", data)
}

fn turn(number: u64, inside: &[Event]) -> Vec<Event> {
    let place = json!({"turn": number, "step": 1});
    let mut events = vec![("turn/start", place.clone()), ("step/start", place.clone())];
    events.extend_from_slice(inside);
    events.push(("step/end", place.clone()));
    events.push(("turn/end", place));
    events
}

fn project_of_turn(inside: &[Event]) -> Project {
    Project::with_file("s.jsonl", log(json!({}), &turn(1, inside)))
}

fn one_turn(inside: &[Event]) -> [u64; 4] {
    counted(&[("s.jsonl", log(json!({}), &turn(1, inside)))])
}

#[test]
fn usage_in_a_chunk_and_in_its_message_counts_once() {
    assert_eq!(one_turn(&[message(5)]), [1005, 10, 1, 0]);

    let [usage_chunk, finish] = chunks(5, "stop");
    let message = json!({"message": {}, "usage": usage(5)});
    let events = [
        ("assistant/chunk", json!({"chunk": usage_chunk})),
        ("assistant/chunk", json!({"chunk": finish})),
        ("assistant/message", message),
    ];
    assert_eq!(one_turn(&events), [1005, 10, 1, 0]);
}

#[test]
fn a_failed_request_is_its_own_span_and_may_be_billed() {
    let events = [
        ("assistant/attempt", json!({"stream": streamed(7, "error")})),
        ("llm/retry", json!({"delayMs": 1.5})),
        ("llm/retry-started", json!({})),
        message(5),
    ];
    assert_eq!(one_turn(&events), [2012, 20, 2, 1]);

    let mut calls = project_of_turn(&events).spans();
    calls.retain(|span| span["kind"] == "model");
    let calls = json!(calls);
    assert_eq!(each(&each(&calls, "call"), "attempt"), json!([1, 2]));
    assert_eq!(each(&calls, "recovered"), json!([true, false]));
}

#[test]
fn a_fork_counts_only_what_follows_its_seed() {
    let end_of_seed = vec![("session/end-seed", json!({"inherited": true}))];
    let twice_forked = [
        turn(1, &[message(1)]),
        end_of_seed.clone(),
        turn(2, &[message(2)]),
        end_of_seed,
        turn(3, &[message(4)]),
    ];
    let fork = log(json!({"isSeeded": true}), &twice_forked.concat());
    assert_eq!(counted(&[("f.jsonl", fork)]), [1004, 10, 1, 0]);

    let turns = [turn(1, &[message(1)]), turn(2, &[message(2)])];
    let old_fork = log(json!({"version": 0, "seedLength": 5}), &turns.concat());
    assert_eq!(counted(&[("f.jsonl", old_fork)]), [1002, 10, 1, 0]);
}

#[test]
fn only_the_newest_version_in_a_folder_is_read() {
    let old = log(json!({"version": 0, "id": "old"}), &turn(1, &[message(1)]));
    let new = log(json!({}), &turn(1, &[message(2)]));
    let files = [("s/session.jsonl", old), ("s/session.v4.jsonl", new)];
    assert_eq!(counted(&files), [1002, 10, 1, 0]);
}

#[test]
fn a_summary_has_usage_and_a_title_request_has_none() {
    let project = project_of_turn(&[
        ("session/title-llm-request", json!({})),
        ("compaction/start", json!({})),
        ("compaction/summary", json!({"usage": usage(3)})),
        ("compaction/end", json!({})),
        message(5),
    ]);
    let expected = json!({"input_tokens": 2008, "model_calls": 3, "calls_without_usage": 1});
    assert_has(&project.build()["totals"], expected);
}

#[test]
fn a_cancelled_request_is_an_error_and_one_in_flight_is_unfinished() {
    let cancelled = json!({"message": {}, "interrupted": true});
    assert_eq!(one_turn(&[("assistant/message", cancelled)]), [0, 0, 1, 1]);

    let in_flight = log(json!({}), &turn(1, &[])[..2]);
    let spans = Project::with_file("s.jsonl", in_flight).spans();
    let expected = json!({
        "kind": "model",
        "unfinished": true,
        "error": false,
        "call": {"input_tokens": null},
    });
    assert_has(&spans[3], expected);
}

fn tool(name: &str, arguments: Value, text: &str) -> [Event; 2] {
    let call = json!({"callId": "c", "name": name, "arguments": arguments.to_string()});
    let result = json!({
        "message": {"source": {"callId": "c"}, "content": [{"type": "text", "text": text}]},
    });
    [("tool/call", call), ("tool/result", result)]
}

#[test]
fn a_reused_call_id_is_two_calls_and_an_exit_code_is_a_failure() {
    let mut events = vec![message(1)];
    events.extend(tool("bash", json!({"command": "a"}), "ok"));
    events.extend(tool("bash", json!({"command": "b"}), "no\n[exit code: 1]"));

    let totals = &project_of_turn(&events).build()["totals"];
    assert_has(totals, json!({"tool_calls": 2, "failed_tool_calls": 1}));
}

#[test]
fn the_first_token_is_the_first_piece_that_says_something() {
    let packed = json!({
        "type": "text-chunks",
        "time0": EPOCH_MS + 100,
        "dt": [30, 40],
        "texts": ["", "a", "b"],
    });
    let message = json!({"message": {}, "stream": [packed]});
    let spans = project_of_turn(&[("assistant/message", message)]).spans();
    assert_eq!(spans[3]["call"]["first_token_ms"], 120.0);
}

#[test]
fn a_subagent_finds_its_call_by_label_in_a_zip_export() {
    let mut events = vec![message(1)];
    events.extend(tool("subagent", json!({"description": "audit"}), "done"));
    let parent = log(json!({}), &turn(1, &events));

    let header = json!({"id": "child", "parentSession": "s", "origin": "subagent"});
    let mut events = vec![("subagent/descriptor", json!({"label": "audit"}))];
    events.extend(turn(1, &[message(2)]));
    let child = log(header, &events);

    let members = [
        ("session.v4.jsonl", parent.as_bytes()),
        ("subagents/c/session.v4.jsonl", child.as_bytes()),
    ];
    let export = zip(&members, zip::CompressionMethod::Deflated);
    assert_eq!(
        Project::with_file("export.zip", export).outline()[4..],
        [
            "   subagent",
            "    subagent",
            "     turn",
            "      step",
            "       chat"
        ]
    );
}

#[test]
fn a_torn_last_frame_loses_only_itself() {
    let turns = [turn(1, &[message(1)]), turn(2, &[message(2)])];
    let text = log(json!({}), &turns.concat());
    let frames: Vec<_> = text.split_inclusive('\n').map(zstd).collect();
    let mut torn = frames[..8].concat();
    torn.extend(&frames[8][..20]);

    let project = Project::with_file("session.v4.jsonl.zstd", torn);
    let summary = project.build();
    let expected = json!({"totals": {"input_tokens": 1001, "lost_records": 1}, "problems": []});
    assert_has(&summary, expected);
    assert!(project.read("site/summary.md").contains("≥ 1,011"));
    assert_eq!(
        summary["cautions"][0]["message"],
        "line 9: the file is cut off in the middle of a record"
    );
}

#[test]
fn a_newer_version_is_read_with_a_warning() {
    let events = turn(1, &[message(1), ("plugin/new", json!({"message": 3}))]);
    let summary = Project::with_file("s.jsonl", log(json!({"version": 9}), &events)).build();

    let warnings = each(&summary["runs"][0]["warnings"], "kind");
    assert_eq!(warnings, json!(["newer_version", "unknown_record"]));
    assert_eq!(summary["totals"]["model_calls"], 1);
}
