//! The messages of the main agent or of a subagent.

use super::records::{Delegation, Message};
use crate::formats::dialogue::{Dialogue, Outcome, Times};
use crate::formats::fields::first_non_empty;
use crate::formats::recorder::{Model, Recorder, SpanRef, Subagent};
use crate::model::units::MILLISECOND;
use crate::model::{RequestId, Role};

pub struct Agent {
    pub dialogue: Dialogue,
    /// The latest, for the requests that name none.
    pub model: String,
    pub provider: String,
    session: String,
    created: u64,
    edition: u32,
}

impl Agent {
    pub fn main(session: &str, created: u64, recorder: &mut Recorder) -> Self {
        Self {
            dialogue: Dialogue::new(recorder.session(session)).created_at(created),
            model: String::new(),
            provider: String::new(),
            session: session.to_owned(),
            created,
            edition: 1,
        }
    }

    pub fn use_model(&mut self, provider: &str, model: &str) {
        provider.clone_into(&mut self.provider);
        model.clone_into(&mut self.model);
    }

    /// The session's file stands for its stream.
    pub fn mark_as_stream(&mut self, recorder: &mut Recorder) {
        self.edition = 0;
        recorder.thread(self.dialogue.root()).set_edition(0);
    }

    /// `written` is when its entry was, if it has one.
    pub fn message(&mut self, message: &Message, written: u64, recorder: &mut Recorder) {
        let time = message.timestamp.time(MILLISECOND);
        match &*message.role {
            "user" => {
                let id = (time / MILLISECOND).to_string();
                let text = message.content.text();
                self.dialogue.prompt(&id, &text, time, recorder);
            }
            "assistant" => self.answer(message, written, recorder),
            "toolResult" => self.result(message, recorder),
            "system" => {
                self.dialogue.note(Role::System, &message.content.text());
                for section in message.sections.values() {
                    self.dialogue.note(Role::System, section);
                }
            }
            "bashExecution" => {
                let text = format!("$ {}\n{}", message.command, message.output);
                self.dialogue.note(Role::Context, &text);
            }
            _ => self.dialogue.note(Role::Context, &message.content.text()),
        }
    }

    fn answer(&mut self, message: &Message, written: u64, recorder: &mut Recorder) {
        let usage = message.usage.reported();
        let was_aborted = message.stop_reason == "aborted";
        if was_aborted {
            self.dialogue.interrupt(recorder);
        }
        // Such a message follows a tool that was interrupted, with no request made.
        if was_aborted && message.content.is_empty() && usage.usage().is_none() {
            return;
        }

        self.use_model(&message.provider, &message.model);
        let model = Model {
            name: &message.model,
            provider: &message.provider,
        };
        let start = message.timestamp.time(MILLISECOND);
        let length = message.duration_ms.duration(MILLISECOND);
        let times = Times::between(start, length.map_or(written, |length| start + length));
        let by_time = format!("call-{}", start / MILLISECOND);
        let id = first_non_empty([&message.response_id, &by_time]);
        let call = self.dialogue.answer(id, model, times, recorder);
        let mut span = recorder.span(call);
        span.identify(RequestId::of(("pi", start, &message.model, usage)));
        for piece in message.content.spoken(Role::Assistant) {
            span.add_piece(&piece);
        }

        let has_failed = was_aborted || message.stop_reason == "error";
        if has_failed {
            span.fail_with_text("", &message.error_message);
        }
        let mut handle = recorder.call(call);
        handle.add_billing(message.usage.billing());
        handle.set_usage(usage);
        handle.set_finish_reason(&message.stop_reason);
        if !has_failed {
            self.dialogue.tools_in(&message.content, recorder);
        } else if usage.usage().is_some() || !message.content.is_empty() {
            // The output of a broken stream is a placeholder, and its tools are never run.
            handle.mark_partial();
        }
    }

    fn result(&mut self, message: &Message, recorder: &mut Recorder) {
        let id = &message.tool_call_id;
        let mut end = message.timestamp.time(MILLISECOND);
        if let Some(tool) = self.dialogue.open_tool(id) {
            self.record_subagents(message, tool, recorder);
            // Parallel results are written together, when the slowest ends.
            if let Some(length) = message.duration_ms.duration(MILLISECOND) {
                end = end.min(recorder.span(tool).start() + length);
            }
        }
        let text = message.content.text();
        let outcome = if message.is_error.is_true() {
            Outcome::of(true, exit_code(&text))
        } else {
            Outcome::Worked
        };
        self.dialogue.result(id, &text, outcome, end, recorder);
    }

    /// The model work that a tool did: whole transcripts, or else only its usage.
    fn record_subagents(&self, result: &Message, tool: SpanRef, recorder: &mut Recorder) {
        let delegation: Delegation = result.details.parse();
        let mut has_transcript = false;
        for (index, delegate) in delegation.results.iter().enumerate() {
            if delegate.messages.is_empty() {
                continue;
            }
            has_transcript = true;
            let id = format!("{}-{}-{index}", self.session, result.tool_call_id);
            let mut subagent = self.subagent(&id, recorder);
            recorder.span(tool).launch(Subagent::Thread(&id));
            let name = first_non_empty([&delegate.agent, "subagent"]);
            recorder.span(subagent.dialogue.root()).name_agent(name);
            for message in delegate.messages.iter() {
                subagent.message(message, 0, recorder);
            }
            subagent.dialogue.finish(recorder);
        }

        let usage = result.usage.reported();
        if !has_transcript && usage.usage().is_some() {
            let id = format!("{}-usage", result.tool_call_id);
            let call = recorder.call_beside(tool, &id, "side call", Model::named(&result.model));
            recorder.span(call).move_under(tool);
            recorder.call(call).set_usage(usage);
            recorder.call(call).add_billing(result.usage.billing());
        }
    }

    fn subagent(&self, id: &str, recorder: &mut Recorder) -> Self {
        let mut subagent = Self::main(id, self.created, recorder);
        let root = subagent.dialogue.root();
        subagent.dialogue = Dialogue::of_subagent(root).created_at(self.created);
        subagent.edition = self.edition;
        recorder.thread(root).set_edition(self.edition);
        subagent
    }
}

fn exit_code(result: &str) -> Option<i32> {
    let last_line = result.trim_end().lines().next_back()?;
    let code = last_line.strip_prefix("Command exited with code ")?;
    code.parse().ok()
}
