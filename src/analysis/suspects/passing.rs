//! What the passing runs of a task did and saw.

use super::arguments::Arguments;
use super::call::ToolCall;
use super::transcript::Transcript;
use super::vocabulary::Vocabulary;
use crate::model::{Map, Measure, Set};

pub struct PassingRuns<'a> {
    pub(super) transcripts: &'a [Transcript],
    /// The calls whose arguments were kept whole, by the hash of those.
    by_arguments: Map<u64, Vec<&'a ToolCall>>,
    by_signature: Map<u64, Vec<&'a ToolCall>>,
    /// In their tools' results.
    pub(super) seen: Vocabulary,
    /// In their models' replies.
    pub(super) said: Vocabulary,
}

impl<'a> PassingRuns<'a> {
    pub fn of(transcripts: &'a [Transcript]) -> Self {
        let mut passing = Self {
            transcripts,
            by_arguments: Map::default(),
            by_signature: Map::default(),
            seen: Vocabulary::default(),
            said: Vocabulary::default(),
        };
        // A call that a run repeats thousands of times is compared with once.
        let mut distinct = Set::default();
        for transcript in transcripts {
            for reply in &transcript.replies {
                passing.said.add(&reply.message);
            }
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
        let signature = call.span.signature;
        self.by_signature.entry(signature).or_default().push(call);
        if let Some(arguments) = &call.arguments {
            let same = self.by_arguments.entry(arguments.call_hash).or_default();
            same.push(call);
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
        let mut same = Vec::new();
        if let Some(arguments) = &call.arguments
            && let Some(calls) = self.by_arguments.get(&arguments.call_hash)
        {
            same.extend(calls);
        }
        for other in self.matched_by_signature(call) {
            if call.has_same_input(other) {
                same.push(other);
            }
        }
        same
    }

    /// Their calls with the signature of this one, where there is no text to tell them apart.
    pub(super) fn matched_by_signature(
        &self,
        call: &ToolCall,
    ) -> impl Iterator<Item = &'a ToolCall> {
        let calls = self.by_signature.get(&call.span.signature);
        let calls = calls.into_iter().flatten().copied();
        calls.filter(|other| call.arguments.is_none() || other.arguments.is_none())
    }

    /// The arguments of their change with the same verb that is most like this call.
    pub(super) fn nearest_change(&self, call: &ToolCall) -> Option<&'a Arguments> {
        let arguments = call.arguments.as_ref()?;
        self.tool_calls()
            .filter(|other| other.verb == call.verb && other.changes_state())
            .filter_map(|other| other.arguments.as_ref())
            .max_by_key(|other| other.count_shared(arguments))
    }

    /// Whether this call's arguments and those of all their calls of the tool were kept whole.
    pub(super) fn can_compare_arguments(&self, call: &ToolCall) -> bool {
        call.arguments.is_some() && self.calls_like(call).all(|other| other.arguments.is_some())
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
