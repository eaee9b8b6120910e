//! OTLP's encodings, and the ways in which instrumentations count one request twice.

use serde_json::{Value, json};

use crate::support::*;

/// An export request with flat spans turned into OTLP's.
fn export(trace: &str, scope: &str, spans: &[Value]) -> String {
    let convert = |span: &Value| {
        let typed = |value: &Value| {
            if value.is_u64() {
                json!({"intValue": value.to_string()})
            } else {
                json!({"stringValue": value})
            }
        };
        let attributes: Vec<_> = span["attributes"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| json!({"key": key, "value": typed(value)}))
            .collect();
        json!({"traceId": trace, "spanId": span["span_id"], "parentSpanId": span["parent_span_id"], "name": span["name"], "attributes": attributes,
            "startTimeUnixNano": span["start_time_unix_nano"].to_string(), "endTimeUnixNano": span["end_time_unix_nano"].to_string(),
            "status": {"code": if span["status"].is_null() { 0 } else { 2 }}})
    };
    json!({"resourceSpans": [{"scopeSpans": [{"scope": {"name": scope}, "spans": spans.iter().map(convert).collect::<Vec<_>>()}]}]}).to_string() + "\n"
}

fn root() -> Value {
    span(
        "root",
        "",
        [0, 1000],
        json!({"gen_ai.operation.name": "invoke_agent"}),
    )
}

fn answered(id: &str, input: u64, output: u64) -> Value {
    merged(chat(input, output), json!({"gen_ai.response.id": id}))
}

fn refused(id: &str, parent: &str, times: [u64; 2]) -> Value {
    failed(span(
        id,
        parent,
        times,
        json!({"gen_ai.operation.name": "chat"}),
    ))
}

fn one_file(exports: &[String]) -> [u64; 4] {
    counted(&[("t.jsonl", exports.concat())])
}

#[test]
fn totals_on_wrappers_are_not_added_and_warn_only_if_they_disagree() {
    let wrapper = |input| {
        merged(
            root(),
            json!({"attributes": {"gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": 10}}),
        )
    };
    let calls = [
        span("a", "root", [0, 10], chat(100, 10)),
        span("t", "root", [10, 90], bash("x", "")),
        span("sub", "t", [20, 30], chat(7, 1)),
    ];
    for (claimed, warnings) in [(100, json!([])), (555, json!(["usage_mismatch"]))] {
        let summary = Project::with(&[(
            "t.json",
            export("t", "x", &[&[wrapper(claimed)], &calls[..]].concat()),
        )])
        .build();
        assert_eq!(
            (
                &summary["totals"]["input_tokens"],
                each(&summary["runs"][0]["warnings"], "kind")
            ),
            (&json!(107), warnings)
        );
    }
}

#[test]
fn usage_found_only_on_a_wrapper_counts_as_an_unpriced_call() {
    let wrapper = merged(
        root(),
        json!({"attributes": {"gen_ai.usage.input_tokens": 50}}),
    );
    assert_has(
        &Project::with(&[("t.json", export("t", "x", &[wrapper]))]).build()["totals"],
        json!({"input_tokens": 50, "unpriced_calls": 1}),
    );
}

#[test]
fn several_names_on_one_span_are_not_added() {
    let names = merged(
        chat(100, 10),
        json!({"ai.usage.inputTokens": 100, "llm.token_count.prompt": 100, "gen_ai.usage.total_tokens": 110}),
    );
    assert_eq!(
        one_file(&[export("t", "x", &[span("a", "", [0, 10], names)])]),
        [100, 10, 1, 0]
    );
}

#[test]
fn nested_spans_are_one_call_and_each_gives_the_counters_it_has() {
    let spans = [
        span("outer", "", [0, 10], cached_chat(100, 60)),
        span("inner", "outer", [1, 9], chat(100, 8)),
    ];
    assert_has(
        &Project::with(&[("t.json", export("t", "x", &spans))]).build()["totals"],
        json!({"model_calls": 1, "cache_read_tokens": 60, "output_tokens": 8}),
    );
}

#[test]
fn of_siblings_with_one_response_id_the_later_is_right() {
    let (first, second) = (
        span("a", "root", [0, 10], answered("r", 100, 13)),
        span("b", "root", [1, 9], answered("r", 100, 10)),
    );
    assert_eq!(
        one_file(&[
            export("t", "x", &[root(), first]),
            export("t", "y", &[second])
        ]),
        [100, 10, 1, 0]
    );
}

#[test]
fn a_call_repeated_as_a_trace_of_its_own_is_no_second_run() {
    let main = export(
        "main",
        "x",
        &[
            root(),
            refused("f", "root", [0, 10]),
            span("a", "root", [20, 30], answered("r", 100, 10)),
        ],
    );
    let strays = export("one", "y", &[refused("g", "", [1, 9])])
        + &export(
            "two",
            "y",
            &[span("b", "", [21, 29], answered("r", 100, 10))],
        );
    let files = [
        ("main.json", main),
        ("again.json", strays.clone()),
        ("strays.json", strays),
    ];
    assert_eq!(counted(&files), [100, 10, 2, 1]);
    assert_eq!(
        each(&Project::with(&files).build()["runs"], "id"),
        json!(["main"])
    );
}

#[test]
fn parallel_failures_seen_twice_stay_two() {
    let seen = |scope, prefix: &str, late: u64| {
        export(
            "t",
            scope,
            &[1, 2].map(|n| {
                refused(
                    &format!("{prefix}{n}"),
                    "root",
                    [10 + n + late, 90 - n - late],
                )
            }),
        )
    };
    assert_eq!(
        one_file(&[
            export("t", "x", &[root()]),
            seen("x", "p", 0),
            seen("y", "q", 5)
        ]),
        [0, 0, 2, 2]
    );
}

#[test]
fn an_error_under_a_call_that_succeeded_was_no_request() {
    assert_eq!(
        one_file(&[export(
            "t",
            "x",
            &[
                span("a", "", [0, 10], chat(100, 10)),
                refused("b", "a", [1, 2])
            ]
        )]),
        [100, 10, 1, 0]
    );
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
    let calls = [0, 20].map(|start| {
        span(
            &format!("s{start}"),
            "root",
            [start, start + 10],
            answered("always", 100, 10),
        )
    });
    assert_eq!(
        one_file(&[export("t", "x", &[&[root()], &calls[..]].concat())]),
        [200, 20, 2, 0]
    );
}

#[test]
fn a_missing_counter_is_unknown_and_not_zero() {
    let spans = Project::with(&[(
        "t.json",
        export("t", "x", &[span("a", "", [0, 10], chat(100, 10))]),
    )])
    .spans();
    assert_has(
        &spans[0]["call"],
        json!({"input_tokens": 100, "cache_read_tokens": null, "cost_usd": null}),
    );

    let no_input = json!({"gen_ai.operation.name": "chat", "gen_ai.usage.output_tokens": 77});
    let project = Project::with(&[(
        "t.json",
        export("t", "x", &[span("a", "", [0, 10], no_input)]),
    )]);
    project.build();
    assert!(
        project
            .read("site/runs.csv")
            .contains(",1,0,0,0,,,,77,,true,")
    );
}

#[test]
fn one_trace_in_two_files_joins_across_hex_and_base64_ids() {
    let parent = export(
        "000102030405060708090A0B0C0D0E0F",
        "x",
        &[span("FBEFBEFBEFBEFBEF", "", [0, 90], json!({}))],
    );
    let child = export(
        "AAECAwQFBgcICQoLDA0ODw==",
        "x",
        &[span("child", "++++++++++8=", [0, 10], json!({}))],
    );
    let project = Project::with(&[("a.json", format!("[{child}]")), ("b.json", parent)]);
    assert_eq!(project.spans()[1]["parent_span_id"], "fbefbefbefbefbef");
    assert_eq!(
        each(&project.build()["runs"], "id"),
        json!(["000102030405060708090a0b0c0d0e0f"])
    );
}

#[test]
fn a_long_trace_whose_id_comes_last_stays_one_run() {
    let spans: Vec<_> = (0..12_000)
        .map(|n| {
            span(
                &format!("s{n}"),
                if n == 0 { "" } else { "s0" },
                [n, n + 1],
                bash("ls", "ok"),
            )
        })
        .collect();
    let text = format!(r#"{{"spans":{},"trace_id":"late"}}"#, json!(spans));
    let summary = Project::with(&[("t.json", text)]).build();
    assert_eq!(
        (
            each(&summary["runs"], "id"),
            &summary["totals"]["tool_calls"]
        ),
        (json!(["late"]), &json!(12_000))
    );
}

#[test]
fn traces_of_one_conversation_link_to_each_other() {
    let project = Project::with(&[("t.jsonl", sample("formats/otlp/genai.jsonl"))]);
    project.build();
    assert_eq!(
        project
            .all_text("site")
            .matches("[\"Same session\"")
            .count(),
        2
    );
}
