//! The fields that are read from a session file's messages.

use serde::Deserialize;

use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::model::Reported;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Str<'a>,
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub timestamp: Str<'a>,
    /// A string, or a list of parts.
    content: Raw<'a>,
    pub model: Str<'a>,
    pub thoughts: List<Obj<Thought<'a>>>,
    pub tokens: Obj<Tokens>,
    pub tool_calls: List<Obj<ToolCall<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    text: Str<'a>,
    thought: Str<'a>,
    function_response: Obj<FunctionResponse<'a>>,
    inline_data: Obj<Media<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Media<'a> {
    mime_type: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Thought<'a> {
    pub subject: Str<'a>,
    pub description: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tokens {
    input: Num,
    output: Num,
    cached: Num,
    thoughts: Num,
    tool: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ToolCall<'a> {
    pub id: Str<'a>,
    pub name: Str<'a>,
    pub args: Raw<'a>,
    pub status: Str<'a>,
    /// Once it is over, the end of all the calls of its message.
    pub timestamp: Str<'a>,
    pub agent_id: Str<'a>,
    result: List<Obj<Part<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct FunctionResponse<'a> {
    response: Obj<Response<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    output: Raw<'a>,
    error: Raw<'a>,
}

impl Message<'_> {
    /// Its words, without the thoughts and tool calls that other fields have too.
    pub fn text(&self) -> String {
        if self.content.json().starts_with('"') {
            return self.content.text().into_owned();
        }
        let parts: List<Obj<Part>> = self.content.parse();
        let mut texts = Vec::new();
        for part in parts.iter() {
            if part.inline_data.is_present {
                texts.push(format!("[{}]", part.inline_data.mime_type));
            } else if !part.text.is_empty() && !part.thought.is_true() {
                texts.push(part.text.to_string());
            }
        }
        texts.join("\n")
    }

    pub fn holds_tool_results(&self) -> bool {
        let parts: List<Obj<Part>> = self.content.parse();
        parts.iter().any(|part| part.function_response.is_present)
    }

    /// It is the summary that a compaction wrote.
    pub fn is_snapshot(&self) -> bool {
        const TAG: &str = "<state_snapshot>";
        self.kind == "user" && self.content.json().contains(TAG) && self.text().starts_with(TAG)
    }
}

impl Tokens {
    pub fn reported(&self) -> Reported {
        let for_tools = Reported {
            input: self.tool.count(),
            ..Reported::default()
        };
        let reported = Reported {
            input: self.input.count(),
            cache_read: self.cached.count(),
            output: self.output.count(),
            reasoning: self.thoughts.count(),
            ..Reported::default()
        };
        reported.plus(for_tools).with_reasoning_added()
    }
}

impl ToolCall<'_> {
    pub fn result_text(&self) -> String {
        let mut texts = Vec::new();
        for part in self.result.iter() {
            let response = &part.function_response.response;
            let all = [
                (*part.text).into(),
                response.output.text(),
                response.error.text(),
            ];
            texts.extend(all.into_iter().filter(|text| !text.is_empty()));
        }
        texts.join("\n")
    }
}
