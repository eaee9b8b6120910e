//! The main thread or one subagent, and what each type of line means to it.

use serde::de::IgnoredAny;

use super::calls::Calls;
use super::records::{ApiError, Line};
use super::replays::Replays;
use super::tools::Tools;
use super::turns::Turns;
use crate::formats::anthropic_usage::Usage;
use crate::formats::fields::{Obj, first_non_empty};
use crate::formats::lookup::Seen;
use crate::formats::recorder::{Piece, Recorder, SpanRef, Subagent};
use crate::model::units::MILLISECOND;
use crate::model::{Kind, Map, Role};

/// How the texts begin that Claude Code itself puts in the user's mouth.
const INJECTED: [&str; 4] = ["<ide_", "<local-command-", "<bash-std", "<system-reminder>"];

pub struct Agent {
    root: SpanRef,
    turns: Turns,
    calls: Calls,
    tools: Tools,
    user_texts: Replays,
    /// What each model call has said and thought so far.
    answer_pieces: Seen,
    /// The latest response has called no tool, and nothing but Claude Code's own words followed.
    response_may_be_cut: bool,
}

/// A request that failed, and was made again.
pub struct FailedAttempt<'t> {
    pub code: &'t str,
    pub text: &'t str,
    /// It may be the request of the latest response, whose stream then broke.
    pub may_have_answered: bool,
    /// It has no status and no kind, as when no connection was made.
    pub may_be_unsent: bool,
}

impl Agent {
    pub fn main(root: SpanRef) -> Self {
        Self::new(root, Turns::of_main_thread(root))
    }

    pub fn subagent(session: &str, name: &str, recorder: &mut Recorder) -> Self {
        let root = recorder.session(&subagent_id(session, name));
        let mut thread = recorder.thread(root);
        thread.set_parent(session);
        if name.starts_with("acompact") {
            thread.add_alias("compaction");
        } else {
            thread.add_alias(name);
        }
        Self::new(root, Turns::of_subagent(root))
    }

    fn new(root: SpanRef, turns: Turns) -> Self {
        Self {
            root,
            turns,
            calls: Calls::default(),
            tools: Tools::default(),
            user_texts: Replays::default(),
            answer_pieces: Seen::default(),
            response_may_be_cut: false,
        }
    }

    pub fn root(&self) -> SpanRef {
        self.root
    }

    pub fn line(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        if line.kind == "progress" {
            self.tools.progress(line, recorder);
            return;
        }
        if line.forked_from.is_present {
            let original = &line.forked_from.session_id;
            recorder.thread(self.root).set_forked_from(original);
        }
        match (&*line.kind, &*line.subtype) {
            ("user", _) => self.user(line, time, recorder),
            ("assistant", _) => self.assistant(line, time, recorder),
            ("api-request", _) => self.calls.request(line, time, &mut self.turns, recorder),
            ("call-started", _) => self.tools.started(&line.tool_use_id, time),
            ("attachment", _) => self.attachment(line, time, recorder),
            ("cost-state", _) => self.calls.forget_request(),
            ("system", "api_error") => self.retried_error(line, time, recorder),
            ("system", "compact_boundary") => self.compaction(line, time, recorder),
            _ => {}
        }
    }

    fn user(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let content = &line.message.content;
        let mut is_from_harness = line.is_meta.is_true() || line.is_compact_summary.is_true();
        for block in content.blocks_of_type("tool_result") {
            is_from_harness = true;
            self.tools
                .result(line, block, time, &mut self.turns, recorder);
        }

        for piece in content.spoken(Role::User) {
            let text = piece.text.trim();
            if self.user_texts.is_replay(line, text) {
                return;
            }
            if text.starts_with("[Request interrupted by user") {
                self.turns.interrupt(recorder);
                self.calls.forget_request();
            } else if is_from_harness || INJECTED.iter().any(|tag| text.starts_with(tag)) {
                self.turns.add_context(text, recorder);
            } else {
                self.prompt(line, text, time);
            }
        }
        self.calls.ready = time;
    }

    fn prompt(&mut self, line: &Line, text: &str, time: u64) {
        self.turns.add_prompt(line, text, time);
        self.calls.forget_request();
        self.response_may_be_cut = false;
    }

    /// Most are context that Claude Code adds by itself.
    fn attachment(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let attachment = &line.attachment;
        match (&*attachment.kind, &*attachment.command_mode) {
            ("queued_command", "prompt" | "") => {
                let text = attachment.prompt.text();
                if !self.user_texts.is_replay(line, text.trim()) {
                    self.prompt(line, text.trim(), time);
                }
            }
            ("max_turns_reached", _) => {
                let turn = self.turns.current().unwrap_or(self.root);
                recorder.span(turn).fail("max_turns", "");
            }
            _ => {}
        }
    }

    fn assistant(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let was_written_locally = line.message.model == "<synthetic>";
        if line.is_api_error_message.is_true() {
            self.final_error(line, time, recorder);
        } else if !was_written_locally {
            self.response(line, time, recorder);
        }
    }

    fn response(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let call = self.calls.response(line, time, &mut self.turns, recorder);
        let content = &line.message.content;
        for piece in content.spoken(Role::Assistant) {
            if self.answer_pieces.is_new((call, &piece)) {
                recorder.span(call).add_piece(&piece);
            }
        }
        for advice in content.blocks_of_type("advisor_tool_result") {
            let piece = Piece::new(Role::Assistant, advice.content.text());
            let advisor = self.calls.advisor.unwrap_or(call);
            if self.answer_pieces.is_new((advisor, &piece)) {
                recorder.span(advisor).add_piece(&piece);
            }
        }
        self.response_may_be_cut = true;
        for block in content.blocks_of_type("tool_use") {
            self.response_may_be_cut = false;
            self.tools
                .call(line, block, call, time, &mut self.turns, recorder);
        }
    }

    /// An error after which Claude Code gave up the turn.
    fn final_error(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let text = line.message.content.text();
        if let Some(call) = self.calls.failed(line, time, &mut self.turns, recorder) {
            recorder.span(call).fail_with_text("", &text);
        }
        let turn = self.turns.current().unwrap_or(self.root);
        recorder.span(turn).fail("", &text);
    }

    fn retried_error(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let error: Obj<ApiError> = line.error.parse();
        let cause: Obj<ApiError> = error.cause.parse();
        let fields: Map<String, IgnoredAny> = line.error.parse();
        let latest_request = self.calls.latest().map_or("", |(_, request)| request);
        let has_answered = !latest_request.is_empty() && error.request_id == latest_request;
        self.response_may_be_cut = has_answered;
        let attempt = FailedAttempt {
            code: first_non_empty([&error.status, &cause.code]),
            text: if fields.is_empty() {
                ""
            } else {
                line.error.json()
            },
            may_have_answered: has_answered,
            may_be_unsent: false,
        };
        self.retried(line, &attempt, time, recorder);
    }

    /// An answer of which the log has only the words.
    pub fn add_reply(&mut self, id: &str, text: &str, time: u64, recorder: &mut Recorder) {
        let line = Line {
            uuid: id.into(),
            ..Line::default()
        };
        let reply = self.step("reply", &line, time, recorder);
        recorder.span(reply).add_text(Role::Assistant, text);
    }

    /// One that is no call, and has no length.
    fn step(&mut self, label: &str, line: &Line, time: u64, recorder: &mut Recorder) -> SpanRef {
        let parent = self.turns.parent(line, time, recorder);
        let step = recorder.open(parent, Kind::Other, &line.uuid, label, time);
        recorder.span(step).close_untimed();
        step
    }

    pub fn retried(
        &mut self,
        line: &Line,
        attempt: &FailedAttempt,
        time: u64,
        recorder: &mut Recorder,
    ) {
        let was_cut = attempt.may_have_answered && std::mem::take(&mut self.response_may_be_cut);
        let call = match self.calls.latest() {
            Some((call, _)) if was_cut => Some(call),
            _ if attempt.may_be_unsent => Some(self.step("connection", line, time, recorder)),
            _ => self.calls.failed(line, time, &mut self.turns, recorder),
        };
        if let Some(call) = call {
            let code = if was_cut {
                "STREAM_CLOSED"
            } else {
                attempt.code
            };
            recorder.span(call).fail_with_text(code, attempt.text);
        }
        self.calls.ready = time + line.retry_in_ms.time(MILLISECOND);
    }

    fn compaction(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        self.calls
            .refuse("The prompt is too long.", line, &mut self.turns, recorder);
        // One that the user asks for comes between turns, after any length of pause.
        let parent = if line.compact_metadata.trigger == "manual" {
            self.root
        } else {
            self.turns.parent(line, time, recorder)
        };
        let compaction = recorder.open(parent, Kind::Group, &line.uuid, "compaction", time);
        let mut span = recorder.span(compaction);
        span.close(time);
        span.mark_times_inferred();
        span.launch(Subagent::Alias("compaction"));
    }
}

/// What only a stream tells.
impl Agent {
    /// A stream has no prompt to begin a turn with.
    pub fn expect_turn(&mut self, id: &str, model: &str, time: u64) {
        self.turns.expect(id, time);
        self.calls.expect_model(model);
        self.calls.ready = time;
        self.response_may_be_cut = false;
    }

    pub fn is_in_turn(&self) -> bool {
        self.turns.current().is_some()
    }

    /// Returns the turn, which has this id if nothing began it.
    pub fn end_turn(&mut self, id: &str, time: u64, recorder: &mut Recorder) -> SpanRef {
        let line = Line {
            uuid: id.into(),
            ..Line::default()
        };
        self.turns.parent(&line, time, recorder)
    }

    /// Takes in the final count of a response.
    pub fn finish_response(
        &mut self,
        id: &str,
        usage: &Usage,
        stop_reason: &str,
        recorder: &mut Recorder,
    ) {
        if let Some(call) = self.calls.by_message_id(id)
            && usage.prompt_size() > 0
        {
            self.calls.add_usage(call, usage, stop_reason, recorder);
        }
    }

    /// Whether this is the usage of the latest response.
    pub fn has_just_answered(&self, usage: &Usage, recorder: &mut Recorder) -> bool {
        let latest = self.calls.latest();
        latest.is_some_and(|(call, _)| recorder.call(call).usage().input == usage.reported().input)
    }
}

/// That of its thread.
pub fn subagent_id(session: &str, name: &str) -> String {
    format!("{session}-agent-{name}")
}
