//! Each finding, and the side that a failed run is blamed on.

use serde_json::{Value, json};

use crate::support::*;

fn run(root: Value, calls: &[Value]) -> Value {
    Project::with(&[("t.json", steps("t", root, calls))]).build()["runs"][0].clone()
}

fn rules(calls: &[Value]) -> Value {
    each(&run(json!({}), calls)["findings"], "rule")
}

fn refused(error: &str) -> Value {
    erring(
        json!({"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}),
        error,
    )
}

#[test]
fn a_healthy_run_has_none() {
    assert_eq!(
        rules(&[
            cached_chat(9000, 0),
            bash("ls", "a"),
            cached_chat(9500, 9000),
            bash("ls", "a"),
            cached_chat(9900, 9500)
        ]),
        json!([])
    );
}

#[test]
fn authentication_failed_before_any_work() {
    assert_eq!(
        rules(&[refused("AuthenticationError")]),
        json!(["authentication_failed"])
    );
    assert_eq!(
        rules(&[chat(1, 1), refused("AuthenticationError")]),
        json!([])
    );
}

#[test]
fn a_stream_that_had_begun_broke_off() {
    assert_eq!(
        rules(&[merged(
            refused("TRANSPORT"),
            json!({"gen_ai.response.time_to_first_chunk": 0.05})
        )]),
        json!(["broken_stream"])
    );
}

#[test]
fn an_answer_was_cut_by_the_length_limit() {
    assert_eq!(
        rules(&[merged(
            chat(1, 1),
            json!({"gen_ai.response.finish_reasons": ["length"]})
        )]),
        json!(["length_cut"])
    );
}

#[test]
fn retries_name_their_codes_and_the_time_they_cost() {
    let findings = run(
        json!({}),
        &[refused("429"), refused("429"), refused("500"), chat(1, 1)],
    )["findings"]
        .clone();
    assert_eq!(
        findings,
        json!([{"rule": "retries", "span_id": "s1", "evidence": "3 retries (`429` ×2, `500` ×1), costing 300 ms."}])
    );
}

#[test]
fn many_steps_with_few_tokens_each() {
    assert_eq!(
        (
            rules(&vec![chat(100, 12); 30]),
            rules(&vec![chat(100, 300); 30])
        ),
        (json!(["step_explosion"]), json!([]))
    );
}

#[test]
fn the_same_call_with_the_same_result_is_a_loop_and_polling_is_not() {
    assert_eq!(
        rules(&["a", "b", "a", "b", "a", "b", "a"].map(|command| bash(command, "same"))),
        json!(["loop"])
    );
    assert_eq!(
        rules(&["10%", "40%", "70%", "100%"].map(|progress| bash("status", progress))),
        json!([])
    );
}

#[test]
fn tools_took_most_of_the_time() {
    let spans = [
        span("root", "", [0, 10_000], json!({})),
        span("slow", "root", [0, 9000], bash("make", "")),
    ];
    assert_has(
        &Project::with(&[("t.json", trace("t", &spans))]).build()["runs"][0]["findings"][0],
        json!({"rule": "tool_bound", "span_id": "slow"}),
    );
}

#[test]
fn the_cache_was_lost_but_not_by_compaction() {
    assert_eq!(
        rules(&[cached_chat(9000, 8000), cached_chat(9500, 0)]),
        json!(["cache_lost"])
    );
    assert_eq!(
        rules(&[cached_chat(9000, 8000), cached_chat(3000, 0)]),
        json!([])
    );
}

#[test]
fn a_failed_run_says_which_side() {
    let side = |calls: &[Value]| run(judged("t", false), calls)["failure"]["side"].clone();
    assert_eq!(
        [
            side(&[erring(bash("x", ""), "timeout"), chat(1, 1)]),
            side(&[bash("x", ""), refused("500")])
        ],
        ["tool", "model"]
    );
    assert_eq!(
        run(judged("t", true), &[erring(bash("x", ""), "timeout")])["failure"],
        Value::Null
    );
}
