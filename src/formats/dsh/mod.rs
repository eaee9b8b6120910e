//! DeepSeek Harness session logs, formats 0 to 4: a header line, then events with turn and step numbers.

mod records;

use super::Format;
use super::fields::{Num, Obj, Str, first, parse};
use super::recorder::{At, Recorder};
use crate::input::json::Json;
use crate::model::units::MILLISECOND;
use crate::model::{Kind, Map, Place, Role, Timing, WarningKind, hash};
use crate::redact::Text;
use records::{Chunk, Data, Delegation, Error, Line, Reason};

const NEWEST_VERSION: u32 = 4;

/// Families of events that say nothing about calls, time or tokens.
const BOOKKEEPING: &[&str] = &[
    "permission",
    "sandbox",
    "approval",
    "agent",
    "session",
    "session-log-deepseek",
    "hook",
    "command",
    "todo",
    "goal",
    "team",
    "feedback",
    "developer",
    "job",
    "compaction",
    "subagent",
    "tool-workflow",
    "request",
];

pub const FORMAT: Format = Format {
    name: "DeepSeek Harness",
    recognise: |shape| {
        let is_event = shape.text("type").contains('/') && shape.has("seq") && shape.has("data");
        is_event || shape.text("type") == "session" && shape.has("createdAt")
    },
    read,
};

/// What is open in the session.
#[derive(Default)]
struct Open {
    turn: Option<At>,
    step: Option<At>,
    compaction: Option<At>,
    /// A retry's back-off, or a question to the user.
    wait: Option<At>,
    title_call: Option<At>,
    /// The step whose next request is due, and since when. The log has no event for a request's start.
    due: Option<(At, u64)>,
    /// The request that chunks are arriving for.
    streaming: Option<At>,
    /// The step's latest request.
    request: Option<At>,
    attempts: u16,
    tools: Map<u64, At>,
}

struct Session {
    root: At,
    /// Goes before span ids, since turn numbers and call ids repeat in subagents.
    prefix: String,
    /// A fork starts with its parent's events: up to this `seq`, or up to a marker.
    own_from: u64,
    model: Text,
    provider: Text,
    system_prompt: u64,
    open: Open,
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut session: Option<Session> = None;
    json.records(|record| {
        let line: Line = record.parse()?;
        if line.kind.0 == "session" {
            session
                .replace(Session::new(&line, recorder))
                .into_iter()
                .for_each(|ended| ended.end(recorder));
            return Ok(());
        }
        session
            .get_or_insert_with(|| Session::new(&line, recorder))
            .event(&line, recorder);
        Ok(())
    });
    session
        .into_iter()
        .for_each(|session| session.end(recorder));
}

impl Session {
    /// From the header or, in a log that has lost it, from the first event.
    fn new(header: &Line, recorder: &mut Recorder) -> Self {
        let created = header.time.time(MILLISECOND);
        let root = recorder.session(first([
            &header.id,
            &format!("session-{:016x}", hash((created, header.seq.whole()))),
        ]));
        (recorder[root].start, recorder[root].end) = (created, created);
        recorder.set_folder(&header.cwd);
        let (version, parent) = (
            header.version.ordinal(),
            recorder.id(&header.parent_session),
        );
        if version > NEWEST_VERSION {
            recorder.warn(root, WarningKind::NewerVersion, &format!("v{version}"));
        }
        let file = recorder.source.name.rsplit('/').next().unwrap_or_default();
        let is_in_place = file
            .strip_suffix(".zstd")
            .unwrap_or(file)
            .strip_suffix(".jsonl")
            .is_some_and(|stem| {
                stem == "session"
                    || stem
                        .strip_prefix("session.v")
                        .is_some_and(|number| number.parse::<u32>().is_ok())
            });
        let (head, is_subagent) = (recorder.head(root), header.origin.0 == "subagent");
        head.edition = Some(version);
        head.place = if is_in_place {
            Place::SessionFolder
        } else {
            Place::Anywhere
        };
        *(if is_subagent {
            &mut head.parent
        } else {
            &mut head.about.forked_from
        }) = parent;
        Self {
            root,
            prefix: if is_subagent {
                format!("{:08x}-", hash(&header.id) as u32)
            } else {
                String::new()
            },
            own_from: if header.is_seeded.is_true() {
                u64::MAX
            } else {
                header.seed_length.whole().unwrap_or(0)
            },
            model: Text::default(),
            provider: Text::default(),
            system_prompt: 0,
            open: Open::default(),
        }
    }

    fn end(mut self, recorder: &mut Recorder) {
        if self.open.due.is_some() && self.open.compaction.is_none() && self.open.step.is_some() {
            self.request(0, recorder);
        }
    }

    fn parent(&self) -> At {
        self.open.step.or(self.open.turn).unwrap_or(self.root)
    }

    fn event(&mut self, line: &Line, recorder: &mut Recorder) {
        let (kind, time) = (
            line.kind.replace("compact/", "compaction/"),
            line.time.time(MILLISECOND),
        );
        let is_own = line.seq.whole().unwrap_or(0) >= self.own_from;
        let data = &line.data;
        match &*kind {
            "request/header" => {
                self.model = recorder.name(&data.header.config.model);
                self.provider = recorder.name(&data.header.config.provider);
                let is_new = std::mem::replace(&mut self.system_prompt, hash(&data.header.system))
                    != self.system_prompt;
                if is_own && is_new {
                    recorder.say(self.root, Role::System, &data.header.system);
                }
            }
            // A fork of a fork has several of these, and the last one counts.
            "session/end-seed" if data.inherited.is_true() => {
                (self.own_from, self.open) = (0, Open::default());
                recorder.restart(self.root);
            }
            // A replacement rewrites history for the model; nothing new happened.
            _ if !is_own || line.surface_op.json().contains("replace") => {}
            _ if kind.ends_with("-chunks") => self.packed(
                first_piece(&data.texts, &data.name, &data.dt, time),
                recorder,
            ),
            _ => {
                let id = format!("{}seq-{}", self.prefix, line.seq.whole().unwrap_or(0));
                self.activity(&kind, &id, data, time, recorder);
                self.open
                    .turn
                    .into_iter()
                    .for_each(|turn| recorder.extend(turn, time));
            }
        }
    }

    fn activity(&mut self, kind: &str, id: &str, data: &Data, time: u64, recorder: &mut Recorder) {
        let close = |open: &mut Option<At>, recorder: &mut Recorder| {
            open.take().inspect(|&at| recorder.close(at, time))
        };
        match kind {
            "turn/start" => {
                let turn = recorder.open(
                    self.root,
                    Kind::Turn,
                    &format!("{}turn-{}", self.prefix, data.turn.ordinal()),
                    "turn",
                    time,
                );
                recorder[turn].turn = data.turn.ordinal();
                self.open = Open {
                    turn: Some(turn),
                    title_call: self.open.title_call,
                    ..Open::default()
                };
            }
            "turn/end" => self.end_turn(&data.reason, time, recorder),
            "step/start" => {
                let id = format!(
                    "{}turn-{}-step-{}",
                    self.prefix,
                    data.turn.ordinal(),
                    data.step.ordinal()
                );
                let step = recorder.open(
                    self.open.turn.unwrap_or(self.root),
                    Kind::Step,
                    &id,
                    "step",
                    time,
                );
                recorder[step].step = data.step.ordinal();
                (self.open.step, self.open.due) = (Some(step), Some((step, time)));
                (self.open.request, self.open.attempts) = (None, 0);
            }
            "step/end" => {
                self.break_off("interrupted", "", time, recorder);
                close(&mut self.open.wait, recorder);
                close(&mut self.open.step, recorder);
            }
            "user/message" => {
                let (at, text) = (self.open.turn.unwrap_or(self.root), data.content.text());
                if data.source.kind.0 == "user" {
                    recorder.prompt(at, &text)
                } else {
                    recorder.say(at, Role::Context, &text)
                }
            }
            "system/message" => recorder.say(self.root, Role::System, &data.message.content.text()),
            "assistant/chunk" => self.chunk(&data.chunk, time, recorder),
            "assistant/message" | "assistant/attempt" => self.answer(data, time, recorder),
            "llm/retry" => {
                self.break_off(&data.failure.code, &data.failure.message, time, recorder);
                self.open.wait =
                    Some(recorder.open(self.parent(), Kind::Wait, id, "retry wait", time));
            }
            "llm/retry-started" => {
                close(&mut self.open.wait, recorder);
                self.open.due = Some((self.parent(), time));
            }
            "approval/asked" => {
                self.open.wait =
                    Some(recorder.open(self.parent(), Kind::Wait, id, "approval", time))
            }
            "approval/decided" => drop(close(&mut self.open.wait, recorder)),
            "tool/call" | "tool/ptc-dispatch-start" | "tool/code-dispatch-start" => {
                self.tool_call(data, time, recorder)
            }
            "tool/result" | "tool/ptc-dispatch" | "tool/code-dispatch" => {
                self.tool_result(data, time, recorder)
            }
            "compaction/start" => {
                self.open.compaction =
                    Some(recorder.open(self.parent(), Kind::Group, id, "compaction", time))
            }
            "compaction/summary" if data.llm_stream_call.is_true() || data.usage.is_present => {
                let parent = self.open.compaction.unwrap_or(self.parent());
                let start = self
                    .open
                    .compaction
                    .map_or(time, |compaction| recorder[compaction].start);
                let call =
                    self.side_call(parent, id, [&data.provider, &data.model], start, recorder);
                recorder[call].call_mut().reported = data.usage.reported();
                recorder.say(call, Role::Assistant, &data.summary.text());
                recorder.close(call, time);
            }
            "compaction/end" => {
                if let Some(at) = close(&mut self.open.compaction, recorder)
                    .filter(|_| !data.error.json().is_empty())
                {
                    recorder.fail_with_text(at, "", &data.error.text());
                }
                // After an overflow, the step asks again with no retry event.
                let asks_again = self.open.due.is_some()
                    || self
                        .open
                        .request
                        .is_some_and(|last| recorder[last].failed());
                self.open.due = self
                    .open
                    .step
                    .filter(|_| asks_again)
                    .map(|step| (step, time));
            }
            "session/title-llm-request" | "web/deepseek-search-llm-request" => {
                let is_title = kind.starts_with("session");
                let parent = if is_title { self.root } else { self.parent() };
                let call = self.side_call(
                    parent,
                    id,
                    [
                        &data.route.provider,
                        first([&data.route.model, &data.model]),
                    ],
                    time,
                    recorder,
                );
                let label = Text::from(if is_title { "title" } else { "web search" });
                (
                    recorder[call].label,
                    recorder[call].aside,
                    recorder[call].unfinished,
                ) = (label, true, false);
                recorder.doubt(call, Timing::Unknown);
                self.open.title_call = is_title.then_some(call).or(self.open.title_call);
            }
            "session/title" => {
                let is_written = data.source.kind.0 != "fallback";
                if is_written {
                    recorder.head(self.root).about.title = recorder.redactor.quote(&data.title);
                    close(&mut self.open.title_call, recorder)
                        .into_iter()
                        .for_each(|at| recorder[at].timing = Timing::Recorded);
                }
            }
            "subagent/descriptor" => {
                recorder.alias(self.root, &data.label);
                recorder.aim(self.root, &data.label);
            }
            _ if kind
                .split_once('/')
                .is_some_and(|(family, _)| BOOKKEEPING.contains(&family)) => {}
            _ => recorder.warn(self.root, WarningKind::UnknownRecord, kind),
        }
    }

    fn end_turn(&mut self, reason: &Reason, time: u64, recorder: &mut Recorder) {
        let Some(turn) = self.open.turn else { return };
        // The process died, and a later one closed the turn. A request that was due had been sent.
        if reason.kind.0 == "interrupted" && self.open.due.is_some() {
            self.request(time, recorder);
        }
        self.break_off("interrupted", "", time, recorder);
        match &*reason.kind {
            "error" => recorder.fail(turn, &reason.failure.code, &reason.failure.message),
            "interrupted" | "blocked" | "max-tokens" => recorder.fail(turn, &reason.kind, ""),
            "aborted" => recorder[turn].interrupted = true,
            _ => {}
        }
        recorder.close(turn, time);
        self.open = Open {
            title_call: self.open.title_call,
            ..Open::default()
        };
    }

    fn side_call(
        &self,
        parent: At,
        id: &str,
        [provider, model]: [&str; 2],
        start: u64,
        recorder: &mut Recorder,
    ) -> At {
        let call = recorder.model_call(parent, id, &recorder.name(model), start);
        recorder[call].call_mut().provider = recorder.name(provider);
        call
    }

    /// The request that is being answered.
    fn request(&mut self, time: u64, recorder: &mut Recorder) -> At {
        if let Some(streaming) = self.open.streaming {
            return streaming;
        }
        let (step, start) = self.open.due.take().unwrap_or((self.parent(), time));
        self.open.attempts = self.open.attempts.saturating_add(1);
        let id = format!("{}-attempt-{}", recorder[step].id, self.open.attempts);
        let at = self.side_call(step, &id, [&self.provider, &self.model], start, recorder);
        recorder[at].call_mut().attempt = self.open.attempts;
        self.open.request = Some(at);
        *self.open.streaming.insert(at)
    }

    /// Ends a request whose stream stopped with no `finish` chunk.
    fn break_off(&mut self, code: &str, message: &str, time: u64, recorder: &mut Recorder) {
        if let Some(at) = self.open.streaming.take() {
            recorder.close(at, time);
            recorder.fail(at, code, message);
        }
    }

    fn token(&mut self, time: u64, recorder: &mut Recorder) {
        let at = self.request(time, recorder);
        let wait = time.saturating_sub(recorder[at].start);
        recorder[at].call_mut().first_token.get_or_insert(wait);
    }

    fn packed(&mut self, first_piece: Option<u64>, recorder: &mut Recorder) {
        first_piece
            .into_iter()
            .for_each(|time| self.token(time, recorder));
    }

    fn chunk(&mut self, chunk: &Chunk, time: u64, recorder: &mut Recorder) {
        let at = self.request(time, recorder);
        match &*chunk.kind {
            "usage" => recorder[at].call_mut().reported = chunk.usage.reported(),
            "finish" => {
                let (reason, failure) = (&chunk.reason.kind, &chunk.reason.failure);
                recorder[at].call_mut().finish_reason = recorder.name(reason);
                recorder[at].http_status = failure.status.ordinal() as u16;
                if matches!(&**reason, "error" | "aborted") {
                    recorder.fail_with_text(at, first([&failure.code, reason]), &failure.message);
                }
                recorder.close(at, time);
                self.open.streaming = None;
            }
            _ if first([&chunk.text, &chunk.arguments_delta, &chunk.name]).is_empty() => {}
            _ => self.token(time, recorder),
        }
    }

    /// From format 2 on, a message or attempt holds its own stream. Before that, it follows its chunks.
    fn answer(&mut self, data: &Data, time: u64, recorder: &mut Recorder) {
        let streamed_before = self
            .open
            .request
            .filter(|_| data.stream.is_empty() && self.open.due.is_none());
        let at = streamed_before.unwrap_or_else(|| self.request(time, recorder));
        for item in data.stream.iter() {
            let time = item.time.time(MILLISECOND);
            match () {
                () if self.open.streaming.is_none() => break,
                () if item.chunk.is_present => self.chunk(&item.chunk, time, recorder),
                () => self.packed(
                    first_piece(&item.texts, &item.name, &item.dt, time),
                    recorder,
                ),
            }
        }
        let has_message = data.message.is_present || !data.content.0.is_empty();
        if data.interrupted.is_true() || !has_message {
            self.break_off("interrupted", "", time, recorder);
        }
        self.open
            .streaming
            .take()
            .into_iter()
            .for_each(|at| recorder.close(at, time));
        let answered = recorder.name(&data.message.source.model);
        let call = recorder[at].call_mut();
        (call.answered, call.reported) = (answered, data.usage.reported().or(call.reported));
        for piece in data
            .message
            .content
            .spoken(Role::Assistant)
            .chain(data.content.spoken(Role::Assistant))
        {
            recorder.piece(at, &piece);
        }
    }

    fn tool_call(&mut self, data: &Data, time: u64, recorder: &mut Recorder) {
        let id = first([
            &data.sub_call_id,
            &data.call_id,
            &data.message.source.call_id,
        ]);
        let parent = self
            .open
            .tools
            .get(&hash(&data.parent_call_id))
            .filter(|_| !data.parent_call_id.is_empty());
        let (parent, arguments) = (
            parent.copied().unwrap_or(self.parent()),
            data.arguments.text(),
        );
        let tool = recorder.tool_call(
            parent,
            &format!("{}{id}", self.prefix),
            &data.name,
            &arguments,
            time,
        );
        if data.name.starts_with("subagent") {
            recorder.launch(tool, &parse::<Obj<Delegation>>(&arguments).description);
        }
        self.open.tools.insert(hash(id), tool);
    }

    fn tool_result(&mut self, data: &Data, time: u64, recorder: &mut Recorder) {
        let key = hash(first([
            &data.sub_call_id,
            &data.call_id,
            &data.message.source.call_id,
        ]));
        // Crash repair writes a result for a call that never started. A fork can begin with the end of its parent's.
        if !self.open.tools.contains_key(&key) && self.open.step.is_some() {
            self.tool_call(data, time, recorder);
        }
        let Some(tool) = self.open.tools.remove(&key) else {
            return;
        };
        let content = if data.message.is_present {
            &data.message.content
        } else {
            &data.content
        };
        let text = content.text();
        recorder.result(tool, &text);
        recorder.close(tool, time);
        // A command that fails is not flagged; only its text says so.
        let exit_code = text
            .trim_end()
            .strip_suffix(']')
            .and_then(|text| text.rsplit_once("[exit code: ")?.1.parse().ok());
        exit_code
            .into_iter()
            .for_each(|code| recorder.exit(tool, code));
        let is_flagged = data.is_error.is_true() || data.message.is_error.is_true();
        if is_flagged
            || content.0.iter().any(|block| block.is_error.is_true())
            || recorder[tool].failed()
        {
            recorder.fail(tool, &parse::<Obj<Error>>(data.error.json()).code, &text);
        }
    }
}

/// When the first piece of a packed run that says anything came. `gaps` are between neighbours.
fn first_piece(pieces: &[Str], tool_name: &str, gaps: &[Num], start: u64) -> Option<u64> {
    let index = pieces
        .iter()
        .position(|piece| !piece.is_empty() || !tool_name.is_empty())?;
    Some(
        gaps.iter()
            .take(index)
            .map(|gap| gap.time(MILLISECOND))
            .fold(start, u64::saturating_add),
    )
}
