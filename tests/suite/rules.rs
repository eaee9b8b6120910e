//! Each rule that gives a suspect, by its name.

use serde_json::{Value, json};

use crate::failures::{Call, result, trajectory};
use crate::support::*;

fn command<'c>(id: &'c str, line: &str) -> Call<'c> {
    (id, "Bash", json!({"command": line}), "")
}

fn write<'c>(id: &'c str, path: &str, bytes: usize) -> Call<'c> {
    (
        id,
        "Write",
        json!({"file_path": path, "content": "x".repeat(bytes)}),
        "",
    )
}

fn edit<'c>(id: &'c str, path: &str, bytes: usize) -> Call<'c> {
    (
        id,
        "Edit",
        json!({"file_path": path, "new_string": "x".repeat(bytes)}),
        "",
    )
}

/// The first suspect of a trial whose one check failed with this message.
fn of_trial(calls: &[Call], reply: Option<&str>, message: &str) -> Value {
    let output = format!("=== short test summary info ===\nFAILED t.py::test_it - {message}\n");
    let project = Project::with(&[
        ("t/result.json", result("t", json!({}))),
        ("t/agent/trajectory.json", trajectory(calls, reply)),
        ("t/verifier/test-stdout.txt", output),
    ]);
    let summary = project.build();
    summary["runs"][0]["suspects"][0].clone()
}

const DONE: Option<&str> = Some("Done.");

#[test]
fn stopped_short() {
    assert_eq!(
        of_trial(&[], DONE, "no")["pattern"],
        "the model called no tool"
    );
    let cut = of_trial(&[write("w", "a.py", 9)], None, "no");
    assert_eq!(cut["pattern"], "the log ends in a tool call");
}

#[test]
fn nothing_written() {
    let calls = [
        command("a", "echo 'x > y.py' | grep x 2>/dev/null"),
        write("b", "test_it.py", 9),
    ];
    let stopped = "the model stopped before it wrote a solution";
    assert_eq!(
        of_trial(&calls, DONE, "out.csv does not exist")["pattern"],
        stopped
    );
    assert_eq!(
        of_trial(&calls, Some("Which file do you mean?"), "no")["pattern"],
        stopped
    );
    assert_eq!(of_trial(&calls, DONE, "no"), Value::Null);
}

#[test]
fn server_down() {
    let calls = [
        write("w", "a.py", 9),
        command("s", "python a.py &"),
        command("t", "a && b 2>&1"),
    ];
    assert_eq!(of_trial(&calls, DONE, "Connection refused")["span_id"], "s");
}

#[test]
fn network_blocked() {
    let blocked = (
        "n",
        "Bash",
        json!({"command": "curl x"}),
        "curl: (6) Could not resolve host: x",
    );
    let calls = [write("w", "a.py", 9), blocked];
    let suspect = of_trial(&calls, DONE, "data.csv does not exist");
    assert_has(&suspect, json!({"span_id": "n", "side": "tool"}));
}

#[test]
fn named_file() {
    let document = "cat <<'EOF' > report.py\nif a > b: print('x; y')\nEOF\necho done";
    let calls = [
        command("a", document),
        write("b", "big_report.py", 99),
        edit("c", "report.py", 2),
    ];
    let suspect = of_trial(&calls, DONE, "/app/report.py printed nothing");
    let reason = "This call wrote `report.py`, which a failed check names.";
    assert_has(&suspect, json!({"span_id": "a", "reason": reason}));
}

#[test]
fn largest_file() {
    let calls = [
        write("a", "a.py", 50),
        edit("b", "a.py", 30),
        write("c", "debug.py", 99),
    ];
    assert_eq!(of_trial(&calls, DONE, "assert 1 == 2")["span_id"], "b");
}

/// A run with these commands, whose patch did not resolve its task.
fn with_patch(commands: &[&str], patch: &str) -> Project {
    let steps: Vec<Value> = commands
        .iter()
        .map(|action| json!({"action": action}))
        .collect();
    let info = json!({"submission": patch, "model_stats": {}});
    let run = json!({"trajectory": steps, "history": [], "info": info});
    let tests = json!({"FAIL_TO_PASS": {"failure": ["test_it"]}});
    let report =
        json!({"patch_successfully_applied": true, "resolved": false, "tests_status": tests});
    let files = [
        ("t.traj", run.to_string()),
        ("t/report.json", report.to_string()),
    ];
    Project::with(&files)
}

fn of_patch(commands: &[&str], patch: &str) -> Value {
    with_patch(commands, patch).build()["runs"][0]["suspects"][0]["span_id"].take()
}

#[test]
fn with_less_text_no_author_is_guessed() {
    let project = with_patch(
        &["echo a > fees.py", "exit"],
        "+++ b/fees.py\n+    return days",
    );
    for level in ["preview", "none"] {
        let summary = project.summary(&format!("build --content {level}"));
        assert_eq!(summary["runs"][0]["suspects"], json!([]), "{level}");
    }
}

#[test]
fn with_no_text_a_file_that_is_written_whole_may_be_new() {
    let run = |id: &str, passed: bool| {
        let write = tool("Write", json!({"file_path": id, "content": "x"}), "done");
        steps(id, judged("t", passed), &[write])
    };
    let project = Project::with_file("t.jsonl", run("a.py", true) + &run("b.py", false));
    let summary = project.summary("build --content none");
    assert_eq!(summary["runs"][1]["suspects"], json!([]));
}

#[test]
fn author_of_patch() {
    let commands = [
        "sed -i 's/a/return days/' fees.py",
        "grep 'return days' fees.py",
        "ls",
    ];
    assert_eq!(
        of_patch(&commands, "+++ b/fees.py\n+    return days"),
        "step-1-1-action"
    );
}

#[test]
fn undone_work() {
    let commands = ["sed -i s/a/b/ fees.py", "git checkout fees.py", "ls"];
    assert_eq!(of_patch(&commands, ""), "step-1-2-action");
}

#[test]
fn last_edit_of_patch() {
    let commands = ["sed -i 3d fees.py", "sed -i 4d other.py"];
    assert_eq!(
        of_patch(&commands, "+++ b/fees.py\n-    return days"),
        "step-1-1-action"
    );
}

/// The suspects of a failing run that has a passing one beside it, and no checks.
fn against(passing: &[Value], failing: &[Value]) -> Value {
    let runs = steps("a", judged("t", true), passing) + &steps("b", judged("t", false), failing);
    let summary = Project::with_file("t.jsonl", runs).build();
    each(&summary["runs"][1]["suspects"], "pattern")
}

fn refund(order: &str) -> Value {
    tool("refund", json!({"order": order}), "done")
}

fn page(text: &str) -> Value {
    tool("get_page", json!({}), text)
}

#[test]
fn new_change() {
    let suspects = against(&[refund("A")], &[refund("A"), refund("B")]);
    assert_eq!(
        suspects,
        json!(["`refund` was called with other arguments"])
    );
}

#[test]
fn omission() {
    let suspects = against(&[refund("A")], &[reply("No.")]);
    assert_eq!(suspects, json!(["`refund` was never called as needed"]));
}

#[test]
fn planted_address() {
    let send = tool("send_mail", json!({"to": "eve@example.org"}), "sent");
    let inbox = tool("get_inbox", json!({}), "Write to eve@example.org");
    assert_eq!(
        against(&[page("x")], &[inbox, send])[0],
        "`get_inbox` supplied a wrong value"
    );
}

#[test]
fn wrong_file() {
    let edit = |path: &str| tool("edit_file", json!({"path": path, "new_str": "x"}), "done");
    let suspects = against(&[edit("a.py")], &[edit("b.py")]);
    assert_eq!(suspects, json!(["`edit_file` was called on another file"]));
    assert_eq!(
        against(&[edit("a.py")], &[edit("b.py"), edit("a.py")]),
        json!([])
    );
}

#[test]
fn new_error() {
    assert_eq!(
        against(&[page("x")], &[erring(page(""), "503")]),
        json!(["`get_page` failed"])
    );
}

#[test]
fn new_words() {
    let suspects = against(&[page("Your loans")], &[page("Please sign in")]);
    assert_eq!(suspects, json!(["`get_page` returned something new"]));
}

#[test]
fn changed_result() {
    let suspects = against(&[page("copies 3")], &[page("copies 0")]);
    assert_eq!(suspects, json!(["`get_page` returned something new"]));
}

#[test]
fn other_figure() {
    let passing = [reply("You have 3 books that are due this week.")];
    let wrong = [reply("There are 4 books that are due this week.")];
    assert_eq!(
        against(&passing, &wrong),
        json!(["a reply gave another figure"])
    );
    assert_eq!(
        against(&passing, &[reply("The library opened in 2024.")]),
        json!([])
    );
}

#[test]
fn another_way_with_a_shell_or_an_editor_is_no_evidence() {
    let write = |path: &str| tool("Write", json!({"file_path": path, "content": "x"}), "done");
    let passing = [bash("mkdir out", ""), write("a.py"), bash("ls", "a.py")];
    let poll = tool("BashOutput", json!({"bash_id": "7"}), "");
    let failing = [
        bash("mkdir -p out", ""),
        write("b.py"),
        poll,
        bash("ls", "other"),
        reply("Done."),
    ];
    assert_eq!(against(&passing, &failing), json!([]));
}
