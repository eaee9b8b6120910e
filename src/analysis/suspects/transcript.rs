//! A run as the rules see it: what the user asked, what the model replied, and the tools it called.

use anyhow::Result;

use super::call::{Reply, ToolCall};
use super::excerpt::Excerpt;
use crate::archive::Texts;
use crate::model::{Kind, Role, Run, Set};

pub struct Transcript {
    pub(super) replies: Vec<Reply>,
    pub(super) tool_calls: Vec<ToolCall>,
    /// All that the user said before the last call.
    pub(super) asked: Excerpt,
    successes: Successes,
}

impl Transcript {
    pub fn of(run: &Run, texts: &mut Texts) -> Result<Self> {
        let mut transcript = Self {
            replies: Vec::new(),
            tool_calls: Vec::new(),
            asked: Excerpt::EMPTY,
            successes: Successes::default(),
        };
        let mut unanswered = Excerpt::EMPTY;
        for (row, span) in run.spans.iter().enumerate() {
            if span.aside {
                continue;
            }
            unanswered.append(&Excerpt::read(run, texts, span, Role::User)?);
            match span.kind {
                Kind::Model => transcript.replies.push(Reply::read(run, texts, row)?),
                Kind::Tool => transcript.add_tool_call(ToolCall::read(run, texts, row)?),
                _ => continue,
            }
            transcript.asked.append(&unanswered);
            unanswered = Excerpt::EMPTY;
        }
        Ok(transcript)
    }

    fn add_tool_call(&mut self, call: ToolCall) {
        if let Some(reply) = self.replies.last_mut() {
            reply.is_followed_by_tool = true;
        }
        self.successes.note(&call);
        self.tool_calls.push(call);
    }

    /// Whether a call with the same effect worked in this run. Where either's arguments were not
    /// kept whole, one with the same signature is taken to have it.
    pub(super) fn has_done(&self, call: &ToolCall) -> bool {
        let successes = &self.successes;
        let signature = call.span.signature;
        let is_among_whole = match &call.arguments {
            Some(arguments) => successes.effects.contains(&arguments.effect_hash),
            None => successes.signatures_of_whole.contains(&signature),
        };
        is_among_whole || successes.signatures_of_cut.contains(&signature)
    }

    /// Its calls that may be of the same tool as this one.
    pub(super) fn calls_like(&self, call: &ToolCall) -> impl Iterator<Item = &ToolCall> {
        let calls = self.tool_calls.iter();
        calls.filter(|own| own.may_be_same_tool(call))
    }
}

/// The tool calls that did not fail, by whether their arguments were kept whole.
#[derive(Default)]
struct Successes {
    effects: Set<u64>,
    signatures_of_whole: Set<u64>,
    signatures_of_cut: Set<u64>,
}

impl Successes {
    fn note(&mut self, call: &ToolCall) {
        if call.failed() {
            return;
        }
        if let Some(arguments) = &call.arguments {
            self.effects.insert(arguments.effect_hash);
            self.signatures_of_whole.insert(call.span.signature);
        } else {
            self.signatures_of_cut.insert(call.span.signature);
        }
    }
}
