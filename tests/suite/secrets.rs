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
    for (prefix, kind) in keys {
        for (before, after) in [
            ("", ""),
            ("这个是", "请保密"),
            (r#"{\"a\":\"x\n"#, r#"\"}"#),
            ("q=a%20", "&b"),
        ] {
            assert_eq!(
                hidden(&format!("{before}{prefix}{RANDOM}{after}")),
                format!("{before}[redacted:{kind}]{after}")
            );
        }
    }
    assert_eq!(
        hidden(&format!("\x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K{RANDOM}")),
        "[redacted:github-token]"
    );
    assert_eq!(
        hidden(r#"\u001b[34m\"password\"\u001b[0m: \"hunter2\""#),
        r#"\"password\": \"[redacted:password]\""#
    );
    assert_eq!(
        hidden("password: my long h7Gq2xLp9Z\nport: 1"),
        "password: [redacted:password]\nport: 1"
    );
    assert_eq!(
        hidden(&format!("id AKIA{}.", &RANDOM.to_uppercase()[..16])),
        "id [redacted:aws-key]."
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
        assert!(
            text.starts_with(&format!("{before}[redacted:"))
                && text.ends_with(&format!("]{after}"))
                && !text.contains("q2x"),
            "{text}"
        );
    }
    assert_eq!(
        hidden("Basic YWRtaW46aHVudGVyMg== PGPASSWORD=hunter"),
        "Basic [redacted:basic-credentials] PGPASSWORD=[redacted:password]"
    );
}

#[test]
fn a_private_key_is_hidden_whole_or_cut_short() {
    let [header, footer] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"));
    assert_eq!(
        hidden(&format!("{header}\n{RANDOM}\n{RANDOM}\n{footer}")),
        format!("{header}[redacted:private-key]{footer}")
    );
    assert_eq!(
        hidden(&format!("\"{header}\\n{RANDOM}\\n{RANDOM}\"")),
        format!("\"{header}[redacted:private-key]\"")
    );
}

#[test]
fn hashes_ids_counts_and_code_stay_readable() {
    let texts = [
        "commit 9c1e2aa41b07de5f3c8d6e7f8091a2b3c4d5e6f7 0b0e8f0a-6c1d-4a57-9d1e-3f6f1c2b7a10 msg_01XwTPVdM5y8bf1EDKvGB",
        r#"{"input_tokens": 123456789, "max_tokens": 4096, "next_page_token": "abcdef123456", "key": "user-12345678"}"#,
        "token = get_token(request)\npassword = os.environ[\"PASSWORD\"]\nclient = Client(api_key=api_key)",
        "interface Login { password: string; token?: string }\nconst STATUS_KEY_NOT_FOUND: u32 = 0xC0000034;",
        "API_KEY=${API_KEY} TOKEN=$TOKEN PASSWORD=<your password> Authorization: Bearer $TOKEN PWD=/home/dev",
        "PASSWORD_FILE=/run/secrets/db.txt docker run -u 1000:1000 http://localhost:8080/@me git@example.org:a/b",
        "* fix-auth 9c1e2aa41b Add a password field; docker run --name mysql -p 3306:3306; [\"password\", \"username\"]",
        "The password: it must have eight letters. Basic usage needs no bearer token. See task-list and sk-learn-compatible-estimators.",
    ];
    texts
        .iter()
        .for_each(|text| assert_eq!(hidden(text), *text));
}

/// A batch with a secret and a harmless marker in every kind of place.
fn leaky(project: &Project) {
    let text = |place: &str| format!("marker-{place} ghp_{RANDOM}");
    let run = |id: &str, passed: bool, result: &str| {
        let messages =
            json!([{"role": "user", "content": format!("{} **{}**", "x ".repeat(55), text("prompt"))}]).to_string();
        let asked = merged(
            reply(&text("reply")),
            json!({"gen_ai.input.messages": messages, "db.password": "Zq7Lm2 words", text("key"): text("value")}),
        );
        let call = merged(
            span(
                "s",
                "root",
                [1, 2],
                tool("fetch", json!({"url": text("url")}), result),
            ),
            json!({"status": {"code": if passed { "OK" } else { "ERROR" }, "message": text("status")}}),
        );
        let root = merged(
            span("root", "", [0, 9], judged("t", passed)),
            json!({"name": text("span"), "events": [{"name": text("event")}]}),
        );
        json!({"trace_id": id, "name": text("title"), "spans": [root, span("m", "root", [0, 1], asked), call]})
            .to_string()
    };
    project.write("baseline/a.json", run("a", true, "fine"));
    project.write(
        &format!("traces/ghp_{RANDOM}.json"),
        run(
            "b",
            false,
            &format!("{} {} marker-far", text("result"), "long ".repeat(99)),
        ),
    );
    project.write(
        "traces/unknown.jsonl",
        json!({"type": text("type")}).to_string(),
    );
    project.write("traces/notes.md", format!("See ghp_{RANDOM}"));
}

/// Everything that a build prints and writes.
fn published(project: &Project, options: &str) -> String {
    let ran = project.run(&format!("build --baseline baseline {options}"));
    assert_eq!(ran.code, 0, "{ran:?}");
    [
        ran.out,
        ran.err,
        project.all_text("site"),
        project.all_text("cache"),
    ]
    .concat()
}

#[test]
fn no_secret_reaches_the_site_the_cache_or_the_terminal() {
    let project = Project::new();
    leaky(&project);
    let text = published(&project, "--content full")
        + &project.ok("show")
        + &project.ok("show --json")
        + &project.ok("diff baseline traces");
    for place in [
        "prompt", "reply", "key", "value", "url", "status", "span", "event", "title", "result",
        "type",
    ] {
        assert!(
            text.contains(&format!("marker-{place} [redacted:github-token]")),
            "{place}"
        );
    }
    assert!(
        !text.contains(&RANDOM[..6]) && !text.contains("ghp_") && text.contains(" secrets hidden")
    );
    assert!(
        !project
            .all_text("site")
            .contains(project.path("").to_str().unwrap())
    );
}

#[test]
fn a_stricter_build_leaves_nothing_of_a_looser_one() {
    let project = Project::new();
    leaky(&project);
    let totals = || {
        serde_json::from_str::<Value>(&project.read("site/summary.json")).unwrap()["totals"].clone()
    };
    assert!(published(&project, "--content full").contains("marker-far"));
    let full = totals();
    let preview = published(&project, "--content preview");
    assert!(
        preview.contains("marker-result")
            && preview.contains("characters left out]")
            && !preview.contains("marker-far")
    );
    let none = published(&project, "--content none");
    assert!(!none.contains("marker-") && none.contains("`fetch` failed"));
    assert_eq!(totals(), full);
    project.ok("diff baseline traces -o site");
    assert!(!project.all_text("site").contains("marker-"));
}

#[test]
fn the_config_adds_patterns_and_exceptions() {
    let project = Project::with(&[(
        "t.json",
        steps(
            "t",
            json!({}),
            &[bash("ls", "badge ACME-4411 for PASSWORD=changeme")],
        ),
    )]);
    project.build();
    project.write(
        "tracesite.toml",
        "[redact]\npatterns = ['ACME-(\\d+)']\nallow = ['changeme']",
    );
    assert_eq!(project.build()["secrets_hidden"], 1);
    assert!(
        project
            .all_text("site")
            .contains("badge ACME-[redacted:custom] for PASSWORD=changeme")
            && !project.all_text("site").contains("ACME-4411")
    );
}

#[test]
fn hostile_text_is_escaped_in_every_page_and_in_the_terminal() {
    let project = Project::with(&[
        ("t.json", sample("formats/flat/hostile-text.json")),
        ("u\u{9b}.json", "{\"trace_id\":".into()),
    ]);
    let (build, show) = (
        project.run("build"),
        ran(project.command("show").env("NO_COLOR", "1")),
    );
    assert!(show.out.contains("window.hacked") && build.err.contains("u\u{fffd}.json"));
    assert!(
        ![build.out, build.err, show.out, show.err]
            .concat()
            .contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}')
    );
    for (name, page) in project
        .site()
        .iter()
        .filter(|(name, _)| name.ends_with(".html"))
    {
        let page = String::from_utf8_lossy(page);
        assert_eq!(
            (
                page.matches("<script").count(),
                page.contains("<!--"),
                page.contains("<img")
            ),
            (2, false, false),
            "{name}"
        );
    }
}

#[test]
fn no_content_keeps_arguments_out_of_a_tools_label() {
    let tool = span(
        "t",
        "",
        [0, 1],
        json!({"gen_ai.operation.name": "execute_tool"}),
    );
    let tool = serde_json::to_string(
        &json!({"trace_id": "t", "spans": [merged(tool, json!({"name": "execute_tool read_file marker-path"}))]}),
    );
    let project = Project::with(&[("t.json", tool.unwrap())]);
    project.ok("build --content none");
    let site = project.all_text("site");
    assert!(site.contains("read_file") && !site.contains("marker-path"));
}
