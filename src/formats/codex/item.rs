//! Items: the prompts, answers and tool calls of a turn. Each log spells their types and fields its own way.

use serde::Deserialize;
use serde_json::json;

use super::Thread;
use crate::formats::fields::{List, Num, Obj, Raw, Str, first, parse};
use crate::formats::messages::Content;
use crate::formats::recorder::{At, Recorder};
use crate::model::{Kind, Map, Role, WarningKind, hash};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Item<'a> {
    #[serde(rename = "type")]
    spelled_type: Str<'a>,
    pub id: Str<'a>,
    status: Str<'a>,
    text: Str<'a>,
    content: Content<'a>,
    summary: Content<'a>,
    /// A line of shell, or its words.
    command: Raw<'a>,
    #[serde(alias = "exitCode")]
    exit_code: Num,
    #[serde(alias = "aggregatedOutput")]
    aggregated_output: Str<'a>,
    /// A list, or an object keyed by path.
    changes: Raw<'a>,
    server: Str<'a>,
    tool: Str<'a>,
    arguments: Raw<'a>,
    result: Raw<'a>,
    error: Raw<'a>,
    success: Str<'a>,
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
    pub fn spawned(&self) -> Vec<&str> {
        match &*self.plain_type() {
            "subagentactivity" if self.kind.0 == "started" => vec![&self.agent_thread_id],
            _ if plain(&self.tool) == "spawnagent" => {
                self.receiver_thread_ids.iter().map(|id| &**id).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The tool's name as a rollout has it, so that a stream and a rollout of one task can be compared.
    pub fn tool_name(&self) -> Option<String> {
        Some(match (&*self.plain_type(), &*plain(&self.tool)) {
            ("commandexecution", _) => "exec_command".into(),
            ("filechange", _) => "apply_patch".into(),
            ("subagentactivity", _) if self.kind.0 == "completed" => return None,
            ("subagentactivity", _) if self.kind.0 != "started" => format!("agent {}", self.kind),
            ("subagentactivity", _) | (_, "spawnagent") => "spawn_agent".into(),
            ("collabagenttoolcall" | "collabtoolcall", "wait") => "wait_agent".into(),
            ("mcptoolcall", _) => format!("mcp__{}__{}", self.server, self.tool),
            ("collabagenttoolcall" | "collabtoolcall" | "dynamictoolcall", _) => {
                self.tool.to_string()
            }
            ("websearch", _) => "web_search".into(),
            ("imageview", _) => "view_image".into(),
            ("imagegeneration" | "sleep", _) => self.plain_type(),
            _ => return None,
        })
    }

    fn arguments(&self) -> String {
        let simple = [
            ("query", &self.query),
            ("path", &self.path),
            ("message", &self.prompt),
            ("agent", &self.agent_path),
        ];
        match simple.into_iter().find(|(_, value)| !value.is_empty()) {
            _ if !self.command.json().is_empty() => json!({ "cmd": self.shell_line() }).to_string(),
            _ if !self.changes.json().is_empty() => self.patch(),
            Some((name, value)) => json!({ name: **value }).to_string(),
            None => self.arguments.text().into_owned(),
        }
    }

    /// The command without the `bash -c` that Codex wraps it in.
    fn shell_line(&self) -> String {
        let listed: Vec<String> = parse(self.command.json());
        let words = if listed.is_empty() {
            shlex::split(&self.command.text()).unwrap_or_default()
        } else {
            listed.clone()
        };
        match words.as_slice() {
            [_, flag, line] if flag == "-c" || flag == "-lc" => line.clone(),
            _ if listed.is_empty() => self.command.text().into_owned(),
            _ => listed.join(" "),
        }
    }

    fn patch(&self) -> String {
        let (listed, keyed): (List<Obj<Change>>, Map<String, Obj<Change>>) =
            (parse(self.changes.json()), parse(self.changes.json()));
        let keyed = keyed.iter().map(|(path, change)| (&**path, &*change.diff));
        let mut changes: Vec<_> = listed
            .iter()
            .map(|change| (&*change.path, &*change.diff))
            .chain(keyed)
            .collect();
        changes.sort_unstable();
        let files: String = changes
            .iter()
            .map(|(path, diff)| format!("*** Update File: {path}\n{diff}\n"))
            .collect();
        format!("*** Begin Patch\n{files}*** End Patch")
    }
}

impl Thread {
    /// Takes in an item that began at `start`, and has ended if there is an `end`.
    pub(super) fn item(
        &mut self,
        item: &Item,
        start: u64,
        end: Option<u64>,
        recorder: &mut Recorder,
    ) {
        if let Some(name) = item.tool_name() {
            let is_new = !self.known.contains_key(&hash(&item.id));
            if let Some(response) = self.response.filter(|_| is_new) {
                recorder.extend(response, start);
            }
            let tool = self.tool(&item.id, &name, || item.arguments(), start, recorder);
            return end
                .into_iter()
                .for_each(|end| self.complete_tool(tool, item, end, recorder));
        }
        match (&*item.plain_type(), end) {
            ("usermessage", Some(end)) => {
                let turn = self.turn(end, recorder);
                recorder.prompt(turn, &item.content.text());
                self.ready = end;
            }
            ("agentmessage" | "plan", Some(end)) => self.say(
                Role::Assistant,
                first([&item.text, &item.content.text()]),
                end,
                recorder,
            ),
            ("reasoning", Some(end)) => self.say(
                Role::Reasoning,
                first([&item.text, &item.summary.text()]),
                end,
                recorder,
            ),
            ("agentmessage" | "reasoning", None) => drop(self.response(start, recorder)),
            ("contextcompaction", None) => {
                self.container =
                    Some(self.open(Kind::Group, &item.id, "compaction", start, recorder));
                self.ready = start;
            }
            ("contextcompaction", Some(end)) => self
                .container
                .take()
                .into_iter()
                .for_each(|at| recorder.close(at, end)),
            ("subagentactivity" | "todolist" | "error", _) | (_, None) => {}
            _ => recorder.warn(self.root, WarningKind::UnknownRecord, &item.spelled_type),
        }
    }

    fn complete_tool(&mut self, tool: At, item: &Item, end: u64, recorder: &mut Recorder) {
        item.spawned()
            .into_iter()
            .for_each(|child| self.spawn(tool, child, recorder));
        let (result, error) = (item.result.text(), item.error.text());
        let output = first([&item.aggregated_output, &result, &error]);
        if recorder[tool].unfinished && !output.is_empty() {
            recorder.result(tool, output);
            self.known
                .insert(hash(("result", &*recorder[tool].id)), tool);
        }
        if recorder[tool].unfinished {
            recorder.close(tool, end);
        }
        item.exit_code
            .float()
            .into_iter()
            .for_each(|code| recorder.exit(tool, code as i32));
        if matches!(&*item.status, "failed" | "declined")
            || item.success.0 == "false"
            || recorder[tool].failed()
        {
            recorder.fail(tool, &item.status, output);
        }
    }
}
