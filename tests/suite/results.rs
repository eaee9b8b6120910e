//! Verdicts from a results file.

use serde_json::{Value, json};

use crate::support::*;

fn project() -> Project {
    Project::with(&[
        ("one.json", steps("run-1", json!({}), &[chat(1, 1)])),
        ("deep/Two.json", steps("run-2", json!({}), &[chat(1, 1)])),
    ])
}

/// Asserts that this results file passes the task `one` and fails `two`.
#[track_caller]
fn assert_is_understood(name: &str, content: impl AsRef<[u8]>) {
    let project = project();
    project.write(&format!("traces/{name}"), content);
    let summary = project.build();

    let no_notices = json!({"problems": [], "cautions": [], "skipped": []});
    assert_has(&summary, no_notices);
    assert_eq!(each(&summary["runs"], "task"), json!(["two", "one"]));
    assert_eq!(each(&summary["runs"], "passed"), json!([false, true]));
}

#[test]
fn every_form_of_results_says_the_same() {
    let plain = "run,task,passed\nrun-1,one,true\nrun-2,two,false\n";
    assert_is_understood("results.csv", plain);

    let spreadsheet = "\u{feff}Nightly;;\r\n\
                       ;;\r\n\
                       Session ID;Task ID;Result\r\n\
                       RUN-1;one;PASS\r\n\
                       ;;\r\n\
                       \"run-2\"; two ;Fail\r\n";
    assert_is_understood("Results.CSV", spreadsheet);

    let by_file = "sep=;\nfile;task;score\nC:\\logs\\one.json;one;1,0\ndeep/Two.json;two;0,5\n";
    assert_is_understood("results.csv", by_file);

    let tabs = "\u{feff}Run\tTask\tPassed\r\nrun-2\ttwo\tno\r\nrun-1\tone\tyes\r\n";
    assert_is_understood("results.tsv", utf16(tabs));

    let records = "{\"task\":\"one\",\"passed\":true}\n\n{\"task\":\"two\",\"passed\":\"false\"}";
    assert_is_understood("results.jsonl", records);

    let array = r#"[
 {"task_id": "one", "reward": 1},
 {"task_id": "two", "reward": 0}
]"#;
    assert_is_understood("results.json", array);

    let junit = "<testsuite>\
                 <testcase name=\"one\"/>\
                 <testcase name=\"two\"><failure/></testcase>\
                 </testsuite>";
    assert_is_understood("results.xml", junit);
}

#[test]
fn a_run_with_no_row_is_unscored_and_a_row_with_no_run_is_reported() {
    let project = project();
    let verdicts = "run,passed\nrun-1,pass\nrun-9,pass\nrun-2,maybe\n";
    project.write("verdicts.csv", verdicts);

    let ran = project.run("build --results verdicts.csv");
    assert_eq!(
        ran.err,
        "problem: verdicts.csv: line 4: `maybe` is not a verdict; write pass or fail\n\
         warning: verdicts.csv: no run matches 1 row: line 3 `run-9`\n"
    );

    let summary = project.summary("build --results verdicts.csv");
    assert_eq!(each(&summary["runs"], "passed"), json!([null, true]));
}

#[test]
fn a_file_with_no_known_columns_is_refused_by_name() {
    let project = project();
    project.write("verdicts.csv", "a,b\n1,2\n");

    let ran = project.run("build --results verdicts.csv");
    let reason = "verdicts.csv: no header row names a `run` or `task` column";
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains(reason), "{ran:?}");
}

fn of_task(id: &str, task: &str) -> String {
    steps(id, json!({"task.id": task}), &[chat(1, 1)])
}

fn verdicts(project: &Project, command: &str) -> Value {
    each(&project.summary(command)["runs"], "passed")
}

#[test]
fn a_results_file_applies_to_its_own_folder_and_the_nearest_wins() {
    let project = Project::new();
    for (folder, verdict) in [("a", "fail"), ("b", "pass"), ("b/deep/c", "fail")] {
        project.write(&format!("traces/{folder}/run.json"), of_task(folder, "t"));
        let results = format!("task,passed\nt,{verdict}\n");
        project.write(&format!("traces/{folder}/results.csv"), results);
    }
    project.write("traces/d/run.json", of_task("d", "t"));

    assert_eq!(
        verdicts(&project, "build"),
        json!([false, false, true, null])
    );
    assert_eq!(
        verdicts(&project, "build traces/d traces/b traces/a"),
        json!([null, false, true, false])
    );
    assert_eq!(
        verdicts(&project, "build traces/d traces/a/results.csv"),
        json!([false])
    );
}

#[test]
fn a_results_file_in_a_zip_applies_to_its_folder_there() {
    let first = of_task("a", "t");
    let second = of_task("b", "t");
    let members = [
        ("a/results.csv", &b"task,passed\nt,fail"[..]),
        ("a/run.json", first.as_bytes()),
        ("b/run.json", second.as_bytes()),
    ];
    let project = Project::with_file("shards.zip", zip(&members, zip::CompressionMethod::Stored));

    assert_eq!(verdicts(&project, "build"), json!([false, null]));
    assert_eq!(project.build()["skipped"], json!([]));
}

#[test]
fn another_programs_results_further_down_are_no_problem_but_broken_ones_are() {
    let project = project();
    project.write("traces/deep/results.csv", "epoch,loss\n1,0.3\n");
    project.write("traces/plots/results.xml", "<broken");
    assert_has(&project.build(), json!({"problems": [], "cautions": []}));

    project.write("traces/deep/results.xml", "<testsuite><testcase name=");
    assert_eq!(
        each(&project.build()["problems"], "file"),
        json!(["deep/results.xml"])
    );
}

#[test]
fn any_failed_row_fails_its_run_in_any_order() {
    for rows in [
        "run-1,pass\none.json,fail",
        "one,fail\nrun-1,pass",
        "run-1,fail\nrun-1,pass",
    ] {
        let project = project();
        project.write("traces/results.csv", format!("run,passed\n{rows}"));
        assert_eq!(verdicts(&project, "build"), json!([null, false]), "{rows}");
    }

    let project = project();
    project.write("traces/results.csv", "run,passed\nrun-1,fail");
    project.write("traces/results.xml", r#"<testcase name="one"/>"#);
    assert_eq!(verdicts(&project, "build"), json!([null, false]));
}

#[test]
fn repeated_rows_take_a_tasks_runs_in_turn_and_too_many_are_a_problem() {
    let project = Project::with_file("t.jsonl", of_task("a", "t") + &of_task("b", "t"));
    project.write("traces/results.csv", "task,passed\nt,fail\nt,pass\n");
    assert_eq!(verdicts(&project, "build --strict"), json!([false, true]));

    project.write(
        "traces/results.csv",
        "task,passed\nt,pass\nt,pass\nt,fail\n",
    );
    let ran = project.run("build --strict");
    assert_eq!(ran.code, 1);
    assert!(
        ran.err
            .contains("add a `run` column to place 1 row: line 4 `t`"),
        "{ran:?}"
    );
}

#[test]
fn a_row_reaches_no_run_that_only_has_a_similar_name() {
    let project = Project::with(&[
        ("logs/a/run.json", of_task("1", "Ab")),
        ("logs/b/run.json", of_task("2", "aB")),
    ]);
    let cases = [
        ("aB,fail\nAb,pass", json!([true, false])),
        ("ab,pass", json!([null, null])),
        ("b/run.json,fail\n./a/run.json,pass", json!([true, false])),
        (
            "/ci/out/a/run.json,pass\nc/run.json,fail",
            json!([true, null]),
        ),
    ];
    for (rows, expected) in cases {
        project.write("traces/results.csv", format!("run,passed\n{rows}"));
        assert_eq!(verdicts(&project, "build"), expected, "{rows}");
    }
}

#[test]
fn junit_cases_are_told_apart_by_class_and_find_runs_by_parameter() {
    let project = project();
    let by_class = r#"<testsuite>
        <testcase classname="A" name="solves"><property name="run" value="run-1"/></testcase>
        <testcase classname="B" name="solves"><property name="run" value="run-2"/></testcase>
        </testsuite>"#;
    project.write("traces/results.xml", by_class);
    assert_eq!(
        each(&project.build()["runs"], "task"),
        json!(["B.solves", "A.solves"])
    );

    let by_parameter = r#"<testsuite>
        <testcase name="test_amount[one]"><failure/></testcase>
        <testcase name="test_format[one]"/>
        <testcase name="test_format[two]"/>
        </testsuite>"#;
    project.write("traces/results.xml", by_parameter);
    let runs = &project.build()["runs"];
    assert_eq!(each(runs, "task"), json!(["two", "one"]));
    assert_eq!(each(runs, "passed"), json!([true, false]));
}

#[test]
fn a_failure_in_any_column_stands_and_a_nearer_file_with_no_verdict_erases_none() {
    for results in [
        "run,success,correct\nrun-2,true,false",
        "run,status,reward\nrun-2,ok,0",
    ] {
        let project = project();
        project.write("traces/results.csv.zst", zstd(results));
        project.write("traces/deep/results.csv", "run,task\nrun-2,two");

        let run = &project.build()["runs"][0];
        assert_has(run, json!({"task": "two", "passed": false}));
    }
}

#[test]
fn each_of_several_checks_judges_all_the_runs_of_its_task() {
    let project = Project::with_file("t.jsonl", of_task("a", "t") + &of_task("b", "t"));
    let cases = r#"<testsuite>
        <testcase name="test_a[t]"/>
        <testcase name="test_b[t]"><failure/></testcase>
        <testcase name="test_c[t]"/>
        </testsuite>"#;
    project.write("traces/results.xml", cases);
    assert_eq!(verdicts(&project, "build --strict"), json!([false, false]));
}
