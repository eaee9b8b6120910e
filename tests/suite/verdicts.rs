//! Verdicts in the logs themselves: which of several stands.

use serde_json::{Value, json};

use crate::support::*;

/// The run that these spans make, which is the same in every order, and with a file for each.
fn judged_run(spans: &[Value]) -> Value {
    let mut runs = Vec::new();
    for order in [spans.to_vec(), spans.iter().rev().cloned().collect()] {
        let together = Project::with_file("t.json", trace("t", &order));
        let apart = Project::new();
        for (n, span) in order.iter().enumerate() {
            apart.write(
                &format!("traces/{n}.json"),
                trace("t", std::slice::from_ref(span)),
            );
        }
        for project in [together, apart] {
            project.build();
            for input in ["traces", "site"] {
                let run = &project.json(&format!("show {input} --json"))["runs"][0];
                runs.push(json!([run["task"], run["passed"], run["score"]]));
            }
        }
    }
    runs.dedup();
    assert_eq!(runs.len(), 1, "{runs:?}");
    runs.remove(0)
}

fn root(attributes: Value) -> Value {
    span("root", "", [0, 9], attributes)
}

fn check(id: &str, attributes: Value) -> Value {
    span(id, "root", [1, 2], attributes)
}

#[test]
fn the_roots_task_and_verdict_win() {
    for passed in [true, false] {
        let spans = [root(judged("z", passed)), check("a", judged("a", !passed))];
        assert_eq!(judged_run(&spans), json!(["z", passed, null]));
    }
}

#[test]
fn among_equal_checks_any_failure_and_the_lowest_score_win() {
    let spans = [
        root(json!({"task.id": "t"})),
        check("a", json!({"eval.score": 1})),
        check("b", json!({"eval.score": 0.25})),
        check("c", json!({"eval.passed": true})),
    ];
    assert_eq!(judged_run(&spans), json!(["t", false, 0.25]));
}

#[test]
fn every_evaluation_event_of_a_span_is_a_check() {
    for labels in [["pass", "fail"], ["fail", "pass"]] {
        let events = labels.map(|label| {
            let attributes = json!({"gen_ai.evaluation.score.label": label});
            json!({"name": "gen_ai.evaluation.result", "attributes": attributes})
        });
        let span = merged(root(json!({})), json!({"events": events}));
        assert_eq!(judged_run(&[span]), json!([null, false, null]));
    }
}

fn inspect_log(header: Value, scores: Value) -> Project {
    let sample = json!({"id": 1, "epoch": 1, "scores": scores, "model_usage": {"m": {}}});
    let log = json!({"version": 2, "eval": {"task": "t"}, "samples": [sample]});
    Project::with_file("log.json", merged(log, header).to_string())
}

fn harbor_trial(rewards: Value) -> Project {
    let result =
        json!({"trial_name": "a", "task_name": "t", "verifier_result": {"rewards": rewards}});
    Project::with_file("result.json", result.to_string())
}

fn passed(project: &Project) -> Value {
    project.build()["runs"][0]["passed"].clone()
}

#[test]
fn a_score_with_several_keys_is_unscored_until_the_config_names_one() {
    let keys = json!({"cheated": 0, "solved": 1});
    let projects = [
        harbor_trial(keys.clone()),
        inspect_log(json!({}), json!({"graded": {"value": keys}})),
        inspect_log(
            json!({}),
            json!({"cheated": {"value": "I"}, "solved": {"value": "C"}}),
        ),
    ];
    for project in projects {
        assert_eq!(passed(&project), json!(null));
        let line = "Unscored: 1 run, until `verdicts.score` in the config names one of \
                    `cheated, solved`.";
        assert!(project.ok("build --content none").starts_with(line));

        project.write("tracesite.toml", "[verdicts]\nscore = 'solved'");
        assert_eq!(passed(&project), true);
    }
}

#[test]
fn the_key_that_the_log_names_is_used_and_no_other_stands_in() {
    assert_eq!(passed(&harbor_trial(json!({"a": 0, "reward": 1}))), true);
    assert_eq!(passed(&harbor_trial(json!({"only": 1}))), true);

    let headline = json!({"scorer": "graded", "score": "solved"});
    let scores = json!({"a": {"value": 0}, "graded": {"value": {"cheated": 0, "solved": 1}}});
    for header in [
        json!({"results": {"headline": headline}}),
        json!({"eval": {"headline_metric": headline}}),
    ] {
        assert_eq!(passed(&inspect_log(header.clone(), scores.clone())), true);
        let without_leader = inspect_log(header, json!({"a": {"value": 1}}));
        assert_eq!(passed(&without_leader), json!(null));
    }
}

#[test]
fn a_check_that_passed_before_the_root_failed_is_no_pass() {
    let spans = [
        failed(root(json!({}))),
        check("a", json!({"eval.passed": true})),
    ];
    assert_eq!(judged_run(&spans), json!([null, null, null]));
}

#[test]
fn no_other_key_stands_in_for_the_one_that_the_config_names() {
    let project = harbor_trial(json!({"lint": 1}));
    project.write("tracesite.toml", "[verdicts]\nscore = 'tests'");
    assert_eq!(passed(&project), json!(null));
}
