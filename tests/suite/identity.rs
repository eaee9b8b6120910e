//! Things that differ stay apart, even when redaction or a careless relay makes them look alike.

use serde_json::{Value, json};
use tracesite::hash::hash;

use crate::support::*;

fn hiding(pattern: &str) -> String {
    format!("[redact]\npatterns = ['{pattern}']")
}

/// Four tasks on each side, whose every id is made of digits or hex digits.
fn numbered_batches() -> Project {
    let project = Project::new();
    for (side, folder) in ["traces", "baseline"].into_iter().enumerate() {
        for order in 700_000_000..700_000_004_u64 {
            let [root, call, lookup] = [1, 2, 3].map(|span| format!("{:016x}", order * 10 + span));
            let response = json!({"gen_ai.response.id": format!("resp_{side}{order:031x}")});
            let spans = [
                span(&root, "", [0, 9], judged(&format!("order-{order}"), true)),
                span(&call, &root, [1, 2], merged(chat(10, 1), response)),
                span(&lookup, &root, [2, 3], bash("ls", "a")),
            ];
            let id = format!("{side}{order:031x}");
            project.write(&format!("{folder}/{order}.json"), trace(&id, &spans));
        }
    }
    project
}

#[test]
fn a_pattern_that_matches_ids_changes_no_count_and_no_page_name() {
    let project = numbered_batches();
    let plain = project.summary("build --baseline baseline");
    for (pattern, hidden) in [
        ("[0-9a-f]{32}", "00000000000000000000000029b92700"),
        (r"\b[0-9a-f]{16}\b", "00000001a13b8601"),
        (r"\b[0-9]{9}\b", "700000000"),
    ] {
        assert!(project.all_text("site").contains(hidden));
        project.write("tracesite.toml", hiding(pattern));
        let summary = project.summary("build --baseline baseline");
        assert_eq!(summary["totals"], plain["totals"]);
        assert_eq!(each(&summary["runs"], "page"), each(&plain["runs"], "page"));
        assert_eq!(
            each(&summary["runs"], "warnings"),
            each(&plain["runs"], "warnings")
        );
        let changes = each(&summary["comparison"]["tasks"], "change");
        assert_eq!(changes, json!(vec!["still_passing"; 4]));
        assert!(!project.all_text("site").contains(hidden), "{pattern}");

        project.write("tracesite.toml", "");
        project.ok("build --baseline baseline");
    }
}

#[test]
fn a_site_that_hid_its_ids_still_matches_traces_that_show_them() {
    let project = numbered_batches();
    project.write("hide.toml", hiding("[0-9a-f]{9,}"));
    project.ok("build baseline -o old --config hide.toml");
    let summary = project.summary("build --baseline old");
    let changes = each(&summary["comparison"]["tasks"], "change");
    assert_eq!(changes, json!(vec!["still_passing"; 4]));

    let joined = project.summary("build baseline old");
    assert_has(
        &joined["totals"],
        json!({"model_calls": 4, "tool_calls": 4}),
    );
    assert_eq!(joined["runs"].as_array().unwrap().len(), 4);
}

#[test]
fn long_ids_that_start_alike_stay_apart() {
    let run = |end: &str| {
        steps(
            &format!("{}{end}", "x".repeat(300)),
            json!({}),
            &[chat(1, 1)],
        )
    };
    let project = Project::with(&[("t.jsonl", run("a") + &run("b"))]);
    assert_eq!(project.build()["runs"].as_array().unwrap().len(), 2);
}

#[test]
fn results_find_runs_whose_ids_and_files_are_hidden() {
    let project = Project::with(&[
        ("111111111.json", steps("a", json!({}), &[chat(1, 1)])),
        ("222222222.json", steps("b", json!({}), &[chat(1, 1)])),
        ("c.json", steps("333333333", json!({}), &[chat(1, 1)])),
    ]);
    let results = "run,passed\n222222222,fail\nlogs/111111111.json,pass\n333333333,fail";
    project.write("traces/results.csv", results);
    project.write("tracesite.toml", hiding(r"\d{9}"));
    assert_eq!(
        each(&project.build()["runs"], "passed"),
        json!([true, false, false])
    );
}

#[test]
fn calls_that_differ_only_in_what_is_hidden_are_no_loop() {
    let calls: Vec<Value> = (0..5)
        .map(|order| bash(&format!("track 70000000{order}"), "shipped"))
        .collect();
    let project = Project::with(&[("t.json", steps("t", json!({}), &calls))]);
    project.write("tracesite.toml", hiding(r"\d{9}"));
    assert_eq!(project.build()["runs"][0]["findings"], json!([]));
}

/// A Claude Code session behind a relay that calls every response `relay` and every tool call
/// `call_0`. It runs `steps` commands, from the second `start` on.
fn relayed(session: &str, start: u64, steps: u64) -> Vec<Value> {
    let mut messages = vec![("user", json!({"content": "Shelve the returns"}))];
    for step in 1..=steps {
        let command = json!({"command": format!("shelve {step}")});
        let call = json!({"type": "tool_use", "id": "call_0", "name": "Bash", "input": command});
        let usage = json!({"input_tokens": 1000 * step, "output_tokens": 10});
        let result = json!({"type": "tool_result", "tool_use_id": "call_0", "content": "done"});
        messages.push((
            "assistant",
            json!({"id": "relay", "content": [call], "usage": usage}),
        ));
        messages.push(("user", json!({"content": [result]})));
    }
    let mut lines = Vec::new();
    for (second, (kind, message)) in (start..).zip(messages) {
        lines.push(json!({
            "type": kind,
            "uuid": format!("line-{second}"),
            "sessionId": session,
            "timestamp": iso(second * 1000),
            "message": message,
        }));
    }
    lines
}

#[test]
fn a_relay_that_reuses_ids_loses_no_call() {
    let project = Project::with(&[
        ("a.jsonl", lines(&relayed("a", 0, 3))),
        ("b.jsonl", lines(&relayed("b", 100, 3))),
    ]);
    let totals = each(&project.build()["runs"], "totals");
    assert_eq!(each(&totals, "input_tokens"), json!([6000, 6000]));
    assert_eq!(each(&totals, "model_calls"), json!([3, 3]));
    assert_eq!(each(&totals, "tool_calls"), json!([3, 3]));
    assert!(
        project
            .spans()
            .iter()
            .all(|span| span["unfinished"] == false)
    );
}

#[test]
fn what_a_fork_or_a_replay_copied_behind_a_relay_still_counts_once() {
    let original = relayed("original", 0, 2);
    let replayed = [&original[..], &original[1..3]].concat();
    let project = Project::with(&[
        ("a.jsonl", lines(&replayed)),
        ("b.jsonl", lines(&relayed("fork", 0, 3))),
    ]);
    let totals = each(&project.build()["runs"], "totals");
    assert_eq!(each(&totals, "input_tokens"), json!([3000, 3000]));
    assert_eq!(each(&totals, "tool_calls"), json!([2, 1]));
}

#[test]
fn a_relay_that_learns_the_input_late_still_made_one_call() {
    let mut session = relayed("s", 0, 1);
    let opening = json!({"message": {"content": "On it.", "usage": {"input_tokens": 0}}});
    session.insert(1, merged(session[1].clone(), opening));
    assert_eq!(counted(&[("s.jsonl", lines(&session))]), [1000, 10, 1, 0]);
}

/// The changes of the tasks that these prompts and verdicts make, in the baseline and the batch.
fn changes(baseline: &[(String, bool)], batch: &[(String, bool)]) -> Value {
    let project = Project::new();
    for (folder, runs) in [("baseline", baseline), ("traces", batch)] {
        for (number, (prompt, passed)) in runs.iter().enumerate() {
            let messages = json!([{"role": "user", "content": prompt}]).to_string();
            let call = merged(chat(1, 1), json!({"gen_ai.input.messages": messages}));
            let run = steps(
                &format!("{folder}{number}"),
                json!({"eval.passed": passed}),
                &[call],
            );
            project.write(&format!("{folder}/{number}.json"), run);
        }
    }
    project.write("tracesite.toml", hiding(r"#\d+"));
    let summary = project.summary("build --baseline baseline");
    each(&summary["comparison"]["tasks"], "change")
}

fn refund(order: u32, passed: bool) -> (String, bool) {
    (
        format!("Refund {order:08x}-1111-4111-8111-111111111111"),
        passed,
    )
}

#[test]
fn prompts_that_differ_only_by_a_uuid_are_tasks_of_their_own_if_both_batches_have_them() {
    let baseline = [refund(1, true), refund(2, true)];
    let batch = [refund(1, true), refund(2, false)];
    assert_eq!(
        changes(&baseline, &batch),
        json!(["regressed", "still_passing"])
    );
}

#[test]
fn a_prompt_with_a_new_uuid_in_every_run_is_one_task() {
    let baseline = [refund(1, true), refund(2, true)];
    let batch = [refund(3, false), refund(4, false)];
    assert_eq!(changes(&baseline, &batch), json!(["regressed"]));
}

#[test]
fn prompts_that_differ_only_in_what_a_pattern_hides_are_tasks_of_their_own() {
    let renew = |card: u32, passed: bool| (format!("Renew card #{card}"), passed);
    let baseline = [renew(1, true), renew(2, true)];
    let batch = [renew(1, true), renew(2, false)];
    assert_eq!(
        changes(&baseline, &batch),
        json!(["regressed", "still_passing"])
    );
}

/// People have links to these, from tracesite 0.1.0 on.
#[test]
fn run_pages_keep_their_names() {
    let project = Project::new();
    project.copy_samples("formats", "traces");
    project.copy_samples("baseline", "baseline");
    project.copy_samples("candidate", "traces");
    let summary = project.summary("build --baseline baseline");
    let runs = summary["runs"].as_array().unwrap();
    for (file, page) in [
        ("codex/app-server.jsonl", "94cb7d0f3ca9e83a"),
        ("codex/exec.jsonl", "15e1e4c0311eaa8b"),
        (
            "harbor/reminder-mail__k3Vq8Zt/result.json",
            "3f214f03e00e7446",
        ),
        ("jaeger/trace.json", "07fd1b2117fb2f39"),
        ("late-fees.json", "808c7b003639e461"),
        ("otlp/genai.pb", "3f0d5de7e47c7bf5"),
    ] {
        let run = runs.iter().find(|run| run["files"][0] == file).unwrap();
        assert_eq!(run["page"], format!("runs/{page}.html"), "{file}");
    }
    for page in ["runs/0fcbbfaf5fc85f2f.html", "diffs/2a9d0ef7e8687e8e.html"] {
        assert!(project.path("site").join(page).exists(), "{page}");
    }
}

/// The values are those of the steps in `docs/archive.md`, taken with another XXH3.
#[test]
fn the_published_hash_is_as_specified() {
    assert_eq!(hash("id"), 0x6ee8_a0e4_756d_8d80);
    assert_eq!(hash((7_u32, Some(9_u64), false)), 0x5d4c_10fc_535f_3dc0);
    assert_eq!(hash(vec![1_u64, 2]), 0x180c_e9a1_c3fb_7b39);
    assert_eq!(hash(vec!["a"]), 0xb1e6_10f5_4ce8_655d);
}
