//! What is said of how a run ended, from what judged it.

use serde_json::{Value, json};

use crate::support::*;

const PYTEST: &str = "\
\u{1b}[1m=========== FAILURES ===========\u{1b}[0m
______ TestReport.test_rows[a - b] ______
E       KeyError: 'rows'

During handling of the above exception, another exception occurred:

>       import pandas
E       ModuleNotFoundError: No module named 'pandas'
------ Captured stdout call ------
E   this is only printed
=========== short test summary info ===========
PASSED ../tests/test_out.py::test_exists
FAILED ../tests/test_out.py::TestReport::test_rows[a - b] - ModuleNotFo...
=========== 1 failed, 1 passed in 0.1s ===========
";

const NO_UV: &str = "\
curl: (28) Failed to connect to example.org port 443 after 9 ms
/tests/test.sh: line 9: uvx: command not found
";

pub fn result(name: &str, more: Value) -> String {
    let phase = json!({"started_at": iso(0), "finished_at": iso(9)});
    let result = json!({
        "task_name": name,
        "trial_name": name,
        "agent_execution": phase,
        "verifier": phase,
        "verifier_result": {"rewards": {"reward": 0}},
    });
    merged(result, more).to_string()
}

/// Its id, its tool, its arguments and its result.
pub type Call<'c> = (&'c str, &'c str, Value, &'c str);

/// A step for each call, and then a reply.
pub fn trajectory(calls: &[Call], reply: Option<&str>) -> String {
    let mut steps = vec![json!({"source": "user", "message": "go"})];
    for (id, name, arguments, result) in calls {
        let call = json!({"tool_call_id": id, "function_name": name, "arguments": arguments});
        let observation = json!({"results": [{"content": result}]});
        steps.push(json!({"source": "agent", "tool_calls": [call], "observation": observation}));
    }
    if let Some(reply) = reply {
        steps.push(json!({"source": "agent", "message": reply}));
    }
    json!({"schema_version": "ATIF-v1.6", "steps": steps}).to_string()
}

fn add_trial(project: &Project, name: &str, more: Value, output: &str) {
    let calls = [(
        "c",
        "bash",
        json!({"command": "mkdir -p out"}),
        "Exit code 1",
    )];
    project.write(&format!("traces/{name}/result.json"), result(name, more));
    project.write(
        &format!("traces/{name}/agent/trajectory.json"),
        trajectory(&calls, Some(name)),
    );
    project.write(&format!("traces/{name}/verifier/test-stdout.txt"), output);
}

fn trial(more: Value, output: &str) -> Project {
    let project = Project::new();
    add_trial(&project, "t", more, output);
    project
}

fn failure(project: &Project) -> Value {
    project.build()["runs"][0]["failure"].take()
}

fn exception(kind: &str) -> Value {
    json!({"exception_info": {"exception_type": kind, "exception_message": "it broke"}})
}

#[test]
fn pytests_checks_have_the_last_exception_of_their_section() {
    let project = trial(json!({}), PYTEST);
    let run = &project.build()["runs"][0];
    let message = "ModuleNotFoundError: No module named 'pandas'";
    let name = "tests/test_out.py::TestReport::test_rows[a - b]";
    let checks = json!([
        {"name": name, "passed": false, "message": message},
        {"name": "tests/test_out.py::test_exists", "passed": true, "message": ""},
    ]);
    assert_eq!(run["checks"], checks);
    assert_has(
        &run["failure"],
        json!({"kind": "checks_failed", "side": "unknown"}),
    );

    assert!(project.ok("show").contains(message));
    assert!(
        project
            .read(&format!("site/{}", run["page"].as_str().unwrap()))
            .contains(message)
    );
    assert!(project.all_text("site").contains("this is only printed"));
}

#[test]
fn a_report_adds_only_the_checks_that_the_output_lacks() {
    let project = trial(json!({}), PYTEST);
    let tests = json!([
        {"name": "test_out.py::TestReport::test_rows", "status": "failed", "message": "failed"},
        {"name": "test_out.py::test_size", "status": "failed", "trace": "x\nE   assert 1 == 2"},
        {"name": "test_out.py::test_slow", "status": "skipped"},
    ]);
    project.write(
        "traces/t/verifier/ctrf.json",
        json!({"results": {"tests": tests}}).to_string(),
    );
    let messages = json!([
        "ModuleNotFoundError: No module named 'pandas'",
        "assert 1 == 2",
        ""
    ]);
    assert_eq!(
        each(&project.build()["runs"][0]["checks"], "message"),
        messages
    );
}

#[test]
fn a_verifier_that_never_ran_is_the_environments_failure_with_its_first_error() {
    let failure = failure(&trial(json!({}), NO_UV));
    assert_has(
        &failure,
        json!({"kind": "verifier_failed", "side": "environment"}),
    );
    assert!(
        failure["reason"]
            .as_str()
            .unwrap()
            .contains("curl: (28) Failed to connect")
    );
}

#[test]
fn a_check_that_cannot_reach_or_find_the_agents_work_has_run() {
    let output =
        "curl: (7) Failed to connect to localhost\ntest.sh: line 3: mytool: command not found";
    let expected = json!({"kind": "checks_failed", "side": "unknown"});
    assert_has(&failure(&trial(json!({}), output)), expected);
}

#[test]
fn tests_that_cannot_be_imported_are_the_environments_fault_only_for_a_system_library() {
    let kind = |error: &str| {
        let summary = "=== short test summary info ===\nERROR test_out.py";
        let output = format!("___ ERROR collecting test_out.py ___\nE   {error}\n{summary}\n");
        failure(&trial(json!({}), &output))["kind"].take()
    };
    assert_eq!(
        kind("ImportError: cannot import name 'solve'"),
        "checks_failed"
    );
    assert_eq!(
        kind("ImportError: libGL.so.1: cannot open shared object file"),
        "verifier_failed"
    );
}

#[test]
fn an_exception_is_put_down_to_the_phase_that_it_broke() {
    let timed_out = failure(&trial(exception("AgentTimeoutError"), PYTEST));
    assert_has(&timed_out, json!({"kind": "timed_out", "side": "unknown"}));

    let unjudged = merged(
        exception("VerifierTimeoutError"),
        json!({"verifier_result": null}),
    );
    let expected = json!({"kind": "verifier_failed", "side": "environment"});
    assert_has(&failure(&trial(unjudged, "")), expected);

    let never_began = json!({"agent_execution": null, "verifier": null, "verifier_result": null});
    let crash = result("t", merged(exception("RuntimeError"), never_began));
    let expected = json!({"kind": "setup_failed", "side": "environment"});
    assert_has(
        &failure(&Project::with_file("t/result.json", crash)),
        expected,
    );
}

#[test]
fn an_agent_that_left_only_a_shell_error_never_started() {
    let project = Project::with(&[
        ("t/result.json", result("t", json!({}))),
        (
            "t/agent/claude-code.txt",
            "bash: claude: command not found\n".into(),
        ),
        ("t/verifier/test-stdout.txt", PYTEST.into()),
    ]);
    let reason = "The agent never started: `bash: claude: command not found`.";
    assert_has(
        &failure(&project),
        json!({"kind": "setup_failed", "reason": reason}),
    );
}

#[test]
fn no_tool_call_is_no_action_only_where_the_task_needs_one() {
    let project = trial(json!({}), PYTEST);
    project.write(
        "traces/t/agent/trajectory.json",
        trajectory(&[], Some("Done.")),
    );
    assert_has(
        &failure(&project),
        json!({"kind": "no_action", "side": "model"}),
    );

    let answer = Project::with_file("t.json", steps("t", judged("t", false), &[reply("No.")]));
    assert_has(
        &failure(&answer),
        json!({"kind": "unknown", "side": "unknown", "span_id": null}),
    );
}

#[test]
fn a_command_that_exits_with_an_error_is_no_evidence_of_a_side() {
    let exits = merged(bash("grep x", ""), json!({"process.exit.code": 1}));
    let project = Project::with_file("t.json", steps("t", judged("t", false), &[exits]));
    assert_eq!(failure(&project)["side"], "unknown");
}

#[test]
fn all_failures_are_grouped_by_cause_with_no_baseline_and_no_passing_run() {
    let project = trial(json!({}), PYTEST);
    add_trial(&project, "u", json!({}), NO_UV);
    add_trial(&project, "v", json!({}), &NO_UV.replace("9 ms", "15 ms"));

    let groups = &project.build()["failure_groups"];
    let reason = "the verifier never ran its checks, `curl: (28)`";
    assert_has(
        &groups[0],
        json!({"kind": "verifier_failed", "reason": reason, "runs": ["u", "v"]}),
    );
    assert_eq!(
        each(groups, "kind"),
        json!(["verifier_failed", "checks_failed"])
    );

    let markdown = project.read("site/summary.md");
    assert!(markdown.contains(&format!("**2 runs**, environment side: {reason}")));
    assert!(
        project
            .read("site/index.html")
            .contains("Why 3 runs did not pass")
    );
}

#[test]
fn checks_outlast_a_site_and_their_messages_follow_the_content_level() {
    let secret = format!("api_key={RANDOM}");
    let project = trial(json!({}), &PYTEST.replace("'pandas'", &secret));
    let run = project.build()["runs"][0].take();
    assert!(!project.all_text("site").contains(RANDOM));

    project.ok("build -o old");
    assert_eq!(
        project.summary("build old")["runs"][0]["checks"],
        run["checks"]
    );
    for content in ["preview", "none"] {
        let summary = project.summary(&format!("build old --content {content}"));
        assert_eq!(summary["runs"][0]["failure"]["kind"], "checks_failed");
        assert_eq!(
            each(&summary["runs"][0]["checks"], "message"),
            json!(["", ""])
        );
    }
}

#[test]
fn swe_benchs_output_gives_messages_only_to_the_tests_that_count() {
    let project = Project::new();
    project.copy_samples("formats/mini-swe-agent", "traces");
    let tests = json!({"FAIL_TO_PASS": {"failure": ["test_a (fees.Tests)"]}});
    let report =
        json!({"patch_successfully_applied": true, "resolved": false, "tests_status": tests});
    let mut output = String::new();
    for name in ["test_a", "test_other"] {
        output += &format!(
            "{}\nFAIL: {name} (fees.Tests)\n{}\n",
            "=".repeat(70),
            "-".repeat(70)
        );
        output += "Traceback:\n  File \"t.py\", line 1\n    check()\nAssertionError: 1 != 0\n";
    }
    project.write(
        "traces/logs/catalogue__fees-12/report.json",
        report.to_string(),
    );
    project.write("traces/logs/catalogue__fees-12/test_output.txt", output);

    let message = "AssertionError: 1 != 0";
    let check = json!({"name": "test_a (fees.Tests)", "passed": false, "message": message});
    assert_eq!(project.build()["runs"][0]["checks"], json!([check]));
}

#[test]
fn scorers_evaluations_and_test_cases_are_checks_with_their_reasons() {
    let expected = json!([{"name": "judge", "passed": false, "message": "Wrong date."}]);
    let scores = json!({"judge": {"value": "I", "explanation": "Wrong date."}});
    let limit = json!({"type": "message", "limit": 20});
    let sample = json!({"id": 1, "epoch": 1, "uuid": "u", "scores": scores, "limit": limit});
    let log = json!({"version": 2, "eval": {"task": "t"}, "samples": [sample]});
    let run = &Project::with_file("log.json", log.to_string()).build()["runs"][0];
    assert_eq!(run["checks"], expected);
    assert_eq!(run["failure"]["kind"], "limit_reached");

    let evaluation = json!({
        "gen_ai.evaluation.name": "judge",
        "gen_ai.evaluation.score.label": "fail",
        "gen_ai.evaluation.explanation": "Wrong date.",
    });
    let traced = Project::with_file("t.json", steps("t", json!({}), &[evaluation]));
    assert_eq!(traced.build()["runs"][0]["checks"], expected);

    let tested = Project::with_file("t.json", steps("judge", json!({}), &[chat(1, 1)]));
    let case = r#"<testcase name="judge"><failure message="Wrong date."/></testcase>"#;
    tested.write(
        "traces/results.xml",
        format!("<testsuite>{case}</testsuite>"),
    );
    assert_eq!(tested.build()["runs"][0]["checks"], expected);
    tested.ok("build --content none");
    assert!(!tested.all_text("site").contains("Wrong date"));
}

#[test]
fn trials_at_one_path_of_several_inputs_keep_their_own_checks() {
    let project = Project::new();
    for (shard, check) in [("a", "test_x"), ("b", "test_x"), ("c", "test_y")] {
        let output = format!("=== short test summary info ===\nFAILED t.py::{check} - no\n");
        let log = trajectory(&[], Some(shard));
        project.write(&format!("{shard}/t/result.json"), result(shard, json!({})));
        project.write(&format!("{shard}/t/agent/trajectory.json"), log);
        project.write(&format!("{shard}/t/verifier/test-stdout.txt"), output);
        project.ok(&format!("build {shard} -o shards/{shard}"));
    }
    for inputs in ["a b c", "shards", "shards a b c"] {
        let summary = project.summary(&format!("build {inputs}"));
        let runs = summary["runs"].as_array().unwrap().iter();
        let checks: Vec<Value> = runs.map(|run| each(&run["checks"], "name")).collect();
        let expected = json!([["t.py::test_x"], ["t.py::test_x"], ["t.py::test_y"]]);
        assert_eq!(json!(checks), expected, "{inputs}");
        assert_eq!(summary["skipped"], json!([]), "{inputs}");
    }
}

#[test]
fn only_a_missing_file_is_grouped_as_one() {
    let pattern = |message: &str| {
        let output = format!("=== short test summary info ===\nFAILED t.py::t - {message}\n");
        failure(&trial(json!({}), &output))["pattern"].take()
    };
    assert_eq!(
        pattern("AssertionError: /app/out does not exist"),
        "a check did not find a file"
    );
    assert_eq!(
        pattern("AssertionError: the user does not exist"),
        "an assertion of a check failed"
    );
}
