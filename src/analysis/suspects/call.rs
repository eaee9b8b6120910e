//! What one call of a run did, in a form that can be compared across runs.

use anyhow::Result;

use super::arguments::Arguments;
use super::excerpt::Excerpt;
use super::operation::{Effect, Operation};
use super::verbs;
use super::writes::Work;
use crate::analysis::quote::quoted;
use crate::archive::Texts;
use crate::model::{Role, Run, Span};
use crate::redact::Content;

/// A model call.
pub struct Reply {
    pub row: usize,
    pub span: Span,
    pub message: Excerpt,
}

impl Reply {
    pub fn read(run: &Run, texts: &mut Texts, row: usize) -> Result<Self> {
        let span = &run.spans[row];
        Ok(Self {
            row,
            span: span.clone(),
            message: Excerpt::read(run, texts, span, Role::Assistant)?.masked(),
        })
    }
}

pub struct ToolCall {
    pub row: usize,
    pub span: Span,
    pub recovered: bool,
    /// `None` unless they were kept whole, and the tool's name too.
    pub arguments: Option<Arguments>,
    pub result: Excerpt,
    /// The tool, or for a shell the program if that is known.
    pub verb: String,
    pub effect: Effect,
    /// Empty unless its arguments were kept whole.
    pub work: Work,
    pub is_shell: bool,
    /// `--content none` shortens or hides a label that is free text.
    is_label_whole: bool,
}

impl ToolCall {
    pub fn read(run: &Run, texts: &mut Texts, row: usize) -> Result<Self> {
        let span = &run.spans[row];
        let is_label_whole = run.content != Content::None || !span.label_is_free_text;
        let kept = Excerpt::read_all(run, texts, span, Role::Arguments)?;
        let arguments = if kept.is_whole && is_label_whole {
            Some(Arguments::parse(&span.label, &kept.text))
        } else {
            None
        };
        let operation = Operation::of(span, arguments.as_ref());
        Ok(Self {
            row,
            span: span.clone(),
            recovered: run.nodes[row].recovered,
            result: Excerpt::read(run, texts, span, Role::Result)?.masked(),
            verb: operation.verb(),
            work: arguments
                .as_ref()
                .map(|_| Work::of(&kept.text))
                .unwrap_or_default(),
            effect: operation.effect(),
            is_shell: operation.is_shell(),
            is_label_whole,
            arguments,
        })
    }

    pub fn failed(&self) -> bool {
        self.span.failed()
    }

    /// It changed something by a tool of a task's own. With a shell or an editor, there are too
    /// many right ways for a difference to mean anything.
    pub fn is_comparable_change(&self) -> bool {
        self.effect == Effect::Changes
            && !self.is_coding()
            && !verbs::is_harness_tool(&self.span.label)
    }

    pub fn is_coding(&self) -> bool {
        self.is_shell || self.is_edit()
    }

    pub fn is_edit(&self) -> bool {
        let is_by_name = self.effect == Effect::Changes && verbs::is_editing_tool(&self.span.label);
        !self.is_shell && (is_by_name || !self.work.writes.is_empty())
    }

    pub fn may_be_same_tool(&self, other: &Self) -> bool {
        self.span.label == other.span.label || !self.is_label_whole || !other.is_label_whole
    }

    /// The hash that tells two calls with one signature apart. A shell's signature covers its
    /// command line, but another tool's may cover only a path, and not what was written there.
    pub fn input_beyond_signature(&self) -> Option<u32> {
        if self.is_shell {
            return None;
        }
        Some(self.span.input.masked_hash)
    }

    /// The tool and its target, for a sentence.
    pub fn title(&self) -> String {
        quoted(&self.span.title())
    }

    pub fn quoted_verb(&self) -> String {
        quoted(&self.verb)
    }
}
