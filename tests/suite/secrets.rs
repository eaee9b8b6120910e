//! Nothing that is hidden, or left out, is anywhere in the output.

use serde_json::{Value, json};

use crate::support::*;

/// A harmless marker that names a place, and then a secret.
fn leak(place: &str) -> String {
    format!("marker-{place} ghp_{RANDOM}")
}

fn leaky_model_call() -> Value {
    let prompt = format!("{} **{}**", "x ".repeat(55), leak("prompt"));
    let messages = json!([{"role": "user", "content": prompt}]);
    let attributes = json!({
        "gen_ai.input.messages": messages.to_string(),
        "db.password": "Zq7Lm2 words",
        leak("key"): leak("value"),
    });
    let attributes = merged(reply(&leak("reply")), attributes);
    span("m", "root", [0, 1], attributes)
}

fn leaky_run(id: &str, passed: bool, result: &str) -> String {
    let mut root = span("root", "", [0, 9], judged("t", passed));
    root["name"] = json!(leak("span"));
    root["events"] = json!([{"name": leak("event")}]);

    let fetch = tool("fetch", json!({"url": leak("url")}), result);
    let mut tool_call = span("s", "root", [1, 2], fetch);
    let code = if passed { "OK" } else { "ERROR" };
    tool_call["status"] = json!({"code": code, "message": leak("status")});

    let spans = [root, leaky_model_call(), tool_call];
    json!({"trace_id": id, "name": leak("title"), "spans": spans}).to_string()
}

/// A batch and its baseline, with a leak in every kind of place.
fn leaky_project() -> Project {
    let project = Project::new();
    project.write("baseline/a.json", leaky_run("a", true, "fine"));

    let long_result = format!("{} {} marker-far", leak("result"), "long ".repeat(99));
    let failed_run = leaky_run("b", false, &long_result);
    project.write(&format!("traces/ghp_{RANDOM}.json"), failed_run);

    let unknown_record = json!({"type": leak("type")});
    project.write("traces/unknown.jsonl", unknown_record.to_string());
    project.write("traces/notes.md", format!("See ghp_{RANDOM}"));
    project
}

/// Everything that a build prints and writes.
fn published(project: &Project, options: &str) -> String {
    let ran = project.run(&format!("build --baseline baseline {options}"));
    assert_eq!(ran.code, 0, "{ran:?}");

    let site = project.all_text("site");
    let cache = project.all_text("cache");
    [ran.out, ran.err, site, cache].concat()
}

fn site_totals(project: &Project) -> Value {
    let summary: Value = serde_json::from_str(&project.read("site/summary.json")).unwrap();
    summary["totals"].clone()
}

#[test]
fn no_secret_reaches_the_site_the_cache_or_the_terminal() {
    let project = leaky_project();

    let mut text = published(&project, "--content full");
    for command in ["show", "show --json", "diff baseline traces"] {
        text += &project.ok(command);
    }

    for place in [
        "prompt", "reply", "key", "value", "url", "status", "span", "event", "title", "result",
        "type",
    ] {
        let redacted = format!("marker-{place} [redacted:github-token]");
        assert!(text.contains(&redacted), "{place}");
    }
    assert!(!text.contains(&RANDOM[..6]));
    assert!(!text.contains("ghp_"));
    assert!(text.contains(" secrets hidden"));

    let folder = project.path("");
    assert!(!project.all_text("site").contains(folder.to_str().unwrap()));
}

#[test]
fn a_stricter_build_leaves_nothing_of_a_looser_one() {
    let project = leaky_project();

    let full = published(&project, "--content full");
    let full_totals = site_totals(&project);
    assert!(full.contains("marker-far"));

    let preview = published(&project, "--content preview");
    assert!(preview.contains("marker-result"));
    assert!(preview.contains("characters left out]"));
    assert!(!preview.contains("marker-far"));

    let none = published(&project, "--content none");
    assert!(!none.contains("marker-"));
    assert!(none.contains("`fetch` failed"));
    assert_eq!(site_totals(&project), full_totals);

    project.ok("diff baseline traces -o site");
    assert!(!project.all_text("site").contains("marker-"));
}

#[test]
fn the_config_adds_patterns_and_exceptions() {
    let call = bash("ls", "badge ACME-4411 for PASSWORD=changeme");
    let project = Project::with_file("t.json", steps("t", json!({}), &[call]));
    project.build();

    let config = "[redact]\npatterns = ['ACME-(\\d+)']\nallow = ['changeme']";
    project.write("tracesite.toml", config);
    let summary = project.build();

    assert_eq!(summary["secrets_hidden"], 1);
    let site = project.all_text("site");
    assert!(site.contains("badge ACME-[redacted:custom] for PASSWORD=changeme"));
    assert!(!site.contains("ACME-4411"));
}

fn controls_a_terminal(c: char) -> bool {
    const RIGHT_TO_LEFT_OVERRIDE: char = '\u{202e}';
    (c.is_control() && c != '\n') || c == RIGHT_TO_LEFT_OVERRIDE
}

#[test]
fn hostile_text_is_escaped_in_every_page_and_in_the_terminal() {
    let project = Project::with(&[
        ("t.json", sample("formats/flat/hostile-text.json")),
        ("u\u{9b}.json", "{\"trace_id\":".into()),
    ]);

    let build = project.run("build");
    let show = ran(project.command("show").env("NO_COLOR", "1"));

    assert!(show.out.contains("window.hacked"));
    assert!(build.err.contains("u\u{fffd}.json"));
    for printed in [build.out, build.err, show.out, show.err] {
        assert!(!printed.contains(controls_a_terminal), "{printed:?}");
    }

    let mut pages = project.site();
    pages.retain(|name, _| name.ends_with(".html"));
    for (name, bytes) in pages {
        let page = String::from_utf8_lossy(&bytes);
        assert_eq!(page.matches("<script").count(), 2, "{name}");
        assert!(!page.contains("<!--"), "{name}");
        assert!(!page.contains("<img"), "{name}");
    }
}

#[test]
fn no_content_keeps_arguments_out_of_a_tools_label() {
    let attributes = json!({"gen_ai.operation.name": "execute_tool"});
    let mut call = span("t", "", [0, 1], attributes);
    call["name"] = json!("execute_tool read_file marker-path");
    let project = Project::with_file("t.json", trace("t", &[call]));

    project.ok("build --content none");

    let site = project.all_text("site");
    assert!(site.contains("read_file"));
    assert!(!site.contains("marker-path"));
}

const PASSWORD: &str = "kalomi\"Zetuba7";

fn call_of(trace_id: &str, span_id: &str, call: Value) -> String {
    trace(trace_id, &[span(span_id, "root", [1, 2], call)])
}

/// The site, the cache, and what `show` prints.
fn everything(project: &Project, options: &str) -> String {
    // The cache does not trust a file that has only just changed.
    std::thread::sleep(std::time::Duration::from_millis(25));
    project.ok(&format!("build{options}"));
    project.all_text("site") + &project.all_text("cache") + &project.ok("show --json")
}

#[test]
fn a_secret_found_once_is_hidden_in_all_files_of_its_run_as_they_come_and_go() {
    for options in ["", " --content preview"] {
        let used = bash(&format!("./migrate {PASSWORD}"), "kalomi%22Zetuba7 works");
        let project = Project::with_file("1.json", call_of("t", "a", used.clone()));
        assert!(everything(&project, options).contains("Zetuba7"));

        let label = json!({"env": format!("{}\nDB_PASSWORD={PASSWORD}", "x ".repeat(200))});
        project.write("traces/2.json", call_of("t", "b", label));
        assert!(!everything(&project, options).contains("Zetuba7"));

        // The file with the label is in the cache by now, and its secret is not.
        project.write("traces/3.json", call_of("t", "c", used));
        let text = everything(&project, options);
        assert!(text.contains("./migrate [redacted:password]"));
        assert!(!text.contains("Zetuba7"));

        let incremental = project.site();
        project.ok(&format!("build -o clean{options}"));
        assert!(incremental == files(&project.path("clean")));

        std::fs::remove_file(project.path("traces/2.json")).unwrap();
        assert!(everything(&project, options).contains("Zetuba7"));
    }
}

#[test]
fn a_secret_is_also_hidden_as_what_it_encodes() {
    let calls = [
        bash("env", "URL=postgres://app:Kalomi%40Zetuba@db/shop"),
        bash(
            "cat s.yml",
            "kind: Secret\ndata:\n  db: Uml2b25lRmFkdXBpNw==",
        ),
        bash("./migrate Kalomi@Zetuba RivoneFadupi7", ""),
    ];
    let project = Project::with_file("t.json", steps("t", json!({}), &calls));

    let text = everything(&project, "");
    assert!(text.contains("./migrate [redacted:password] [redacted:password]"));
    assert!(!text.contains("Zetuba") && !text.contains("Fadupi"));
}

#[test]
fn lines_that_a_target_joins_make_no_secret_in_a_later_build() {
    let calls = [bash("read password\nsha256sum a.txt", "sha256sum: done")];
    let project = Project::with_file("t.json", steps("t", json!({}), &calls));

    project.ok("build");
    project.ok("build site -o again");
    assert!(project.all_text("again").contains("sha256sum: done"));
}

#[test]
fn a_default_password_is_not_taken_out_of_the_rest_of_the_run() {
    let calls = [
        bash("env", "DB_PASSWORD=postgres"),
        bash("docker pull postgres", ""),
    ];
    let project = Project::with_file("t.json", steps("t", json!({}), &calls));

    let text = everything(&project, "");
    assert!(text.contains("DB_PASSWORD=[redacted:password]"));
    assert!(text.contains("docker pull postgres"));
}

#[test]
fn a_users_name_is_not_published_and_paths_stay_relative_to_the_working_folder() {
    let folder = "/home/kalomi.zetuba/shop";
    let input =
        json!({"file_path": format!("{folder}/a.py"), "then": "/tmp/-home-kalomi-zetuba-shop"});
    let message = json!({
        "id": "m",
        "role": "assistant",
        "content": [{"type": "tool_use", "id": "t", "name": "Read", "input": input}],
    });
    let record = json!({
        "type": "assistant",
        "uuid": "u",
        "sessionId": "s",
        "cwd": folder,
        "timestamp": iso(0),
        "message": message,
    });
    let project = Project::with(&[
        ("-home-kalomi-zetuba-shop/s.jsonl", lines(&[record])),
        ("-home-kalomi-zetuba-shop/memory/a.md", "text".into()),
    ]);

    let text = everything(&project, "");
    assert!(!text.contains("kalomi") && !text.contains("zetuba"));
    let summary = project.build();
    assert_eq!(
        summary["runs"][0]["files"],
        json!(["-home-[redacted:user]-shop/s.jsonl"])
    );
    assert_eq!(summary["secrets_hidden"], 0);
    assert_eq!(project.spans().last().unwrap()["target"], "a.py");
}

#[test]
fn a_preview_has_no_target_from_past_its_end() {
    let filler = "+ a line that is long enough\n".repeat(9);
    let patch =
        format!("*** Begin Patch\n*** Add File: near.py\n{filler}*** Add File: marker-far.py\n");
    let calls = [
        tool("apply_patch", json!({"input": patch}), "ok"),
        tool(
            "write",
            json!({"content": filler, "path": "marker-far.py"}),
            "ok",
        ),
        erring(
            merged(
                bash("ls", ""),
                json!({"otel.status_description": " ".repeat(200) + "marker-far"}),
            ),
            "e",
        ),
    ];
    let project = Project::with_file("t.json", steps("t", json!({}), &calls));
    project.ok("build -o full");
    assert!(project.all_text("full").contains("near.py marker-far.py"));

    for input in ["traces", "full"] {
        project.ok(&format!("build {input} --content preview"));
        let site = project.all_text("site");
        assert!(site.contains("near.py …"));
        assert!(!site.contains("marker"));
    }
}
