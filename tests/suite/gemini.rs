//! The counting traps of Gemini CLI.

use serde_json::{Value, json};

use crate::support::*;

fn header(id: &str, ms: u64) -> Value {
    json!({"sessionId": id, "projectHash": "p", "startTime": iso(ms), "kind": "main"})
}

fn user(id: &str, ms: u64, text: &str) -> Value {
    json!({"id": id, "timestamp": iso(ms), "type": "user", "content": [{"text": text}]})
}

fn answer(id: &str, ms: u64) -> Value {
    let tokens = json!({"input": 90, "tool": 10, "cached": 50, "output": 4, "thoughts": 6});
    json!({"id": id, "timestamp": iso(ms), "type": "gemini", "model": "m", "tokens": tokens})
}

fn running(answer: Value, status: &str, output: &str) -> Value {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let call = json!({"id": "t", "name": "run_shell_command", "status": status, "result": result});
    merged(answer, json!({"toolCalls": [call]}))
}

fn session(records: &[Value]) -> String {
    lines(&[header("s", 0), user("u", 1, "go")]) + &lines(records)
}

#[test]
fn a_message_that_is_written_three_times_counts_once_with_its_thoughts() {
    let records = [
        answer("a", 10),
        running(answer("a", 10), "scheduled", ""),
        running(answer("a", 10), "success", "fine"),
    ];
    let expected = json!({
        "input_tokens": 100,
        "output_tokens": 10,
        "model_calls": 1,
        "tool_calls": 1,
        "failed_tool_calls": 0,
    });
    assert_has(&totals_of(&[("s.jsonl", session(&records))]), expected);
}

#[test]
fn a_command_fails_by_its_exit_code_or_by_never_ending() {
    let records = [
        running(answer("a", 10), "success", "Output: no\nExit Code: 2"),
        running(answer("b", 20), "scheduled", ""),
    ];
    let totals = totals_of(&[("s.jsonl", session(&records))]);
    assert_eq!(totals["failed_tool_calls"], 2);
}

#[test]
fn a_rewound_call_was_paid_for() {
    let records = [answer("a", 10), json!({"$rewindTo": "u"})];
    assert_eq!(counted(&[("s.jsonl", session(&records))]), [100, 10, 1, 0]);
}

#[test]
fn what_a_compaction_replays_is_no_prompt_and_its_requests_are_missing() {
    let records = [
        running(answer("a", 10), "success", "fine"),
        user("snapshot", 20, "<state_snapshot>so far</state_snapshot>"),
        user("replay", 20, "go"),
        json!({"$patch": {"removeIds": ["u", "a"]}}),
        user("next", 21, "more"),
        answer("b", 30),
    ];
    let project = Project::with_file("s.jsonl", session(&records));
    let turns = project
        .spans()
        .into_iter()
        .filter(|span| span["kind"] == "turn");
    assert_eq!(each(&turns.collect(), "target"), json!(["go", "more"]));
    let expected = json!({"model_calls": 2, "undercounted_calls": 1});
    assert_has(&project.build()["totals"], expected);
}

#[test]
fn an_imported_history_counts_in_the_session_that_made_it() {
    let import = [
        header("fork", 50),
        user("u", 1, "go"),
        answer("a", 10),
        answer("b", 60),
    ];
    let files = [
        ("a.jsonl", lines(&import)),
        ("b.jsonl", session(&[answer("a", 10)])),
    ];
    let runs = &Project::with(&files).build()["runs"];
    assert_eq!(each(&each(runs, "totals"), "model_calls"), json!([1, 1]));
}

#[test]
fn a_document_and_the_lines_that_resume_it_are_one_session() {
    let messages = json!({"messages": [user("u", 1, "go"), answer("a", 10)]});
    let document = merged(header("s", 0), messages).to_string();
    let resumed = session(&[answer("a", 10), answer("b", 20)]);
    assert_eq!(
        counted(&[("s.json", document), ("s.jsonl", resumed)]),
        [200, 20, 2, 0]
    );
}

#[test]
fn a_stream_counts_its_thoughts_and_its_totals_complete_the_session_file() {
    let stats = json!({"total_tokens": 530, "input_tokens": 500, "output_tokens": 10});
    let stream = lines(&[
        json!({"type": "init", "timestamp": iso(0), "session_id": "s", "model": "m"}),
        json!({"type": "result", "timestamp": iso(9), "status": "success", "stats": stats}),
    ]);
    assert_eq!(counted(&[("out.jsonl", stream.clone())]), [500, 30, 0, 0]);

    let both = [
        ("out.jsonl", stream),
        ("s.jsonl", session(&[answer("a", 10)])),
    ];
    assert_eq!(counted(&both), [500, 30, 1, 0]);
}
