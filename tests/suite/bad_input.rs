//! Broken, odd and oversized input: keep what is readable, name the rest, and never panic or hang.

use serde_json::{Value, json};

use crate::support::*;

fn good(id: &str) -> String {
    steps(id, json!({}), &[chat(100, 10)])
}

/// Builds a file beside a good one.
fn beside_a_good_one(name: &str, content: impl AsRef<[u8]>) -> (Value, Project) {
    let project = Project::with(&[("good.json", good("good"))]);
    project.write(&format!("traces/{name}"), content);
    (project.build(), project)
}

#[test]
fn a_bad_line_is_named_on_stderr_and_in_the_index_and_loses_only_itself() {
    let (summary, project) = beside_a_good_one(
        "t.jsonl",
        format!(
            "{}{}\n{}oops\n{}",
            good("a"),
            &good("b")[..40],
            good("c"),
            good("d")
        ),
    );
    assert_eq!(each(&summary["runs"], "id"), json!(["good", "a", "c", "d"]));
    let message = summary["problems"][0]["message"].as_str().unwrap();
    assert!(
        message.starts_with("line 2: invalid JSON: ")
            && message.ends_with("(and 1 more bad record)"),
        "{message}"
    );
    assert_eq!(
        project.run("build").err,
        format!("problem: t.jsonl: {message}\n")
    );
    assert!(
        project
            .read("site/index.html")
            .contains("<code>t.jsonl</code> line 2")
    );
}

#[test]
fn a_document_cut_short_keeps_its_whole_spans() {
    let text = sample("formats/flat/success.json");
    let (summary, _) = beside_a_good_one(
        "t.json",
        &text[..text.match_indices('\n').nth(3).unwrap().0 + 50],
    );
    assert_eq!(
        summary["problems"],
        json!([{"file": "t.json", "message": "line 5: the file is cut off in the middle of a record"}])
    );
    assert_has(
        &summary["runs"][1]["totals"],
        json!({"model_calls": 1, "tool_calls": 1}),
    );
}

#[test]
fn every_sample_survives_being_cut_anywhere() {
    let project = Project::new();
    for (name, bytes) in files(format!("{SAMPLES}/formats").as_ref()) {
        (1..8).for_each(|eighth| {
            project.write(
                &format!("traces/{eighth}/{name}"),
                &bytes[..bytes.len() * eighth / 8],
            )
        });
    }
    let summary = project.build();
    assert!(
        summary["totals"]["model_calls"].as_u64() > Some(60)
            && each(&summary["problems"], "file")
                .to_string()
                .contains("4/otlp/genai.pb")
    );
}

#[test]
fn invalid_utf8_and_lone_surrogates_keep_the_record_and_its_usage() {
    let text = steps(
        "t",
        json!({}),
        &[
            reply("a?b"),
            merged(chat(100, 10), json!({"note": "high! low# pair%"})),
        ],
    );
    let text = text
        .replace('!', r"\ud83d")
        .replace('#', r"\uDE00")
        .replace('%', r"\ud83d\ude00\\ud83d");
    let (summary, project) = beside_a_good_one(
        "t.json",
        text.bytes()
            .map(|byte| if byte == b'?' { 0xff } else { byte })
            .collect::<Vec<_>>(),
    );
    assert_has(
        &summary,
        json!({"totals": {"input_tokens": 300}, "problems": [], "cautions": [{"file": "t.json", "message": "has bytes that are not UTF-8, shown as �"}]}),
    );
    assert!(
        project
            .all_text("site")
            .contains(r"high� low� pair😀\ud83d")
    );
}

#[test]
fn absurd_numbers_and_times_are_unknown() {
    let tokens = [json!(u64::MAX), json!(-5), json!(1e300), json!("many")].map(|count| {
        merged(
            chat(0, 0),
            json!({"gen_ai.usage.input_tokens": count, "gen_ai.usage.output_tokens": count}),
        )
    });
    let times = json!({"span_id": "x", "start_time_unix_nano": u64::MAX, "end_time_unix_nano": -1, "attributes": {"llm.cost.total": 1e308}});
    let (summary, _) = beside_a_good_one(
        "t.jsonl",
        steps("t", json!({}), &tokens) + &trace("u", &[times]),
    );
    assert_has(
        &summary["totals"],
        json!({"input_tokens": 100, "calls_without_usage": 4}),
    );
    assert_eq!(summary["runs"][2]["active_ms"], Value::Null);
}

#[test]
fn empty_files_and_files_that_are_no_trace_are_skipped() {
    let files = [
        ("a.json", " \n"),
        ("b.json", "{\"name\": \"package\"}"),
        ("c.png", "\u{89}PNG\0\0"),
        ("d.txt", "[INFO] hello\n{ not json"),
        ("good.json", &good("t")),
    ];
    let summary = Project::with(&files.map(|(name, text)| (name, text.to_owned()))).build();
    assert_eq!(
        (each(&summary["skipped"], "message"), &summary["problems"]),
        (
            json!(["empty", "not a trace", "not a trace", "not a trace"]),
            &json!([])
        )
    );
}

#[cfg(unix)]
#[test]
fn pipes_link_loops_and_unreadable_folders_are_named_and_passed() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    let project = Project::with(&[("good.json", good("t")), ("locked/t.json", good("u"))]);
    assert!(
        project
            .program("mkfifo")
            .arg("traces/pipe.json")
            .status()
            .unwrap()
            .success()
    );
    symlink(project.path("traces"), project.path("traces/loop"))
        .and_then(|()| symlink("self", project.path("traces/self")))
        .unwrap();
    let set_mode = |name, mode| {
        std::fs::set_permissions(project.path(name), std::fs::Permissions::from_mode(mode)).unwrap()
    };
    set_mode("", 0o777);
    set_mode("traces/locked", 0o000);
    // Nothing is unreadable to root, and another user may not be able to reach the binary where it is.
    assert!(
        project
            .program("cp")
            .args([BINARY, "tracesite"])
            .status()
            .unwrap()
            .success()
    );
    let mut build = project.program(project.path("tracesite"));
    if project.path("").metadata().unwrap().uid() == 0 {
        build.uid(65534);
    }
    let ran = ran(build.arg("build"));
    set_mode("traces/locked", 0o700);
    assert_eq!(
        (ran.code, &*ran.err),
        (0, "problem: locked: Permission denied (os error 13)\n")
    );
    let summary: Value = serde_json::from_str(&project.read("site/summary.json")).unwrap();
    assert_eq!(
        each(&summary["skipped"], "file"),
        json!(["loop", "pipe.json", "self"])
    );
}

/// 20 GB of one byte as a zstd frame of run-length blocks.
fn bomb(byte: u8) -> Vec<u8> {
    let block = |is_last: bool| [2 | u8::from(is_last), 0, 0x10, byte];
    [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38]
        .into_iter()
        .chain((1..=152_588).flat_map(|number| block(number == 152_588)))
        .collect()
}

#[cfg(target_os = "linux")]
#[test]
fn decompression_bombs_are_refused_within_a_gigabyte_of_memory() {
    let project = Project::with(&[("good.json", good("t"))]);
    let after =
        |start: &str, byte| [zstd::encode_all(start.as_bytes(), 1).unwrap(), bomb(byte)].concat();
    for (content, limit) in [
        (bomb(0), "256 MiB"),
        (
            after(r#"{"trace_id":"x","spans":[{"name":""#, b'a'),
            "256 MiB",
        ),
        (after(&good("u"), b'\n'), "1 GiB"),
    ] {
        project.write("traces/bomb.json.zst", content);
        let ran = ran(project
            .program("sh")
            .args(["-c", "ulimit -v 1000000; exec \"$0\" build", BINARY])
            .env("RAYON_NUM_THREADS", "2"));
        assert!(
            ran.code == 0
                && ran.err.starts_with("problem: bomb.json.zst: ")
                && ran.err.contains(limit),
            "{ran:?}"
        );
    }
}

#[test]
fn nesting_past_the_limits_is_refused() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let (summary, _) = beside_a_good_one(
        "t.jsonl",
        format!(r#"{{"type":"user","sessionId":"s","message":{{"content":{deep}}}}}"#),
    );
    assert_eq!(
        summary["problems"][0]["message"],
        "line 1: invalid JSON: recursion limit exceeded"
    );
    let (summary, _) = beside_a_good_one(
        "t.zst",
        (0..9).fold(good("t").into_bytes(), |inner, _| {
            zstd::encode_all(&*inner, 1).unwrap()
        }),
    );
    assert_eq!(
        summary["problems"][0]["message"],
        "is packed more than the limit of 4 layers deep"
    );
}

#[test]
fn a_chain_of_a_million_spans_builds() {
    let link = |n: u32| {
        format!(
            r#"{{"span_id":"s{n}","parent_span_id":"s{}","start_time_unix_nano":{n},"end_time_unix_nano":3000000}}"#,
            n - 1
        )
    };
    let project = Project::with(&[(
        "t.json",
        format!(
            r#"{{"trace_id":"t","spans":[{{"span_id":"s0"}},{}]}}"#,
            (1..1_000_000).map(link).collect::<Vec<_>>().join(",")
        ),
    )]);
    let page = project.build()["runs"][0]["page"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        project
            .read(&format!("site/{page}"))
            .contains("1,000,000 deep")
    );
}
