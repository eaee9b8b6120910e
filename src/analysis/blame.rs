//! How a failed run ended, by the facts of its own log. `suspects` looks for the step behind that.

use serde::{Deserialize, Serialize};

use super::findings::was_cut_by_length;
use super::gist;
use super::quote::{quoted, quoted_error};
use crate::model::units::plural;
use crate::model::{Cause, Kind, Run, Span};
use crate::redact::Id;

/// Words in the code that an agent stops with when its steps, context or money are used up.
const LIMITS: [&str; 8] = [
    "limit",
    "max_turns",
    "max_steps",
    "maxiter",
    "budget",
    "exit_cost",
    "exit_context",
    "too_many",
];

/// Whose fault a failure was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Culprit {
    Model,
    Tool,
    Environment,
    Unknown,
}

impl Culprit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Tool => "tool",
            Self::Environment => "environment",
            Self::Unknown => "unknown",
        }
    }

    /// To follow a heading. There is none for an unknown side.
    pub fn clause(self) -> String {
        match self {
            Self::Unknown => String::new(),
            side => format!(", {} side", side.name()),
        }
    }
}

/// A run has the first that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    SetupFailed,
    VerifierFailed,
    TimedOut,
    LimitReached,
    RequestFailed,
    NoAction,
    ChecksFailed,
    Unknown,
}

impl Ending {
    pub fn title(self) -> &'static str {
        match self {
            Self::SetupFailed => "Setup failed",
            Self::VerifierFailed => "Verifier failed",
            Self::TimedOut => "Timed out",
            Self::LimitReached => "Limit reached",
            Self::RequestFailed => "Request failed",
            Self::NoAction => "No action",
            Self::ChecksFailed => "Checks failed",
            Self::Unknown => "Failed",
        }
    }

    /// Whether the agent had its say and was judged on it, so that a step can be at fault.
    pub fn leaves_suspects(self) -> bool {
        self >= Self::NoAction
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blame {
    pub kind: Ending,
    pub side: Culprit,
    pub span_id: Option<Id>,
    /// What stands between backticks is from the trace.
    pub reason: String,
    /// The reason without what is particular to the run, so that runs with one cause have the
    /// same. It is empty if the log tells no cause.
    pub pattern: String,
}

impl Blame {
    fn new(kind: Ending, side: Culprit, span: Option<&Span>, reason: &str) -> Self {
        Self {
            kind,
            side,
            span_id: span.map(|span| span.id.clone()),
            reason: reason.to_owned(),
            pattern: String::new(),
        }
    }

    /// `what` is said of the run, and the span's error follows it.
    fn of_error(kind: Ending, side: Culprit, span: &Span, what: &str) -> Self {
        let mut blame = Self::new(kind, side, Some(span), &format!("{what}."));
        blame.pattern = what[..1].to_lowercase() + &what[1..];
        if let Some(gist) = gist::of_failure(span) {
            blame.reason = format!("{what}: {}.", quoted_error(span));
            blame.pattern += &format!(", {}", quoted(&gist));
        }
        blame
    }

    fn grouped_as(self, pattern: &str) -> Self {
        let pattern = pattern.to_owned();
        Self { pattern, ..self }
    }
}

/// `None` unless the run failed its task, or has no verdict and ended in an error.
pub fn blame(run: &Run) -> Option<Blame> {
    if run.about.passed == Some(true) {
        return None;
    }
    let end = End::of(run);
    if run.about.passed.is_none() && !end.is_error() {
        return None;
    }
    let before_checks = end
        .setup()
        .or_else(|| end.verifier())
        .or_else(|| end.timeout())
        .or_else(|| end.limit())
        .or_else(|| end.request())
        .or_else(|| end.no_action());
    let Some(mut blame) = before_checks else {
        return Some(end.checks().unwrap_or_else(|| end.unknown()));
    };
    if let Some(unchecked) = end.unchecked()
        && blame.side != Culprit::Environment
    {
        blame.reason = format!("{} {}", blame.reason, unchecked.reason);
    }
    Some(blame)
}

/// What a run's last moments have to say.
struct End<'r> {
    run: &'r Run,
    last_call: Option<&'r Span>,
    /// The root or the last turn, if it failed.
    stopped: Option<&'r Span>,
    was_interrupted: bool,
}

impl<'r> End<'r> {
    fn of(run: &'r Run) -> Self {
        let mut turns = run
            .of_kind(Kind::Turn)
            .filter(|&(row, _)| !run.is_delegated(row));
        let last_turn = turns.next_back().map(|(_, turn)| turn);
        let was_interrupted = last_turn.is_some_and(|turn| turn.interrupted);
        let ends = [
            Some(&run.spans[0]),
            last_turn.filter(|turn| !turn.interrupted),
        ];
        Self {
            run,
            last_call: run.main_calls().next_back().map(|(_, span)| span),
            stopped: ends.into_iter().flatten().find(|span| span.failed()),
            was_interrupted,
        }
    }

    fn is_error(&self) -> bool {
        let causes = [Cause::Setup, Cause::Verifier, Cause::Unchecked];
        self.stopped.is_some()
            || (!self.was_interrupted && self.last_call.is_some_and(Span::failed))
            || causes.into_iter().any(|cause| self.caused(cause).is_some())
    }

    fn caused(&self, cause: Cause) -> Option<&'r Span> {
        self.run
            .spans
            .iter()
            .find(|span| span.cause() == Some(cause))
    }

    fn stopped_with(&self, words: &[&str]) -> Option<&'r Span> {
        if self.last_call.is_some_and(Span::failed) {
            return None;
        }
        let stopped = self.stopped?;
        let code = stopped.failure.as_ref()?.code.to_lowercase();
        let has_word = words.iter().any(|word| code.contains(word));
        has_word.then_some(stopped)
    }

    fn setup(&self) -> Option<Blame> {
        if self.run.spans.iter().any(Span::is_call) {
            return None;
        }
        // What the agent printed says more than the exception that followed.
        let mut spans = self.run.spans.iter();
        let span = spans.rfind(|span| span.cause() == Some(Cause::Setup))?;
        let what = "The agent never started";
        Some(Blame::of_error(
            Ending::SetupFailed,
            Culprit::Environment,
            span,
            what,
        ))
    }

    fn verifier(&self) -> Option<Blame> {
        let span = self.caused(Cause::Verifier)?;
        let what = if span.parent.is_none() {
            "The verifier gave no verdict"
        } else if self.run.checks.is_empty() {
            "The verifier never ran its checks"
        } else {
            return None;
        };
        Some(Blame::of_error(
            Ending::VerifierFailed,
            Culprit::Environment,
            span,
            what,
        ))
    }

    /// A slow provider, a slow tool and a slow model all end so.
    fn timeout(&self) -> Option<Blame> {
        let span = self
            .caused(Cause::OutOfTime)
            .or(self.stopped_with(&["timeout"]))?;
        let what = "The agent ran out of time";
        let blame = Blame::of_error(Ending::TimedOut, Culprit::Unknown, span, what);
        Some(blame.grouped_as("the agent ran out of time"))
    }

    fn limit(&self) -> Option<Blame> {
        if let Some(span) = self.caused(Cause::Limit).or(self.stopped_with(&LIMITS)) {
            let what = "The agent reached a limit";
            return Some(Blame::of_error(
                Ending::LimitReached,
                Culprit::Unknown,
                span,
                what,
            ));
        }
        let call = self.last_call.filter(|call| was_cut_by_length(call))?;
        let reason = "The last answer stopped at the length limit.";
        let blame = Blame::new(Ending::LimitReached, Culprit::Model, Some(call), reason);
        Some(blame.grouped_as("the last answer stopped at the length limit"))
    }

    fn request(&self) -> Option<Blame> {
        let call = self.last_call.filter(|call| call.failed())?;
        let what = "The last request failed";
        Some(Blame::of_error(
            Ending::RequestFailed,
            Culprit::Model,
            call,
            what,
        ))
    }

    fn no_action(&self) -> Option<Blame> {
        let has_tool = self.run.of_kind(Kind::Tool).next().is_some();
        if has_tool || !self.run.needs_tools || self.run.about.passed.is_none() {
            return None;
        }
        let reason = "The model answered, and its log has no tool call.";
        let blame = Blame::new(
            Ending::NoAction,
            Culprit::Model,
            Some(self.last_call?),
            reason,
        );
        Some(blame.grouped_as("the model called no tool"))
    }

    fn unchecked(&self) -> Option<Blame> {
        let kind = match self.run.about.passed {
            Some(_) => Ending::ChecksFailed,
            None => Ending::Unknown,
        };
        let span = self.caused(Cause::Unchecked)?;
        let what = "The checks could not be run";
        Some(Blame::of_error(kind, Culprit::Unknown, span, what))
    }

    fn checks(&self) -> Option<Blame> {
        let run = self.run;
        if run.about.passed.is_none() {
            return self.unchecked();
        }
        let output = run
            .spans
            .iter()
            .find(|span| &*span.label == Span::VERIFIER_OUTPUT);
        let mut failed = run.checks.iter().filter(|check| !check.passed);
        let count = failed.clone().count();
        let Some(first) = failed.next() else {
            return self
                .unchecked()
                .or_else(|| output.map(Self::unnamed_checks));
        };
        let reason = match run.checks.len() {
            1 => "Its check failed.".into(),
            all => format!("{count} of {} failed.", plural(all, "check")),
        };
        let blame = Blame::new(Ending::ChecksFailed, Culprit::Unknown, output, &reason);
        Some(blame.grouped_as(&gist::of_check(first, run.needs_tools)))
    }

    fn unnamed_checks(output: &Span) -> Blame {
        let reason = "The verifier failed it, and names no failed check.";
        let blame = Blame::new(Ending::ChecksFailed, Culprit::Unknown, Some(output), reason);
        blame.grouped_as("the verifier names no failed check")
    }

    fn unknown(&self) -> Blame {
        if let Some(tool) = self.broken_last_tool() {
            let what = format!("Its last call of a tool, {}, failed", quoted(&tool.label));
            return Blame::of_error(Ending::Unknown, Culprit::Tool, tool, &what);
        }
        match self.stopped {
            Some(span) => {
                let what = "The agent stopped with an error";
                Blame::of_error(Ending::Unknown, Culprit::Unknown, span, what)
            }
            None => {
                let reason = "Its log does not say why it failed.";
                Blame::new(Ending::Unknown, Culprit::Unknown, None, reason)
            }
        }
    }

    /// A command that exits with an error has done its job, and runs that pass are full of those.
    fn broken_last_tool(&self) -> Option<&'r Span> {
        let mut tools = self.run.of_kind(Kind::Tool).map(|(_, tool)| tool);
        let last = tools.rfind(|tool| !tool.aside)?;
        (last.failed() && last.exit_code.is_none()).then_some(last)
    }
}
