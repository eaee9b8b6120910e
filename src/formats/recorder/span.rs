//! What a log can state about a span: its times, its part in the run, and how it ended. Its text
//! is in `span_text` and `history`.

use super::draft::{Draft, SpanRef};
use super::texts::Texts;
use crate::layout::split_folder;
use crate::model::{Alias, Cause, Failure, Kind, Launch, RequestId, Span, Timing};

pub struct SpanHandle<'r, 'a> {
    pub(super) at: SpanRef,
    pub(super) draft: &'r mut Draft,
    pub(super) texts: &'r mut Texts<'a>,
}

/// How a log names a subagent that it started.
pub enum Subagent<'t> {
    /// By a label or a prompt, which the subagent's thread gives as an alias.
    Alias(&'t str),
    /// By the id of its thread.
    Thread(&'t str),
    /// By the name of a file in the same folder.
    File(&'t str),
    /// The agents whose logs are in the folder of this trial.
    OfTrial,
}

/// What has been recorded so far.
impl SpanHandle<'_, '_> {
    pub(super) fn span(&self) -> &Span {
        &self.draft.body.spans[self.at.index()]
    }

    pub(super) fn span_mut(&mut self) -> &mut Span {
        &mut self.draft.body.spans[self.at.index()]
    }

    /// As it is published, for making the ids of the spans inside it.
    pub fn id(&self) -> &str {
        &self.span().id
    }

    pub fn label(&self) -> &str {
        &self.span().label
    }

    pub fn kind(&self) -> Kind {
        self.span().kind
    }

    pub fn start(&self) -> u64 {
        self.span().start
    }

    pub fn request(&self) -> Option<RequestId> {
        self.span().request
    }

    pub fn is_root(&self) -> bool {
        self.span().parent.is_none()
    }

    pub fn is_open(&self) -> bool {
        self.span().unfinished
    }

    pub fn is_aside(&self) -> bool {
        self.span().aside
    }

    pub fn has_failed(&self) -> bool {
        self.span().failed()
    }
}

/// Its times.
impl SpanHandle<'_, '_> {
    /// It was still at work at this time. Wall clocks step backwards, so it never shrinks.
    pub fn extend(&mut self, time: u64) {
        let span = self.span_mut();
        if span.start > 0 {
            span.end = span.end.max(time);
        }
    }

    pub fn close(&mut self, end: u64) {
        self.extend(end);
        self.mark_finished();
    }

    /// It is over, and ends at the last moment that it is seen at work.
    pub fn mark_finished(&mut self) {
        self.span_mut().unfinished = false;
    }

    /// It is over, and the log gives only its place in the order of events.
    pub fn close_untimed(&mut self) {
        self.mark_finished();
        self.mark_untimed();
    }

    /// The log gives only its place in the order of events.
    pub fn mark_untimed(&mut self) {
        self.span_mut().timing = Timing::Unknown;
    }

    /// The end of a span that was closed untimed has turned up after all.
    pub fn close_late(&mut self, end: u64) {
        self.close(end);
        self.span_mut().timing = Timing::Recorded;
    }

    /// The log has no start or no end for it, and the neighbouring events stand in.
    pub fn mark_times_inferred(&mut self) {
        let span = self.span_mut();
        if span.timing == Timing::Recorded {
            span.timing = Timing::Inferred;
        }
    }

    /// Says where to draw a span that was opened with no time.
    pub fn place_at(&mut self, time: u64) {
        let span = self.span_mut();
        span.start = time;
        span.end = time;
    }
}

/// Its part in the run.
impl SpanHandle<'_, '_> {
    /// Shows it under a word of our own.
    pub fn relabel(&mut self, label: &'static str) {
        self.span_mut().label = label.into();
    }

    /// Shows a session under the name of its agent.
    pub fn name_agent(&mut self, name: &str) {
        self.span_mut().label = self.texts.redactor.name(name);
    }

    /// The log's own number for a turn or a step.
    pub fn set_number(&mut self, number: u32) {
        let span = self.span_mut();
        if span.kind == Kind::Turn {
            span.turn = number;
        } else {
            span.step = number;
        }
    }

    /// Gives a call an identity, so that it counts once however many files hold it.
    pub fn identify(&mut self, request: RequestId) {
        self.span_mut().request = Some(request);
    }

    /// It was copied from the session that this one is a fork of.
    pub fn mark_from_fork(&mut self) {
        self.span_mut().from_fork = true;
    }

    /// It is the result of the tool call with its id, which is in another file.
    pub fn mark_lone_result(&mut self) {
        self.span_mut().is_lone_result = true;
    }

    /// It is housekeeping or grading, and no step of the task.
    pub fn mark_aside(&mut self) {
        self.span_mut().aside = true;
    }

    /// It only holds the calls that do the work, and is no call itself.
    pub fn turn_into_group(&mut self) {
        self.span_mut().kind = Kind::Group;
    }

    /// Gives it another parent in the same thread.
    pub fn move_under(&mut self, parent: SpanRef) {
        let id = self.draft.body.spans[parent.index()].id.clone();
        self.span_mut().parent = Some(id);
    }

    /// It started a subagent, whose spans will hang under it.
    pub fn launch(&mut self, subagent: Subagent) {
        let redactor = self.texts.redactor;
        let child = match subagent {
            Subagent::Alias(alias) => Alias::of_label(alias),
            Subagent::Thread(id) => Alias::of_thread(&redactor.id(id)),
            Subagent::File(name) => {
                let (folder, _) = split_folder(&self.draft.head.file);
                Alias::of_file(&redactor.path(&format!("{folder}{name}")))
            }
            Subagent::OfTrial => Alias::agent_of_trial(),
        };
        // These may not know their parent, so the parent claims them.
        if matches!(subagent, Subagent::Thread(_) | Subagent::File(_)) {
            self.draft.head.children.push(child);
        }
        let span = self.span().id.clone();
        self.draft.body.launches.push(Launch { span, child });
    }
}

/// How it ended.
impl SpanHandle<'_, '_> {
    /// The first code and the first message that it is given are kept. Either may be empty.
    pub fn fail(&mut self, code: &str, message: &str) {
        let code = self.texts.redactor.name(code);
        let line = self.texts.redactor.quote(message);
        let span = self.span_mut();
        span.outcome_unknown = false;
        let failure = span.failure.get_or_insert_default();
        failure.code.fill(&code);
        failure.message.fill(&line);
        if span.kind == Kind::Model {
            failure.diagnose(message);
        }
    }

    /// For a span that has failed: what that means for its whole run.
    pub fn set_cause(&mut self, cause: Cause) {
        self.span_mut().failure.get_or_insert_default().cause = Some(cause);
    }

    /// The log does not tell whether it worked.
    pub fn mark_outcome_unknown(&mut self) {
        self.span_mut().outcome_unknown = true;
    }

    pub fn mark_worked(&mut self) {
        self.span_mut().outcome_unknown = false;
    }

    /// A command's exit code. Any but 0 is a failure.
    pub fn exit(&mut self, code: i32) {
        let span = self.span_mut();
        span.exit_code = Some(code);
        span.outcome_unknown = false;
        if code != 0 {
            let failure = span.failure.get_or_insert_default();
            failure.code.fill(&Failure::exit_code(code));
        }
    }

    /// Whether the user cancelled a turn, which is not a failure.
    pub fn set_interrupted(&mut self, was_interrupted: bool) {
        self.span_mut().interrupted = was_interrupted;
    }
}
