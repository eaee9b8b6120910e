//! A run as the rules see it: what the user asked, what the model replied, and the tools it called.

use anyhow::Result;

use super::call::{Reply, ToolCall};
use super::excerpt::Excerpt;
use super::operation::Effect;
use crate::archive::Texts;
use crate::model::{Cause, Check, Kind, Role, Run, Set, Span};
use crate::redact::{Content, Text};

pub struct Transcript {
    pub(super) replies: Vec<Reply>,
    pub(super) tool_calls: Vec<ToolCall>,
    /// All that the user said before the last call.
    pub(super) asked: Excerpt,
    pub(super) failed_checks: Vec<Check>,
    /// Why its checks could not be run on what it left.
    pub(super) unchecked: Option<Text>,
    /// All that its verifier printed.
    pub(super) verifier_output: String,
    /// What it handed in, or as much of that as was kept.
    pub(super) patch: Option<String>,
    pub(super) needs_tools: bool,
    /// Whether all of its text was kept, so that what is not in it did not happen.
    pub(super) is_whole: bool,
    successes: Successes,
}

impl Transcript {
    pub fn of(run: &Run, texts: &mut Texts) -> Result<Self> {
        let mut transcript = Self {
            replies: Vec::new(),
            tool_calls: Vec::new(),
            asked: Excerpt::EMPTY,
            failed_checks: run
                .checks
                .iter()
                .filter(|check| !check.passed)
                .cloned()
                .collect(),
            unchecked: None,
            verifier_output: String::new(),
            patch: None,
            needs_tools: run.needs_tools,
            is_whole: run.content == Content::Full,
            successes: Successes::default(),
        };
        let mut unanswered = Excerpt::EMPTY;
        for (row, span) in run.spans.iter().enumerate() {
            if span.aside {
                transcript.add_aside(run, texts, span)?;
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

    fn add_aside(&mut self, run: &Run, texts: &mut Texts, span: &Span) -> Result<()> {
        if let Some(failure) = &span.failure
            && failure.cause == Some(Cause::Unchecked)
        {
            self.unchecked = Some(failure.message.clone());
        }
        if &*span.label == Span::PATCH {
            self.patch = Some(texts.get(span, Role::Result)?);
        } else if &*span.label == Span::VERIFIER_OUTPUT && run.about.passed != Some(true) {
            self.verifier_output += &Excerpt::read_all(run, texts, span, Role::Result)?.text;
        }
        Ok(())
    }

    /// Whether it worked with a shell or an editor, or had to.
    pub(super) fn is_coding(&self) -> bool {
        self.needs_tools || self.tool_calls.iter().any(ToolCall::is_coding)
    }

    pub(super) fn first_change(&self) -> Option<usize> {
        let mut calls = self.tool_calls.iter();
        let first = calls.find(|call| call.is_coding() && call.effect == Effect::Changes);
        first.map(|call| call.row)
    }

    fn add_tool_call(&mut self, call: ToolCall) {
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
