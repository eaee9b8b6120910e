//! OTLP's encodings, and the ways in which instrumentations count one request twice.

use serde_json::{Value, json};

use crate::support::*;

fn otlp_span(trace: &str, flat: &Value) -> Value {
    let mut attributes = Vec::new();
    for (key, value) in flat["attributes"].as_object().unwrap() {
        let typed = if value.is_u64() {
            json!({"intValue": value.to_string()})
        } else {
            json!({"stringValue": value})
        };
        attributes.push(json!({"key": key, "value": typed}));
    }

    let status = if flat["status"].is_null() { 0 } else { 2 };
    json!({
        "traceId": trace,
        "spanId": flat["span_id"],
        "parentSpanId": flat["parent_span_id"],
        "name": flat["name"],
        "attributes": attributes,
        "startTimeUnixNano": flat["start_time_unix_nano"].to_string(),
        "endTimeUnixNano": flat["end_time_unix_nano"].to_string(),
        "status": {"code": status},
    })
}

/// An export request with flat spans turned into OTLP's.
fn export(trace: &str, scope: &str, spans: &[Value]) -> String {
    let spans: Vec<_> = spans.iter().map(|span| otlp_span(trace, span)).collect();
    let scope_spans = json!({"scope": {"name": scope}, "spans": spans});
    lines(&[json!({"resourceSpans": [{"scopeSpans": [scope_spans]}]})])
}

fn root() -> Value {
    let attributes = json!({"gen_ai.operation.name": "invoke_agent"});
    span("root", "", [0, 1000], attributes)
}

fn answered(id: &str, input: u64, output: u64) -> Value {
    merged(chat(input, output), json!({"gen_ai.response.id": id}))
}

fn refused(id: &str, parent: &str, times: [u64; 2]) -> Value {
    let attributes = json!({"gen_ai.operation.name": "chat"});
    failed(span(id, parent, times, attributes))
}

fn project_of(spans: &[Value]) -> Project {
    Project::with_file("t.json", export("t", "x", spans))
}

fn one_file(exports: &[String]) -> [u64; 4] {
    counted(&[("t.jsonl", exports.concat())])
}

#[test]
fn totals_on_wrappers_are_not_added_and_warn_only_if_they_disagree() {
    for (claimed, warnings) in [(100, json!([])), (555, json!(["usage_mismatch"]))] {
        let usage = json!({"gen_ai.usage.input_tokens": claimed, "gen_ai.usage.output_tokens": 10});
        let spans = [
            merged(root(), json!({"attributes": usage})),
            span("a", "root", [0, 10], chat(100, 10)),
            span("t", "root", [10, 90], bash("x", "")),
            span("sub", "t", [20, 30], chat(7, 1)),
        ];

        let summary = project_of(&spans).build();
        assert_eq!(summary["totals"]["input_tokens"], 107);
        assert_eq!(each(&summary["runs"][0]["warnings"], "kind"), warnings);
    }
}

#[test]
fn usage_found_only_on_a_wrapper_counts_as_an_unpriced_call() {
    let usage = json!({"gen_ai.usage.input_tokens": 50});
    let wrapper = merged(root(), json!({"attributes": usage}));
    let totals = &project_of(&[wrapper]).build()["totals"];
    assert_has(totals, json!({"input_tokens": 50, "unpriced_calls": 1}));
}

#[test]
fn several_names_on_one_span_are_not_added() {
    let other_names = json!({
        "ai.usage.inputTokens": 100,
        "llm.token_count.prompt": 100,
        "gen_ai.usage.total_tokens": 110,
    });
    let call = span("a", "", [0, 10], merged(chat(100, 10), other_names));
    assert_eq!(one_file(&[export("t", "x", &[call])]), [100, 10, 1, 0]);
}

#[test]
fn nested_spans_are_one_call_and_each_gives_the_counters_it_has() {
    let spans = [
        span("outer", "", [0, 10], cached_chat(100, 60)),
        span("inner", "outer", [1, 9], chat(100, 8)),
    ];
    let expected = json!({"model_calls": 1, "cache_read_tokens": 60, "output_tokens": 8});
    assert_has(&project_of(&spans).build()["totals"], expected);
}

#[test]
fn of_siblings_with_one_response_id_the_later_is_right() {
    let first = span("a", "root", [0, 10], answered("r", 100, 13));
    let second = span("b", "root", [1, 9], answered("r", 100, 10));
    let exports = [
        export("t", "x", &[root(), first]),
        export("t", "y", &[second]),
    ];
    assert_eq!(one_file(&exports), [100, 10, 1, 0]);
}

#[test]
fn a_call_repeated_as_a_trace_of_its_own_is_no_second_run() {
    let spans = [
        root(),
        refused("f", "root", [0, 10]),
        span("a", "root", [20, 30], answered("r", 100, 10)),
    ];
    let stray_failure = refused("g", "", [1, 9]);
    let stray_answer = span("b", "", [21, 29], answered("r", 100, 10));
    let strays = export("one", "y", &[stray_failure]) + &export("two", "y", &[stray_answer]);
    let files = [
        ("main.json", export("main", "x", &spans)),
        ("again.json", strays.clone()),
        ("strays.json", strays),
    ];

    assert_eq!(counted(&files), [100, 10, 2, 1]);
    let summary = Project::with(&files).build();
    assert_eq!(each(&summary["runs"], "id"), json!(["main"]));
}

#[test]
fn parallel_failures_seen_twice_stay_two() {
    let outer = [
        refused("p1", "root", [11, 89]),
        refused("p2", "root", [12, 88]),
    ];
    let inner = [
        refused("q1", "root", [16, 84]),
        refused("q2", "root", [17, 83]),
    ];
    let exports = [
        export("t", "x", &[root()]),
        export("t", "x", &outer),
        export("t", "y", &inner),
    ];
    assert_eq!(one_file(&exports), [0, 0, 2, 2]);
}

#[test]
fn an_error_under_a_call_that_succeeded_was_no_request() {
    let spans = [
        span("a", "", [0, 10], chat(100, 10)),
        refused("b", "a", [1, 2]),
    ];
    assert_eq!(one_file(&[export("t", "x", &spans)]), [100, 10, 1, 0]);
}

#[test]
fn a_call_inside_a_tool_inside_a_call_is_another_call() {
    let spans = [
        span("a", "", [0, 90], chat(100, 10)),
        span("t", "a", [10, 80], bash("x", "")),
        span("b", "t", [20, 30], chat(100, 10)),
    ];
    assert_eq!(one_file(&[export("t", "x", &spans)]), [200, 20, 2, 0]);
}

#[test]
fn a_model_span_over_several_answers_is_a_wrapper() {
    let spans = [
        span("all", "", [0, 90], chat(200, 20)),
        span("a", "all", [0, 10], chat(100, 10)),
        span("b", "all", [20, 30], chat(100, 10)),
    ];
    assert_eq!(one_file(&[export("t", "x", &spans)]), [200, 20, 2, 0]);
}

#[test]
fn equal_numbers_and_a_mock_servers_one_id_prove_nothing() {
    let spans = [
        root(),
        span("s0", "root", [0, 10], answered("always", 100, 10)),
        span("s20", "root", [20, 30], answered("always", 100, 10)),
    ];
    assert_eq!(one_file(&[export("t", "x", &spans)]), [200, 20, 2, 0]);
}

#[test]
fn a_missing_counter_is_unknown_and_not_zero() {
    let spans = project_of(&[span("a", "", [0, 10], chat(100, 10))]).spans();
    let expected = json!({"input_tokens": 100, "cache_read_tokens": null, "cost_usd": null});
    assert_has(&spans[0]["call"], expected);

    let no_input = json!({"gen_ai.operation.name": "chat", "gen_ai.usage.output_tokens": 77});
    let project = project_of(&[span("a", "", [0, 10], no_input)]);
    project.build();
    let table = project.read("site/runs.csv");
    assert!(table.contains(",1,0,0,0,,,,77,,true,"));
}

#[test]
fn one_trace_in_two_files_joins_across_hex_and_base64_ids() {
    let parent = span("FBEFBEFBEFBEFBEF", "", [0, 90], json!({}));
    let in_hex = export("000102030405060708090A0B0C0D0E0F", "x", &[parent]);
    let child = span("child", "++++++++++8=", [0, 10], json!({}));
    let in_base64 = export("AAECAwQFBgcICQoLDA0ODw==", "x", &[child]);

    let project = Project::with(&[("a.json", format!("[{in_base64}]")), ("b.json", in_hex)]);
    assert_eq!(project.spans()[1]["parent_span_id"], "fbefbefbefbefbef");
    let ids = each(&project.build()["runs"], "id");
    assert_eq!(ids, json!(["000102030405060708090a0b0c0d0e0f"]));
}

#[test]
fn a_long_trace_whose_id_comes_last_stays_one_run() {
    let mut spans = vec![span("s0", "", [0, 1], bash("ls", "ok"))];
    for n in 1..12_000 {
        spans.push(span(&format!("s{n}"), "s0", [n, n + 1], bash("ls", "ok")));
    }
    let text = format!(r#"{{"spans":{},"trace_id":"late"}}"#, json!(spans));

    let summary = Project::with_file("t.json", text).build();
    assert_eq!(each(&summary["runs"], "id"), json!(["late"]));
    assert_eq!(summary["totals"]["tool_calls"], 12_000);
}

#[test]
fn traces_of_one_conversation_link_to_each_other() {
    let project = Project::with_file("t.jsonl", sample("formats/otlp/genai.jsonl"));
    project.build();
    let site = project.all_text("site");
    assert_eq!(site.matches("[\"Same session\"").count(), 2);
}

fn framed(messages: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for message in messages {
        bytes.extend((message.len() as u32).to_be_bytes());
        bytes.extend(message);
    }
    bytes
}

#[test]
fn the_collectors_frames_and_the_query_apis_wrappers_change_nothing() {
    let totals = |bytes: Vec<u8>| Project::with_file("traces", bytes).build()["totals"].take();
    let samples = format_samples();
    for name in ["otlp/genai.pb", "otlp/openinference.json"] {
        let plain = samples[name].clone();
        let expected = totals(plain.clone());
        assert_eq!(totals(framed(&[zstd(&plain)])), expected, "{name}");
        assert_eq!(totals(framed(&[plain.clone(), plain])), expected, "{name}");
    }

    let request = sample("formats/otlp/openinference.json");
    for wrapper in ["result", "trace"] {
        let wrapped = format!("{{\"{wrapper}\": {request}}}");
        assert_eq!(totals(wrapped.into()), totals(request.clone().into()));
    }
}

#[test]
fn claude_codes_own_spans_have_usage_and_a_wait_for_permission_is_no_tool_time() {
    let named =
        |span: Value, name: &str| merged(span, json!({"name": format!("claude_code.{name}")}));
    let usage =
        json!({"model": "m", "input_tokens": 10, "cache_read_tokens": 90, "output_tokens": 5});
    let spans = [
        named(span("turn", "", [0, 60_000], json!({})), "interaction"),
        named(span("call", "turn", [0, 1000], usage), "llm_request"),
        named(
            span("tool", "turn", [1000, 60_000], json!({"tool_name": "Bash"})),
            "tool",
        ),
        named(
            span("wait", "tool", [1000, 59_900], json!({})),
            "tool.blocked_on_user",
        ),
    ];
    let summary = Project::with_file("t.json", trace("t", &spans)).build();
    assert_has(
        &summary["totals"],
        json!({"input_tokens": 100, "tool_calls": 1}),
    );
    assert_has(&summary["runs"][0], json!({"findings": [], "warnings": []}));
}
