//! The gates and the headline: neither says that all is well of what it could not see.

use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::*;

const GATES: [&str; 4] = [
    "--fail-on-regression",
    "--strict",
    "--max-cost 999",
    "--max-cost-increase 999",
];

fn gate(project: &Project, option: &str) -> Ran {
    project.run(&format!("{COMPARE} {option}"))
}

#[test]
fn gates_fail_after_the_site_is_written() {
    let project = compared(repeats("t", "p"), repeats("t", "ff"));
    let ran = gate(&project, "--fail-on-regression");
    assert_eq!(ran.code, 1);
    assert_eq!(
        ran.err,
        "gate failed: --fail-on-regression: 1 task regressed\n"
    );
    assert!(project.path("site/index.html").exists());

    assert_eq!(gate(&project, "--max-cost 0.29").code, 1);
    assert_eq!(gate(&project, "--max-cost 0.3").code, 0);
    assert_eq!(gate(&project, "--max-cost-increase 99").code, 1);
    assert_eq!(gate(&project, "--max-cost-increase 100%").code, 0);

    assert_eq!(gate(&project, "--strict").code, 0);
    project.write("traces/broken.json", "{\"trace_id\": ");
    assert_eq!(gate(&project, "--strict").code, 1);

    project.write("tracesite.toml", "");
    let ran = gate(&project, "--max-cost 999");
    assert_eq!(ran.code, 1);
    assert!(ran.err.contains("2 unpriced calls"), "{ran:?}");
}

/// A batch and its baseline, from each task's runs before and after.
fn tasks(runs: &[(&str, &str)]) -> Project {
    let mut baseline = String::new();
    let mut candidate = String::new();
    for (n, (before, after)) in runs.iter().enumerate() {
        baseline += &repeats(&format!("t{n}-"), before);
        candidate += &repeats(&format!("t{n}-"), after);
    }
    compared(baseline, candidate)
}

fn first_line(ran: &Ran) -> &str {
    ran.out.lines().next().unwrap()
}

#[test]
fn a_run_that_crashed_or_lost_its_verdict_did_not_pass() {
    let cases = [
        ("p", "c", 1),
        ("p", "u", 1),
        ("ppf", "ccc", 1),
        ("ffffff", "cccccc", 1),
        ("ppppp", "pcccc", 1),
        ("ppppp", "puuuu", 1),
        ("ppp", "ppc", 0),
        ("pc", "pc", 0),
        ("pu", "puuu", 0),
        ("f", "c", 0),
        ("", "f", 0),
    ];
    for (before, after, code) in cases {
        let project = tasks(&[("p", "p"), (before, after)]);
        let ran = gate(&project, "--fail-on-regression --allow-missing");
        assert_eq!(ran.code, code, "{before} to {after}: {ran:?}");
    }
}

#[test]
fn a_missing_task_fails_unless_that_is_allowed() {
    for before in ["p", "f"] {
        let project = tasks(&[("p", "p"), (before, "")]);
        let ran = gate(&project, "--fail-on-regression");
        assert_eq!(ran.code, 1);
        assert!(ran.err.contains("lacks 1 task of the baseline"), "{ran:?}");
        assert_eq!(
            gate(&project, "--fail-on-regression --allow-missing").code,
            0
        );
    }

    let never_judged = tasks(&[("p", "p"), ("u", "")]);
    assert_eq!(gate(&never_judged, "--fail-on-regression").code, 0);
}

#[test]
fn a_sure_fall_of_the_pass_rate_fails_though_no_task_regressed() {
    let ran = gate(&tasks(&[("ppp", "pff"); 20]), "--fail-on-regression");
    assert_eq!(ran.code, 1);
    assert_eq!(
        first_line(&ran),
        "The pass rate fell 67 points, which is more than chance. \
         No task regressed on its own, 20 are flaky. \
         Cost did not change."
    );
}

#[test]
fn the_first_line_names_crashed_missing_and_new_failing_tasks_everywhere() {
    let project = tasks(&[("p", "p"), ("ff", "cc"), ("p", ""), ("", "f")]);
    let line = "Crashed: 2 runs of 1 task (`t1-`). Missing: 1 task (`t2-`). \
                New and failing: 1 task (`t3-`). No other task regressed.";

    assert!(project.ok(COMPARE).starts_with(line));
    assert!(
        project
            .read("site/summary.md")
            .contains(&format!("\n**{line}**"))
    );
    let index = project.read("site/index.html");
    assert!(
        index
            .replace("<code>", "`")
            .replace("</code>", "`")
            .contains(line)
    );
}

#[test]
fn crashes_lead_and_count_in_the_pass_rate_without_a_baseline() {
    let project = tasks(&[("p", "p"), ("p", "c"), ("p", "c"), ("p", "c"), ("p", "c")]);
    let ran = project.run("build");
    assert_eq!(
        first_line(&ran),
        "Crashed: 4 tasks (`t1-`, `t2-`, `t3-` and 1 more)."
    );
    assert!(project.read("site/summary.md").contains("| 1 of 5 |"));
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn first_half(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let bytes = bytes.as_ref();
    bytes[..bytes.len() / 2].to_vec()
}

#[test]
fn a_file_that_was_not_read_in_full_fails_every_gate_and_marks_the_totals() {
    let whole = repeats("x", &"p".repeat(21));
    let one = repeats("y", "p");
    let damaged = [
        ("cut.jsonl", first_half(&whole)),
        ("cut.gz", first_half(gzip(&whole))),
        ("cut.jsonl.zst", first_half(zstd(&one))),
        ("list.json", format!("[{one},").into()),
        ("line.jsonl", format!("{one}{{\"trace_id\n{whole}").into()),
        ("zeros.jsonl.gz", vec![0; 999]),
        ("zeros.pb", vec![0; 999]),
        ("zeros.gz", vec![0; 999]),
        ("empty.eval", Vec::new()),
        ("page.json", b"<html>403 Forbidden</html>".into()),
    ];
    for (name, bytes) in damaged {
        let project = tasks(&[("p", "p")]);
        project.write(&format!("traces/{name}"), bytes);
        for option in GATES {
            let ran = gate(&project, option);
            assert_eq!(ran.code, 1, "{name} {option}: {ran:?}");
            assert!(first_line(&ran).starts_with(&format!("Not read in full: 1 file (`{name}`).")));
        }

        // The site remembers it.
        for command in ["show --json", "show site --json"] {
            assert_eq!(project.json(command)["totals"]["lost_records"], 1, "{name}");
        }
        assert!(project.read("site/summary.md").contains("| ≥ $"), "{name}");
    }
}

#[test]
fn a_damaged_baseline_fails_the_gates_too_but_leaves_the_batchs_totals_exact() {
    let project = tasks(&[("p", "p")]);
    project.write("baseline/cut.jsonl", first_half(repeats("x", "ppp")));

    assert_eq!(gate(&project, "--max-cost-increase 999").code, 1);
    let summary = project.summary(COMPARE);
    assert_eq!(summary["totals"]["lost_records"], 0);
    assert_eq!(summary["comparison"]["baseline_totals"]["lost_records"], 1);
}

fn calls(task: &str, calls: &[Value]) -> String {
    steps(task, judged(task, true), calls)
}

#[test]
fn an_unknown_cost_is_no_saving() {
    let unpriced = merged(chat(100, 10), json!({"gen_ai.request.model": "new"}));
    let unmetered = json!({"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"});
    let cases = [
        (vec![unpriced.clone(); 2], "2 unpriced calls"),
        (vec![unpriced], "1 unpriced call"),
        (vec![unmetered; 2], "2 calls not fully logged"),
        (vec![chat(0, 0); 2], "2 calls not fully logged"),
        (vec![], "1 run with no usage"),
    ];
    for (instead, named) in cases {
        let same = calls("same", &[chat(100, 10)]);
        let baseline = calls("t", &[chat(100, 10), chat(100, 10)]) + &same;
        let project = compared(baseline, calls("t", &instead) + &same);

        let summary = project.summary(COMPARE);
        let comparison = &summary["comparison"];
        assert_eq!(
            each(&comparison["cost_drivers"], "usd"),
            json!(vec![0.0; 6])
        );
        assert_eq!(comparison["uncompared_usd"], -0.3);
        let sentence = format!(
            "No task regressed. Cost, as far as it is known, did not change. \
             Not compared: {named} in the batch."
        );
        assert_eq!(summary["headline"], sentence);
        assert_eq!(gate(&project, "--max-cost-increase 999").code, 1);
    }
}

#[test]
fn runs_that_may_be_in_a_cut_file_are_no_saving() {
    let project = compared(
        repeats("t", "ppp"),
        repeats("t", "p") + "{\"trace_id\": \"t",
    );
    let drivers = &project.summary(COMPARE)["comparison"]["cost_drivers"];
    assert_eq!(each(drivers, "usd"), json!(vec![0.0; 6]));
}

#[test]
fn a_difference_to_a_lower_bound_is_a_bound_too() {
    let unpriced = merged(chat(100, 10), json!({"gen_ai.request.model": "new"}));
    let exact = calls("t", &[chat(200, 10)]);
    let lower_bound = calls("t", &[chat(100, 10), unpriced]);

    for (baseline, candidate, change) in [
        (&exact, &lower_bound, "≥ −$0.1000"),
        (&lower_bound, &exact, "≤ +$0.1000"),
    ] {
        let project = compared(baseline.clone(), candidate.clone());
        let diff = project.summary(COMPARE)["comparison"]["tasks"][0]["diff"].clone();

        assert!(
            project
                .read(&format!("site/{}", diff.as_str().unwrap()))
                .contains(change)
        );
        // Under the drivers, and in the table of tasks.
        let index = decoded("index.html", project.read("site/index.html").as_bytes());
        assert_eq!(index.matches(change).count(), 2);
    }
}

#[test]
fn steps_without_usage_leave_the_cost_known_if_the_trials_total_agrees_with_the_others() {
    let metrics = json!({"prompt_tokens": 100, "completion_tokens": 10});
    let steps = json!([
        {"step_id": 1, "source": "agent", "message": "Let me look.", "metrics": metrics},
        {"step_id": 2, "source": "agent", "tool_calls": [{"function_name": "ls"}]},
    ]);
    let trajectory =
        json!({"schema_version": "ATIF-v1.2", "agent": {"model_name": "m"}, "steps": steps});

    for (input, code) in [(100, 0), (900, 1)] {
        let totals = json!({"n_input_tokens": input, "n_output_tokens": 10});
        let result = json!({"trial_name": "a", "task_name": "t", "agent_result": totals});
        let project = Project::with(&[
            ("a/result.json", result.to_string()),
            ("a/agent/trajectory.json", trajectory.to_string()),
        ]);
        project.write("tracesite.toml", PRICES);
        assert_eq!(project.run("build --max-cost 9").code, code);
    }
}

#[test]
fn files_that_were_never_logs_fail_no_gate() {
    let result = json!({"trial_name": "a", "task_name": "t"});
    let project = Project::with(&[
        ("a/result.json", result.to_string()),
        ("a/artifacts/out.json", "{\"half\": ".into()),
        ("a/verifier/report.json", "done".into()),
        ("tsconfig.json", "{\n  // strict\n}".into()),
        ("results.json", json!({"accuracy": 0.9}).to_string()),
    ]);
    assert_eq!(
        project.summary("build --strict")["totals"]["lost_records"],
        0
    );
}
