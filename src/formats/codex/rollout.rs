//! Rollout files: what Codex keeps under `~/.codex/sessions`, in the paginated and the legacy style.

use serde::Deserialize;

use super::item::Item;
use super::{Error, Thread, Usage, time_in_id};
use crate::formats::Format;
use crate::formats::fields::{Num, Obj, Raw, Str, first, parse};
use crate::formats::messages::Content;
use crate::formats::recorder::{At, Recorder};
use crate::input::json::Json;
use crate::model::units::MILLISECOND;
use crate::model::{Kind, Map, Rank, Reported, RequestId, Role, Timing, WarningKind, hash};

const TYPES: &[&str] = &[
    "session_meta",
    "turn_context",
    "token_usage_record",
    "event_msg",
    "response_item",
    "compacted",
];
const BOOKKEEPING: &[&str] = &["world_state", "inter_agent_communication_metadata"];

pub const FORMAT: Format = Format {
    name: "Codex rollout",
    recognise: |shape| shape.has("payload") && TYPES.contains(&shape.text("type")),
    read,
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    timestamp: Str<'a>,
    #[serde(rename = "type")]
    kind: Str<'a>,
    payload: Obj<Payload<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: Str<'a>,
    id: Str<'a>,
    thread_id: Str<'a>,
    turn_id: Str<'a>,
    forked_from_id: Str<'a>,
    source: Obj<Source<'a>>,
    cwd: Str<'a>,
    model: Str<'a>,
    model_provider: Str<'a>,
    base_instructions: Content<'a>,
    response_id: Str<'a>,
    usage: Obj<Usage>,
    info: Obj<TokenCount>,
    error: Obj<Error<'a>>,
    item: Obj<Item<'a>>,
    started_at_ms: Num,
    completed_at_ms: Num,
    time_to_first_token_ms: Num,
    message: Str<'a>,
    role: Str<'a>,
    content: Content<'a>,
    summary: Content<'a>,
    name: Str<'a>,
    call_id: Str<'a>,
    #[serde(alias = "input", alias = "action")]
    arguments: Raw<'a>,
    output: Content<'a>,
}

/// `{subagent: {thread_spawn: {parent_thread_id}}}`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Source<'a> {
    #[serde(alias = "subagent")]
    thread_spawn: Raw<'a>,
    parent_thread_id: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenCount {
    last_token_usage: Obj<Usage>,
    total_token_usage: Obj<Usage>,
}

/// The parts of a tool's arguments or output that matter here, where those are JSON.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolData<'a> {
    session_id: Str<'a>,
    agent_id: Str<'a>,
    metadata: Raw<'a>,
    exit_code: Num,
}

struct Rollout {
    thread: Thread,
    /// A turn older than this was copied from the thread that this one is a fork of.
    forked_at: Option<u64>,
    is_inherited: bool,
    last_total: Option<Reported>,
    turn_has_records: bool,
    /// The latest model call, until something follows it. If that is `compacted`, the call wrote the summary.
    last_call: Option<At>,
    /// Commands that are still running, by the id that `write_stdin` polls them with.
    commands: Map<u64, At>,
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut rollout: Option<Rollout> = None;
    json.records(|record| {
        let line: Line = record.parse()?;
        // A fork repeats its parent's header. Any other header begins a file that was joined to this one.
        let is_older = |rollout: &Rollout| {
            rollout
                .forked_at
                .is_some_and(|at| time_in_id(&line.payload.id) < Some(at))
        };
        if line.kind.0 == "session_meta" && !rollout.as_ref().is_some_and(is_older) {
            rollout = None;
        }
        rollout
            .get_or_insert_with(|| Rollout::new(&line, recorder))
            .line(&line, recorder);
        Ok(())
    });
}

impl Rollout {
    fn new(header: &Line, recorder: &mut Recorder) -> Self {
        let meta = &header.payload;
        let id = if header.kind.0 == "session_meta" {
            &meta.id
        } else {
            &meta.thread_id
        };
        let mut thread = Thread::new(
            first([id, &format!("rollout-{}", header.timestamp)]),
            recorder,
        );
        thread.provider = recorder.name(&meta.model_provider);
        recorder.set_folder(&meta.cwd);
        recorder.say(thread.root, Role::System, &meta.base_instructions.text());
        let subagent: Obj<Source> = parse(meta.source.thread_spawn.json());
        let parent =
            recorder.id(&parse::<Obj<Source>>(subagent.thread_spawn.json()).parent_thread_id);
        let forked_from = recorder.id(&meta.forked_from_id);
        let head = recorder.head(thread.root);
        (head.parent, head.about.forked_from, head.rank, head.edition) =
            (parent, forked_from, Rank::Preferred, Some(1));
        let forked_at = time_in_id(id).filter(|_| !meta.forked_from_id.is_empty());
        let (last_total, last_call, commands) = Default::default();
        Self {
            thread,
            forked_at,
            is_inherited: false,
            last_total,
            turn_has_records: false,
            last_call,
            commands,
        }
    }

    fn line(&mut self, line: &Line, recorder: &mut Recorder) {
        let (payload, time) = (&*line.payload, line.timestamp.time());
        let kind = if matches!(&*line.kind, "event_msg" | "response_item") {
            &payload.kind
        } else {
            &line.kind
        };
        let thread = &mut self.thread;
        match (&*line.kind, &**kind) {
            (_, "task_started" | "turn_started") => {
                self.is_inherited =
                    time_in_id(&payload.turn_id).is_some_and(|began| Some(began) < self.forked_at);
                (self.turn_has_records, self.last_call) = (false, None);
                if !self.is_inherited {
                    thread.start_turn(first([&payload.turn_id, &line.timestamp]), time, recorder);
                }
            }
            (_, "turn_context") => thread.model = recorder.name(&payload.model),
            (_, "token_count") if payload.info.is_present => {
                self.token_count(&payload.info, time, recorder)
            }
            _ if self.is_inherited => {}
            (_, "token_usage_record") => {
                self.turn_has_records = true;
                let request = RequestId::of(first([&payload.response_id, &line.timestamp]));
                if thread.known.insert(request.0.get(), thread.root).is_none() {
                    thread.response(time, recorder);
                    let at = self.model_call(request, &payload.usage, time, recorder);
                    recorder[at].call_mut().answered = recorder.name(&payload.model);
                }
            }
            (_, "task_complete" | "turn_complete") => {
                self.first_token(payload.time_to_first_token_ms, recorder);
                self.thread.end_turn(
                    payload.error.is_present.then_some(&payload.error),
                    false,
                    time,
                    recorder,
                );
            }
            (_, "turn_aborted") => thread.end_turn(None, true, time, recorder),
            (_, "compacted") => self.compacted(&payload.message, time, recorder),
            ("event_msg", "user_message") => {
                // The oldest files have no events for the start and end of a turn.
                thread.turn = thread.turn.filter(|&turn| recorder[turn].unfinished);
                let turn = thread.turn(time, recorder);
                recorder.prompt(turn, &payload.message);
                (thread.ready, self.last_call) = (time, None);
            }
            // What the model said is read from the response items, which both styles have.
            ("event_msg", "item_completed")
                if payload.item.tool_name().is_some()
                    || payload.item.plain_type() == "usermessage" =>
            {
                let end = payload.completed_at_ms.time(MILLISECOND).max(1);
                thread.item(
                    &payload.item,
                    payload.started_at_ms.time(MILLISECOND),
                    Some(end),
                    recorder,
                );
            }
            ("response_item", _) => self.response_item(payload, time, recorder),
            (known, _) if TYPES.contains(&known) || BOOKKEEPING.contains(&known) => {}
            (unknown, _) => recorder.warn(thread.root, WarningKind::UnknownRecord, unknown),
        }
    }

    fn model_call(
        &mut self,
        request: RequestId,
        usage: &Usage,
        time: u64,
        recorder: &mut Recorder,
    ) -> At {
        let at = self.thread.model_call(Some(request), time, recorder);
        recorder[at].call_mut().reported = usage.reported();
        *self.last_call.insert(at)
    }

    /// Without usage records, a request shows only as a change in the running total.
    fn token_count(&mut self, count: &TokenCount, time: u64, recorder: &mut Recorder) {
        let (total, last) = (count.total_token_usage.reported(), &count.last_token_usage);
        let is_new = match self.last_total.replace(total) {
            Some(before) => before != total,
            // A file that continues another may open by repeating that one's last count.
            None => {
                self.thread.response.is_some()
                    || total == last.reported() && self.forked_at.is_none()
            }
        };
        if is_new && last.is_of_a_request() && !self.is_inherited && !self.turn_has_records {
            self.model_call(
                RequestId::of((recorder[self.thread.root].id.key(), total, last.reported())),
                last,
                time,
                recorder,
            );
        }
    }

    /// Codex records it once a turn, from the turn's start.
    fn first_token(&self, milliseconds: Num, recorder: &mut Recorder) {
        let Some(turn) = self.thread.turn.filter(|_| milliseconds.whole().is_some()) else {
            return;
        };
        let arrived = recorder[turn].start + milliseconds.time(MILLISECOND);
        let spans = recorder.threads[turn.thread]
            .body
            .spans
            .iter_mut()
            .rev()
            .take_while(|span| span.kind != Kind::Turn);
        if let Some(call) = spans
            .filter(|span| span.kind == Kind::Model)
            .last()
            .filter(|call| call.start <= arrived)
        {
            call.call_mut().first_token = Some(arrived - call.start);
        }
    }

    fn compacted(&mut self, summary: &str, time: u64, recorder: &mut Recorder) {
        let call = self.last_call.take();
        let start = call.map_or(time, |call| recorder[call].start);
        let compaction = self.thread.open(
            Kind::Group,
            &format!("compaction-{time}"),
            "compaction",
            start,
            recorder,
        );
        recorder.say(compaction, Role::Context, summary);
        recorder.close(compaction, time);
        recorder.doubt(compaction, Timing::Inferred);
        call.into_iter()
            .for_each(|call| recorder[call].parent = Some(recorder[compaction].id.clone()));
        self.thread.ready = time;
    }

    fn response_item(&mut self, item: &Payload, time: u64, recorder: &mut Recorder) {
        let thread = &mut self.thread;
        match &*item.kind {
            "message" if item.role.0 == "assistant" => {
                thread.say(Role::Assistant, &item.content.text(), time, recorder)
            }
            "message" if item.role.0 == "developer" => {
                recorder.say(
                    thread.turn.unwrap_or(thread.root),
                    Role::Context,
                    &item.content.text(),
                );
            }
            "agent_message" => recorder.say(
                thread.turn.unwrap_or(thread.root),
                Role::Context,
                &item.content.text(),
            ),
            "reasoning" => thread.say(Role::Reasoning, &item.summary.text(), time, recorder),
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                self.tool_call(item, time, recorder)
            }
            "function_call_output" | "custom_tool_call_output" => {
                self.tool_output(item, time, recorder)
            }
            _ => {}
        }
    }

    fn tool_call(&mut self, call: &Payload, time: u64, recorder: &mut Recorder) {
        let (thread, arguments) = (&mut self.thread, call.arguments.text());
        thread.container = None;
        thread.response(time, recorder);
        thread.known.remove(&hash(&call.call_id));
        let polled = || {
            self.commands
                .get(&hash(&parse::<Obj<ToolData>>(&arguments).session_id))
                .copied()
        };
        if let Some(command) = (call.name.0 == "write_stdin").then(polled).flatten() {
            thread.known.insert(hash(&call.call_id), command);
            return recorder.say(command, Role::Arguments, &arguments);
        }
        let at = thread.tool(
            &call.call_id,
            first([&call.name, "shell"]),
            || arguments.into_owned(),
            time,
            recorder,
        );
        // In code mode, `exec` runs a script that calls the real tools, and `wait` waits for it.
        if matches!(&*call.name, "exec" | "wait" | "write_stdin") {
            recorder[at].kind = Kind::Group;
            thread.container = Some(at);
        }
    }

    fn tool_output(&mut self, output: &Payload, time: u64, recorder: &mut Recorder) {
        let thread = &mut self.thread;
        (thread.ready, thread.container, self.last_call) = (time, None, None);
        let Some(&tool) = thread.known.get(&hash(&output.call_id)) else {
            return;
        };
        let text = output.output.text();
        // The lines before `Output:` are Codex's own, and hold ids and timings that differ on every run.
        let (status, printed) = text.split_once("\nOutput:\n").unwrap_or((&text, &text));
        if thread
            .known
            .remove(&hash(("result", &*recorder[tool].id)))
            .is_none()
        {
            recorder.result(tool, printed);
        }
        let after = |prefix| {
            status
                .lines()
                .take(6)
                .find_map(|line: &str| line.strip_prefix(prefix))
        };
        if let Some(id) = after("Process running with session ID ") {
            self.commands.insert(hash(id.trim()), tool);
            return recorder.extend(tool, time);
        }
        recorder.close(tool, time);
        let data: Obj<ToolData> = parse(&text);
        let in_words = after("Process exited with code ")
            .or(after("Exit code: "))
            .and_then(|code| code.trim().parse().ok());
        let in_json = parse::<Obj<ToolData>>(data.metadata.json())
            .exit_code
            .float()
            .map(|code| code as i32);
        in_words
            .or(in_json)
            .into_iter()
            .for_each(|code| recorder.exit(tool, code));
        let signs = [
            ("rejected by user", "declined"),
            ("aborted by user", "interrupted"),
            ("apply_patch verification failed", "invalid patch"),
            ("unsupported call", "unknown tool"),
            ("failed to parse function arguments", "invalid arguments"),
        ];
        let opening = &status[..status.floor_char_boundary(200)];
        let code = signs
            .iter()
            .find(|(sign, _)| opening.contains(sign) && !data.is_present)
            .map(|(_, code)| *code);
        if code.is_some() || recorder[tool].failed() {
            recorder.fail(tool, code.unwrap_or_default(), printed);
        }
        if !data.agent_id.is_empty() && &*recorder[tool].label == "spawn_agent" {
            thread.spawn(tool, &data.agent_id, recorder);
        }
    }
}
