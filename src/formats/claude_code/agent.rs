//! The main thread or one subagent, and what each type of line means to it.

use serde::de::IgnoredAny;

use super::calls::Calls;
use super::records::{ApiError, Line};
use super::replays::Replays;
use super::tools::Tools;
use super::turns::Turns;
use crate::formats::fields::{Obj, first_non_empty};
use crate::formats::lookup::Seen;
use crate::formats::recorder::{Recorder, SpanRef, Subagent};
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
}

impl Agent {
    pub fn main(root: SpanRef) -> Self {
        Self::new(root, Turns::of_main_thread(root))
    }

    pub fn subagent(root: SpanRef) -> Self {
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
        }
    }

    pub fn line(&mut self, line: &Line, recorder: &mut Recorder) {
        if line.kind == "progress" {
            self.tools.progress(line, recorder);
            return;
        }
        if line.forked_from.is_present {
            let original = &line.forked_from.session_id;
            recorder.thread(self.root).set_forked_from(original);
        }
        let time = line.timestamp.time();
        match (&*line.kind, &*line.subtype) {
            ("user", _) => self.user(line, time, recorder),
            ("assistant", _) => self.assistant(line, time, recorder),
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
            } else if is_from_harness || INJECTED.iter().any(|tag| text.starts_with(tag)) {
                self.turns.add_context(text, recorder);
            } else {
                self.turns.add_prompt(line, text, time);
            }
        }
        self.calls.ready = time;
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
        for block in content.blocks_of_type("tool_use") {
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
        if let Some(call) = self.calls.failed(line, time, &mut self.turns, recorder) {
            let error: Obj<ApiError> = line.error.parse();
            let cause: Obj<ApiError> = error.cause.parse();
            let code = first_non_empty([&error.status, &cause.code]);
            let fields: Map<String, IgnoredAny> = line.error.parse();
            let text = if fields.is_empty() {
                ""
            } else {
                line.error.json()
            };
            recorder.span(call).fail_with_text(code, text);
        }
        self.calls.ready = time + line.retry_in_ms.time(MILLISECOND);
    }

    fn compaction(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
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
