//! What `show` makes of each producer's sample.

use crate::support::{Project, SAMPLES, assert_succeeds, ran};

const MODELS: &[&str] = &[
    "claude-sonnet-4-5",
    "claude-haiku-4-5",
    "gpt-5.5",
    "gpt-5-mini",
    "deepseek-v4-flash",
    "gemini-2.5-pro",
    "anthropic/claude-sonnet-4-5",
];

/// Every model gets a price here, so that an update of the price list changes no snapshot.
fn shown(sample: &str) -> String {
    let mut config = String::new();
    for model in MODELS {
        config += &format!("[prices.\"{model}\"]\ninput = 2\ncache_read = 0.2\noutput = 10\n");
    }
    let project = Project::new();
    project.write("tracesite.toml", config);

    let path = format!("{SAMPLES}/formats/{sample}");
    let shown = ran(project.command("show").arg(path));
    assert_eq!(shown.err, "");
    assert_eq!(shown.code, 0);
    shown.out
}

macro_rules! snapshots {
    ($($name:ident: $sample:literal,)+) => {
        $(#[test]
        fn $name() {
            insta::assert_snapshot!(shown($sample));
        })+
    };
}

snapshots! {
    chat: "chat",
    claude_code: "claude-code",
    claude_stream: "claude-stream",
    codex: "codex",
    copilot_cli: "copilot-cli",
    deepseek_harness: "dsh",
    flat: "flat",
    gemini_cli: "gemini-cli",
    harbor: "harbor",
    inspect: "inspect",
    jaeger: "jaeger",
    mini_swe_agent: "mini-swe-agent",
    opencode: "opencode",
    openhands: "openhands",
    otlp_genai: "otlp/genai.jsonl",
    otlp_protobuf: "otlp/genai.pb",
    openinference: "otlp/openinference.json",
    openllmetry: "otlp/openllmetry.json",
    pi: "pi",
    pydantic_ai_console: "otlp/pydantic-ai-console.log",
    swe_agent: "swe-agent",
    tau_bench: "tau-bench",
    vercel_ai: "otlp/vercel-ai.json",
}

#[test]
fn messages_reach_the_site_once_in_every_dialect() {
    let first_answer = "I will start with the module that holds this rule.";
    for sample in [
        "genai.pb",
        "openinference.json",
        "openllmetry.json",
        "pydantic-ai-console.log",
        "vercel-ai.json",
    ] {
        let project = Project::new();
        let path = format!("{SAMPLES}/formats/otlp/{sample}");
        assert_succeeds(project.command("build").arg(path));

        let text = project.all_text("site");
        let parts = text.split('\0').collect::<Vec<_>>();
        let stored = parts
            .windows(4)
            .filter(|fields| fields[0] == "assistant" && fields[3] == first_answer);
        assert_eq!(stored.count(), 1, "{sample}");
    }
}

#[test]
fn a_healthy_log_gets_no_warning() {
    let project = Project::new();
    project.copy_samples("formats", "traces");
    for run in project.build()["runs"].as_array().unwrap() {
        assert_eq!(run["warnings"], serde_json::json!([]), "{}", run["files"]);
    }
}
