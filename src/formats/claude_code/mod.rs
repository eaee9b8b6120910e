//! Claude Code session files: one line a content block, with the response's usage repeated on each.

mod records;

use serde::de::IgnoredAny;

use super::Format;
use super::fields::{Obj, first, parse};
use super::messages::Block;
use super::recorder::{At, Recorder};
use crate::input::json::Json;
use crate::model::units::MILLISECOND;
use crate::model::{Kind, Map, Reported, RequestId, Role, Timing, WarningKind, hash};
use crate::redact::Text;
use records::{ApiError, Line, TaskInput};

const BOOKKEEPING: &[&str] = &[
    "attachment",
    "file-history-snapshot",
    "queue-operation",
    "permission-mode",
    "last-prompt",
    "agent-name",
    "tag",
    "pr-link",
    "mode",
];

pub const FORMAT: Format = Format {
    name: "Claude Code",
    recognise: |shape| match shape.text("type") {
        "user" | "assistant" | "system" | "progress" => shape.has("sessionId"),
        "summary" => shape.has("leafUuid"),
        "file-history-snapshot" => true,
        other => BOOKKEEPING.contains(&other) && shape.has("sessionId"),
    },
    read,
};

/// The main thread, or one subagent.
struct Agent {
    root: At,
    is_subagent: bool,
    /// The turn that calls go under. A turn opens with its first call, since many prompts get no response.
    turn: Option<At>,
    waiting: Vec<(Role, String)>,
    /// The id and time of the last prompt.
    asked: (String, u64),
    /// When the next request could start.
    ready: u64,
    model: Text,
    /// Calls and tools by their ids, and lines by a hash of what they hold: compaction replays lines.
    known: Map<u64, At>,
}

#[derive(Default)]
struct Reader {
    agents: Map<usize, Agent>,
    /// In 1.0.x, only the chain of parents tells which subagent a line is from.
    sidechain_roots: Map<u64, String>,
    /// A summary describes the session that holds its leaf, which need not be this one.
    summaries: Map<u64, String>,
    title: (u8, String),
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut reader = Reader::default();
    json.records(|record| {
        reader.line(&record.parse()?, recorder);
        Ok(())
    });
    for agent in reader.agents.values().filter(|agent| !agent.is_subagent) {
        recorder.head(agent.root).about.title = recorder.redactor.quote(&reader.title.1);
    }
}

impl Reader {
    fn line(&mut self, line: &Line, recorder: &mut Recorder) {
        let summary = self.summaries.remove(&hash(&line.uuid)).unwrap_or_default();
        for (rank, title) in [(1, &*summary), (2, &line.ai_title), (3, &line.custom_title)] {
            if !title.is_empty() && rank >= self.title.0 {
                self.title = (rank, title.to_owned());
            }
        }
        match &*line.kind {
            "summary" => drop(
                self.summaries
                    .insert(hash(&line.leaf_uuid), line.summary.to_string()),
            ),
            "user" | "assistant" | "system" | "progress" if !line.session_id.is_empty() => {
                recorder.set_folder(&line.cwd);
                self.agent(line, recorder).line(line, recorder);
            }
            kind if BOOKKEEPING.contains(&kind) || kind.ends_with("-title") => {}
            kind => {
                let root = self.agents.get(&0).map(|agent| agent.root);
                root.into_iter()
                    .for_each(|root| recorder.warn(root, WarningKind::UnknownRecord, kind));
            }
        }
    }

    fn agent(&mut self, line: &Line, recorder: &mut Recorder) -> &mut Agent {
        let is_subagent = line.is_sidechain.is_true();
        let mut name = line.agent_id.to_string();
        if is_subagent && name.is_empty() {
            name = self
                .sidechain_roots
                .get(&hash(&line.parent_uuid))
                .cloned()
                .unwrap_or_else(|| line.uuid.to_string());
            self.sidechain_roots.insert(hash(&line.uuid), name.clone());
        }
        let session = &line.session_id;
        let root = if is_subagent {
            recorder.session(&format!("{session}-agent-{name}"))
        } else {
            recorder.session(session)
        };
        self.agents.entry(root.thread).or_insert_with(|| {
            if is_subagent {
                recorder.head(root).parent = recorder.id(session);
                recorder.alias(
                    root,
                    if name.starts_with("acompact") {
                        "compaction"
                    } else {
                        &name
                    },
                );
            }
            let (waiting, asked, known) = Default::default();
            Agent {
                root,
                is_subagent,
                turn: None,
                waiting,
                asked,
                ready: 0,
                model: Text::default(),
                known,
            }
        })
    }
}

impl Agent {
    fn line(&mut self, line: &Line, recorder: &mut Recorder) {
        if line.kind.0 == "progress" {
            let launcher = self.known.get(&hash(&line.parent_tool_use_id)).copied();
            if let Some(tool) = launcher.filter(|_| !line.data.agent_id.is_empty())
                && self
                    .known
                    .insert(hash(("launch", &line.data.agent_id)), tool)
                    .is_none()
            {
                recorder.launch(tool, &line.data.agent_id);
            }
            return;
        }
        if line.forked_from.is_present {
            recorder.head(self.root).about.forked_from = recorder.id(&line.forked_from.session_id);
        }
        let time = line.timestamp.time();
        match (&*line.kind, &*line.subtype) {
            ("user", _) => self.user(line, time, recorder),
            ("assistant", _) if line.is_api_error_message.is_true() => {
                let text = line.message.content.text();
                self.failed_call(line, time, "", &text, recorder);
                recorder.fail(self.turn.unwrap_or(self.root), "", &text);
            }
            // Written locally, with no request.
            ("assistant", _) if line.message.model.0 == "<synthetic>" => {}
            ("assistant", _) => self.response(line, time, recorder),
            ("system", "api_error") => {
                let error: Obj<ApiError> = parse(line.error.json());
                let cause: Obj<ApiError> = parse(error.cause.json());
                let text = if parse::<Map<String, IgnoredAny>>(line.error.json()).is_empty() {
                    ""
                } else {
                    line.error.json()
                };
                self.failed_call(
                    line,
                    time,
                    first([&error.status, &cause.code]),
                    text,
                    recorder,
                );
                self.ready = time + line.retry_in_ms.time(MILLISECOND);
            }
            ("system", "compact_boundary") => {
                // One that the user asks for comes between turns, after any length of pause.
                let parent = if line.compact_metadata.trigger.0 == "manual" {
                    self.root
                } else {
                    self.parent(line, time, recorder)
                };
                let compaction = recorder.open(parent, Kind::Group, &line.uuid, "compaction", time);
                recorder.close(compaction, time);
                recorder.doubt(compaction, Timing::Inferred);
                recorder.launch(compaction, "compaction");
            }
            _ => {}
        }
    }

    /// Whether this content was seen before with this time.
    fn is_replay(&mut self, line: &Line, content: &str) -> bool {
        !line.timestamp.is_empty()
            && self
                .known
                .insert(hash((&line.timestamp, content)), self.root)
                .is_some()
    }

    fn user(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let blocks = &line.message.content.0;
        for block in blocks.iter().filter(|block| block.kind.0 == "tool_result") {
            self.tool_result(line, block, time, recorder);
        }
        let is_answer = blocks.iter().any(|block| block.kind.0 == "tool_result");
        for piece in line.message.content.spoken(Role::User) {
            let text = piece.text.trim();
            let is_injected = ["<ide_", "<local-command-", "<bash-std", "<system-reminder>"]
                .iter()
                .any(|tag| text.starts_with(tag));
            if self.is_replay(line, text) {
                return;
            } else if text.starts_with("[Request interrupted by user") {
                self.turn
                    .into_iter()
                    .for_each(|turn| recorder[turn].interrupted = true);
            } else if is_answer
                || is_injected
                || line.is_meta.is_true()
                || line.is_compact_summary.is_true()
            {
                match self.turn {
                    Some(turn) => recorder.say(turn, Role::Context, text),
                    None => self.waiting.push((Role::Context, text.to_owned())),
                }
            } else {
                if self.asked.0 != *line.uuid {
                    self.waiting
                        .iter_mut()
                        .for_each(|(role, _)| *role = Role::Context);
                    self.asked = (line.uuid.to_string(), time);
                }
                self.waiting.push((Role::User, text.to_owned()));
                self.turn = None;
            }
        }
        self.ready = time;
    }

    /// The span that new calls go under.
    fn parent(&mut self, line: &Line, time: u64, recorder: &mut Recorder) -> At {
        let turn = self.turn.unwrap_or_else(|| {
            let (id, start) = std::mem::take(&mut self.asked);
            let start = if start == 0 { time } else { start };
            let open = |recorder: &mut Recorder| {
                recorder.open(
                    self.root,
                    Kind::Turn,
                    first([&id, &line.uuid]),
                    "turn",
                    start,
                )
            };
            let turn = if self.is_subagent {
                self.root
            } else {
                open(recorder)
            };
            recorder[turn].unfinished = false;
            for (role, text) in self.waiting.drain(..) {
                if role == Role::User {
                    recorder.alias(turn, &text);
                    recorder.prompt(turn, &command_line(&text).unwrap_or(text));
                } else {
                    recorder.say(turn, role, &text);
                }
            }
            turn
        });
        recorder.extend(turn, time);
        *self.turn.insert(turn)
    }

    fn open_call(
        &mut self,
        line: &Line,
        id: &str,
        request: RequestId,
        time: u64,
        recorder: &mut Recorder,
    ) -> At {
        let parent = self.parent(line, time, recorder);
        let start = if self.ready == 0 {
            time
        } else {
            self.ready.min(time)
        };
        let call = recorder.model_call(parent, id, &self.model, start);
        recorder.close(call, time);
        recorder.doubt(call, Timing::Inferred);
        (recorder[call].request, recorder[call].from_fork) =
            (Some(request), line.forked_from.is_present);
        call
    }

    fn failed_call(
        &mut self,
        line: &Line,
        time: u64,
        code: &str,
        text: &str,
        recorder: &mut Recorder,
    ) {
        if !self.is_replay(line, &format!("attempt {}", line.retry_attempt.ordinal())) {
            let call = self.open_call(
                line,
                &format!("error-{}", line.uuid),
                RequestId::of(first([&line.uuid, &line.timestamp])),
                time,
                recorder,
            );
            recorder.fail_with_text(call, code, text);
            self.ready = time;
        }
    }

    /// The call that a line of a response belongs to. Some relays give every response one id, but
    /// the size of the prompt is the same only on the lines of one response. A relay that learns
    /// that size at the end of the stream writes 0 until then.
    fn call_for(&mut self, line: &Line, id: &str, time: u64, recorder: &mut Recorder) -> At {
        let input = line.message.usage.whole_input();
        let request = RequestId::of((id, input));
        if let Some(&call) = self.known.get(&request.0.get())
            && input > 0
        {
            return call;
        }
        let latest = self.known.get(&hash(("response", id))).copied();
        let input_so_far = |call: At| recorder[call].usage().map_or(0, |usage| usage.input());
        let call = match latest {
            Some(call) if input == 0 => return call,
            Some(call) if input_so_far(call) == 0 => call,
            _ => self.open_call(line, id, request, time, recorder),
        };
        recorder[call].request = Some(request);
        recorder.head(call).is_relayed |= line.request_id.is_empty();
        self.known.insert(request.0.get(), call);
        self.known.insert(hash(("response", id)), call);
        call
    }

    fn response(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let (message, id) = (&line.message, first([&line.message.id, &line.uuid]));
        self.model = recorder.name(&message.model);
        let at = self.call_for(line, id, time, recorder);
        recorder.extend(at, time);
        self.turn
            .into_iter()
            .for_each(|turn| recorder.extend(turn, time));

        let finish_reason = recorder.name(&message.stop_reason);
        let call = recorder[at].call_mut();
        let reported = Reported {
            input: message.usage.input_tokens.count(),
            cache_read: message.usage.cache_read_input_tokens.count(),
            cache_write: message.usage.cache_creation_input_tokens.count(),
            cache_write_1h: message
                .usage
                .cache_creation
                .ephemeral_1h_input_tokens
                .count(),
            output: message.usage.output_tokens.count(),
            ..Reported::default()
        };
        // Early lines hold the output count from the start of the stream; the largest is the last known.
        if reported.output.get() >= call.reported.output.get() {
            call.reported = reported.with_cache_added();
            call.billed = line.cost_usd.billed();
        }
        call.finish_reason.fill(&finish_reason);
        call.partial_output = call.finish_reason.is_empty();

        for piece in message.content.spoken(Role::Assistant) {
            if self
                .known
                .insert(hash((&*recorder[at].id, &piece)), at)
                .is_none()
            {
                recorder.piece(at, &piece);
            }
        }
        for block in message
            .content
            .0
            .iter()
            .filter(|block| block.kind.0 == "tool_use")
        {
            // A relay may give the same id to a tool call of each response.
            let key = hash(("tool call", &*recorder[at].id, &block.id));
            if self.known.insert(key, at).is_none() {
                let request = recorder[at]
                    .request
                    .map(|response| response.tool_call(&block.id));
                self.tool_use(line, block, request, time, recorder);
            }
        }
    }

    fn tool_use(
        &mut self,
        line: &Line,
        block: &Block,
        request: Option<RequestId>,
        time: u64,
        recorder: &mut Recorder,
    ) {
        let parent = self.parent(line, time, recorder);
        let tool = recorder.tool_call(parent, &block.id, &block.name, block.input.json(), time);
        (recorder[tool].request, recorder[tool].from_fork) = (request, line.forked_from.is_present);
        self.known.insert(hash(&block.id), tool);
        if matches!(&*block.name, "Task" | "Agent") {
            recorder.launch(
                tool,
                parse::<Obj<TaskInput>>(block.input.json()).prompt.trim(),
            );
        }
    }

    fn tool_result(&mut self, line: &Line, block: &Block, time: u64, recorder: &mut Recorder) {
        let key = hash(&block.tool_use_id);
        // The call may be in another file, if the session was split. Only with it does this count as a tool call.
        let tool = self.known.get(&key).copied().unwrap_or_else(|| {
            let parent = self.parent(line, time, recorder);
            let result =
                recorder.open(parent, Kind::Other, &block.tool_use_id, "tool result", time);
            recorder[result].is_lone_result = true;
            result
        });
        self.known.insert(key, tool);
        // Compaction replays old results, whose ids a newer call may have taken.
        let is_replay = self.is_replay(line, &format!("result of {}", block.tool_use_id));
        if !recorder[tool].unfinished || is_replay && time < recorder[tool].start {
            return;
        }
        let text = block.content.text();
        recorder.close(tool, time);
        self.turn
            .into_iter()
            .for_each(|turn| recorder.extend(turn, time));
        recorder.result(tool, &text);
        if block.is_error.is_true() {
            let exit_code = text
                .strip_prefix("Exit code ")
                .and_then(|rest| rest.lines().next()?.trim().parse().ok());
            exit_code
                .into_iter()
                .for_each(|code| recorder.exit(tool, code));
            let was_declined = text.starts_with("The user doesn't want to");
            recorder.fail(tool, if was_declined { "declined" } else { "" }, &text);
        }
        if !line.tool_use_result.agent_id.is_empty() {
            recorder.launch(tool, &line.tool_use_result.agent_id);
        }
    }
}

/// A slash command as the user typed it.
fn command_line(text: &str) -> Option<String> {
    let tag = |name: &str| {
        Some(
            text.split_once(&format!("<{name}>"))?
                .1
                .split_once(&format!("</{name}>"))?
                .0,
        )
    };
    let name = tag("command-name").filter(|_| text.starts_with("<command-"))?;
    Some(format!(
        "{name} {}",
        tag("command-args").unwrap_or_default()
    ))
}
