//! Each finding, and the side that a failed run is blamed on.

use serde_json::{Value, json};

use crate::support::*;

fn run(root: Value, calls: &[Value]) -> Value {
    let summary = Project::with_file("t.json", steps("t", root, calls)).build();
    summary["runs"][0].clone()
}

fn rules(calls: &[Value]) -> Value {
    each(&run(json!({}), calls)["findings"], "rule")
}

fn refused(error: &str) -> Value {
    let request = json!({"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"});
    erring(request, error)
}

#[test]
fn a_healthy_run_has_none() {
    let calls = [
        cached_chat(9000, 0),
        bash("ls", "a"),
        cached_chat(9500, 9000),
        bash("ls", "a"),
        cached_chat(9900, 9500),
    ];
    assert_eq!(rules(&calls), json!([]));
}

#[test]
fn authentication_failed_before_any_work() {
    let at_once = [refused("AuthenticationError")];
    assert_eq!(rules(&at_once), json!(["authentication_failed"]));

    let later = [chat(1, 1), refused("AuthenticationError")];
    assert_eq!(rules(&later), json!([]));
}

#[test]
fn a_stream_that_had_begun_broke_off() {
    let begun = json!({"gen_ai.response.time_to_first_chunk": 0.05});
    let call = merged(refused("TRANSPORT"), begun);
    assert_eq!(rules(&[call]), json!(["broken_stream"]));
}

#[test]
fn an_answer_was_cut_by_the_length_limit() {
    let cut = json!({"gen_ai.response.finish_reasons": ["length"]});
    assert_eq!(rules(&[merged(chat(1, 1), cut)]), json!(["length_cut"]));
}

#[test]
fn retries_name_their_codes_and_the_time_they_cost() {
    let calls = [refused("429"), refused("429"), refused("500"), chat(1, 1)];
    let finding = json!({
        "rule": "retries",
        "span_id": "s1",
        "evidence": "3 retries (`429` ×2, `500` ×1), costing 300 ms.",
    });
    assert_eq!(run(json!({}), &calls)["findings"], json!([finding]));
}

#[test]
fn many_steps_with_few_tokens_each() {
    assert_eq!(rules(&vec![chat(100, 12); 30]), json!(["step_explosion"]));
    assert_eq!(rules(&vec![chat(100, 300); 30]), json!([]));
}

#[test]
fn the_same_call_with_the_same_result_is_a_loop_and_polling_is_not() {
    let looping = ["a", "b", "a", "b", "a", "b", "a"].map(|command| bash(command, "same"));
    assert_eq!(rules(&looping), json!(["loop"]));

    let polling = ["10%", "40%", "70%", "100%"].map(|progress| bash("status", progress));
    assert_eq!(rules(&polling), json!([]));
}

#[test]
fn tools_took_most_of_the_time() {
    let spans = [
        span("root", "", [0, 10_000], json!({})),
        span("slow", "root", [0, 9000], bash("make", "")),
    ];
    let summary = Project::with_file("t.json", trace("t", &spans)).build();
    let finding = &summary["runs"][0]["findings"][0];
    assert_has(finding, json!({"rule": "tool_bound", "span_id": "slow"}));
}

#[test]
fn the_cache_was_lost_but_not_by_compaction() {
    let lost = [cached_chat(9000, 8000), cached_chat(9500, 0)];
    assert_eq!(rules(&lost), json!(["cache_lost"]));

    let compacted = [cached_chat(9000, 8000), cached_chat(3000, 0)];
    assert_eq!(rules(&compacted), json!([]));
}

#[test]
fn a_failed_run_says_which_side() {
    let timed_out = erring(bash("x", ""), "timeout");
    let by_tool = run(judged("t", false), &[timed_out.clone(), chat(1, 1)]);
    assert_eq!(by_tool["failure"]["side"], "tool");

    let by_model = run(judged("t", false), &[bash("x", ""), refused("500")]);
    assert_eq!(by_model["failure"]["side"], "model");

    let passed = run(judged("t", true), &[timed_out]);
    assert_eq!(passed["failure"], Value::Null);
}
