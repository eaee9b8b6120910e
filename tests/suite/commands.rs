//! The command line: what each command prints, and how it ends.

use std::process::Stdio;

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
    let line = regex::Regex::new(
        r"^4 runs, \$0\.9065, 0 problems, \d+ kB in [\d.]+ m?s\. Open site.index\.html\n$",
    )
    .unwrap();
    assert!(line.is_match(&ran.out) && ran.err.is_empty(), "{ran:?}");
}

#[test]
fn diff_leads_with_the_divergence_and_the_likely_cause() {
    insta::assert_snapshot!(flat_samples().ok("diff traces#success traces/silent-failure.json"));
}

#[test]
fn diff_asks_which_run_is_meant() {
    let ran = flat_samples().run("diff traces traces/success.json");
    assert!(
        ran.code == 2
            && ran
                .err
                .starts_with("error: traces has 4 runs; choose one:\n  'traces#"),
        "{ran:?}"
    );
}

#[test]
fn diff_adds_its_pages_and_prunes_nothing() {
    let project = flat_samples();
    project.build();
    let before = project.site();
    project.write("other.json", steps("other", json!({}), &[bash("ls", "a")]));
    project.ok("diff traces/success.json other.json -o site");
    let after = project.site();
    assert!(
        before
            .iter()
            .all(|(name, bytes)| after[name] == *bytes || name == "tracesite-manifest.txt")
    );
    let added = |folder| {
        after
            .keys()
            .filter(|name| name.starts_with(folder) && !before.contains_key(*name))
            .count()
    };
    assert_eq!(["runs/", "diffs/"].map(added), [1, 1]);
}

#[test]
fn show_lists_the_event_types_of_a_log_that_it_cannot_map() {
    let ran = Project::with(&[(
        "t.jsonl",
        lines(&[
            json!({"type": "ping"}),
            json!({"event": "pong"}),
            json!({"type": "ping"}),
        ]),
    )])
    .run("show");
    assert_eq!(
        (ran.code, ran.err.lines().next()),
        (
            2,
            Some("skipped: t.jsonl: not a known format; event types: ping (2), pong (1)")
        )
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
        assert!(
            ran.code == 2 && ran.out.is_empty() && ran.err.contains(hint),
            "{ran:?}"
        );
    }
}

#[test]
fn colour_is_for_terminals_and_a_closed_pipe_is_no_error() {
    let project = Project::with(&[(
        "t.json",
        steps("t", json!({}), &vec![bash("ls", "a"); 9000]),
    )]);
    let has_colour = |variables: &[&str]| {
        ran(project
            .command("show")
            .envs(variables.iter().map(|name| (name, "1"))))
        .out
        .contains('\x1b')
    };
    assert_eq!(
        [
            &[][..],
            &["CLICOLOR_FORCE"],
            &["CLICOLOR_FORCE", "NO_COLOR"]
        ]
        .map(has_colour),
        [false, true, false]
    );
    for arguments in ["show", "show --json", "completions zsh"] {
        let mut show = project
            .command(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(show.stdout.take());
        let ended = show.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
    }
    assert!(project.ok("completions bash").contains("--baseline"));
}
