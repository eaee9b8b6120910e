//! An agent's turns. A turn opens with its first call, since many prompts get no response.

use super::records::Line;
use crate::formats::fields::first_non_empty;
use crate::formats::recorder::{Piece, Recorder, SpanRef};
use crate::model::{Kind, Role};

pub struct Turns {
    root: SpanRef,
    /// A subagent has no turns, and its root stands for each.
    is_subagent: bool,
    current: Option<SpanRef>,
    /// What has been said to the model, for the turn that opens next.
    waiting: Vec<Piece<'static>>,
    last_prompt: PromptLine,
}

#[derive(Default)]
struct PromptLine {
    uuid: String,
    time: u64,
}

impl Turns {
    pub fn of_main_thread(root: SpanRef) -> Self {
        Self {
            root,
            is_subagent: false,
            current: None,
            waiting: Vec::new(),
            last_prompt: PromptLine::default(),
        }
    }

    pub fn of_subagent(root: SpanRef) -> Self {
        Self {
            is_subagent: true,
            ..Self::of_main_thread(root)
        }
    }

    pub fn current(&self) -> Option<SpanRef> {
        self.current
    }

    /// Ends the current turn. An earlier prompt that got no response becomes mere context.
    pub fn add_prompt(&mut self, line: &Line, text: &str, time: u64) {
        if self.last_prompt.uuid != *line.uuid {
            for piece in &mut self.waiting {
                piece.role = Role::Context;
            }
            let uuid = line.uuid.to_string();
            self.last_prompt = PromptLine { uuid, time };
        }
        self.waiting.push(Piece::new(Role::User, text.to_owned()));
        self.current = None;
    }

    /// Ends the current turn, with no prompt for the next.
    pub fn expect(&mut self, id: &str, time: u64) {
        let uuid = id.to_owned();
        self.last_prompt = PromptLine { uuid, time };
        self.current = None;
    }

    pub fn add_context(&mut self, text: &str, recorder: &mut Recorder) {
        let piece = Piece::new(Role::Context, text);
        match self.current {
            Some(turn) => recorder.span(turn).add_piece(&piece),
            None => self.waiting.push(piece.into_owned()),
        }
    }

    pub fn interrupt(&self, recorder: &mut Recorder) {
        if let Some(turn) = self.current {
            recorder.span(turn).set_interrupted(true);
        }
    }

    pub fn extend(&self, time: u64, recorder: &mut Recorder) {
        if let Some(turn) = self.current {
            recorder.span(turn).extend(time);
        }
    }

    /// The span that new calls go under.
    pub fn parent(&mut self, line: &Line, time: u64, recorder: &mut Recorder) -> SpanRef {
        let turn = match self.current {
            Some(turn) => turn,
            None => self.begin(line, time, recorder),
        };
        recorder.span(turn).extend(time);
        turn
    }

    fn begin(&mut self, line: &Line, time: u64, recorder: &mut Recorder) -> SpanRef {
        let prompt = std::mem::take(&mut self.last_prompt);
        let turn = if self.is_subagent {
            self.root
        } else {
            let id = first_non_empty([&prompt.uuid, &line.uuid]);
            let start = if prompt.time == 0 { time } else { prompt.time };
            recorder.open(self.root, Kind::Turn, id, "turn", start)
        };
        // The log has no line for the end of a turn.
        recorder.span(turn).mark_finished();

        for piece in self.waiting.drain(..) {
            if piece.role == Role::User {
                recorder.thread(turn).add_alias(&piece.text);
                let command = slash_command(&piece.text);
                let typed = command.as_deref().unwrap_or(&piece.text);
                recorder.span(turn).add_prompt(typed);
            } else {
                recorder.span(turn).add_piece(&piece);
            }
        }
        self.current = Some(turn);
        turn
    }
}

/// A slash command as the user typed it.
fn slash_command(text: &str) -> Option<String> {
    if !text.starts_with("<command-") {
        return None;
    }
    let name = inside_tag("command-name", text)?;
    let arguments = inside_tag("command-args", text).unwrap_or_default();
    Some(format!("{name} {arguments}"))
}

fn inside_tag<'t>(tag: &str, text: &'t str) -> Option<&'t str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inside, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(inside)
}
