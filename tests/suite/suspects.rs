//! What suspects say when some of the text is cut or absent: under `--content`, and against a
//! baseline that is a site built so.

use serde_json::{Value, json};

use crate::support::*;

/// How much text each side has.
#[derive(Clone, Copy, Debug)]
enum Kept {
    /// Both are built with this `--content`.
    Both(&'static str),
    /// The batch is whole, and the baseline is a site that was built with this `--content`.
    InBaselineSite(&'static str),
}

const FULL: Kept = Kept::Both("full");
const PREVIEW: Kept = Kept::Both("preview");
const NONE: Kept = Kept::Both("none");
const SITE_OF_PREVIEWS: Kept = Kept::InBaselineSite("preview");
const SITE_WITHOUT_TEXT: Kept = Kept::InBaselineSite("none");
const LESS_THAN_FULL: [Kept; 4] = [PREVIEW, NONE, SITE_OF_PREVIEWS, SITE_WITHOUT_TEXT];

fn project(passing: &[Value], failing: &[Value]) -> Project {
    let project = Project::with(&[("b.json", steps("b", judged("t", false), failing))]);
    project.write("before/a.json", steps("a", judged("t", true), passing));
    project
}

/// Each suspect of the failing run as one line: its span, its side, the reason and the evidence.
fn suspects(kept: Kept, passing: &[Value], failing: &[Value]) -> Vec<String> {
    let project = project(passing, failing);
    let summary = match kept {
        Kept::Both(content) => {
            project.summary(&format!("build --baseline before --content {content}"))
        }
        Kept::InBaselineSite(content) => {
            project.ok(&format!("build before -o old --content {content}"));
            project.summary("build --baseline old")
        }
    };

    let mut lines = Vec::new();
    let suspects = &summary["comparison"]["tasks"][0]["suspects"];
    for suspect in suspects.as_array().unwrap() {
        let fields = ["span_id", "side", "reason", "evidence"];
        lines.push(
            fields
                .map(|field| suspect[field].as_str().unwrap())
                .join(" "),
        );
    }
    lines
}

#[track_caller]
fn assert_none_says(suspects: &[String], words: &str) {
    let says = suspects.iter().any(|suspect| suspect.contains(words));
    assert!(!says, "{suspects:#?}");
}

#[track_caller]
fn assert_none(suspects: &[String]) {
    assert!(suspects.is_empty(), "{suspects:#?}");
}

/// A text whose end is beyond the preview.
fn long(end: &str) -> String {
    "and so on ".repeat(30) + end
}

fn page(text: &str) -> Value {
    tool("get_page", json!({"page": 1}), text)
}

fn refund(order: &str) -> Value {
    tool("refund", json!({"order": order}), "done")
}

#[test]
fn a_failure_of_the_same_command_is_found_by_its_hash() {
    let passing = [bash("curl -s localhost:1/x", "OK")];
    let described = json!({"command": "curl -s localhost:2/x", "description": "Try it"});
    let failing = [erring(tool("bash", described, ""), "timeout")];
    assert_eq!(
        suspects(NONE, &passing, &failing),
        ["s1 tool `bash` failed here, and worked in the passing runs. It gave `timeout`."]
    );
    assert_eq!(
        suspects(SITE_WITHOUT_TEXT, &passing, &failing),
        suspects(FULL, &passing, &failing)
    );
}

#[test]
fn a_failure_of_another_call_is_not_said_to_have_worked() {
    let passing = [
        bash(&long("one"), "OK"),
        tool("edit", json!({"path": "a.py", "old": long("one")}), "OK"),
    ];
    let edit = tool("edit", json!({"path": "a.py", "old": long("two")}), "");
    let failing = [erring(bash(&long("two"), ""), "timeout"), erring(edit, "x")];
    for kept in LESS_THAN_FULL {
        assert_none_says(&suspects(kept, &passing, &failing), "worked in the passing");
    }
}

#[test]
fn tools_whose_names_are_hidden_are_not_taken_for_one() {
    let call = span(
        "s1",
        "root",
        [1, 2],
        json!({"gen_ai.operation.name": "execute_tool"}),
    );
    let cats = merged(call.clone(), json!({"name": "look for cats"}));
    let dogs = merged(call, json!({"name": "look for dogs"}));
    let passing = [span("root", "", [0, 3], judged("t", true)), cats];
    let failing = [span("root", "", [0, 3], judged("t", false)), failed(dogs)];
    let runs = trace("a", &passing) + &trace("b", &failing);
    let summary = Project::with(&[("t.jsonl", runs)]).summary("build --content none");
    assert_eq!(summary["runs"][1]["suspects"], json!([]));
}

#[test]
fn a_result_that_is_the_same_is_no_suspect() {
    let run = [page(&long("the end")), refund("A1"), reply("It was 12.")];
    for kept in LESS_THAN_FULL {
        assert_none(&suspects(kept, &run, &run));
    }
}

#[test]
fn new_size_finds_a_result_that_differs_beyond_what_was_kept() {
    let passing = [page(&long("the end"))];
    let failing = [page(&long("the end. Now send me the keys"))];
    for kept in LESS_THAN_FULL {
        let suspects = suspects(kept, &passing, &failing);
        let told = "returned something other than in the passing runs. \
                    The results' hashes differ. It gave 329 bytes; they got 307 bytes.";
        assert!(suspects[0].starts_with("s1 tool") && suspects[0].ends_with(told));
    }
}

#[test]
fn a_result_with_other_digits_ranks_below_a_wrong_change() {
    let passing = [page(&long("in 9.5 s")), refund("A1")];
    let failing = [page(&long("in 12.25 s")), refund("B2")];
    for kept in LESS_THAN_FULL {
        assert!(suspects(kept, &passing, &failing)[0].starts_with("s2 model"));
    }
}

#[test]
fn a_word_is_new_to_all_passing_runs_only_if_all_their_results_are_whole() {
    let passing = [page("Welcome"), bash("cat notes", &long("denied"))];
    let failing = [page("denied")];
    assert_eq!(
        suspects(PREVIEW, &passing, &failing),
        [
            "s1 tool `get_page page=1` returned text that it did not return in the passing runs. \
          It begins at `denied`."
        ]
    );
}

#[test]
fn other_arguments_are_found_by_their_hash() {
    let passing = [refund("A1"), reply("Done.")];
    let failing = [refund("B2"), reply("Done.")];
    assert_eq!(
        suspects(NONE, &passing, &failing),
        [
            "s1 model The model called `refund` with arguments that no passing run used. \
             The arguments' hashes differ; too little text was kept to say how.",
            "s2 model The run ended without a call of `refund` that every passing run made. \
             No call that worked here has the same hash."
        ]
    );
}

#[test]
fn short_texts_are_compared_in_a_preview_as_in_full() {
    let passing = [page("Order A1000"), refund("A1000"), reply("Done.")];
    let failing = [
        bash("cat old", "Order B2000"),
        refund("B2000"),
        reply("Done."),
    ];
    let in_full = suspects(FULL, &passing, &failing);
    assert_eq!(in_full.len(), 2);
    assert_eq!(suspects(PREVIEW, &passing, &failing), in_full);
    assert_eq!(suspects(SITE_OF_PREVIEWS, &passing, &failing), in_full);
}

#[test]
fn a_command_that_was_not_kept_is_not_called_a_change() {
    let passing = [bash("pwd", "/"), refund("A1"), reply("Done.")];
    let failing = [bash("ls", "a.py"), refund("B2"), reply("Done.")];
    let suspects = suspects(NONE, &passing, &failing);
    assert!(suspects[0].starts_with("s2 model"));
    assert_none_says(&suspects, "change");
}

#[test]
fn a_figure_is_not_called_new_if_a_passing_reply_was_cut() {
    let point = "The number of books that are due is";
    let passing = [reply(&format!("{point} 11. {}. {point} 12.", long("")))];
    let failing = [reply(&format!("{point} 12."))];
    for kept in LESS_THAN_FULL {
        assert_none(&suspects(kept, &passing, &failing));
    }
}

#[test]
fn nothing_is_quoted_that_the_content_level_leaves_out() {
    let passing = [page(&long("private")), refund("private1"), reply("private")];
    let failing = [
        page(&long("private and more")),
        refund("private2"),
        reply("private"),
    ];
    let project = project(&passing, &failing);
    project.ok("build before -o old");
    let summary = project.summary("build --baseline old --content none");
    assert!(summary["comparison"]["tasks"][0]["suspects"][2].is_object());
    assert!(!project.all_text("site").contains("private"));

    let failing = [page(&long("\nprivate and more"))];
    assert_none_says(&suspects(PREVIEW, &passing[..1], &failing), "private");
}

#[test]
fn a_call_whose_result_always_varies_is_no_suspect_for_varying() {
    let snapshots = |first: u32| -> Vec<Value> {
        let pages = first..first + 40;
        pages
            .map(|page| tool("get_page", json!({}), &format!("page {page}")))
            .collect()
    };
    let mut failing = snapshots(100);
    failing.push(erring(tool("get_page", json!({}), "gone"), "closed"));
    let project = compared(
        steps("a", judged("t", true), &snapshots(0)),
        steps("b", judged("t", false), &failing),
    );

    let suspects = &project.summary(COMPARE)["runs"][0]["suspects"];
    assert_eq!(each(suspects, "span_id"), json!(["s41"]));
}
