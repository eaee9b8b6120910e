//! Which price a call gets.

use serde_json::{Value, json};

use crate::support::*;

fn cost(config: &str, calls: &[Value]) -> Value {
    let project = Project::with(&[("t.json", steps("t", json!({}), calls))]);
    project.write("tracesite.toml", config);
    each(&each(&json!(project.spans()[1..]), "call"), "cost_usd")
}

fn of(model: &str, input: u64, more: Value) -> Value {
    merged(
        merged(chat(input, 1000), json!({"gen_ai.request.model": model})),
        more,
    )
}

#[test]
fn each_class_of_token_has_its_own_price() {
    let call = merged(
        cached_chat(1000, 600),
        json!({"gen_ai.usage.cache_write.input_tokens": 100}),
    );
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
    assert_eq!(
        cost(
            "",
            &names.map(|name| of(name, 1000, json!({"gen_ai.system": "openai.chat"})))
        ),
        json!([0.006, 0.006, 0.006, 0.006])
    );
}

#[test]
fn a_long_prompt_is_priced_in_its_tier_and_a_sum_never_is() {
    assert_eq!(
        cost(
            "",
            &[200_000, 200_000, 200_001].map(|input| of("gemini-2.5-pro", input, json!({})))
        ),
        json!([0.26, 0.26, 0.5150025])
    );
}

#[test]
fn the_config_beats_the_bill_which_beats_the_list() {
    let billed = [of(
        "claude-haiku-4-5-20251001",
        1000,
        json!({"llm.cost.total": 7}),
    )];
    assert_eq!(cost("", &billed), json!([7.0]));
    assert_eq!(
        cost(
            "[prices.claude-haiku-4-5]\ninput = 1000\noutput = 0",
            &billed
        ),
        json!([1.0])
    );
}

#[test]
fn the_model_that_answered_is_priced_and_an_unknown_one_is_unpriced() {
    let answered_by = |model: &str| {
        of(
            "claude-sonnet-4-5",
            1000,
            json!({"gen_ai.response.model": model}),
        )
    };
    assert_eq!(
        cost(
            "",
            &[answered_by("claude-haiku-4-5"), answered_by("home-made")]
        ),
        json!([0.006, null])
    );
    let project = Project::with(&[("t.json", steps("t", json!({}), &[chat(5, 5)]))]);
    assert!(
        project
            .ok("build")
            .starts_with("1 run, cost unknown, 1 unpriced call, 0 problems")
    );
    assert!(!project.read("site/index.html").contains("$0"));
}
