//! The command line: what each command prints, and how it ends.

use std::process::Stdio;

use regex::Regex;
use serde_json::json;

use crate::support::*;

fn flat_samples() -> Project {
    let project = Project::new();
    project.copy_samples("formats/flat", "traces");
    project.write(
        "tracesite.toml",
        "[prices.claude-sonnet-4-5]\ninput = 3\noutput = 15",
    );
    project
}

#[test]
fn build_closes_with_runs_cost_problems_size_and_the_path() {
    let ran = flat_samples().run("build");
    let line = r"^4 runs, \$0\.9065, 0 problems, \d+ kB in [\d.]+ m?s\. Open site.index\.html\n$";
    assert!(Regex::new(line).unwrap().is_match(&ran.out), "{ran:?}");
    assert_eq!(ran.err, "");
}

#[test]
fn diff_leads_with_the_divergence_and_the_likely_cause() {
    insta::assert_snapshot!(flat_samples().ok("diff traces#success traces/silent-failure.json"));
}

#[test]
fn diff_asks_which_run_is_meant() {
    let ran = flat_samples().run("diff traces traces/success.json");
    let question = "error: traces has 4 runs; choose one:\n  'traces#";
    assert_eq!(ran.code, 2, "{ran:?}");
    assert!(ran.err.starts_with(question), "{ran:?}");
}

#[test]
fn show_lists_the_event_types_of_a_log_that_it_cannot_map() {
    let records = [
        json!({"type": "ping"}),
        json!({"event": "pong"}),
        json!({"type": "ping"}),
    ];
    let ran = Project::with_file("t.jsonl", lines(&records)).run("show");
    assert_eq!(ran.code, 2);
    assert_eq!(
        ran.err.lines().next(),
        Some("skipped: t.jsonl: not a known format; event types: ping (2), pong (1)")
    );
}

#[test]
fn a_wrong_call_exits_with_2_and_says_what_is_wrong() {
    for (arguments, hint) in [
        ("biuld", "build"),
        ("build --fail-on-regression", "--baseline"),
        ("build", "cannot read the input traces"),
        ("show --config none.toml", "none.toml"),
    ] {
        let ran = Project::new().run(arguments);
        assert_eq!(ran.code, 2, "{ran:?}");
        assert_eq!(ran.out, "");
        assert!(ran.err.contains(hint), "{ran:?}");
    }
}

/// Whether `show` writes colours to a pipe with these environment variables set.
fn has_colour(project: &Project, variables: &[&str]) -> bool {
    let mut show = project.command("show");
    for name in variables {
        show.env(name, "1");
    }
    ran(&mut show).out.contains('\x1b')
}

#[test]
fn colour_is_for_terminals_and_a_closed_pipe_is_no_error() {
    let calls = vec![bash("ls", "a"); 9000];
    let project = Project::with_file("t.json", steps("t", json!({}), &calls));
    assert!(!has_colour(&project, &[]));
    assert!(has_colour(&project, &["CLICOLOR_FORCE"]));
    assert!(!has_colour(&project, &["CLICOLOR_FORCE", "NO_COLOR"]));

    for arguments in ["show", "show --json", "completions zsh"] {
        let mut process = project
            .command(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(process.stdout.take());

        let ended = process.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(0));
        assert_eq!(ended.stderr, b"");
    }
    assert!(project.ok("completions bash").contains("--baseline"));
}
