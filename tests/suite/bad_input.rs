//! Broken, odd and oversized input: keep what is readable, name the rest, and never panic or hang.

use serde_json::{Value, json};

use crate::support::*;

fn good(id: &str) -> String {
    steps(id, json!({}), &[chat(100, 10)])
}

/// A project with this file beside a good one.
fn beside_a_good_one(name: &str, content: impl AsRef<[u8]>) -> Project {
    let project = Project::with_file(name, content);
    project.write("traces/good.json", good("good"));
    project
}

#[test]
fn a_bad_line_is_named_on_stderr_and_in_the_index_and_loses_only_itself() {
    let cut_short = &good("b")[..40];
    let text = format!("{}{cut_short}\n{}oops\n{}", good("a"), good("c"), good("d"));
    let project = beside_a_good_one("t.jsonl", text);
    let summary = project.build();
    assert_eq!(each(&summary["runs"], "id"), json!(["good", "a", "c", "d"]));

    let message = summary["problems"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("line 2: invalid JSON: "), "{message}");
    assert!(message.ends_with("(and 1 more bad record)"), "{message}");

    let stderr = project.run("build").err;
    assert_eq!(stderr, format!("problem: t.jsonl: {message}\n"));
    let index = project.read("site/index.html");
    assert!(index.contains("<code>t.jsonl</code> line 2"));
}

#[test]
fn a_document_cut_short_keeps_its_whole_spans() {
    let text = sample("formats/flat/success.json");
    let (end_of_line_4, _) = text.match_indices('\n').nth(3).unwrap();
    let summary = beside_a_good_one("t.json", &text[..end_of_line_4 + 50]).build();

    let problem = json!({
        "file": "t.json",
        "message": "line 5: the file is cut off in the middle of a record",
    });
    assert_eq!(summary["problems"], json!([problem]));
    let totals = &summary["runs"][1]["totals"];
    assert_has(totals, json!({"model_calls": 1, "tool_calls": 1}));
}

#[test]
fn every_sample_survives_being_cut_anywhere() {
    let project = Project::new();
    for (name, bytes) in format_samples() {
        for eighths in 1..8 {
            let start = &bytes[..bytes.len() * eighths / 8];
            project.write(&format!("traces/{eighths}/{name}"), start);
        }
    }

    let summary = project.build();
    assert!(summary["totals"]["model_calls"].as_u64() > Some(60));
    let damaged_files = each(&summary["problems"], "file").to_string();
    assert!(damaged_files.contains("4/otlp/genai.pb"));
}

#[test]
fn invalid_utf8_and_lone_surrogates_keep_the_record_and_its_usage() {
    // The punctuation stands in for what a Rust string cannot hold.
    let noted = merged(chat(100, 10), json!({"note": "high! low# pair%"}));
    let mut bytes = steps("t", json!({}), &[reply("a?b"), noted])
        .replace('!', r"\ud83d")
        .replace('#', r"\uDE00")
        .replace('%', r"\ud83d\ude00\\ud83d")
        .into_bytes();
    let question_mark = bytes.iter().position(|&byte| byte == b'?').unwrap();
    bytes[question_mark] = 0xff;

    let project = beside_a_good_one("t.json", bytes);
    let expected = json!({
        "totals": {"input_tokens": 300},
        "problems": [],
        "cautions": [{"file": "t.json", "message": "has bytes that are not UTF-8, shown as �"}],
    });
    assert_has(&project.build(), expected);
    let site = project.all_text("site");
    assert!(site.contains(r"high� low� pair😀\ud83d"));
}

#[test]
fn absurd_numbers_and_times_are_unknown() {
    let mut calls = Vec::new();
    for count in [json!(u64::MAX), json!(-5), json!(1e300), json!("many")] {
        let usage = json!({
            "gen_ai.usage.input_tokens": count,
            "gen_ai.usage.output_tokens": count,
        });
        calls.push(merged(chat(0, 0), usage));
    }
    let timeless = json!({
        "span_id": "x",
        "start_time_unix_nano": u64::MAX,
        "end_time_unix_nano": -1,
        "attributes": {"llm.cost.total": 1e308},
    });
    let text = steps("t", json!({}), &calls) + &trace("u", &[timeless]);

    let summary = beside_a_good_one("t.jsonl", text).build();
    let expected = json!({"input_tokens": 100, "calls_without_usage": 4});
    assert_has(&summary["totals"], expected);
    assert_eq!(summary["runs"][2]["active_ms"], Value::Null);
}

#[test]
fn empty_files_and_files_that_are_no_trace_are_skipped() {
    let project = Project::with_file("good.json", good("t"));
    project.write("traces/a.json", " \n");
    project.write("traces/b.json", "{\"name\": \"package\"}");
    project.write("traces/c.png", "\u{89}PNG\0\0");
    project.write("traces/d.txt", "[INFO] hello\n{ not json");

    let summary = project.build();
    let reasons = json!(["empty", "not a trace", "not a trace", "not a trace"]);
    assert_eq!(each(&summary["skipped"], "message"), reasons);
    assert_eq!(summary["problems"], json!([]));
}

#[cfg(unix)]
fn set_mode(project: &Project, name: &str, mode: u32) {
    use std::os::unix::fs::PermissionsExt;

    let permissions = std::fs::Permissions::from_mode(mode);
    std::fs::set_permissions(project.path(name), permissions).unwrap();
}

/// Nothing is unreadable to root, so root builds as `nobody`.
#[cfg(unix)]
fn build_unprivileged(project: &Project) -> Ran {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    const ROOT: u32 = 0;
    const NOBODY: u32 = 65534;

    // Another user may not be able to reach the binary where it is.
    set_mode(project, "", 0o777);
    assert_succeeds(project.program("cp").args([BINARY, "tracesite"]));

    let mut command = project.program(project.path("tracesite"));
    if project.path("").metadata().unwrap().uid() == ROOT {
        command.uid(NOBODY);
    }
    ran(command.arg("build"))
}

#[cfg(unix)]
#[test]
fn pipes_link_loops_and_unreadable_folders_are_named_and_passed() {
    use std::os::unix::fs::symlink;

    let project = Project::with(&[("good.json", good("t")), ("locked/t.json", good("u"))]);
    assert_succeeds(project.program("mkfifo").arg("traces/pipe.json"));
    symlink(project.path("traces"), project.path("traces/loop")).unwrap();
    symlink("self", project.path("traces/self")).unwrap();

    set_mode(&project, "traces/locked", 0o000);
    let ran = build_unprivileged(&project);
    set_mode(&project, "traces/locked", 0o700);
    assert_eq!(
        ran.err,
        "problem: locked: Permission denied (os error 13)\n"
    );
    assert_eq!(ran.code, 0);

    let summary: Value = serde_json::from_str(&project.read("site/summary.json")).unwrap();
    let skipped = each(&summary["skipped"], "file");
    assert_eq!(skipped, json!(["loop", "pipe.json", "self"]));
}

/// 20 GB of one byte as a zstd frame of run-length blocks.
fn bomb(byte: u8) -> Vec<u8> {
    const FRAME_HEADER: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38];
    const RUN_LENGTH: u8 = 2;
    const BLOCKS: u32 = 152_588;

    let mut frame = FRAME_HEADER.to_vec();
    for number in 1..=BLOCKS {
        let is_last = number == BLOCKS;
        frame.extend([RUN_LENGTH | u8::from(is_last), 0, 0x10, byte]);
    }
    frame
}

#[cfg(target_os = "linux")]
#[test]
fn decompression_bombs_are_refused_within_a_gigabyte_of_memory() {
    let open_string = r#"{"trace_id":"x","spans":[{"name":""#;
    let bombs = [
        (bomb(0), "256 MiB"),
        ([zstd(open_string), bomb(b'a')].concat(), "256 MiB"),
        ([zstd(good("u")), bomb(b'\n')].concat(), "1 GiB"),
    ];

    let project = Project::with_file("good.json", good("t"));
    for (content, limit) in bombs {
        project.write("traces/bomb.json.zst", content);
        let ran = ran(project
            .program("sh")
            .args(["-c", "ulimit -v 1000000; exec \"$0\" build", BINARY])
            .env("RAYON_NUM_THREADS", "2"));
        assert_eq!(ran.code, 0, "{ran:?}");
        assert!(ran.err.starts_with("problem: bomb.json.zst: "), "{ran:?}");
        assert!(ran.err.contains(limit), "{ran:?}");
    }
}

#[test]
fn nesting_past_the_limits_is_refused() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let record = format!(r#"{{"type":"user","sessionId":"s","message":{{"content":{deep}}}}}"#);
    let summary = beside_a_good_one("t.jsonl", record).build();
    assert_eq!(
        summary["problems"][0]["message"],
        "line 1: invalid JSON: recursion limit exceeded"
    );

    let mut packed = good("t").into_bytes();
    for _ in 0..9 {
        packed = zstd(packed);
    }
    let summary = beside_a_good_one("t.zst", packed).build();
    assert_eq!(
        summary["problems"][0]["message"],
        "is packed more than the limit of 4 layers deep"
    );
}

#[test]
fn a_chain_of_a_million_spans_builds() {
    let mut text = String::from(r#"{"trace_id":"t","spans":[{"span_id":"s0"}"#);
    for n in 1..1_000_000 {
        let parent = n - 1;
        text += &format!(r#",{{"span_id":"s{n}","parent_span_id":"s{parent}","#);
        text += &format!(r#""start_time_unix_nano":{n},"end_time_unix_nano":3000000}}"#);
    }
    text += "]}";

    let project = Project::with_file("t.json", text);
    let summary = project.build();
    let path = summary["runs"][0]["page"].as_str().unwrap();
    let page = project.read(&format!("site/{path}"));
    assert!(page.contains("1,000,000 deep"));
}
