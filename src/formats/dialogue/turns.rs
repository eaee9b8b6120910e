//! A dialogue's turns, and what the user, the model and the harness say in them.

use super::times::Times;
use crate::formats::lookup::ById;
use crate::formats::recorder::{Model, Piece, Recorder, SpanRef};
use crate::model::{Kind, RequestId, Role};

pub struct Dialogue {
    root: SpanRef,
    /// A subagent has no turns, and its root stands for each.
    is_subagent: bool,
    turn: Option<SpanRef>,
    /// What the harness has put into the conversation, for the next prompt or answer.
    notes: Vec<Piece<'static>>,
    /// The latest answer, whose tool calls are the next to come.
    pub(super) answer: Option<SpanRef>,
    /// The tool calls that have no result yet, by their ids. Ids can repeat.
    pub(super) open_tools: ById<Vec<SpanRef>>,
    /// The model has had its last word, so a pause of any length may follow.
    pub(super) is_at_rest: bool,
    latest_time: u64,
    /// What is older than this was copied from another session.
    created: u64,
}

impl Dialogue {
    pub fn new(root: SpanRef) -> Self {
        Self {
            root,
            is_subagent: false,
            turn: None,
            notes: Vec::new(),
            answer: None,
            open_tools: ById::default(),
            is_at_rest: false,
            latest_time: 0,
            created: 0,
        }
    }

    pub fn of_subagent(root: SpanRef) -> Self {
        Self {
            is_subagent: true,
            ..Self::new(root)
        }
    }

    /// For a session that may be a fork, and so start with another's history.
    pub fn created_at(self, created: u64) -> Self {
        Self { created, ..self }
    }

    pub fn root(&self) -> SpanRef {
        self.root
    }

    pub fn latest_time(&self) -> u64 {
        self.latest_time
    }

    /// Starts a turn.
    pub fn prompt(&mut self, id: &str, text: &str, time: u64, recorder: &mut Recorder) {
        self.turn = None;
        self.is_at_rest = false;
        let turn = self.turn(id, time, recorder);
        self.hand_over_notes(turn, recorder);
        recorder.span(turn).add_prompt(text);
        if self.is_subagent {
            recorder.thread(turn).add_alias(text);
        }
    }

    /// Text that is neither the user's nor the model's.
    pub fn note(&mut self, role: Role, text: &str) {
        self.notes.push(Piece::new(role, text.to_owned()));
    }

    /// A request to the model. It is over, and the caller adds what came of it.
    pub fn answer(
        &mut self,
        id: &str,
        model: Model,
        times: Times,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let answer = self.reply(id, times, recorder);
        recorder.call(answer).confirm(model);
        answer
    }

    /// Words in the model's name for which the log has no request.
    pub fn reply(&mut self, id: &str, times: Times, recorder: &mut Recorder) -> SpanRef {
        let reply = self.step(Kind::Other, id, "reply", times, recorder);
        self.hand_over_notes(reply, recorder);
        self.answer = Some(reply);
        self.is_at_rest = true;
        reply
    }

    /// A request that is no step of the task.
    pub fn side_call(
        &mut self,
        id: &str,
        label: &'static str,
        model: Model,
        times: Times,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let call = self.housekeeping(id, label, times, recorder);
        recorder.call(call).confirm(model);
        let mut span = recorder.span(call);
        span.relabel(label);
        span.mark_aside();
        call
    }

    /// A compaction whose requests the log leaves out.
    pub fn unlogged_compaction(
        &mut self,
        id: &str,
        summary: &str,
        times: Times,
        recorder: &mut Recorder,
    ) {
        self.housekeeping(id, "compaction", times, recorder);
        self.note(Role::Context, summary);
        recorder.span(self.root).note_unlogged_calls();
    }

    /// The user has stopped the turn.
    pub fn interrupt(&self, recorder: &mut Recorder) {
        if let Some(turn) = self.turn {
            recorder.span(turn).set_interrupted(true);
        }
    }

    /// The turn has ended in an error.
    pub fn fail(&mut self, code: &str, message: &str, recorder: &mut Recorder) {
        let turn = self.turn("turn", 0, recorder);
        recorder.span(turn).fail_with_text(code, message);
    }

    /// The log is over. A tool call with no result was cut off.
    pub fn finish(&mut self, recorder: &mut Recorder) {
        self.cut_off_tools(0, recorder);
        if let Some(last) = self.answer.or(self.turn) {
            self.hand_over_notes(last, recorder);
        }
    }

    fn hand_over_notes(&mut self, span: SpanRef, recorder: &mut Recorder) {
        for note in self.notes.drain(..) {
            recorder.span(span).add_piece(&note);
        }
    }
}

/// Where and when its spans are.
impl Dialogue {
    /// The current turn. If there is none, it starts here.
    pub(super) fn turn(&mut self, id: &str, time: u64, recorder: &mut Recorder) -> SpanRef {
        self.see_time(time, recorder);
        if let Some(turn) = self.turn {
            return turn;
        }
        let mut turn = self.root;
        if !self.is_subagent {
            turn = recorder.open(self.root, Kind::Turn, &format!("turn-{id}"), "turn", time);
            self.place(turn, recorder);
            recorder.span(turn).mark_finished();
        }
        self.turn = Some(turn);
        turn
    }

    /// What happens while the model is at rest belongs to no turn.
    fn housekeeping(
        &mut self,
        id: &str,
        label: &str,
        mut times: Times,
        recorder: &mut Recorder,
    ) -> SpanRef {
        if self.turn.is_some() && !self.is_at_rest {
            return self.step(Kind::Group, id, label, times, recorder);
        }
        times = times.after(0);
        self.turn = Some(self.root);
        let span = self.step(Kind::Group, id, label, times, recorder);
        self.turn = None;
        span
    }

    fn step(
        &mut self,
        kind: Kind,
        id: &str,
        label: &str,
        times: Times,
        recorder: &mut Recorder,
    ) -> SpanRef {
        let times = times.after(self.latest_time);
        let turn = self.turn(id, times.start, recorder);
        let step = recorder.open(turn, kind, id, label, times.start);
        self.place(step, recorder);
        if times.start_is_inferred {
            recorder.span(step).mark_times_inferred();
        }
        self.close(step, times.end, recorder);
        step
    }

    /// For a span that has just been opened.
    pub(super) fn place(&self, span: SpanRef, recorder: &mut Recorder) {
        let mut span = recorder.span(span);
        if span.start() == 0 {
            span.place_at(self.latest_time);
        }
        if span.start() < self.created {
            span.mark_from_fork();
        }
    }

    pub(super) fn close(&mut self, span: SpanRef, end: u64, recorder: &mut Recorder) {
        if end == 0 {
            recorder.span(span).close_untimed();
        } else {
            recorder.span(span).close(end);
        }
        self.see_time(end, recorder);
        if let Some(turn) = self.turn.filter(|&turn| turn != self.root) {
            let seen_at_work = end.max(recorder.span(span).start());
            recorder.span(turn).extend(seen_at_work);
        }
    }

    /// What comes next is no earlier than this.
    pub fn see_time(&mut self, time: u64, recorder: &mut Recorder) {
        if self.latest_time == 0 && time > 0 && self.turn.is_some() {
            recorder.thread(self.root).place_untimed_at(time);
        }
        self.latest_time = self.latest_time.max(time);
    }

    pub(super) fn request_of_answer(&self, recorder: &mut Recorder) -> Option<RequestId> {
        recorder.span(self.answer?).request()
    }
}
