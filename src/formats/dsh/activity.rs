//! The spans that a session's events open and close: turns, steps, waits and compactions.

use super::event::Event;
use super::records::{Data, Origin};
use super::requests::Requests;
use super::side_calls;
use super::tools::Tools;
use crate::formats::recorder::{Recorder, SpanRef};
use crate::model::{Kind, Role, WarningKind};

pub struct Activity {
    root: SpanRef,
    open: Open,
    /// The request for a title, whose answer may come in a later turn.
    title_call: Option<SpanRef>,
    requests: Requests,
}

/// What is open in the current turn.
#[derive(Default)]
struct Open {
    turn: Option<SpanRef>,
    step: Option<SpanRef>,
    compaction: Option<SpanRef>,
    /// A retry's back-off, or a question to the user.
    wait: Option<SpanRef>,
    tools: Tools,
}

impl Activity {
    pub fn new(root: SpanRef) -> Self {
        Self {
            root,
            open: Open::default(),
            title_call: None,
            requests: Requests::default(),
        }
    }

    pub fn route_to(&mut self, route: &Origin) {
        self.requests.route_to(route);
    }

    /// Forgets all that has happened so far.
    pub fn restart(&mut self, recorder: &mut Recorder) {
        self.leave_turn();
        self.title_call = None;
        recorder.thread(self.root).restart();
    }

    /// A request that is due when the log ends had been sent.
    pub fn end(mut self, recorder: &mut Recorder) {
        if self.requests.is_due() && self.open.compaction.is_none() && self.open.step.is_some() {
            self.requests.streaming(self.parent(), 0, recorder);
        }
    }

    pub fn event(&mut self, event: &Event, recorder: &mut Recorder) {
        if event.kind.ends_with("-chunks") {
            self.requests.packed_row(event, self.parent(), recorder);
            return;
        }
        self.dispatch(event, recorder);
        if let Some(turn) = self.open.turn {
            recorder.span(turn).extend(event.time);
        }
    }

    fn dispatch(&mut self, event: &Event, recorder: &mut Recorder) {
        let Event { data, time, .. } = *event;
        let parent = self.parent();
        match event.kind {
            "turn/start" => self.start_turn(event, recorder),
            "turn/end" => self.end_turn(event, recorder),
            "step/start" => self.start_step(event, recorder),
            "step/end" => self.end_step(time, recorder),
            "user/message" => self.user_message(data, recorder),
            "system/message" => {
                let text = data.message.content.text();
                recorder.span(self.root).add_text(Role::System, &text);
            }
            "assistant/chunk" => self.requests.chunk(&data.chunk, parent, time, recorder),
            "assistant/message" | "assistant/attempt" => {
                self.requests.answer(data, parent, time, recorder);
            }
            "llm/retry" => self.wait_to_retry(event, recorder),
            "llm/retry-started" => {
                close(&mut self.open.wait, time, recorder);
                self.requests.expect(parent, time);
            }
            "approval/asked" => {
                let wait = self.open(Kind::Wait, "permission", event, recorder);
                if let Some(tool) = self.open.tools.running(data.tool_call_id()) {
                    recorder.span(wait).move_under(tool);
                }
                self.open.wait = Some(wait);
            }
            "approval/decided" => close(&mut self.open.wait, time, recorder),
            "tool/call" | "tool/ptc-dispatch-start" | "tool/code-dispatch-start" => {
                self.open.tools.call(event, parent, recorder);
            }
            "tool/result" | "tool/ptc-dispatch" | "tool/code-dispatch" => {
                self.open.tools.result(event, self.open.step, recorder);
            }
            "compaction/start" => {
                self.open.compaction = Some(self.open(Kind::Group, "compaction", event, recorder));
            }
            "compaction/summary" => {
                side_calls::summary(event, self.open.compaction, parent, recorder);
            }
            "compaction/end" => self.end_compaction(event, recorder),
            "session/title-llm-request" => {
                self.title_call = Some(side_calls::untimed("title", event, self.root, recorder));
            }
            "web/deepseek-search-llm-request" => {
                side_calls::untimed("web search", event, parent, recorder);
            }
            "session/title" => self.title(event, recorder),
            "subagent/descriptor" => {
                recorder.thread(self.root).add_alias(&data.label);
                recorder.span(self.root).set_target(&data.label);
            }
            _ => self.unread_event(event, recorder),
        }
    }

    fn unread_event(&self, event: &Event, recorder: &mut Recorder) {
        if !event.is_bookkeeping() {
            let mut thread = recorder.thread(self.root);
            thread.warn(WarningKind::UnknownRecord, event.kind);
        }
    }

    /// The span that new ones go under.
    fn parent(&self) -> SpanRef {
        self.open.step.unwrap_or(self.turn_or_root())
    }

    fn turn_or_root(&self) -> SpanRef {
        self.open.turn.unwrap_or(self.root)
    }

    fn open(&self, kind: Kind, label: &str, event: &Event, recorder: &mut Recorder) -> SpanRef {
        recorder.open(self.parent(), kind, &event.span_id(), label, event.time)
    }

    fn start_turn(&mut self, event: &Event, recorder: &mut Recorder) {
        let number = event.data.turn.ordinal();
        let id = format!("{}turn-{number}", event.id_prefix);
        let turn = recorder.open(self.root, Kind::Turn, &id, "turn", event.time);
        recorder.span(turn).set_number(number);
        self.leave_turn();
        self.open.turn = Some(turn);
    }

    fn end_turn(&mut self, event: &Event, recorder: &mut Recorder) {
        let Some(turn) = self.open.turn else {
            return;
        };
        let reason = &event.data.reason;
        // The process died, and a later one closed the turn. A request that was due had been sent.
        if reason.kind == "interrupted" && self.requests.is_due() {
            self.requests.streaming(self.parent(), event.time, recorder);
        }
        self.requests.interrupt(event.time, recorder);

        let mut span = recorder.span(turn);
        match &*reason.kind {
            "error" => span.fail(&reason.failure.code, &reason.failure.message),
            "interrupted" | "blocked" | "max-tokens" => span.fail(&reason.kind, ""),
            "aborted" => span.set_interrupted(true),
            _ => {}
        }
        span.close(event.time);
        self.leave_turn();
    }

    fn leave_turn(&mut self) {
        self.open = Open::default();
        self.requests.forget();
    }

    fn start_step(&mut self, event: &Event, recorder: &mut Recorder) {
        let turn = event.data.turn.ordinal();
        let number = event.data.step.ordinal();
        let id = format!("{}turn-{turn}-step-{number}", event.id_prefix);
        let step = recorder.open(self.turn_or_root(), Kind::Step, &id, "step", event.time);
        recorder.span(step).set_number(number);
        self.open.step = Some(step);
        self.requests.start_step(step, event.time);
    }

    fn end_step(&mut self, time: u64, recorder: &mut Recorder) {
        self.requests.interrupt(time, recorder);
        close(&mut self.open.wait, time, recorder);
        close(&mut self.open.step, time, recorder);
    }

    fn user_message(&self, data: &Data, recorder: &mut Recorder) {
        let text = data.content.text();
        let mut turn = recorder.span(self.turn_or_root());
        if data.source.kind == "user" {
            turn.add_prompt(&text);
        } else {
            turn.add_text(Role::Context, &text);
        }
    }

    fn wait_to_retry(&mut self, event: &Event, recorder: &mut Recorder) {
        let failure = &event.data.failure;
        self.requests
            .break_off(&failure.code, &failure.message, event.time, recorder);
        self.open.wait = Some(self.open(Kind::Wait, "retry wait", event, recorder));
    }

    fn end_compaction(&mut self, event: &Event, recorder: &mut Recorder) {
        if let Some(compaction) = self.open.compaction.take() {
            let mut span = recorder.span(compaction);
            span.close(event.time);
            if event.data.error.is_present() {
                span.fail_with_text("", &event.data.error.text());
            }
        }
        self.requests
            .after_compaction(self.open.step, event.time, recorder);
    }

    fn title(&mut self, event: &Event, recorder: &mut Recorder) {
        if event.data.source.kind == "fallback" {
            return;
        }
        recorder.thread(self.root).set_title(&event.data.title);
        if let Some(call) = self.title_call.take() {
            recorder.span(call).close_late(event.time);
        }
    }
}

fn close(open: &mut Option<SpanRef>, time: u64, recorder: &mut Recorder) {
    if let Some(span) = open.take() {
        recorder.span(span).close(time);
    }
}
