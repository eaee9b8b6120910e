//! The counting traps of DeepSeek Harness logs.

use serde_json::{Value, json};

use crate::support::*;

/// Numbers the events, and stamps each ten milliseconds after the last.
fn log(header: Value, events: &[(&str, Value)]) -> String {
    let header = merged(
        json!({"type": "session", "version": 4, "id": "s", "createdAt": EPOCH_MS}),
        header,
    );
    let event = |(seq, (kind, data)): (u64, &(&str, Value))| json!({"type": kind, "seq": seq, "time": EPOCH_MS + 10 * seq, "data": data});
    lines(
        &std::iter::once(header)
            .chain((0..).zip(events).map(event))
            .collect::<Vec<_>>(),
    )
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

fn streamed(input: u64, reason: &str) -> Value {
    chunks(input, reason)
        .map(|chunk| json!({"type": "chunk", "time": EPOCH_MS + 500, "chunk": chunk}))
        .into()
}

fn message(input: u64) -> (&'static str, Value) {
    (
        "assistant/message",
        json!({"message": {"content": []}, "usage": usage(input), "stream": streamed(input, "stop")}),
    )
}

fn turn(number: u64, inside: &[(&'static str, Value)]) -> Vec<(&'static str, Value)> {
    let place = json!({"turn": number, "step": 1});
    [
        &[("turn/start", place.clone()), ("step/start", place.clone())],
        inside,
        &[("step/end", place.clone()), ("turn/end", place)],
    ]
    .concat()
}

fn one_turn(inside: &[(&'static str, Value)]) -> [u64; 4] {
    counted(&[("s.jsonl", log(json!({}), &turn(1, inside)))])
}

#[test]
fn usage_in_a_chunk_and_in_its_message_counts_once() {
    assert_eq!(one_turn(&[message(5)]), [1005, 10, 1, 0]);
    let [usage_chunk, finish] =
        chunks(5, "stop").map(|chunk| ("assistant/chunk", json!({"chunk": chunk})));
    assert_eq!(
        one_turn(&[
            usage_chunk,
            finish,
            (
                "assistant/message",
                json!({"message": {}, "usage": usage(5)})
            )
        ]),
        [1005, 10, 1, 0]
    );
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
    let spans = Project::with(&[("s.jsonl", log(json!({}), &turn(1, &events)))]).spans();
    let attempts: Vec<_> = spans
        .iter()
        .filter(|span| span["kind"] == "model")
        .map(|span| json!([span["call"]["attempt"], span["recovered"]]))
        .collect();
    assert_eq!(attempts, [json!([1, true]), json!([2, false])]);
}

#[test]
fn a_fork_counts_only_what_follows_its_seed() {
    let seed = || vec![("session/end-seed", json!({"inherited": true}))];
    let twice_forked = [
        turn(1, &[message(1)]),
        seed(),
        turn(2, &[message(2)]),
        seed(),
        turn(3, &[message(4)]),
    ]
    .concat();
    assert_eq!(
        counted(&[("f.jsonl", log(json!({"isSeeded": true}), &twice_forked))]),
        [1004, 10, 1, 0]
    );
    let old = [turn(1, &[message(1)]), turn(2, &[message(2)])].concat();
    assert_eq!(
        counted(&[("f.jsonl", log(json!({"version": 0, "seedLength": 5}), &old))]),
        [1002, 10, 1, 0]
    );
}

#[test]
fn only_the_newest_version_in_a_folder_is_read() {
    let old = (
        "s/session.jsonl",
        log(json!({"version": 0, "id": "old"}), &turn(1, &[message(1)])),
    );
    assert_eq!(
        counted(&[
            old,
            (
                "s/session.v4.jsonl",
                log(json!({}), &turn(1, &[message(2)]))
            )
        ]),
        [1002, 10, 1, 0]
    );
}

#[test]
fn a_summary_has_usage_and_a_title_request_has_none() {
    let events = [
        ("session/title-llm-request", json!({})),
        ("compaction/start", json!({})),
        ("compaction/summary", json!({"usage": usage(3)})),
        ("compaction/end", json!({})),
        message(5),
    ];
    let summary = Project::with(&[("s.jsonl", log(json!({}), &turn(1, &events)))]).build();
    assert_has(
        &summary["totals"],
        json!({"input_tokens": 2008, "model_calls": 3, "calls_without_usage": 1}),
    );
}

#[test]
fn a_cancelled_request_is_an_error_and_one_in_flight_is_unfinished() {
    assert_eq!(
        one_turn(&[(
            "assistant/message",
            json!({"message": {}, "interrupted": true})
        )]),
        [0, 0, 1, 1]
    );
    let spans = Project::with(&[("s.jsonl", log(json!({}), &turn(1, &[])[..2]))]).spans();
    assert_has(
        &spans[3],
        json!({"kind": "model", "unfinished": true, "error": false, "call": {"input_tokens": null}}),
    );
}

fn tool(name: &str, arguments: Value, text: &str) -> [(&'static str, Value); 2] {
    let result = json!({"message": {"source": {"callId": "c"}, "content": [{"type": "text", "text": text}]}});
    [
        (
            "tool/call",
            json!({"callId": "c", "name": name, "arguments": arguments.to_string()}),
        ),
        ("tool/result", result),
    ]
}

#[test]
fn a_reused_call_id_is_two_calls_and_an_exit_code_is_a_failure() {
    let events = [
        &[message(1)][..],
        &tool("bash", json!({"command": "a"}), "ok"),
        &tool("bash", json!({"command": "b"}), "no\n[exit code: 1]"),
    ]
    .concat();
    assert_has(
        &Project::with(&[("s.jsonl", log(json!({}), &turn(1, &events)))]).build()["totals"],
        json!({"tool_calls": 2, "failed_tool_calls": 1}),
    );
}

#[test]
fn the_first_token_is_the_first_piece_that_says_something() {
    let packed = json!({"type": "text-chunks", "time0": EPOCH_MS + 100, "dt": [30, 40], "texts": ["", "a", "b"]});
    let spans = Project::with(&[(
        "s.jsonl",
        log(
            json!({}),
            &turn(
                1,
                &[(
                    "assistant/message",
                    json!({"message": {}, "stream": [packed]}),
                )],
            ),
        ),
    )])
    .spans();
    assert_eq!(spans[3]["call"]["first_token_ms"], 120.0);
}

#[test]
fn a_subagent_finds_its_call_by_label_in_a_zip_export() {
    let parent = log(
        json!({}),
        &turn(
            1,
            &[
                &[message(1)][..],
                &tool("subagent", json!({"description": "audit"}), "done"),
            ]
            .concat(),
        ),
    );
    let child = log(
        json!({"id": "child", "parentSession": "s", "origin": "subagent"}),
        &[
            vec![("subagent/descriptor", json!({"label": "audit"}))],
            turn(1, &[message(2)]),
        ]
        .concat(),
    );
    let project = Project::new();
    project.write(
        "traces/export.zip",
        zip(
            &[
                ("session.v4.jsonl", parent.as_bytes()),
                ("subagents/c/session.v4.jsonl", child.as_bytes()),
            ],
            zip::CompressionMethod::Deflated,
        ),
    );
    assert_eq!(
        project.outline()[4..],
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
    let text = log(
        json!({}),
        &[turn(1, &[message(1)]), turn(2, &[message(2)])].concat(),
    );
    let frames: Vec<_> = text
        .split_inclusive('\n')
        .map(|line| zstd::encode_all(line.as_bytes(), 1).unwrap())
        .collect();
    let project = Project::new();
    project.write(
        "traces/session.v4.jsonl.zstd",
        [&frames[..8].concat(), &frames[8][..20]].concat(),
    );
    let summary = project.build();
    assert_has(
        &summary,
        json!({"totals": {"input_tokens": 1001, "lost_records": 1}, "problems": []}),
    );
    assert!(project.read("site/summary.md").contains("≥ 1,011"));
    assert_eq!(
        summary["cautions"][0]["message"],
        "line 9: the file is cut off in the middle of a record"
    );
}

#[test]
fn a_newer_version_is_read_with_a_warning() {
    let summary = Project::with(&[(
        "s.jsonl",
        log(
            json!({"version": 9}),
            &turn(1, &[message(1), ("plugin/new", json!({"message": 3}))]),
        ),
    )])
    .build();
    assert_eq!(
        each(&summary["runs"][0]["warnings"], "kind"),
        json!(["newer_version", "unknown_record"])
    );
    assert_eq!(summary["totals"]["model_calls"], 1);
}
