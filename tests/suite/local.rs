//! `--local` finds the logs in a home folder, and nothing else there.

use serde_json::json;

use crate::support::*;

#[test]
fn every_agents_usual_place_is_read_and_traces_is_not() {
    let project = Project::with_file("t.json", steps("t", json!({}), &[chat(1, 1)]));
    project.copy_samples("formats/claude-code", ".claude/projects/p");
    project.copy_samples("formats/codex", ".codex/archived_sessions");
    project.copy_samples("formats/copilot-cli", ".copilot/session-state");
    project.copy_samples("formats/dsh", ".dsh/sessions/p");
    project.copy_samples("formats/gemini-cli/chats", ".gemini/tmp/p/chats");
    project.copy_samples("formats/pi", ".pi/agent/sessions/p");
    project.copy_samples("formats/opencode", ".local/share/opencode");
    project.write(".codex/auth.json", "{");

    let summary = project.summary("build --local");
    assert_eq!(summary["problems"], json!([]));
    let formats = each(&summary["runs"], "format").to_string();
    for agent in [
        "Claude", "Codex", "Copilot", "DeepSeek", "Gemini", "OpenCode", "pi",
    ] {
        assert!(
            formats.contains(&format!("\"{agent}")),
            "{agent} is not in {formats}"
        );
    }
    assert_eq!(formats.matches("OpenCode").count(), 1);

    let runs = summary["runs"].as_array().unwrap().len();
    let with_traces = project.summary("build traces --local");
    assert_eq!(with_traces["runs"].as_array().unwrap().len(), runs + 1);
}

#[test]
fn an_agents_own_variable_moves_its_place() {
    let project = Project::new();
    project.copy_samples("formats/claude-code", "elsewhere/projects/p");
    let mut command = project.command("build --local");
    assert_succeeds(command.env("CLAUDE_CONFIG_DIR", project.path("elsewhere")));
    assert!(project.read("site/summary.json").contains("Claude Code"));
}

#[test]
fn an_empty_home_says_where_logs_were_looked_for() {
    let ran = Project::new().run("build --local");
    assert_eq!(ran.code, 2);
    assert!(
        ran.err
            .starts_with("error: no coding agent has logs in its usual place: ")
    );
    assert!(ran.err.contains("session-state"));
}

#[test]
fn a_gemini_project_that_is_the_home_folder_does_not_name_the_user() {
    let project = Project::new();
    let session = sample("formats/gemini-cli/chats/session-2026-12-02T09-00-3f9a61c4.jsonl");
    let session = session.replace("Fix it.", "See /home/ada/.gemini/tmp/ada for more.");
    project.write(".gemini/tmp/ada/chats/session.jsonl", session);
    project.write(".gemini/tmp/ada/.project_root", "/home/ada");

    let summary = project.summary("build --local");
    assert_eq!(
        summary["runs"][0]["files"],
        json!(["~/chats/session.jsonl"])
    );
    assert!(!project.all_text("site").contains("/ada"));
}
