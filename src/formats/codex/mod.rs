//! OpenAI Codex in its three logs: app-server streams, rollout files and `codex exec --json`.
//!
//! All three hold threads, turns and items, so each reader only finds the events and [`Thread`] makes the spans.

pub mod app_server;
pub mod exec;
mod item;
pub mod rollout;

use serde::Deserialize;

use super::fields::{Num, Raw, Str, first, parse};
use super::recorder::{At, Recorder};
use crate::model::units::MILLISECOND;
use crate::model::{Alias, Kind, Map, Reported, RequestId, Role, Timing, hash};
use crate::redact::Text;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    #[serde(alias = "inputTokens")]
    input_tokens: Num,
    #[serde(alias = "cachedInputTokens")]
    cached_input_tokens: Num,
    #[serde(alias = "cacheWriteInputTokens")]
    cache_write_input_tokens: Num,
    #[serde(alias = "outputTokens")]
    output_tokens: Num,
    #[serde(alias = "reasoningOutputTokens")]
    reasoning_output_tokens: Num,
}

impl Usage {
    fn reported(&self) -> Reported {
        Reported {
            input: self.input_tokens.count(),
            cache_read: self.cached_input_tokens.count(),
            cache_write: self.cache_write_input_tokens.count(),
            output: self.output_tokens.count(),
            reasoning: self.reasoning_output_tokens.count(),
            ..Reported::default()
        }
    }

    /// Compaction and overflow send usage with neither input nor output.
    fn is_of_a_request(&self) -> bool {
        self.reported()
            .usage()
            .is_some_and(|usage| usage.total() > 0)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Error<'a> {
    message: Str<'a>,
    #[serde(alias = "additionalDetails")]
    additional_details: Str<'a>,
    /// A string, or an object with one key.
    #[serde(alias = "codexErrorInfo")]
    codex_error_info: Raw<'a>,
}

impl Error<'_> {
    fn code(&self) -> String {
        let key = parse::<Map<String, Raw>>(self.codex_error_info.json())
            .into_keys()
            .min();
        let code = key.unwrap_or_else(|| self.codex_error_info.text().into_owned());
        // Every retried error gets this code, whatever its cause.
        if code == "other" || code == "responseStreamDisconnected" {
            String::new()
        } else {
            code
        }
    }

    fn text(&self) -> &str {
        first([&self.additional_details, &self.message])
    }
}

/// The time in a thread's or turn's id, which is a UUIDv7.
fn time_in_id(id: &str) -> Option<u64> {
    let digits = format!("{}{}", id.get(..8)?, id.get(9..13)?);
    id.get(14..15).filter(|&version| version == "7")?;
    u64::from_str_radix(&digits, 16)
        .ok()?
        .checked_mul(MILLISECOND)
}

/// One thread's spans as its events arrive. A time of 0 means that the log has none for the event.
struct Thread {
    root: At,
    model: Text,
    provider: Text,
    turn: Option<At>,
    /// Turns and tools by their ids.
    known: Map<u64, At>,
    /// When the next request could start: Codex does not log it.
    ready: u64,
    /// An answer whose usage has not arrived. Only usage, or an error, makes it a model call.
    response: Option<At>,
    /// Responses of this turn so far.
    responses: u32,
    running_tools: Vec<At>,
    /// An open compaction or `exec` script, which holds what happens meanwhile.
    container: Option<At>,
    last_failed: bool,
}

impl Thread {
    fn new(id: &str, recorder: &mut Recorder) -> Self {
        let (model, provider, known, running_tools) = Default::default();
        let (turn, response, container) = (None, None, None);
        let root = recorder.session(id);
        Self {
            root,
            model,
            provider,
            turn,
            known,
            ready: 0,
            response,
            responses: 0,
            running_tools,
            container,
            last_failed: false,
        }
    }

    fn start_turn(&mut self, id: &str, time: u64, recorder: &mut Recorder) -> At {
        let start = if time == 0 {
            time_in_id(id).unwrap_or(0)
        } else {
            time
        };
        let turn = self
            .known
            .get(&hash(id))
            .copied()
            .unwrap_or_else(|| recorder.open(self.root, Kind::Turn, id, "turn", start));
        self.known.insert(hash(id), turn);
        (
            self.ready,
            self.response,
            self.responses,
            self.container,
            self.last_failed,
        ) = (time, None, 0, None, false);
        self.running_tools.clear();
        *self.turn.insert(turn)
    }

    /// The current turn. A log may begin in the middle of one.
    fn turn(&mut self, time: u64, recorder: &mut Recorder) -> At {
        let turn = self.turn.unwrap_or_else(|| {
            self.start_turn(
                &format!("{}-{time}", recorder[self.root].id),
                time,
                recorder,
            )
        });
        recorder.extend(turn, time);
        turn
    }

    fn end_turn(
        &mut self,
        error: Option<&Error>,
        was_interrupted: bool,
        time: u64,
        recorder: &mut Recorder,
    ) {
        let turn = self.turn(0, recorder);
        if let Some(error) = error {
            // A stream has already reported this error; a rollout has not.
            if !self.last_failed {
                self.failed_request(error, time, recorder);
            }
            recorder.fail(turn, &error.code(), error.text());
        }
        recorder[turn].interrupted = was_interrupted;
        for at in self
            .running_tools
            .drain(..)
            .chain(self.response.take())
            .chain(self.container.take())
        {
            if recorder[at].unfinished
                && recorder[at].kind == Kind::Tool
                && (was_interrupted || error.is_some())
            {
                recorder.fail(at, "interrupted", "");
            }
            if recorder[at].unfinished {
                recorder.close(at, time);
            }
        }
        recorder.close(turn, time);
    }

    /// Opens a span in the current turn.
    fn open(
        &mut self,
        kind: Kind,
        id: &str,
        label: &str,
        time: u64,
        recorder: &mut Recorder,
    ) -> At {
        let turn = self.turn(time, recorder);
        let at = recorder.open(self.container.unwrap_or(turn), kind, id, label, time);
        if time == 0 {
            (recorder[at].start, recorder[at].end) = (recorder[turn].start, recorder[turn].start);
        }
        at
    }

    /// The answer that is arriving.
    fn response(&mut self, time: u64, recorder: &mut Recorder) -> At {
        let at = self.response.unwrap_or_else(|| {
            self.responses += 1;
            let turn = self.turn(time, recorder);
            let id = format!("{}-{}", recorder[turn].id, self.responses);
            let start = if self.ready == 0 {
                time
            } else {
                self.ready.min(time)
            };
            let at = self.open(Kind::Other, &id, "reply", start, recorder);
            recorder.doubt(at, Timing::Inferred);
            at
        });
        recorder.extend(at, time);
        *self.response.insert(at)
    }

    fn say(&mut self, role: Role, text: &str, time: u64, recorder: &mut Recorder) {
        let at = self.response(time, recorder);
        recorder.say(at, role, text);
    }

    /// Makes the answer a model call. It ends at `time` unless its own items have told when.
    fn model_call(&mut self, request: Option<RequestId>, time: u64, recorder: &mut Recorder) -> At {
        let at = self
            .response
            .unwrap_or_else(|| self.response(time, recorder));
        let span = &mut recorder[at];
        (span.kind, span.label, span.name) = (Kind::Model, "chat".into(), "chat".into());
        (span.request, span.unfinished) = (request, false);
        (span.call_mut().requested, span.call_mut().provider) =
            (self.model.clone(), self.provider.clone());
        (self.response, self.last_failed, self.ready) = (None, false, self.ready.max(time));
        at
    }

    fn failed_request(&mut self, error: &Error, time: u64, recorder: &mut Recorder) {
        self.response(time, recorder);
        let at = self.model_call(None, time, recorder);
        recorder.fail_with_text(at, &error.code(), error.text());
        self.last_failed = true;
    }

    /// The tool call with this id, which is opened if it is new.
    fn tool(
        &mut self,
        id: &str,
        name: &str,
        arguments: impl FnOnce() -> String,
        time: u64,
        recorder: &mut Recorder,
    ) -> At {
        if let Some(&known) = self.known.get(&hash(id)) {
            return known;
        }
        let at = self.open(Kind::Tool, id, name, time, recorder);
        recorder.arguments(at, &arguments());
        self.known.insert(hash(id), at);
        self.running_tools.push(at);
        at
    }

    fn spawn(&self, tool: At, child: &str, recorder: &mut Recorder) {
        let child = Alias::of_thread(&recorder.redactor.id(child));
        recorder.launch_as(tool, child);
        recorder.head(self.root).children.push(child);
    }
}
