//! What is hidden, what stays readable, and that nothing hidden is anywhere in the output.

use serde_json::{Value, json};
use tracesite::redact::Redactor;

use crate::support::*;

/// Made-up secrets are put together here, so that no scanner takes this file for a leak.
const RANDOM: &str = "Zq7Lm2Xv9Rk4Tb8Wn3Hc6Jd1Fg5Ps0YaUe4Ko";

fn hidden(text: &str) -> String {
    Redactor::default().hide(text).text.into_owned()
}

#[test]
fn keys_are_known_by_their_shape_wherever_they_stand() {
    let keys = [
        ("sk-ant-api03-", "anthropic-key"),
        ("sk-proj-", "api-key"),
        ("sk_live_", "api-key"),
        ("ghp_", "github-token"),
        ("xoxb-12-", "slack-token"),
        ("AIza", "google-key"),
        ("hf_", "huggingface-token"),
        ("eyJhbGciOiJIUzI1NiJ9.", "jwt"),
    ];
    let places = ["§", "这个是§请保密", r#"{\"a\":\"x\n§\"}"#, "q=a%20§&b"];

    for (prefix, kind) in keys {
        let key = format!("{prefix}{RANDOM}");
        let mark = format!("[redacted:{kind}]");
        for place in places {
            assert_eq!(hidden(&place.replace('§', &key)), place.replace('§', &mark));
        }
    }

    let capitals = RANDOM[..16].to_uppercase();
    assert_eq!(
        hidden(&format!("id AKIA{capitals}.")),
        "id [redacted:aws-key]."
    );
}

#[test]
fn colour_codes_do_not_disguise_a_secret() {
    assert_eq!(
        hidden(&format!("\x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K{RANDOM}")),
        "[redacted:github-token]"
    );
    assert_eq!(
        hidden(r#"\u001b[34m\"password\"\u001b[0m: \"hunter2\""#),
        r#"\"password\": \"[redacted:password]\""#
    );
}

#[test]
fn a_passphrase_is_hidden_whole() {
    assert_eq!(
        hidden("password: my long h7Gq2xLp9Z\nport: 1"),
        "password: [redacted:password]\nport: 1"
    );
}

#[test]
fn values_are_known_by_their_names_and_places() {
    let places = [
        "export DB_PASSWORD=§\nHOME=/root",
        "OPENAI_API_KEY_PROD=\"§\"",
        r#"{"client_secret": "§", "n": 1}"#,
        r#"{"body":"{\"password\":\"§\"}"}"#,
        r#"{"name": "API_TOKEN", "value": "§"}"#,
        "db:\n  password: §\n  port: 5432",
        "aws_secret_access_key = §",
        "api_key: str = '§'",
        "(password: §)",
        "X-Api-Key: §\r\n",
        "curl -H 'Authorization: §' x",
        "use Bearer § here",
        "Cookie: §",
        "https://x.test/a?access_token=§&page=2",
        "postgres://app:§@db:5432/main",
        "Server=db;Password=§;Database=a",
        "login --password § --verbose",
        "curl -u admin:§ x",
        "mysql -u root -p§ main",
        "<password>§</password>",
        r#"<add key="ApiKey" value="§"/>"#,
        "- name: DB_PASSWORD\n  value: §\n",
        r"- name: DB_PASSWORD\n  value: §\n",
        "api_key: >-\n  §\nport: 1",
        "{\"password\":\n \"§\"}",
        r#"{"api_keys": ["§"], "n": ["a"]}"#,
        r#"["mysql","--password","§"]"#,
        "define('DB_PASSWORD', '§');",
        "CREATE USER a WITH PASSWORD '§';",
        "ENV API_KEY §",
        "machine h login u password §",
        "aws configure set aws_secret_access_key §",
        "sshpass -p § ssh h",
        "get(url, auth=('me', '§'))",
        "docker login -u me -p §",
        "redis-cli -a § ping",
        "数据库密码：§，请勿外传",
    ];

    for place in places {
        let text = hidden(&place.replace('§', "h7Gq2xLp9Z"));
        let (before, after) = place.split_once('§').unwrap();
        assert!(text.starts_with(&format!("{before}[redacted:")), "{text}");
        assert!(text.ends_with(&format!("]{after}")), "{text}");
        assert!(!text.contains("q2x"), "{text}");
    }

    assert_eq!(
        hidden("Basic YWRtaW46aHVudGVyMg== PGPASSWORD=hunter"),
        "Basic [redacted:basic-credentials] PGPASSWORD=[redacted:password]"
    );
}

#[test]
fn a_private_key_is_hidden_whole_or_cut_short() {
    let label = "RSA PRIVATE KEY";
    let header = format!("-----BEGIN {label}-----");
    let footer = format!("-----END {label}-----");

    let whole = format!("{header}\n{RANDOM}\n{RANDOM}\n{footer}");
    assert_eq!(
        hidden(&whole),
        format!("{header}[redacted:private-key]{footer}")
    );

    let cut_short = format!("\"{header}\\n{RANDOM}\\n{RANDOM}\"");
    assert_eq!(
        hidden(&cut_short),
        format!("\"{header}[redacted:private-key]\"")
    );
}

#[test]
fn hashes_ids_counts_and_code_stay_readable() {
    let texts = [
        "commit 9c1e2aa41b07de5f3c8d6e7f8091a2b3c4d5e6f7 0b0e8f0a-6c1d-4a57-9d1e-3f6f1c2b7a10 \
         msg_01XwTPVdM5y8bf1EDKvGB",
        concat!(
            r#"{"input_tokens": 123456789, "max_tokens": 4096, "#,
            r#""next_page_token": "abcdef123456", "key": "user-12345678"}"#,
        ),
        "token = get_token(request)\n\
         password = os.environ[\"PASSWORD\"]\n\
         client = Client(api_key=api_key)",
        "interface Login { password: string; token?: string }\n\
         const STATUS_KEY_NOT_FOUND: u32 = 0xC0000034;",
        "API_KEY=${API_KEY} TOKEN=$TOKEN PASSWORD=<your password> Authorization: Bearer $TOKEN \
         PWD=/home/dev",
        "PASSWORD_FILE=/run/secrets/db.txt docker run -u 1000:1000 http://localhost:8080/@me \
         git@example.org:a/b",
        "* fix-auth 9c1e2aa41b Add a password field; docker run --name mysql -p 3306:3306; \
         [\"password\", \"username\"]",
        "The password: it must have eight letters. Basic usage needs no bearer token. \
         See task-list and sk-learn-compatible-estimators.",
    ];
    for text in texts {
        assert_eq!(hidden(text), text);
    }
}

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
