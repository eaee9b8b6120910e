//! What a tool call does, as far as the text that was kept can tell.

use super::arguments::Arguments;
use super::verbs;
use crate::model::Span;
use crate::redact::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Changes,
    /// The command line or the name that would tell was not kept.
    Unknown,
}

impl Effect {
    fn of(only_reads: bool) -> Self {
        if only_reads {
            Self::Reads
        } else {
            Self::Changes
        }
    }
}

pub enum Operation<'a> {
    /// A tool that is no shell, by its name.
    Tool(&'a str),
    /// A shell's command line.
    Command(&'a str),
    /// The start of one.
    CutCommand(&'a str),
    /// A shell whose command line was not kept, by its name.
    Shell(&'a str),
}

impl<'a> Operation<'a> {
    pub fn of(span: &'a Span, arguments: Option<&'a Arguments>) -> Self {
        if let Some(arguments) = arguments {
            return match arguments.command() {
                Some(line) => Self::Command(line),
                None => Self::Tool(&span.label),
            };
        }
        if !verbs::is_shell_tool(&span.label) {
            return Self::Tool(&span.label);
        }
        // A shell's target is its command line.
        if span.target.is_empty() {
            return Self::Shell(&span.label);
        }
        match span.target.strip_suffix('…') {
            Some(start) => Self::CutCommand(start),
            None => Self::Command(&span.target),
        }
    }

    pub fn is_shell(&self) -> bool {
        !matches!(self, Self::Tool(_))
    }

    /// The tool, or for a shell the program if that is known.
    pub fn verb(&self) -> String {
        match *self {
            Self::Tool(name) | Self::Shell(name) => name.to_owned(),
            Self::Command(line) | Self::CutCommand(line) => verbs::program(line),
        }
    }

    pub fn effect(&self) -> Effect {
        match *self {
            Self::Tool(Text::HIDDEN) => Effect::Unknown,
            Self::Tool(name) => Effect::of(verbs::is_reading_tool(name)),
            Self::Command(line) => Effect::of(verbs::is_reading_command(line)),
            Self::CutCommand(_) | Self::Shell(_) => Effect::Unknown,
        }
    }
}
