//! The site's folder: only our own files change, and it opens whenever a build stops.

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use regex::Regex;
use serde_json::json;

use crate::support::*;

/// A project with the sample batch in `traces/`.
fn project() -> Project {
    let project = Project::new();
    project.copy_samples("candidate", "traces");
    project
}

/// Enough runs for a build to take a while, each with this text.
fn write_many_runs(project: &Project, text: &str) {
    for number in 0..150 {
        let task = judged(&format!("t{}", number / 2), true);
        let run = steps(&format!("r{number}"), task, &[bash(text, text)]);
        project.write(&format!("traces/{number}.json"), run);
    }
}

fn start(project: &Project, arguments: &str) -> Child {
    let mut command = project.command(arguments);
    command.stdout(Stdio::null()).spawn().unwrap()
}

/// Asserts that the index is whole, and that so is every page that it lists.
#[track_caller]
fn assert_opens(project: &Project) {
    let index = project.read("site/index.html");
    assert!(index.ends_with("</html>"));

    let links = Regex::new(r"(runs|diffs)/\w+\.html").unwrap();
    for link in links.find_iter(&index) {
        let path = format!("site/{}", link.as_str());
        assert!(project.read(&path).ends_with("</html>"), "{path}");
    }
}

/// Asserts that the next build leaves the site as a clean one would.
#[track_caller]
fn assert_repaired(project: &Project) {
    project.build();
    project.ok("build -o clean");
    assert!(project.site() == files(&project.path("clean")));
}

#[test]
fn someone_elses_file_is_never_overwritten() {
    for name in ["index.html", "summary.md", "runs.csv"] {
        let project = project();
        project.write(&format!("site/{name}"), "mine");

        let ran = project.run("build");
        assert_eq!(ran.code, 2, "{ran:?}");
        assert!(ran.err.contains(name), "{ran:?}");
        assert!(ran.err.contains("was not written by tracesite"), "{ran:?}");
        assert_eq!(project.site().len(), 1);
        assert_eq!(project.read(&format!("site/{name}")), "mine");
    }
}

#[test]
fn only_our_stale_files_are_removed_whatever_the_manifest_says() {
    let project = project();
    let summary = project.build();
    let stale_page = summary["runs"][0]["page"].as_str().unwrap();
    let theirs = [
        "CNAME",
        "runs/notes.html",
        "runs/0123456789abcdef.html",
        "../outside.txt",
    ];
    for name in theirs {
        project.write(&format!("site/{name}"), "mine");
    }
    let manifest = "site/tracesite-manifest.txt";
    project.write(manifest, project.read(manifest) + &theirs.join("\n"));

    fs::remove_file(project.path("traces/branch-transfer.json")).unwrap();
    project.build();

    assert!(!project.path("site").join(stale_page).exists());
    for name in theirs {
        assert_eq!(project.read(&format!("site/{name}")), "mine", "{name}");
    }
}

#[test]
fn a_missing_or_empty_input_leaves_the_site_alone() {
    let project = project();
    project.build();
    let site = project.site();
    project.write("nothing/readme.txt", "hello");

    for command in [
        "build gone",
        "build nothing",
        "build traces gone",
        "build traces --baseline nothing",
    ] {
        assert_eq!(project.run(command).code, 2, "{command}");
        assert!(project.site() == site, "{command}");
    }

    assert_eq!(project.run("build nothing -o new").code, 2);
    assert!(!project.path("new").exists());
}

/// What a build prints before it tells how long it took.
fn without_time(printed: &str) -> &str {
    printed.split(" in ").next().unwrap()
}

#[test]
fn an_output_inside_the_input_is_not_read_back_and_inputs_do_not_change() {
    let project = project();
    let before = files(&project.path("traces"));

    let first = project.ok("build traces -o traces/site");
    let second = project.ok("build traces -o traces/site");
    assert_eq!(without_time(&first), without_time(&second));
    assert_eq!(project.build()["skipped"], json!([]));
    assert_eq!(project.run("build traces -o traces").code, 2);

    let mut after = files(&project.path("traces"));
    after.retain(|name, _| !name.starts_with("site/"));
    assert!(after == before);
}

#[test]
fn no_id_chooses_a_path() {
    let mut runs = String::new();
    for id in ["../../escape", "/etc/x", "CON", "con", "index"] {
        runs += &steps(id, json!({"task.id": id}), &[bash("ls", "a")]);
    }
    let project = Project::with_file("t.jsonl", runs);

    let summary = project.build();
    assert_eq!(summary["runs"].as_array().unwrap().len(), 5);

    let expected = r"^(traces/t|cache/.*|site/[a-z-]+|site/[a-z]+/[0-9a-f]+)(\.[a-z]+)*$";
    let expected = Regex::new(expected).unwrap();
    for name in files(&project.path("")).keys() {
        assert!(expected.is_match(name), "{name}");
    }
}

#[test]
fn damaged_and_missing_files_are_repaired() {
    let project = project();
    project.build();

    let in_folders = project.site().into_keys().filter(|name| name.contains('/'));
    for (number, name) in in_folders.enumerate() {
        let path = format!("site/{name}");
        if number % 2 == 0 {
            project.write(&path, "damaged");
        } else if number % 4 == 1 {
            fs::remove_file(project.path(&path)).unwrap();
        }
    }
    project.write("site/index.html.tracesite-tmp", "half");
    assert_repaired(&project);

    project.write("site/tracesite-manifest.txt", b"\xff\x00nonsense");
    assert_repaired(&project);
}

#[test]
fn a_kill_at_any_moment_leaves_a_site_that_opens() {
    let project = project();
    project.build();

    for delay_ms in [2, 10, 20, 35, 50, 70, 100] {
        write_many_runs(&project, &format!("killed after {delay_ms} ms"));
        let mut build = start(&project, "build");
        std::thread::sleep(Duration::from_millis(delay_ms));
        build.kill().unwrap();
        build.wait().unwrap();
        assert_opens(&project);
    }
    assert_repaired(&project);
}

#[test]
fn builds_at_once_take_turns() {
    let project = project();
    write_many_runs(&project, "text");

    let builds = [
        start(&project, "build --content full"),
        start(&project, "build --content none"),
        start(&project, "build --content preview"),
    ];
    for mut build in builds {
        assert!(build.wait().unwrap().success());
    }
    assert_opens(&project);
    assert_repaired(&project);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_is_an_error_and_leaves_a_site_that_opens() {
    let project = project();
    project.build();
    write_many_runs(&project, "text");

    // A limit on file size fails writes as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 40; exec \"$0\" build";
    let ran = ran(project.program("sh").args(["-c", script, BINARY]));

    assert_eq!(ran.code, 2, "{ran:?}");
    assert!(ran.err.starts_with("error: cannot write site/"), "{ran:?}");
    assert_opens(&project);
    assert_repaired(&project);
}

#[cfg(unix)]
#[test]
fn a_link_in_the_site_is_not_followed() {
    let project = project();
    project.write("elsewhere/keep.txt", "mine");
    project.write("site/CNAME", "");
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("site/runs")).unwrap();

    assert_eq!(project.run("build").code, 2);
    assert_eq!(files(&project.path("elsewhere")).len(), 1);
}

#[test]
fn calls_past_a_hosts_limit_go_on_in_another_file_which_goes_with_them() {
    let long_name = "n".repeat(240);
    let call = merged(chat(1, 1), json!({"gen_ai.request.model": long_name}));
    let run = steps(
        &long_name,
        json!({"task.id": long_name}),
        &vec![call; 25_000],
    );
    let project = Project::with_file("a.json", run);

    let summary = project.summary("build --content none");
    assert_eq!(summary["calls_files"], json!(["calls.csv", "calls-2.csv"]));
    let first = project.read("site/calls.csv");
    let second = project.read("site/calls-2.csv");
    assert!(first.len() < 25 << 20);
    assert_eq!(first.lines().next(), second.lines().next());
    assert_eq!(first.lines().count() + second.lines().count(), 25_002);
    assert!(
        project
            .read("site/index.html")
            .contains("href=\"calls-2.csv\"")
    );

    project.write("traces/a.json", steps("a", json!({}), &[chat(1, 1)]));
    project.build();
    assert!(!project.path("site/calls-2.csv").exists());
}
