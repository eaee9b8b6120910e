//! The site's folder: only our own files change, and it opens whenever a build stops.

use std::process::Stdio;

use serde_json::json;

use crate::support::*;

fn project() -> Project {
    let project = Project::new();
    project.copy_samples("candidate", "traces");
    project
}

/// Asserts that the index is whole, and that so is every page that it lists.
fn assert_opens(project: &Project) {
    let index = project.read("site/index.html");
    let pages = regex::Regex::new(r"(runs|diffs)/\w+\.html").unwrap();
    assert!(
        index.ends_with("</html>")
            && pages.find_iter(&index).all(|page| project
                .read(&format!("site/{}", page.as_str()))
                .ends_with("</html>"))
    );
}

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
        assert!(
            ran.code == 2
                && ran.err.contains(name)
                && ran.err.contains("was not written by tracesite"),
            "{ran:?}"
        );
        assert_eq!(project.site(), [(name.into(), b"mine".to_vec())].into());
    }
}

#[test]
fn only_our_stale_files_are_removed_whatever_the_manifest_says() {
    let project = project();
    let stale = project.build()["runs"][0]["page"]
        .as_str()
        .unwrap()
        .to_owned();
    let theirs = [
        "CNAME",
        "runs/notes.html",
        "runs/0123456789abcdef.html",
        "../outside.txt",
    ];
    theirs
        .iter()
        .for_each(|name| project.write(&format!("site/{name}"), "mine"));
    project.write(
        "site/tracesite-manifest.txt",
        project.read("site/tracesite-manifest.txt") + &theirs.join("\n"),
    );
    std::fs::remove_file(project.path("traces/branch-transfer.json")).unwrap();
    project.build();
    assert!(!project.path("site").join(stale).exists());
    assert_eq!(
        theirs.map(|name| project.read(&format!("site/{name}"))),
        ["mine"; 4]
    );
}

#[test]
fn a_missing_or_empty_input_leaves_the_site_alone() {
    let project = project();
    project.build();
    let site = project.site();
    project.write("nothing/readme.txt", "hello");
    for input in [
        "gone",
        "nothing",
        "traces gone",
        "traces --baseline nothing",
    ] {
        assert_eq!(
            (
                project.run(&format!("build {input}")).code,
                project.site() == site
            ),
            (2, true),
            "{input}"
        );
    }
    assert_eq!(
        (
            project.run("build nothing -o new").code,
            project.path("new").exists()
        ),
        (2, false)
    );
}

#[test]
fn an_output_inside_the_input_is_not_read_back_and_inputs_do_not_change() {
    let project = project();
    let before = files(&project.path("traces"));
    let [first, second] = [(); 2].map(|()| {
        project
            .ok("build traces -o traces/site")
            .split(" in ")
            .next()
            .unwrap()
            .to_owned()
    });
    assert_eq!(first, second);
    assert_eq!(project.build()["skipped"], json!([]));
    assert_eq!(project.run("build traces -o traces").code, 2);
    assert!(
        files(&project.path("traces"))
            .into_iter()
            .filter(|(name, _)| !name.starts_with("site/"))
            .eq(before)
    );
}

#[test]
fn no_id_chooses_a_path() {
    let project = Project::with(&[(
        "t.jsonl",
        ["../../escape", "/etc/x", "CON", "con", "index"]
            .map(|id| steps(id, json!({"task.id": id}), &[bash("ls", "a")]))
            .concat(),
    )]);
    assert_eq!(project.build()["runs"].as_array().unwrap().len(), 5);
    let ours =
        regex::Regex::new(r"^(traces/t|cache/.*|site/[a-z-]+|site/[a-z]+/[0-9a-f]+)(\.[a-z]+)*$")
            .unwrap();
    assert_eq!(
        files(&project.path(""))
            .keys()
            .find(|name| !ours.is_match(name)),
        None
    );
}

#[test]
fn damaged_and_missing_files_are_repaired() {
    let project = project();
    project.build();
    let names: Vec<_> = project
        .site()
        .into_keys()
        .filter(|name| name.contains('/'))
        .collect();
    names
        .iter()
        .step_by(2)
        .for_each(|name| project.write(&format!("site/{name}"), "damaged"));
    names
        .iter()
        .skip(1)
        .step_by(4)
        .for_each(|name| std::fs::remove_file(project.path("site").join(name)).unwrap());
    project.write("site/index.html.tracesite-tmp", "half");
    assert_repaired(&project);
    project.write("site/tracesite-manifest.txt", b"\xff\x00nonsense");
    assert_repaired(&project);
}

fn many_runs(project: &Project, result: &str) {
    (0..150).for_each(|n| {
        project.write(
            &format!("traces/{n}.json"),
            steps(
                &format!("r{n}"),
                judged(&format!("t{}", n / 2), true),
                &[bash(result, result)],
            ),
        )
    });
}

#[test]
fn a_kill_at_any_moment_leaves_a_site_that_opens() {
    let project = project();
    project.build();
    for (round, delay) in [2, 10, 20, 35, 50, 70, 100].into_iter().enumerate() {
        many_runs(&project, &format!("round {round}"));
        let mut build = project
            .command("build")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(delay));
        build.kill().and_then(|()| build.wait()).unwrap();
        assert_opens(&project);
    }
    assert_repaired(&project);
}

#[test]
fn builds_at_once_take_turns() {
    let project = project();
    many_runs(&project, "text");
    let builds = ["full", "none", "preview"].map(|content| {
        project
            .command(&format!("build --content {content}"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    });
    assert!(
        builds
            .into_iter()
            .all(|mut build| build.wait().unwrap().success())
    );
    assert_opens(&project);
    assert_repaired(&project);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_is_an_error_and_leaves_a_site_that_opens() {
    let project = project();
    project.build();
    many_runs(&project, "text");
    // A limit on file size fails writes as a full disk does.
    let ran = ran(project.program("sh").args([
        "-c",
        "trap '' XFSZ; ulimit -f 40; exec \"$0\" build",
        BINARY,
    ]));
    assert!(
        ran.code == 2 && ran.err.starts_with("error: cannot write site/"),
        "{ran:?}"
    );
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
    assert_eq!(
        (
            project.run("build").code,
            files(&project.path("elsewhere")).len()
        ),
        (2, 1)
    );
}
