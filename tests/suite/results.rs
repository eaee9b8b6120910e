//! Verdicts from a results file.

use serde_json::json;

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
