//! What the sessions of both releases have in common: their thread, their requests and their tools.

use std::borrow::Cow;

use super::records::{Failure, Info, Metadata, Part, time};
use crate::formats::dialogue::{Dialogue, Outcome};
use crate::formats::fields::{Num, Obj, first_non_empty};
use crate::formats::recorder::{Recorder, SpanRef, Subagent};
use crate::model::{Billing, Reported, RequestId, Role};

/// From this release on, the output leaves out the reasoning.
const FIRST_WITH_DISJOINT_TOKENS: [u32; 3] = [1, 3, 16];

/// Of several logs of one session, the last of these is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    Stream,
    Release1,
    Release2,
}

pub struct Session {
    pub dialogue: Dialogue,
    /// It was begun by a release whose output includes the reasoning.
    pub is_old: bool,
}

/// What a request used.
#[derive(Default)]
pub struct Bill<'t> {
    pub start: u64,
    /// Tells apart the requests with no usage that were made at once.
    pub end: u64,
    pub model: &'t str,
    pub usage: Reported,
    pub cost: Num,
}

impl Session {
    pub fn begin(info: &Info, edition: Edition, recorder: &mut Recorder) -> Self {
        let root = recorder.session(&info.id);
        recorder.set_folder(first_non_empty([&info.directory, &info.location.directory]));
        let mut thread = recorder.thread(root);
        thread.set_edition(edition as u32);
        thread.set_parent(&info.parent);
        thread.set_forked_from(&info.fork.original);
        // A session has such a title until a model has named it.
        if !info.title.starts_with("New session - ") {
            thread.set_title(&info.title);
        }

        let dialogue = if info.parent.is_empty() {
            Dialogue::new(root)
        } else {
            Dialogue::of_subagent(root)
        };
        let numbers = info.version.split('.');
        let version: Vec<u32> = numbers.map_while(|number| number.parse().ok()).collect();
        Self {
            dialogue: dialogue.created_at(time(info.time.created)),
            is_old: version.len() == 3 && version[..] < FIRST_WITH_DISJOINT_TOKENS[..],
        }
    }

    /// The words and the tool calls of an answer.
    pub fn add_parts(&mut self, parts: &[Obj<Part>], call: SpanRef, recorder: &mut Recorder) {
        for part in parts {
            match &*part.kind {
                "text" => recorder.span(call).add_text(Role::Assistant, &part.text),
                "reasoning" => recorder.span(call).add_text(Role::Reasoning, &part.text),
                _ => {}
            }
        }
        for part in parts.iter().filter(|part| part.kind == "tool") {
            self.tool(part, recorder);
        }
    }

    fn tool(&mut self, part: &Part, recorder: &mut Recorder) {
        let state = &part.state;
        let id = first_non_empty([&part.call_id, &part.id]);
        let name = first_non_empty([&part.tool, &part.name]);
        let start = time(state.time.start).max(time(part.time.ran));
        let tool = self
            .dialogue
            .tool(id, name, state.input.json(), start, recorder);

        let inner: Obj<Metadata> = state.metadata.metadata.parse();
        let metadata = if inner.is_present {
            &inner
        } else {
            &state.metadata
        };
        let subagent = first_non_empty([&metadata.subagent, &metadata.subagent_of_release_1]);
        if !subagent.is_empty() && matches!(name, "task" | "subagent") {
            recorder.span(tool).launch(Subagent::Thread(subagent));
        }

        let text = match &*state.status {
            "completed" if state.output.is_empty() => state.content.text(),
            "completed" => Cow::Borrowed(&*state.output),
            "error" => error_text(part),
            _ => return,
        };
        let outcome = Outcome::of(state.status == "error", metadata.exit.exit_code());
        let end = time(state.time.end).max(time(part.time.completed));
        self.dialogue.result(id, &text, outcome, end, recorder);
    }

    /// A request that has its usage was answered, whatever went wrong after that.
    pub fn note_error(
        &mut self,
        error: &Failure,
        parts: &[Obj<Part>],
        call: SpanRef,
        recorder: &mut Recorder,
    ) {
        if error.kind == "aborted" || error.name == "MessageAbortedError" {
            self.dialogue.interrupt(recorder);
        }
        if recorder.call(call).usage().usage().is_none() {
            let status = first_non_empty([&error.status, &error.data.status_code]);
            let status = if status == "200" { "" } else { status };
            let code = first_non_empty([status, &error.kind, &error.name]);
            let message = first_non_empty([&error.message, &error.data.message]);
            recorder.span(call).fail_with_text(code, message);
            if parts.iter().any(|part| part.kind != "step-start") {
                recorder.call(call).mark_partial();
            }
        }
    }
}

fn error_text<'p>(part: &'p Part) -> Cow<'p, str> {
    let error: Obj<Failure> = part.state.error.parse();
    if error.is_present {
        return error.fields.message.0;
    }
    part.state.error.text()
}

impl Bill<'_> {
    /// A fork copies its history under new ids, but with the same times and tokens.
    pub fn record(&self, call: SpanRef, recorder: &mut Recorder) {
        let identity = RequestId::of(("opencode", (self.start, self.end), self.model, self.usage));
        recorder.span(call).identify(identity);
        let mut handle = recorder.call(call);
        handle.set_usage(self.usage);
        handle.add_billing(Billing::estimated(self.cost.billed()));
    }
}
