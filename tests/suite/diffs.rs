//! What counts as a difference between two runs.

use serde_json::{Value, json};

use crate::support::*;

fn project(a: &[Value], b: &[Value]) -> Project {
    Project::with(&[
        ("a.json", steps("a", json!({}), a)),
        ("b.json", steps("b", json!({}), b)),
    ])
}

/// How many steps are the same, changed, only in A and only in B.
fn counts(project: &Project) -> Value {
    let diff = project.json("diff traces/a.json traces/b.json --json");
    json!([
        diff["same"],
        diff["changed"],
        diff["only_a"],
        diff["only_b"]
    ])
}

#[test]
fn other_arguments_or_another_result_change_a_step_and_a_duration_does_not() {
    let edit = |text: &str| tool("edit", json!({"path": "a.py", "new": text}), "done");
    let a = [
        edit("wait = 5s"),
        bash("pytest", "0 failed"),
        bash("make", "Built in 312 ms"),
    ];
    let b = [
        edit("wait = 9s"),
        bash("pytest", "3 failed"),
        bash("make", "Built in 1m 2.5s"),
    ];
    assert_eq!(counts(&project(&a, &b)), json!([1, 2, 0, 0]));
}

#[test]
fn model_calls_follow_their_tools_and_calls_of_one_tool_stand_side_by_side() {
    let a = [
        reply("One way."),
        bash("ls", ""),
        reply("Next."),
        bash("rm a", ""),
        reply("Done."),
    ];
    let b = [
        reply("Other words."),
        bash("ls", ""),
        reply("Then."),
        bash("rm b", ""),
        reply("No."),
    ];
    let project = project(&a, &b);
    assert_eq!(counts(&project), json!([2, 3, 0, 0]));

    let sentence = "The runs part at step 4: A has `bash rm a` and B has `bash rm b`.";
    assert!(
        project
            .ok("diff traces/a.json traces/b.json")
            .contains(sentence)
    );
}

#[test]
fn a_subagents_steps_and_a_call_that_never_finished_are_compared() {
    let run = |id: &str, command: &str, end: Value| {
        let inner = span("inner", "task", [1, 2], bash(command, ""));
        let last = merged(span("last", "root", [5, 6], bash("make", "")), end);
        let task = span("task", "root", [0, 3], tool("task", json!({}), "done"));
        trace(
            id,
            &[span("root", "", [0, 9], json!({})), task, inner, last],
        )
    };
    let project = Project::with(&[
        ("a.json", run("a", "rm build", json!({}))),
        (
            "b.json",
            run("b", "rm src", json!({"end_time_unix_nano": null})),
        ),
    ]);
    assert_eq!(counts(&project), json!([1, 2, 0, 0]));
}

#[test]
fn two_runs_with_one_name_are_told_apart() {
    let run = |id: &str| steps(id, judged("one-task", true), &[reply("Done.")]);
    let project = Project::with(&[
        ("a.json", run("a-long-shared-start-of-an-id-1")),
        ("b.json", run("a-long-shared-start-of-an-id-2")),
    ]);
    let printed = project.ok("diff traces/a.json traces/b.json");
    assert!(
        printed.contains("of-an-id-1") && printed.contains("of-an-id-2"),
        "{printed}"
    );
}
