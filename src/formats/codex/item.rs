//! Items: the prompts, answers and tool calls of a turn. Each log spells their types and fields
//! its own way.

use serde::Deserialize;
use serde_json::json;

use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::formats::messages::Content;
use crate::model::Map;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Item<'a> {
    #[serde(rename = "type")]
    pub spelled_type: Str<'a>,
    pub id: Str<'a>,
    pub status: Str<'a>,
    pub text: Str<'a>,
    pub content: Content<'a>,
    pub summary: Content<'a>,
    /// A line of shell, or its words.
    command: Raw<'a>,
    #[serde(alias = "exitCode")]
    pub exit_code: Num,
    #[serde(alias = "aggregatedOutput")]
    pub aggregated_output: Str<'a>,
    /// A list, or an object keyed by path.
    changes: Raw<'a>,
    server: Str<'a>,
    tool: Str<'a>,
    arguments: Raw<'a>,
    pub result: Raw<'a>,
    pub error: Raw<'a>,
    pub success: Str<'a>,
    query: Str<'a>,
    path: Str<'a>,
    prompt: Str<'a>,
    pub model: Str<'a>,
    kind: Str<'a>,
    #[serde(alias = "agentPath")]
    agent_path: Str<'a>,
    #[serde(alias = "agentThreadId")]
    agent_thread_id: Str<'a>,
    #[serde(alias = "receiverThreadIds")]
    receiver_thread_ids: List<Str<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Change<'a> {
    path: Str<'a>,
    #[serde(alias = "unified_diff", alias = "content")]
    diff: Str<'a>,
}

/// `commandExecution`, `CommandExecution` and `command_execution` as one word.
fn plain(name: &str) -> String {
    name.chars()
        .filter(|&c| c != '_')
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

impl Item<'_> {
    pub fn plain_type(&self) -> String {
        plain(&self.spelled_type)
    }

    /// The subagent threads that this item started.
    pub fn spawned(&self) -> &[Str<'_>] {
        if self.kind == "started" && self.plain_type() == "subagentactivity" {
            return std::slice::from_ref(&self.agent_thread_id);
        }
        if plain(&self.tool) == "spawnagent" {
            return &self.receiver_thread_ids;
        }
        &[]
    }

    /// The tool's name as a rollout has it, so that a stream and a rollout of one task can be
    /// compared. `None` if the item is no tool call.
    pub fn tool_name(&self) -> Option<String> {
        let name = match (&*self.plain_type(), &*plain(&self.tool)) {
            ("commandexecution", _) => "exec_command".into(),
            ("filechange", _) => "apply_patch".into(),
            ("subagentactivity", _) => return self.subagent_tool_name(),
            (_, "spawnagent") => "spawn_agent".into(),
            ("collabagenttoolcall" | "collabtoolcall", "wait") => "wait_agent".into(),
            ("mcptoolcall", _) => format!("mcp__{}__{}", self.server, self.tool),
            ("collabagenttoolcall" | "collabtoolcall" | "dynamictoolcall", _) => {
                self.tool.to_string()
            }
            ("websearch", _) => "web_search".into(),
            ("imageview", _) => "view_image".into(),
            ("imagegeneration" | "sleep", _) => self.plain_type(),
            _ => return None,
        };
        Some(name)
    }

    fn subagent_tool_name(&self) -> Option<String> {
        match &*self.kind {
            "started" => Some("spawn_agent".into()),
            "completed" => None,
            other => Some(format!("agent {other}")),
        }
    }

    /// A tool call's arguments, as a rollout has them.
    pub fn arguments(&self) -> String {
        if self.command.is_present() {
            return json!({ "cmd": self.shell_line() }).to_string();
        }
        if self.changes.is_present() {
            return self.patch();
        }
        let only_arguments = [
            ("query", &*self.query),
            ("path", &*self.path),
            ("message", &*self.prompt),
            ("agent", &*self.agent_path),
        ];
        for (name, value) in only_arguments {
            if !value.is_empty() {
                return json!({ name: value }).to_string();
            }
        }
        self.arguments.text().into_owned()
    }

    /// The command without the `bash -c` that Codex wraps it in.
    fn shell_line(&self) -> String {
        let listed: Vec<String> = self.command.parse();
        if !listed.is_empty() {
            return wrapped_line(&listed).unwrap_or_else(|| listed.join(" "));
        }
        let line = self.command.text();
        let words = shlex::split(&line).unwrap_or_default();
        wrapped_line(&words).unwrap_or_else(|| line.into_owned())
    }

    /// The changes as an `apply_patch` script.
    fn patch(&self) -> String {
        let listed: List<Obj<Change>> = self.changes.parse();
        let by_path: Map<String, Obj<Change>> = self.changes.parse();
        let mut diffs = Vec::new();
        for change in listed.iter() {
            diffs.push((change.path.as_str(), change.diff.as_str()));
        }
        for (path, change) in &by_path {
            diffs.push((path.as_str(), change.diff.as_str()));
        }
        diffs.sort_unstable();

        let mut patch = String::from("*** Begin Patch\n");
        for (path, diff) in diffs {
            patch.push_str(&format!("*** Update File: {path}\n{diff}\n"));
        }
        patch + "*** End Patch"
    }
}

fn wrapped_line(words: &[String]) -> Option<String> {
    match words {
        [_shell, flag, line] if flag == "-c" || flag == "-lc" => Some(line.clone()),
        _ => None,
    }
}
