//! The fields that are read from pi's entries and events.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::formats::fields::{List, Num, Obj, Raw, Str};
use crate::formats::messages::Content;
use crate::model::{Billing, Reported};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    #[serde(rename = "type")]
    pub kind: Str<'a>,
    pub id: Str<'a>,
    /// When it was written. The events of a stream have none.
    pub timestamp: Str<'a>,
    pub cwd: Str<'a>,
    pub parent_session: Str<'a>,
    pub branched_from: Str<'a>,
    /// Most events of a stream repeat one, so it is parsed only where it counts.
    pub message: Raw<'a>,
    pub provider: Str<'a>,
    pub model_id: Str<'a>,
    pub model: Str<'a>,
    pub name: Str<'a>,
    pub summary: Str<'a>,
    pub content: Content<'a>,
    pub usage: Obj<Usage<'a>>,
    pub from_hook: Str<'a>,
    pub result: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub role: Str<'a>,
    pub content: Content<'a>,
    /// For an answer, the start of its request.
    pub timestamp: Num,
    pub duration_ms: Num,
    pub provider: Str<'a>,
    pub model: Str<'a>,
    pub response_id: Str<'a>,
    pub usage: Obj<Usage<'a>>,
    pub stop_reason: Str<'a>,
    pub error_message: Str<'a>,
    pub tool_call_id: Str<'a>,
    pub is_error: Str<'a>,
    pub details: Raw<'a>,
    /// The parts of a system prompt.
    pub sections: Obj<BTreeMap<Str<'a>, Str<'a>>>,
    /// One that the user ran.
    pub command: Str<'a>,
    pub output: Str<'a>,
}

/// What the bundled subagent extension leaves in its tool's result.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Delegation<'a> {
    pub results: List<Obj<Delegate<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Delegate<'a> {
    pub agent: Str<'a>,
    pub messages: List<Obj<Message<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Usage<'a> {
    input: Num,
    output: Num,
    cache_read: Num,
    cache_write: Num,
    cache_write1h: Num,
    reasoning: Num,
    cost: Obj<Cost<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Cost<'a> {
    total: Num,
    total_from_provider: Str<'a>,
}

impl Usage<'_> {
    /// A request that got no answer has zeros, which are no count.
    pub fn reported(&self) -> Reported {
        let reported = Reported {
            input: self.input.count(),
            cache_read: self.cache_read.count(),
            cache_write: self.cache_write.count(),
            cache_write_1h: self.cache_write1h.count(),
            output: self.output.count(),
            reasoning: self.reasoning.count(),
        };
        reported.with_cache_added().unless_all_zero()
    }

    pub fn billing(&self) -> Billing {
        let usd = self.cost.total.billed();
        if self.cost.total_from_provider.is_true() {
            Billing::billed(usd)
        } else {
            Billing::estimated(usd)
        }
    }
}
