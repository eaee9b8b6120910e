//! What the passing runs of a task did and saw.

use super::arguments::Arguments;
use super::call::ToolCall;
use super::transcript::Transcript;
use super::vocabulary::Vocabulary;
use crate::model::{Map, Measure, Set};

/// A call is held against at most this many results of the same call.
const MOST_ANSWERS: usize = 16;

pub struct PassingRuns<'a> {
    pub(super) transcripts: &'a [Transcript],
    by_request: Map<Request, Answers<'a>>,
    /// Each signature, with whether the call's arguments were kept whole.
    signatures: Set<(u64, bool)>,
    /// In their tools' results.
    pub(super) seen: Vocabulary,
}

impl<'a> PassingRuns<'a> {
    pub fn of(transcripts: &'a [Transcript]) -> Self {
        let mut passing = Self {
            transcripts,
            by_request: Map::default(),
            signatures: Set::default(),
            seen: Vocabulary::default(),
        };
        // A call that a run repeats thousands of times is compared with once.
        let mut distinct = Set::default();
        for transcript in transcripts {
            for call in &transcript.tool_calls {
                passing.seen.add(&call.result);
                if distinct.insert(Outcome::of(call)) {
                    passing.index(call);
                }
            }
        }
        passing
    }

    fn index(&mut self, call: &'a ToolCall) {
        let is_whole = call.arguments.is_some();
        self.signatures.insert((call.span.signature, is_whole));

        let by_hashes = Request::by_hashes(call, is_whole);
        for request in Request::by_arguments(call).into_iter().chain([by_hashes]) {
            self.by_request.entry(request).or_default().add(call);
        }
    }

    pub(super) fn tool_calls(&self) -> impl Iterator<Item = &'a ToolCall> {
        self.transcripts.iter().flat_map(|run| &run.tool_calls)
    }

    /// Their calls that may be of the same tool as this one.
    pub(super) fn calls_like(&self, call: &ToolCall) -> impl Iterator<Item = &'a ToolCall> {
        self.transcripts.iter().flat_map(|run| run.calls_like(call))
    }

    /// Their calls that are known to have the same arguments as this one.
    pub(super) fn same_calls(&self, call: &ToolCall) -> Vec<&'a ToolCall> {
        let answers = self.answers_to(call);
        answers
            .flat_map(|answers| &answers.calls)
            .copied()
            .collect()
    }

    /// Whether that call returned something else nearly every time, as a snapshot or a poll does.
    pub(super) fn always_varies(&self, call: &ToolCall) -> bool {
        self.answers_to(call).any(|answers| answers.has_more)
    }

    fn answers_to(&self, call: &ToolCall) -> impl Iterator<Item = &Answers<'a>> {
        let to_whole = Request::by_arguments(call).unwrap_or(Request::by_hashes(call, true));
        let to_cut = Request::by_hashes(call, false);
        let requests = [to_whole, to_cut].into_iter();
        requests.filter_map(|request| self.by_request.get(&request))
    }

    /// Whether a call of theirs has this one's signature, and there is no text to tell them apart.
    pub(super) fn matches_by_signature(&self, call: &ToolCall) -> bool {
        let has = |is_whole| self.signatures.contains(&(call.span.signature, is_whole));
        has(false) || (call.arguments.is_none() && has(true))
    }

    /// The arguments of their change with the same verb that is most like this call.
    pub(super) fn nearest_change(&self, call: &ToolCall) -> Option<&'a Arguments> {
        let arguments = call.arguments.as_ref()?;
        self.tool_calls()
            .filter(|other| other.verb == call.verb && other.is_comparable_change())
            .filter_map(|other| other.arguments.as_ref())
            .max_by_key(|other| other.count_shared(arguments))
    }

    /// Whether this call's arguments and those of all their calls of the tool were kept whole.
    pub(super) fn can_compare_arguments(&self, call: &ToolCall) -> bool {
        call.arguments.is_some() && self.calls_like(call).all(|other| other.arguments.is_some())
    }
}

/// Equal for two calls that were given the same.
#[derive(PartialEq, Eq, Hash)]
enum Request {
    Arguments(u64),
    Hashes {
        signature: u64,
        input: Option<u32>,
        /// Whether the passing call's arguments were kept whole.
        is_whole: bool,
    },
}

impl Request {
    fn by_arguments(call: &ToolCall) -> Option<Self> {
        Some(Self::Arguments(call.arguments.as_ref()?.call_hash))
    }

    fn by_hashes(call: &ToolCall, is_whole: bool) -> Self {
        Self::Hashes {
            signature: call.span.signature,
            input: call.input_beyond_signature(),
            is_whole,
        }
    }
}

/// The different outcomes of one request.
#[derive(Default)]
struct Answers<'a> {
    calls: Vec<&'a ToolCall>,
    has_more: bool,
}

impl<'a> Answers<'a> {
    /// Past the limit, a call that failed for good still takes a place: it shows that this happens.
    fn add(&mut self, call: &'a ToolCall) {
        if self.calls.len() < MOST_ANSWERS {
            self.calls.push(call);
            return;
        }
        self.has_more = true;
        if call.failed() && !call.recovered {
            self.calls[MOST_ANSWERS - 1] = call;
        }
    }
}

/// Equal for two calls that were given the same and ended alike.
#[derive(PartialEq, Eq, Hash)]
struct Outcome {
    signature: u64,
    call_hash: Option<u64>,
    input: Measure,
    output: Measure,
    failed: bool,
    recovered: bool,
}

impl Outcome {
    fn of(call: &ToolCall) -> Self {
        Self {
            signature: call.span.signature,
            call_hash: call.arguments.as_ref().map(|arguments| arguments.call_hash),
            input: call.span.input,
            output: call.span.output,
            failed: call.failed(),
            recovered: call.recovered,
        }
    }
}
