//! A built site, or its ZIP, works wherever its traces do.

use serde_json::{Value, json};

use crate::support::*;

/// A project with the sample of every format in `traces/`, and their site in `first/`.
fn built() -> Project {
    let project = Project::new();
    project.copy_samples("formats", "traces");
    project.ok("build -o first");
    project
}

/// The same for the sample batch, with the site of its baseline in `old/`.
fn built_batch() -> Project {
    let project = Project::new();
    project.copy_samples("candidate", "traces");
    project.copy_samples("baseline", "baseline");
    project.ok("build -o first");
    project.ok("build baseline -o old");
    project
}

fn zip_of(project: &Project, folder: &str, prefix: &str) -> Vec<u8> {
    let files = files(&project.path(folder));
    let names: Vec<String> = files.keys().map(|name| format!("{prefix}{name}")).collect();
    let members: Vec<(&str, &[u8])> = std::iter::zip(&names, files.values())
        .map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
        .collect();
    zip(&members, zip::CompressionMethod::Deflated)
}

/// Builds, and returns all that a reader of the site sees: every file but the archive's own.
fn pages(project: &Project, arguments: &str) -> Vec<(String, Vec<u8>)> {
    project.ok(&format!("build {arguments}"));
    let mut site = project.site();
    site.retain(|name, _| !name.contains("archive") && !name.contains("manifest"));
    site.into_iter().collect()
}

#[track_caller]
fn assert_same_pages(project: &Project, arguments: &str, other_arguments: &str) {
    let one = pages(project, arguments);
    let other = pages(project, other_arguments);
    let names = |pages: &[(String, Vec<u8>)]| -> Vec<String> {
        pages.iter().map(|(name, _)| name.clone()).collect()
    };
    assert_eq!(names(&one), names(&other));
    for ((name, bytes), (_, other_bytes)) in std::iter::zip(one, other) {
        assert!(bytes == other_bytes, "{name} differs");
    }
}

#[test]
fn a_site_gives_the_pages_that_its_traces_do() {
    assert_same_pages(&built(), "first", "traces");
}

#[test]
fn so_does_the_site_of_a_site() {
    let project = built();
    project.ok("build first -o second");
    assert_same_pages(&project, "second", "traces");
}

#[test]
fn so_does_its_zip_with_or_without_a_folder_inside() {
    let project = built();
    project.write("flat.zip", zip_of(&project, "first", ""));
    project.write("nested.zip", zip_of(&project, "first", "artifact/site/"));
    assert_same_pages(&project, "flat.zip", "traces");
    assert_same_pages(&project, "nested.zip", "traces");
}

#[test]
fn a_site_that_git_gave_other_line_ends_is_the_same() {
    let project = built();
    for (name, bytes) in files(&project.path("first")) {
        if let Ok(text) = String::from_utf8(bytes) {
            let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            project.write(&format!("first/{name}"), text);
        }
    }
    assert_same_pages(&project, "first", "traces");
}

#[test]
fn sites_as_batch_and_baseline_give_the_same_comparison_suspects_and_notes() {
    let project = built_batch();
    assert_same_pages(
        &project,
        "first --baseline old",
        "traces --baseline baseline",
    );

    let summary = project.summary("build first --baseline old");
    let regressed = &summary["comparison"]["tasks"][0];
    assert_eq!(regressed["change"], "regressed");
    assert_ne!(regressed["suspects"], json!([]));
}

#[test]
fn a_sites_own_baseline_is_not_part_of_it() {
    let project = built_batch();
    project.ok("build --baseline baseline -o compared");
    assert_same_pages(&project, "compared", "traces");
}

#[test]
fn show_and_diff_read_a_site() {
    let project = built_batch();
    assert_eq!(project.ok("show first"), project.ok("show traces"));

    let of_sites = project.json("diff old#late-fees first#late-fees --json");
    let of_traces = project.json("diff baseline#late-fees traces#late-fees --json");
    assert_eq!(of_sites, of_traces);
    assert_ne!(of_sites["suspects"], json!([]));
}

#[test]
fn beside_its_own_traces_a_site_adds_nothing() {
    let project = built();
    assert_same_pages(&project, "first traces", "traces");
    assert_same_pages(&project, "first first", "traces");
}

#[test]
fn beside_its_traces_a_site_with_less_text_counts_nothing_twice_and_hides_nothing() {
    let project = built();
    let whole = project.build();
    project.ok("build -o bare --content none");
    let joined = project.summary("build bare traces");
    assert_eq!(joined["totals"], whole["totals"]);
    assert_eq!(sorted_names(&joined), sorted_names(&whole));
}

fn sorted_names(summary: &Value) -> Vec<String> {
    let runs = summary["runs"].as_array().unwrap().iter();
    let mut names: Vec<String> = runs.map(|run| run["name"].to_string()).collect();
    names.sort();
    names
}

#[test]
fn the_sites_of_shards_join_into_whole_runs() {
    let project = Project::new();
    project.copy_samples("formats/claude-code", "traces");
    project.copy_samples("formats/harbor/reminder-mail__k3Vq8Zt", "traces");
    for (number, name) in files(&project.path("traces")).keys().enumerate() {
        project.ok(&format!("build traces/{name} -o shards/{number}"));
    }
    let whole = project.build();
    let joined = project.summary("build shards");
    assert_eq!(joined["totals"], whole["totals"]);
    assert_eq!(sorted_names(&joined), sorted_names(&whole));
}

#[test]
fn traces_in_the_folder_of_a_site_are_read_too() {
    let project = Project::new();
    project.write("nights/monday/a.json", steps("a", json!({}), &[chat(1, 1)]));
    project.ok("build nights/monday/a.json -o nights/monday");
    project.write("nights/monday/b.json", steps("b", json!({}), &[chat(2, 2)]));

    let summary = project.summary("build nights");
    assert_eq!(each(&summary["runs"], "id"), json!(["a", "b"]));
    assert_eq!(each(&summary["runs"], "warnings")[0], json!([]));
    assert_eq!(summary["skipped"], json!([]));
}

#[test]
fn a_stricter_content_applies_to_a_site_as_to_its_traces() {
    let project = built();
    for level in ["preview", "none"] {
        let options = format!("--content {level}");
        assert_same_pages(
            &project,
            &format!("first {options}"),
            &format!("traces {options}"),
        );
    }
}

#[test]
fn a_preview_is_not_cut_again() {
    let project = built();
    project.ok("build -o short --content preview");
    assert_same_pages(
        &project,
        "short --content preview",
        "traces --content preview",
    );
}

#[test]
fn todays_patterns_and_prices_apply_to_an_old_site() {
    let calls = [
        chat(1000, 0),
        bash("badge ACME-4411", "ACME-4411 is *valid*"),
    ];
    let project = Project::with(&[("t.json", steps("ACME-4411", json!({}), &calls))]);
    project.write("traces/t.notes.md", "Ask ACME-4411.");
    let page = project.summary("build")["runs"][0]["page"].clone();
    project.ok("build -o first");

    let config = format!("{PRICES}[redact]\npatterns = ['ACME-(\\d+)']");
    project.write("tracesite.toml", config);
    let summary = project.summary("build first");
    assert_eq!(summary["totals"]["cost_usd"], 1.0);
    assert_eq!(summary["runs"][0]["page"], page);
    let text = project.all_text("site");
    assert!(text.contains("ACME-[redacted:custom] is *valid*"));
    assert!(!text.contains("ACME-4411"));
}

#[test]
fn results_given_later_override_those_in_the_site() {
    let project = Project::with(&[("t.json", steps("t", json!({}), &[chat(1, 1)]))]);
    project.write("traces/results.csv", "run,task,passed\nt,shelve,pass");
    project.ok("build -o first");
    let carried = project.summary("build first");
    assert_has(
        &carried["runs"][0],
        json!({"task": "shelve", "passed": true}),
    );

    project.write("later.csv", "task,passed\nshelve,fail");
    let overridden = project.summary("build first --results later.csv");
    assert_has(
        &overridden["runs"][0],
        json!({"task": "shelve", "passed": false}),
    );
}

#[test]
fn a_problem_of_the_traces_is_still_one_of_their_site() {
    let project = Project::with(&[
        ("good.json", steps("t", json!({}), &[chat(1, 1)])),
        ("cut.json", "{\"trace_id\":".into()),
    ]);
    let problems = project.build()["problems"].clone();
    project.ok("build -o first");
    assert_eq!(each(&problems, "file"), json!(["cut.json"]));
    assert_eq!(project.summary("build first")["problems"], problems);
    assert_eq!(project.run("build first --strict").code, 1);
}

#[test]
fn text_that_runs_over_many_chunks_is_read_back_in_order() {
    let run = |id: &str, passed: bool, last_result: &str| {
        let mut calls: Vec<Value> = (0..40)
            .map(|page| bash(&format!("cat {page}"), &"line\n".repeat(5000)))
            .collect();
        calls.push(bash("cat status", last_result));
        steps(id, judged("t", passed), &calls)
    };
    let project = Project::with(&[("t.json", run("b", false, "locked"))]);
    project.write("baseline/t.json", run("a", true, "open"));
    project.ok("build baseline -o old");

    let summary = project.summary("build --baseline old");
    let suspect = &summary["runs"][0]["suspects"][0];
    assert_has(
        suspect,
        json!({"span_id": "s41", "evidence": "It begins at `locked`."}),
    );
}
