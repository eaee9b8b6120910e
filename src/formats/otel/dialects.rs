//! What each instrumentation calls the facts of a span: OpenTelemetry GenAI, OpenInference,
//! OpenLLMetry, pydantic-ai and Vercel.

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
    Total,
    CompactionInput,
    CompactionOutput,
    ServiceTier,
    Host,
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

/// The names of each fact, best first. A span may have several of them: one is taken, and they are
/// never added.
pub const NAMES: &[(Fact, &[&str])] = &[
    (
        Fact::Operation,
        &["gen_ai.operation.name", "llm.request.type"],
    ),
    (
        Fact::Framework,
        &[
            "openinference.span.kind",
            "ai.operationId",
            "traceloop.span.kind",
        ],
    ),
    (Fact::Requested, &["gen_ai.request.model", "ai.model.id"]),
    (
        Fact::Answered,
        &[
            "gen_ai.response.model",
            "ai.response.model",
            "llm.model_name",
            "embedding.model_name",
        ],
    ),
    (Fact::Parameters, &["llm.invocation_parameters"]),
    (
        Fact::Provider,
        &[
            "gen_ai.provider.name",
            "llm.provider",
            "gen_ai.system",
            "llm.system",
            "ai.model.provider",
        ],
    ),
    (Fact::ResponseId, &["gen_ai.response.id", "ai.response.id"]),
    (
        Fact::ToolName,
        &[
            "gen_ai.tool.name",
            "tool.name",
            "ai.toolCall.name",
            "traceloop.entity.name",
        ],
    ),
    (
        Fact::AgentName,
        &["gen_ai.agent.name", "agent.name", "ai.telemetry.functionId"],
    ),
    (
        Fact::Arguments,
        &[
            "gen_ai.tool.call.arguments",
            "ai.toolCall.args",
            "ai.toolCall.input",
            "tool_arguments",
            "traceloop.entity.input",
            "input.value",
        ],
    ),
    (
        Fact::Result,
        &[
            "gen_ai.tool.call.result",
            "ai.toolCall.result",
            "ai.toolCall.output",
            "tool_response",
            "traceloop.entity.output",
            "output.value",
            "final_result",
        ],
    ),
    (Fact::SystemPrompt, &["gen_ai.system_instructions"]),
    (
        Fact::InputMessages,
        &[
            "gen_ai.input.messages",
            "ai.prompt.messages",
            "pydantic_ai.all_messages",
        ],
    ),
    (Fact::OutputMessages, &["gen_ai.output.messages"]),
    (Fact::OutputText, &["ai.response.text"]),
    (Fact::OutputToolCalls, &["ai.response.toolCalls"]),
    (
        Fact::Input,
        &[
            "gen_ai.usage.input_tokens",
            "gen_ai.usage.prompt_tokens",
            "llm.token_count.prompt",
            "ai.usage.inputTokens",
            "ai.usage.promptTokens",
            "ai.usage.tokens",
        ],
    ),
    (
        Fact::CacheRead,
        &[
            "gen_ai.usage.cache_read.input_tokens",
            "gen_ai.usage.cache_read_input_tokens",
            "llm.token_count.prompt_details.cache_read",
            "ai.usage.inputTokenDetails.cacheReadTokens",
            "ai.usage.cachedInputTokens",
            "gen_ai.usage.details.cache_read_tokens",
        ],
    ),
    (
        Fact::CacheWrite,
        &[
            "gen_ai.usage.cache_write.input_tokens",
            "gen_ai.usage.cache_creation.input_tokens",
            "gen_ai.usage.cache_creation_input_tokens",
            "gen_ai.usage.cache_write_input_tokens",
            "llm.token_count.prompt_details.cache_write",
            "ai.usage.inputTokenDetails.cacheWriteTokens",
            "gen_ai.usage.details.cache_write_tokens",
        ],
    ),
    (
        Fact::CacheWrite1h,
        &["anthropic.usage.cache_creation.ephemeral_1h_input_tokens"],
    ),
    (
        Fact::Output,
        &[
            "gen_ai.usage.output_tokens",
            "gen_ai.usage.completion_tokens",
            "llm.token_count.completion",
            "ai.usage.outputTokens",
            "ai.usage.completionTokens",
        ],
    ),
    (
        Fact::Reasoning,
        &[
            "gen_ai.usage.reasoning.output_tokens",
            "gen_ai.usage.reasoning_tokens",
            "llm.token_count.completion_details.reasoning",
            "ai.usage.reasoningTokens",
        ],
    ),
    (
        Fact::Total,
        &[
            "gen_ai.usage.total_tokens",
            "llm.usage.total_tokens",
            "llm.token_count.total",
            "ai.usage.totalTokens",
        ],
    ),
    (
        Fact::CompactionInput,
        &["anthropic.usage.compaction.input_tokens"],
    ),
    (
        Fact::CompactionOutput,
        &["anthropic.usage.compaction.output_tokens"],
    ),
    // What the response says, since a request for a tier may be served at another.
    (
        Fact::ServiceTier,
        &[
            "openai.response.service_tier",
            "gen_ai.openai.response.service_tier",
            "anthropic.response.service_tier",
        ],
    ),
    (Fact::Host, &["server.address", "gen_ai.openai.api_base"]),
    // pydantic-ai's `operation.cost` is its own estimate, not a bill.
    (Fact::Cost, &["llm.cost.total"]),
    (
        Fact::FinishReason,
        &[
            "gen_ai.response.finish_reasons",
            "llm.finish_reason",
            "ai.response.finishReason",
            "gen_ai.completion.0.finish_reason",
        ],
    ),
    (
        Fact::FirstTokenSeconds,
        &[
            "gen_ai.response.time_to_first_chunk",
            "gen_ai.client.operation.time_to_first_chunk",
        ],
    ),
    (
        Fact::FirstTokenMilliseconds,
        &["ai.response.msToFirstChunk"],
    ),
    (
        Fact::Conversation,
        &[
            "session.id",
            "gen_ai.session.id",
            "traceloop.association.properties.session_id",
            "ai.telemetry.metadata.sessionId",
            "gen_ai.conversation.id",
        ],
    ),
    (Fact::Turn, &["dsh.turn.index"]),
    (Fact::Step, &["dsh.step.index"]),
    (Fact::Attempt, &["dsh.llm.attempt"]),
    (Fact::ErrorType, &["error.type"]),
    (Fact::ErrorTag, &["error"]),
    (Fact::StatusCode, &["otel.status_code"]),
    (
        Fact::StatusMessage,
        &["otel.status_description", "error.message"],
    ),
    (
        Fact::HttpStatus,
        &["http.response.status_code", "http.status_code"],
    ),
    (Fact::ExitCode, &["process.exit.code", "process.exit_code"]),
    (
        Fact::Target,
        &[
            "url.full",
            "http.url",
            "db.query.text",
            "db.statement",
            "url.path",
        ],
    ),
];
