//! The counting traps of mini-swe-agent and SWE-agent, and whom SWE-bench's reports judge.

use serde_json::{Value, json};

use crate::support::*;

fn response(id: &str) -> Value {
    let usage = json!({
        "prompt_tokens": 100,
        "completion_tokens": 10,
        "cache_read_input_tokens": 60,
        "cache_creation_input_tokens": 30,
    });
    json!({"id": id, "object": "chat.completion", "model": "m", "usage": usage})
}

fn answer(id: &str, text: &str) -> Value {
    json!({"role": "assistant", "content": text, "extra": {"response": response(id)}})
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn mini(format: &str, status: &str, calls: u64, messages: &[Value]) -> String {
    let info = json!({"exit_status": status, "model_stats": {"api_calls": calls}});
    let trajectory = json!({
        "info": info,
        "messages": messages,
        "trajectory_format": format,
        "instance_id": "task",
    });
    trajectory.to_string()
}

#[test]
fn release_1_runs_the_one_fence_of_an_answer() {
    let fence = "```bash\nls\n```";
    let messages = [
        user("go"),
        answer("a", fence),
        user("<returncode>2</returncode>"),
        answer("b", &fence.repeat(2)),
        user("One action, please."),
        answer("c", fence),
        user("the patch"),
    ];
    let totals = totals_of(&[(
        "t.traj.json",
        mini("mini-swe-agent-1", "Submitted", 3, &messages),
    )]);
    let expected = json!({
        "input_tokens": 300,
        "cache_write_tokens": 90,
        "tool_calls": 2,
        "failed_tool_calls": 1,
    });
    assert_has(&totals, expected);
}

#[test]
fn a_refused_answer_is_billed_and_a_request_with_no_answer_failed() {
    let call = json!({"id": "t", "function": {"name": "unknown", "arguments": "{}"}});
    let choices = json!({"choices": [{"message": {"tool_calls": [call]}}]});
    let extra = json!({"extra": {"response": merged(response("a"), choices)}});
    let exit = json!({"role": "exit", "content": "401"});
    let messages = [user("go"), merged(user("No such tool."), extra), exit];

    let file = mini("mini-swe-agent-1.1", "AuthenticationError", 2, &messages);
    let expected = json!({
        "input_tokens": 100,
        "model_calls": 2,
        "failed_model_calls": 1,
        "failed_tool_calls": 1,
    });
    assert_has(&totals_of(&[("t.traj.json", file)]), expected);
}

#[test]
fn swe_agents_token_guesses_are_not_shown_and_its_cost_is() {
    let file = sample("formats/swe-agent/catalogue__holds-7.traj");
    let project = Project::with_file("holds.traj", file);
    let expected = json!({"input_tokens": 0, "model_calls": 4, "tool_calls": 2, "cost_usd": 0.052});
    let summary = project.build();
    assert_has(&summary["totals"], expected);
    assert_has(
        &summary["runs"][0],
        json!({"task": "holds", "passed": null}),
    );
    assert!(project.ok("show").contains("tokens not recorded"));
}

fn run(id: &str) -> String {
    mini(
        "mini-swe-agent-1.1",
        "Submitted",
        1,
        &[user("go"), answer(id, "done")],
    )
}

fn run_report(list: &str) -> String {
    merged(
        json!({"resolved_ids": [], "unresolved_ids": []}),
        json!({list: ["task"]}),
    )
    .to_string()
}

fn verdicts(files: &[(&str, String)]) -> Value {
    each(&Project::with(files).build()["runs"], "passed")
}

#[test]
fn an_empty_patch_fails_and_an_error_of_the_grader_gives_no_verdict() {
    let lists = [
        ("resolved_ids", json!(true)),
        ("unresolved_ids", json!(false)),
        ("empty_patch_ids", json!(false)),
        ("error_ids", json!(null)),
    ];
    for (list, verdict) in lists {
        let files = [("a.traj.json", run("a")), ("m.job.json", run_report(list))];
        assert_eq!(verdicts(&files), json!([verdict]), "{list}");
    }
}

#[test]
fn each_report_judges_the_run_whose_path_is_most_like_its_own() {
    let of_task = json!({"task": {"patch_successfully_applied": true, "resolved": true}});
    let files = [
        ("runs/big-mini/task.traj.json", run("a")),
        ("runs/big/task.traj.json", run("b")),
        ("runs/ungraded/task.traj.json", run("c")),
        ("big-mini.nightly.json", run_report("unresolved_ids")),
        ("logs/nightly/big/task/report.json", of_task.to_string()),
    ];
    assert_eq!(verdicts(&files), json!([false, true, null]));
}

#[test]
fn a_report_that_could_be_on_several_runs_judges_none_and_says_so() {
    let files = [
        ("one/task.traj.json", run("a")),
        ("a-longer-name/task.traj.json", run("b")),
        ("report.json", run_report("resolved_ids")),
    ];
    let summary = Project::with(&files).build();
    assert_eq!(each(&summary["runs"], "passed"), json!([null, null]));
    assert_eq!(each(&summary["cautions"], "file"), json!(["report.json"]));
}

#[test]
fn a_report_judges_no_run_outside_the_nearest_folder_that_has_runs() {
    let other_task = run("b").replace("\"task\"", "\"other\"");
    let files = [
        ("one/task.traj.json", run("a")),
        ("two/other.traj.json", other_task),
        ("two/report.json", run_report("resolved_ids")),
    ];
    assert_eq!(verdicts(&files), json!([null, null]));
}
