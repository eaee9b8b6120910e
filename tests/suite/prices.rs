//! Which price a call gets.

use serde_json::{Value, json};

use crate::support::*;

/// The dollars that each of these calls costs.
fn cost(config: &str, calls: &[Value]) -> Value {
    let project = Project::with_file("t.json", steps("t", json!({}), calls));
    project.write("tracesite.toml", config);

    let spans = project.spans();
    let below_root = spans[1..].iter();
    below_root
        .map(|span| span["call"]["cost_usd"].clone())
        .collect()
}

fn call_to(model: &str, input: u64, more: Value) -> Value {
    let call = merged(chat(input, 1000), json!({"gen_ai.request.model": model}));
    merged(call, more)
}

#[test]
fn each_class_of_token_has_its_own_price() {
    let written = json!({"gen_ai.usage.cache_write.input_tokens": 100});
    let call = merged(cached_chat(1000, 600), written);
    assert_eq!(cost(PRICES, &[call]), json!([0.535]));
}

#[test]
fn dated_and_prefixed_names_find_their_list_price() {
    let names = [
        "claude-haiku-4-5",
        "claude-haiku-4-5-20251001",
        "anthropic/claude-haiku-4-5",
        "my-gateway/claude-haiku-4-5",
    ];
    let calls = names.map(|name| call_to(name, 1000, json!({"gen_ai.system": "openai.chat"})));
    assert_eq!(cost("", &calls), json!([0.006, 0.006, 0.006, 0.006]));
}

#[test]
fn a_long_prompt_is_priced_in_its_tier_and_a_sum_never_is() {
    let prompts = [200_000, 200_000, 200_001];
    let calls = prompts.map(|input| call_to("gemini-2.5-pro", input, json!({})));
    assert_eq!(cost("", &calls), json!([0.26, 0.26, 0.5150025]));
}

#[test]
fn the_config_beats_the_bill_which_beats_the_list() {
    let bill = json!({"llm.cost.total": 7});
    let billed = [call_to("claude-haiku-4-5-20251001", 1000, bill)];
    assert_eq!(cost("", &billed), json!([7.0]));

    let config = "[prices.claude-haiku-4-5]\ninput = 1000\noutput = 0";
    assert_eq!(cost(config, &billed), json!([1.0]));
}

fn answered_by(model: &str) -> Value {
    let answer = json!({"gen_ai.response.model": model});
    call_to("claude-sonnet-4-5", 1000, answer)
}

#[test]
fn the_model_that_answered_is_priced_and_an_unknown_one_is_unpriced() {
    let calls = [answered_by("claude-haiku-4-5"), answered_by("home-made")];
    assert_eq!(cost("", &calls), json!([0.006, null]));

    let project = Project::with_file("t.json", steps("t", json!({}), &[chat(5, 5)]));
    let closing_line = project.ok("build");
    assert!(closing_line.starts_with("1 run, cost unknown, 1 unpriced call, 0 problems"));
    assert!(!project.read("site/index.html").contains("$0"));
}
