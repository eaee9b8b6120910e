//! Tokens outside the usual counters, and what a log says about their price.

use serde_json::{Value, json};

use crate::support::*;

/// One answer of Claude Code, with 1,000 tokens of input and of output.
fn answer(model: &str, usage: Value) -> Value {
    let usage = merged(json!({"input_tokens": 1000, "output_tokens": 1000}), usage);
    let message = json!({"id": "a", "model": model, "stop_reason": "end_turn", "usage": usage});
    json!({
        "type": "assistant",
        "uuid": "u",
        "sessionId": "s",
        "isSidechain": false,
        "timestamp": iso(0),
        "message": message,
    })
}

fn of_answer(model: &str, usage: Value) -> Value {
    totals_of(&[("s.jsonl", lines(&[answer(model, usage)]))])
}

fn of_spans(attributes: &[Value]) -> Value {
    totals_of(&[("t.json", steps("t", json!({}), attributes))])
}

#[test]
fn advisors_and_compactions_are_requests_of_their_own_and_the_answer_is_not_added_again() {
    let iteration = |kind: &str| json!({"type": kind, "input_tokens": 1000, "output_tokens": 1000});
    let advisor = merged(
        iteration("advisor_message"),
        json!({"model": "claude-opus-4-6"}),
    );
    let iterations =
        json!({"iterations": [iteration("compaction"), advisor, iteration("message")]});
    let expected = json!({"input_tokens": 3000, "model_calls": 3, "cost_usd": 0.042});
    assert_has(&of_answer("claude-haiku-4-5", iterations), expected);
}

#[test]
fn fast_mode_a_region_a_batch_and_searches_change_the_price() {
    let cases = [
        (json!({}), 0.03),
        (json!({"speed": "fast"}), 0.18),
        (json!({"inference_geo": "us"}), 0.033),
        (json!({"service_tier": "batch"}), 0.015),
        (json!({"server_tool_use": {"web_search_requests": 2}}), 0.05),
    ];
    for (usage, usd) in cases {
        let expected = json!({"cost_usd": usd, "undercounted_calls": 0});
        assert_has(&of_answer("claude-opus-4-6", usage), expected);
    }
}

#[test]
fn a_dearer_tier_with_no_known_rate_is_a_lower_bound() {
    let totals = of_answer("claude-haiku-4-5", json!({"speed": "fast"}));
    assert_has(&totals, json!({"cost_usd": 0.006, "undercounted_calls": 1}));
}

#[test]
fn the_tier_that_answered_a_span_is_priced() {
    let cost = |tier: &str| {
        let more = json!({"gen_ai.request.model": "gpt-5", "openai.response.service_tier": tier});
        of_spans(&[merged(chat(1000, 1000), more)])["cost_usd"].clone()
    };
    assert_eq!(cost("default"), 0.01125);
    assert_eq!(cost("flex"), 0.005625);
    assert_eq!(cost("priority"), 0.0225);
}

#[test]
fn the_names_that_bedrock_and_openrouter_use_have_prices() {
    let names = [
        "global.anthropic.claude-haiku-4-5-20251001-v1:0",
        "bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0",
        "openrouter/anthropic/claude-haiku-4.5",
    ];
    for name in names {
        assert_eq!(of_answer(name, json!({}))["cost_usd"], 0.006, "{name}");
    }
}

#[test]
fn a_spans_total_shows_reasoning_or_cache_that_its_counters_leave_out() {
    let thinking = merged(chat(100, 10), json!({"gen_ai.usage.total_tokens": 150}));
    assert_has(
        &of_spans(&[thinking]),
        json!({"input_tokens": 100, "output_tokens": 50}),
    );

    let cached = merged(
        cached_chat(100, 900),
        json!({"gen_ai.usage.total_tokens": 1010}),
    );
    assert_has(
        &of_spans(&[cached]),
        json!({"input_tokens": 1000, "output_tokens": 10}),
    );
}

#[test]
fn a_trials_totals_are_priced_by_its_model_and_add_up_over_its_steps() {
    let step = json!({"agent_result": {"n_input_tokens": 1000, "n_output_tokens": 1000}});
    let trial = json!({
        "task_name": "t",
        "trial_name": "t__1",
        "agent_info": {"model_info": {"name": "claude-haiku-4-5", "provider": "anthropic"}},
        "step_results": [step, step],
    });
    let expected = json!({"input_tokens": 2000, "cost_usd": 0.012, "unpriced_calls": 0});
    assert_has(
        &totals_of(&[("t/result.json", trial.to_string())]),
        expected,
    );
}
