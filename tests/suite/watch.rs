//! `watch` follows its inputs.
#![cfg(unix)]

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::opencode::{add_answer, live_database};
use crate::support::*;

/// A running `tracesite watch`, with its stderr in `errors.txt`.
struct Watch<'a> {
    process: Child,
    project: &'a Project,
}

impl<'a> Watch<'a> {
    fn start(project: &'a Project, arguments: &str) -> Self {
        let errors = fs::File::create(project.path("errors.txt")).unwrap();
        let process = project
            .command(arguments)
            .stdout(Stdio::null())
            .stderr(errors)
            .spawn()
            .unwrap();
        Self { process, project }
    }

    /// Waits for up to half a minute.
    #[track_caller]
    fn until(&self, file: &str, is_done: impl Fn(&str) -> bool) {
        for _ in 0..1500 {
            std::thread::sleep(Duration::from_millis(20));
            if let Ok(text) = fs::read_to_string(self.project.path(file))
                && is_done(&text)
            {
                return;
            }
        }
        panic!("{}", self.project.read("errors.txt"));
    }

    #[track_caller]
    fn until_runs(&self, field: &str, expected: Value) {
        self.until("site/summary.json", |text| {
            let summary: Value = serde_json::from_str(text).unwrap();
            each(&summary["runs"], field) == expected
        });
    }

    #[track_caller]
    fn press_ctrl_c(&self) {
        let kill = format!("kill -INT {}", self.process.id());
        assert_succeeds(self.project.program("sh").args(["-c", &kill]));
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn run(id: &str) -> String {
    steps(id, json!({}), &[chat(1000, 0)])
}

#[test]
fn files_and_folders_are_followed_as_they_come_grow_move_and_go() {
    let project = Project::with_file("a.jsonl", run("a"));
    let watch = Watch::start(&project, "watch");
    watch.until_runs("id", json!(["a"]));

    project.write("traces/new/deep/b.json", run("b"));
    project.write("traces/a.jsonl", run("a") + &run("a2") + "{\"trace_id\":");
    watch.until_runs("id", json!(["a", "a2", "b"]));

    fs::rename(project.path("traces/new"), project.path("traces/0")).unwrap();
    watch.until_runs("id", json!(["b", "a", "a2"]));

    fs::remove_file(project.path("traces/a.jsonl")).unwrap();
    watch.until_runs("id", json!(["b"]));

    fs::remove_dir_all(project.path("traces")).unwrap();
    watch.until("errors.txt", |text| text.contains("error: "));

    for id in ["c", "d"] {
        project.write("traces/c.json", run(id));
        watch.until_runs("id", json!([id]));
    }
}

#[test]
fn the_config_notes_and_results_are_followed_and_an_error_does_not_end_the_watch() {
    let project = Project::with_file("a.json", run("a"));
    let watch = Watch::start(&project, "watch");
    watch.until_runs("id", json!(["a"]));

    project.write("tracesite.toml", "[prices");
    watch.until("errors.txt", |text| {
        text.contains("error: tracesite.toml: line 1")
    });

    project.write("tracesite.toml", PRICES);
    watch.until("site/runs.csv", |text| text.contains(",1.0,false,"));

    project.write("traces/notes.md", "A word from us");
    watch.until("site/index.html", |text| text.contains("A word from us"));

    project.write("traces/results.csv", "run,passed\na,no");
    watch.until_runs("passed", json!([false]));
}

#[test]
fn constant_writes_do_not_starve_it_and_polling_works_too() {
    for arguments in ["watch", "watch --poll"] {
        let project = Project::with_file("a.json", run("a"));
        let watch = Watch::start(&project, arguments);
        watch.until_runs("id", json!(["a"]));
        project.write("traces/b.json", run("b"));
        watch.until("site/runs.csv", |text| {
            for n in 0..4 {
                project.write("traces/noise.txt", n.to_string());
            }
            text.contains("\nb,")
        });
    }
}

#[test]
fn it_never_wakes_itself_and_ctrl_c_leaves_the_site_of_a_build() {
    let project = Project::with_file("a.json", run("a"));
    project.write("traces/broken.json", "{\"trace_id\":");
    let mut watch = Watch::start(&project, "watch traces -o traces/site");
    watch.until("traces/site/live.js", |text| text.contains("changed"));

    // Any rebuild would put this back.
    std::thread::sleep(Duration::from_millis(700));
    fs::remove_file(project.path("traces/site/runs.csv")).unwrap();
    std::thread::sleep(Duration::from_millis(700));
    assert!(!project.path("traces/site/runs.csv").exists());
    project.write("traces/b.json", run("b"));
    watch.until("traces/site/runs.csv", |text| text.contains("\nb,"));

    watch.press_ctrl_c();
    assert!(watch.process.wait().unwrap().success());
    project.build();
    assert!(project.site() == files(&project.path("traces/site")));
}

#[test]
fn an_input_is_followed_when_a_folder_above_it_is_replaced() {
    for options in ["", " --poll"] {
        let project = Project::new();
        project.write("out/night/traces/a.json", run("a"));
        let watch = Watch::start(&project, &format!("watch out/night/traces{options}"));
        watch.until_runs("id", json!(["a"]));

        fs::remove_dir_all(project.path("out")).unwrap();
        watch.until("errors.txt", |errors| errors.contains("error:"));
        project.write("out/night/traces/b.json", run("b"));
        watch.until_runs("id", json!(["b"]));

        fs::rename(project.path("out"), project.path("old")).unwrap();
        project.write("out/night/traces/c.json", run("c"));
        watch.until_runs("id", json!(["c"]));
    }
}

fn point(project: &Project, link: &str, target: &str) {
    std::os::unix::fs::symlink(target, project.path("new-link")).unwrap();
    fs::rename(project.path("new-link"), project.path(link)).unwrap();
}

#[test]
fn links_are_followed_to_wherever_they_are_pointed() {
    let project = Project::new();
    project.write("monday/traces/a.json", run("a"));
    project.write("tuesday/traces/b.json", run("b"));
    project.write("elsewhere/c.jsonl", run("c"));
    point(&project, "latest", "monday");
    let watch = Watch::start(&project, "watch latest/traces");
    watch.until_runs("id", json!(["a"]));

    point(&project, "latest", "tuesday");
    watch.until_runs("id", json!(["b"]));

    point(
        &project,
        "tuesday/traces/c.jsonl",
        "../../elsewhere/c.jsonl",
    );
    watch.until_runs("id", json!(["b", "c"]));

    project.write("elsewhere/c.jsonl", run("c") + &run("d"));
    watch.until_runs("id", json!(["b", "c", "d"]));
}

#[test]
fn local_follows_an_agent_that_starts_later_and_its_write_ahead_log() {
    let project = Project::new();
    project.copy_samples("formats/pi", ".pi/agent/sessions/p");
    let watch = Watch::start(&project, "watch --local");
    watch.until_runs("format", json!(["pi"]));

    let database = live_database(&project, ".local/share/opencode/opencode.db");
    for number in 1..=2 {
        add_answer(&database, number);
        watch.until("site/summary.json", |text| {
            let summary: Value = serde_json::from_str(text).unwrap();
            summary["runs"][1]["totals"]["model_calls"] == number
        });
    }
}
