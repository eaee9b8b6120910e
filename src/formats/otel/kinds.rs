//! What sort of work a span is, and what the waterfall calls it.

use super::dialects::Fact;
use super::facts::Facts;
use crate::formats::fields::first_non_empty;
use crate::model::Kind;

pub const EMBEDDINGS: &str = "embeddings";

pub struct Class<'s> {
    pub kind: Kind,
    pub label: &'s str,
    /// The label is from the span's name, which may hold a tool's arguments.
    pub label_is_free_text: bool,
}

enum Operation {
    Chat,
    Embeddings,
    Tool,
    /// One that is shown under the span's own name.
    Named(Kind),
}

impl<'s> Class<'s> {
    pub fn of(span_name: &'s str, facts: &Facts<'s>) -> Self {
        match Operation::of(span_name, facts) {
            Operation::Chat => Self::named(Kind::Model, "chat"),
            Operation::Embeddings => Self::named(Kind::Model, EMBEDDINGS),
            Operation::Tool => Self::tool(span_name, facts.get(Fact::ToolName)),
            Operation::Named(kind) => Self {
                kind,
                label: span_name,
                label_is_free_text: true,
            },
        }
    }

    pub fn named(kind: Kind, label: &'s str) -> Self {
        Self {
            kind,
            label,
            label_is_free_text: false,
        }
    }

    fn tool(span_name: &'s str, tool_name: &'s str) -> Self {
        let in_span_name = span_name.strip_prefix("execute_tool ").unwrap_or(span_name);
        let label = first_non_empty([tool_name, in_span_name]);
        Self {
            kind: Kind::Tool,
            label,
            label_is_free_text: label != tool_name,
        }
    }
}

impl Operation {
    fn of(span_name: &str, facts: &Facts) -> Self {
        let operation = facts.get(Fact::Operation);
        let framework = facts.get(Fact::Framework);
        if let Some(known) = Self::called(operation).or_else(|| Self::called(framework)) {
            return known;
        }
        if !operation.is_empty() || !framework.is_empty() {
            return Self::Named(Kind::Other);
        }

        // A span that does not say what it is may still name a tool or a model.
        if matches!(facts.key(Fact::ToolName), "gen_ai.tool.name" | "tool.name") {
            return Self::Tool;
        }
        let has_model =
            !facts.get(Fact::Answered).is_empty() || !facts.get(Fact::Requested).is_empty();
        let only_counts = span_name.ends_with("count_tokens") || span_name.ends_with("countTokens");
        if has_model && !only_counts {
            return Self::Chat;
        }
        Self::Named(Kind::Other)
    }

    fn called(word: &str) -> Option<Self> {
        let operation = match &*word.to_ascii_lowercase() {
            "chat" | "generate_content" | "text_completion" | "completion" | "llm" => Self::Chat,
            "embeddings" | "embedding" => Self::Embeddings,
            "execute_tool" | "tool" | "ai.toolcall" => Self::Tool,
            "invoke_agent" | "agent" | "ai.generatetext" | "ai.streamtext" => {
                Self::Named(Kind::Agent)
            }
            "agent_step" => Self::Named(Kind::Step),
            "chain" | "workflow" | "invoke_workflow" | "task" | "create_agent" => {
                Self::Named(Kind::Group)
            }
            other => return Self::of_vercel_request(other),
        };
        Some(operation)
    }

    /// Such as `ai.streamtext.dostream`.
    fn of_vercel_request(word: &str) -> Option<Self> {
        match word.rsplit_once('.')? {
            (_, "dogenerate" | "dostream") => Some(Self::Chat),
            (_, "doembed") => Some(Self::Embeddings),
            _ => None,
        }
    }
}
