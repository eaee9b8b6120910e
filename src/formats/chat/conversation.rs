//! Takes the items of one conversation in their order.

use super::item::Item;
use super::usage;
use crate::formats::dialogue::{Dialogue, Outcome, Times};
use crate::formats::fields::{List, Obj, first_non_empty};
use crate::formats::messages::Block;
use crate::formats::recorder::{Model, Recorder, SpanRef};
use crate::hash::{Stable, hash};
use crate::model::{RequestId, Role};

pub struct Conversation {
    pub dialogue: Dialogue,
    /// The latest that was named, for the answers that name none.
    model: String,
    /// How a result ended, by its text, where nothing flags that.
    pub outcome_of: fn(&str) -> Outcome,
    open_answer: Option<OpenAnswer>,
    prompts: usize,
    answers: usize,
}

/// An answer that the next item may be a further part of.
#[derive(Clone, Copy)]
struct OpenAnswer {
    span: SpanRef,
    ends_in_part: bool,
}

/// For a run that has no id: its name, and a hash of what sets it apart from others of that name.
pub fn run_id(name: &str, distinction: impl Stable) -> String {
    format!("{name}-{:012x}", hash(distinction) >> 16)
}

impl Conversation {
    pub fn new(root: SpanRef, model: &str) -> Self {
        Self {
            dialogue: Dialogue::new(root),
            model: model.to_owned(),
            outcome_of: |_| Outcome::Unknown,
            open_answer: None,
            prompts: 0,
            answers: 0,
        }
    }

    pub fn add(&mut self, item: &Item, recorder: &mut Recorder) {
        let open_answer = self.open_answer.take();
        match item.speaker() {
            Role::Assistant => {
                let answer = match open_answer {
                    Some(open) if open.ends_in_part || item.is_part_of_answer() => open.span,
                    _ => self.call(item, Times::until(item.time()), recorder),
                };
                self.add_content(item, answer, recorder);
                if !item.usage.is_present() {
                    self.open_answer = Some(OpenAnswer {
                        span: answer,
                        ends_in_part: item.is_part_of_answer(),
                    });
                }
            }
            Role::User => self.user(item, recorder),
            Role::ToolResult => self.result(item, recorder),
            role => self.dialogue.note(role, &item.text()),
        }
    }

    /// A model call, with all that its response says but for its content.
    pub fn call(&mut self, response: &Item, mut times: Times, recorder: &mut Recorder) -> SpanRef {
        self.answers += 1;
        times.place_at(response.created());
        let by_position = format!("call-{}", self.answers);
        let id = first_non_empty([&response.id, &by_position]);
        if !response.model.is_empty() {
            self.model = response.model.to_string();
        }
        let model = Model::named(&self.model);
        let call = self.dialogue.answer(id, model, times, recorder);

        let usage = usage::record(response, call, recorder);
        if !response.id.is_empty() && usage.usage().is_some() {
            let request = RequestId::of(("response", &response.id, usage, response.created()));
            recorder.span(call).identify(request);
        }
        let choice = response.choices.first();
        let reason = choice.map_or(&response.stop_reason, |choice| &choice.finish_reason);
        recorder.call(call).set_finish_reason(reason);
        call
    }

    /// The words and the tool calls of a message, of an item, or of a whole response.
    pub fn add_content(&mut self, item: &Item, answer: SpanRef, recorder: &mut Recorder) {
        if let Some(choice) = item.choices.first() {
            return self.add_content(&choice.message, answer, recorder);
        }
        if item.is_whole_response() {
            let parts: List<Obj<Item>> = item.output.parse();
            for part in parts.iter().filter(|part| !part.is_whole_response()) {
                self.add_content(part, answer, recorder);
            }
            return;
        }

        add_words(item, answer, recorder);
        self.dialogue.tools_in(&item.content, recorder);
        for block in &item.tool_calls.blocks {
            self.dialogue.tool_of(block, recorder);
        }
        if item.is_tool_call() {
            self.tool(item, recorder);
        } else if item.function_call.is_present() {
            self.tool(&item.function_call.parse(), recorder);
        }
        // Those of the tools that the provider ran.
        self.results_in(item, recorder);
    }

    fn tool(&mut self, call: &Item, recorder: &mut Recorder) {
        let arguments = call.tool_arguments();
        self.dialogue
            .tool(call.link(), call.tool_name(), &arguments, 0, recorder);
    }

    /// Words beside tool results start no turn.
    fn user(&mut self, item: &Item, recorder: &mut Recorder) {
        if !item.content.blocks.iter().any(Block::is_tool_result) {
            return self.prompt(&item.text(), item.time(), recorder);
        }
        self.results_in(item, recorder);
        for piece in item.content.spoken(Role::User) {
            self.dialogue.note(Role::User, &piece.text);
        }
    }

    pub fn prompt(&mut self, text: &str, time: u64, recorder: &mut Recorder) {
        self.prompts += 1;
        let id = self.prompts.to_string();
        self.dialogue.prompt(&id, text, time, recorder);
    }

    fn results_in(&mut self, item: &Item, recorder: &mut Recorder) {
        for block in item
            .content
            .blocks
            .iter()
            .filter(|block| block.is_tool_result())
        {
            let outcome = Outcome::of(block.is_error.is_true(), None);
            let id = &block.tool_use_id;
            self.dialogue
                .result(id, &block.words(), outcome, item.time(), recorder);
        }
    }

    fn result(&mut self, item: &Item, recorder: &mut Recorder) {
        let text = item.text();
        let outcome = match &*item.error {
            "true" => Outcome::Failed,
            "false" => Outcome::Worked,
            _ => (self.outcome_of)(&text),
        };
        self.dialogue
            .result(item.link(), &text, outcome, item.time(), recorder);
    }

    /// A list may have been saved before its last tools were run.
    pub fn finish(mut self, recorder: &mut Recorder) {
        self.dialogue.leave_tools_unanswered(recorder);
        self.dialogue.finish(recorder);
    }
}

fn add_words(item: &Item, answer: SpanRef, recorder: &mut Recorder) {
    let mut span = recorder.span(answer);
    let reasoning = first_non_empty([&item.reasoning_content, &item.reasoning]);
    span.add_text(Role::Reasoning, reasoning);
    span.add_text(Role::Reasoning, &item.summary.text());
    let role = if item.kind == "reasoning" {
        Role::Reasoning
    } else {
        Role::Assistant
    };
    for piece in item.content.spoken(role) {
        span.add_piece(&piece);
    }
    span.add_text(Role::Assistant, &item.refusal);
}
