//! Verdicts from a results file.

use serde_json::{Value, json};

use crate::support::*;

fn project() -> Project {
    Project::with(&[
        ("one.json", steps("run-1", json!({}), &[chat(1, 1)])),
        ("deep/Two.json", steps("run-2", json!({}), &[chat(1, 1)])),
    ])
}

fn verdicts(name: &str, content: impl AsRef<[u8]>) -> Value {
    let project = project();
    project.write(&format!("traces/{name}"), content);
    let summary = project.build();
    assert_has(
        &summary,
        json!({"problems": [], "cautions": [], "skipped": []}),
    );
    json!([
        each(&summary["runs"], "task"),
        each(&summary["runs"], "passed")
    ])
}

#[test]
fn every_form_of_results_says_the_same() {
    let utf16: Vec<u8> = "\u{feff}Run\tTask\tPassed\r\nrun-2\ttwo\tno\r\nrun-1\tone\tyes\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [(&str, &[u8]); 7] = [
        ("results.csv", b"run,task,passed\nrun-1,one,true\nrun-2,two,false\n"),
        (
            "Results.CSV",
            "\u{feff}Nightly;;\r\n;;\r\nSession ID;Task ID;Result\r\nRUN-1;one;PASS\r\n;;\r\n\"run-2\"; two ;Fail\r\n"
                .as_bytes(),
        ),
        ("results.csv", b"sep=;\nfile;task;score\nC:\\logs\\one.json;one;1,0\ndeep/Two.json;two;0,5\n"),
        ("results.tsv", &utf16),
        ("results.jsonl", b"{\"task\":\"one\",\"passed\":true}\n\n{\"task\":\"two\",\"passed\":\"false\"}"),
        ("results.json", b"[\n {\"task_id\": \"one\", \"reward\": 1},\n {\"task_id\": \"two\", \"reward\": 0}\n]"),
        ("results.xml", b"<testsuite><testcase name=\"one\"/><testcase name=\"two\"><failure/></testcase></testsuite>"),
    ];
    for (name, content) in forms {
        assert_eq!(
            verdicts(name, content),
            json!([["two", "one"], [false, true]]),
            "{}",
            String::from_utf8_lossy(content)
        );
    }
}

#[test]
fn a_run_with_no_row_is_unscored_and_a_row_with_no_run_is_reported() {
    let project = project();
    project.write(
        "verdicts.csv",
        "run,passed\nrun-1,pass\nrun-9,pass\nrun-2,maybe\n",
    );
    let ran = project.run("build --results verdicts.csv");
    assert_eq!(
        ran.err,
        "problem: verdicts.csv: line 4: `maybe` is not a verdict; write pass or fail\nwarning: verdicts.csv: no run matches 1 row: line 3 `run-9`\n"
    );
    assert_eq!(
        each(
            &project.summary("build --results verdicts.csv")["runs"],
            "passed"
        ),
        json!([null, true])
    );
}

#[test]
fn a_file_with_no_known_columns_is_refused_by_name() {
    let project = project();
    project.write("verdicts.csv", "a,b\n1,2\n");
    let ran = project.run("build --results verdicts.csv");
    assert_eq!(
        (
            ran.code,
            ran.err
                .contains("verdicts.csv: no header row names a `run` or `task` column")
        ),
        (2, true)
    );
}
