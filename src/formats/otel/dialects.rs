//! What attributes mean in each instrumentation: OpenTelemetry GenAI, OpenInference, OpenLLMetry, pydantic-ai, Vercel.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::attributes::Attributes;
use crate::formats::fields::{List, Num, Str, first, parse};
use crate::formats::recorder::{At, Recorder};
use crate::model::units::{MILLISECOND, SECOND};
use crate::model::{Call, Kind, Map, Reported, RequestId, hash};

#[derive(Clone, Copy)]
pub enum Fact {
    Operation,
    Framework,
    Requested,
    Answered,
    Parameters,
    Provider,
    ResponseId,
    ToolName,
    AgentName,
    Arguments,
    Result,
    SystemPrompt,
    InputMessages,
    OutputMessages,
    OutputText,
    OutputToolCalls,
    Input,
    CacheRead,
    CacheWrite,
    CacheWrite1h,
    Output,
    Reasoning,
    Cost,
    FinishReason,
    FirstTokenSeconds,
    FirstTokenMilliseconds,
    Conversation,
    Turn,
    Step,
    Attempt,
    ErrorType,
    ErrorTag,
    StatusCode,
    StatusMessage,
    HttpStatus,
    ExitCode,
    Target,
}

/// The names of each fact, best first. A span may have several of them: one is taken, and they are never added.
#[rustfmt::skip]
const NAMES: &[(Fact, &[&str])] = &[
    (Fact::Operation, &["gen_ai.operation.name", "llm.request.type"]),
    (Fact::Framework, &["openinference.span.kind", "ai.operationId", "traceloop.span.kind"]),
    (Fact::Requested, &["gen_ai.request.model", "ai.model.id"]),
    (Fact::Answered, &["gen_ai.response.model", "ai.response.model", "llm.model_name", "embedding.model_name"]),
    (Fact::Parameters, &["llm.invocation_parameters"]),
    (Fact::Provider, &["gen_ai.provider.name", "llm.provider", "gen_ai.system", "llm.system", "ai.model.provider"]),
    (Fact::ResponseId, &["gen_ai.response.id", "ai.response.id"]),
    (Fact::ToolName, &["gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name"]),
    (Fact::AgentName, &["gen_ai.agent.name", "agent.name", "ai.telemetry.functionId"]),
    (Fact::Arguments, &["gen_ai.tool.call.arguments", "ai.toolCall.args", "ai.toolCall.input", "tool_arguments",
        "traceloop.entity.input", "input.value"]),
    (Fact::Result, &["gen_ai.tool.call.result", "ai.toolCall.result", "ai.toolCall.output", "tool_response",
        "traceloop.entity.output", "output.value", "final_result"]),
    (Fact::SystemPrompt, &["gen_ai.system_instructions"]),
    (Fact::InputMessages, &["gen_ai.input.messages", "ai.prompt.messages", "pydantic_ai.all_messages"]),
    (Fact::OutputMessages, &["gen_ai.output.messages"]),
    (Fact::OutputText, &["ai.response.text"]),
    (Fact::OutputToolCalls, &["ai.response.toolCalls"]),
    (Fact::Input, &["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt",
        "ai.usage.inputTokens", "ai.usage.promptTokens", "ai.usage.tokens"]),
    (Fact::CacheRead, &["gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens",
        "llm.token_count.prompt_details.cache_read", "ai.usage.inputTokenDetails.cacheReadTokens",
        "ai.usage.cachedInputTokens", "gen_ai.usage.details.cache_read_tokens"]),
    (Fact::CacheWrite, &["gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_creation_input_tokens", "llm.token_count.prompt_details.cache_write",
        "ai.usage.inputTokenDetails.cacheWriteTokens", "gen_ai.usage.details.cache_write_tokens"]),
    (Fact::CacheWrite1h, &["anthropic.usage.cache_creation.ephemeral_1h_input_tokens"]),
    (Fact::Output, &["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion",
        "ai.usage.outputTokens", "ai.usage.completionTokens"]),
    (Fact::Reasoning, &["gen_ai.usage.reasoning.output_tokens", "gen_ai.usage.reasoning_tokens",
        "llm.token_count.completion_details.reasoning", "ai.usage.reasoningTokens"]),
    // pydantic-ai's `operation.cost` is its own estimate, not a bill.
    (Fact::Cost, &["llm.cost.total"]),
    (Fact::FinishReason, &["gen_ai.response.finish_reasons", "llm.finish_reason", "ai.response.finishReason",
        "gen_ai.completion.0.finish_reason"]),
    (Fact::FirstTokenSeconds, &["gen_ai.response.time_to_first_chunk", "gen_ai.client.operation.time_to_first_chunk"]),
    (Fact::FirstTokenMilliseconds, &["ai.response.msToFirstChunk"]),
    (Fact::Conversation, &["session.id", "gen_ai.session.id", "traceloop.association.properties.session_id",
        "ai.telemetry.metadata.sessionId", "gen_ai.conversation.id"]),
    (Fact::Turn, &["dsh.turn.index"]),
    (Fact::Step, &["dsh.step.index"]),
    (Fact::Attempt, &["dsh.llm.attempt"]),
    (Fact::ErrorType, &["error.type"]),
    (Fact::ErrorTag, &["error"]),
    (Fact::StatusCode, &["otel.status_code"]),
    (Fact::StatusMessage, &["otel.status_description", "error.message"]),
    (Fact::HttpStatus, &["http.response.status_code", "http.status_code"]),
    (Fact::ExitCode, &["process.exit.code", "process.exit_code"]),
    (Fact::Target, &["url.full", "http.url", "db.query.text", "db.statement", "url.path"]),
];

static BY_NAME: LazyLock<Map<&str, (Fact, usize)>> = LazyLock::new(|| {
    NAMES
        .iter()
        .flat_map(|(fact, names)| {
            names
                .iter()
                .enumerate()
                .map(|(rank, name)| (*name, (*fact, rank)))
        })
        .collect()
});

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Parameters {
    model: String,
}

pub struct Facts<'s> {
    pub attributes: &'s [(Cow<'s, str>, Cow<'s, str>)],
    /// For each fact, the rank of its name and the index of its attribute.
    found: [Option<(usize, usize)>; NAMES.len()],
    /// The attributes that the page shows as messages, arguments or results instead.
    pub shown: Vec<bool>,
}

impl<'s> Facts<'s> {
    pub fn of(attributes: &'s Attributes) -> Self {
        let mut found = [None; NAMES.len()];
        for (index, (key, _)) in attributes
            .0
            .iter()
            .enumerate()
            .filter(|(_, (_, value))| !value.is_empty())
        {
            if let Some(&(fact, rank)) = BY_NAME.get(&**key) {
                found[fact as usize] = found[fact as usize]
                    .into_iter()
                    .chain([(rank, index)])
                    .min();
            }
        }
        Self {
            attributes: &attributes.0,
            found,
            shown: vec![false; attributes.0.len()],
        }
    }

    pub fn get(&self, fact: Fact) -> &'s str {
        self.found[fact as usize].map_or("", |(_, index)| &self.attributes[index].1)
    }

    pub fn key(&self, fact: Fact) -> &'s str {
        self.found[fact as usize].map_or("", |(_, index)| &self.attributes[index].0)
    }

    /// Leaves the attribute out of the plain list.
    pub fn omit(&mut self, fact: Fact) {
        self.found[fact as usize]
            .into_iter()
            .for_each(|(_, index)| self.shown[index] = true);
    }

    pub fn take(&mut self, fact: Fact) -> &'s str {
        self.omit(fact);
        self.get(fact)
    }

    pub fn number(&self, fact: Fact) -> Num {
        self.found[fact as usize].map_or(Num::Absent, |_| Num::parse(self.get(fact)))
    }

    pub fn unshown(&self) -> impl Iterator<Item = &'s (Cow<'s, str>, Cow<'s, str>)> {
        self.attributes
            .iter()
            .zip(&self.shown)
            .filter(|(_, shown)| !**shown)
            .map(|(pair, _)| pair)
    }

    pub fn kind_and_label(&self, span_name: &'s str) -> (Kind, &'s str) {
        let (operation, framework) = (self.get(Fact::Operation), self.get(Fact::Framework));
        let tool = || {
            first([
                self.get(Fact::ToolName),
                span_name.strip_prefix("execute_tool ").unwrap_or(span_name),
            ])
        };
        let names_model = !first([self.get(Fact::Answered), self.get(Fact::Requested)]).is_empty();
        let classify = |word: &str| {
            Some(match &*word.to_ascii_lowercase() {
                "chat" | "generate_content" | "text_completion" | "completion" | "llm" => {
                    (Kind::Model, "chat")
                }
                "embeddings" | "embedding" => (Kind::Model, "embeddings"),
                vercel if vercel.ends_with(".dogenerate") || vercel.ends_with(".dostream") => {
                    (Kind::Model, "chat")
                }
                vercel if vercel.ends_with(".doembed") => (Kind::Model, "embeddings"),
                "execute_tool" | "tool" | "ai.toolcall" => (Kind::Tool, tool()),
                "invoke_agent" | "agent" | "ai.generatetext" | "ai.streamtext" => {
                    (Kind::Agent, span_name)
                }
                "agent_step" => (Kind::Step, span_name),
                "chain" | "workflow" | "invoke_workflow" | "task" | "create_agent" => {
                    (Kind::Group, span_name)
                }
                _ => return None,
            })
        };
        match classify(operation).or_else(|| classify(framework)) {
            Some(known) => known,
            None if !operation.is_empty() || !framework.is_empty() => (Kind::Other, span_name),
            None if matches!(self.key(Fact::ToolName), "gen_ai.tool.name" | "tool.name") => {
                (Kind::Tool, tool())
            }
            None if names_model => (Kind::Model, "chat"),
            None => (Kind::Other, span_name),
        }
    }

    /// Records a model call's figures, or the usage that a wrapper claims.
    pub fn record_call(&self, at: At, scope: &str, recorder: &mut Recorder) {
        let count = |fact| self.number(fact).count();
        let mut reported = Reported {
            input: count(Fact::Input),
            cache_read: count(Fact::CacheRead),
            cache_write: count(Fact::CacheWrite),
            cache_write_1h: count(Fact::CacheWrite1h),
            output: count(Fact::Output),
            reasoning: count(Fact::Reasoning),
        };
        if recorder[at].kind != Kind::Model && reported.usage().is_none() {
            return;
        }
        if &*recorder[at].label == "embeddings" && reported.usage().is_some() {
            reported.output = reported.output.or(Some(0).into());
        }
        let parameters = Some(self.get(Fact::Parameters))
            .filter(|json| !json.is_empty())
            .map(parse::<Parameters>);
        let finish = self.get(Fact::FinishReason);
        let listed = finish.starts_with('[').then(|| parse::<List<Str>>(finish));
        let waited = [
            (Fact::FirstTokenSeconds, SECOND),
            (Fact::FirstTokenMilliseconds, MILLISECOND),
        ];
        let call = Call {
            requested: recorder.name(first([
                self.get(Fact::Requested),
                &parameters.unwrap_or_default().model,
            ])),
            answered: recorder.name(self.get(Fact::Answered)),
            provider: recorder.name(self.get(Fact::Provider)),
            finish_reason: recorder.name(
                listed
                    .as_ref()
                    .map_or(finish, |reasons| reasons.first().map_or("", |first| first)),
            ),
            reported,
            first_token: waited.iter().find_map(|&(fact, unit)| {
                self.number(fact)
                    .whole()
                    .map(|_| self.number(fact).time(unit))
            }),
            billed: self.number(Fact::Cost).billed(),
            attempt: self.number(Fact::Attempt).ordinal() as u16,
            scope: if scope.is_empty() {
                None
            } else {
                Some(hash(scope) as u32)
            },
            ..Call::default()
        };
        let response_id = first([
            self.get(Fact::ResponseId),
            response_id_in(self.get(Fact::Result)),
        ]);
        let span = &mut recorder[at];
        span.request = if response_id.is_empty() || span.kind != Kind::Model {
            None
        } else {
            Some(RequestId::of(response_id))
        };
        span.call = Some(Box::new(call));
    }
}

/// OpenInference has the provider's id only inside the JSON of the response, at a depth that each framework chooses.
fn response_id_in(output: &str) -> &str {
    let value = |after: usize| {
        output[after + 5..]
            .trim_start()
            .strip_prefix('"')?
            .split('"')
            .next()
    };
    let mut ids = memchr::memmem::find_iter(output.as_bytes(), br#""id":"#).filter_map(value);
    let is_response = |id: &&str| {
        ["chatcmpl", "resp_", "msg_", "gen-", "cmpl-"]
            .iter()
            .any(|prefix| id.starts_with(prefix))
    };
    let found = if output.starts_with(r#"{"id":"#) {
        ids.next()
    } else {
        ids.find(is_response)
    };
    found.unwrap_or_default()
}
