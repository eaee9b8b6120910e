//! A model call's figures, or the usage that a wrapper claims.

use std::borrow::Cow;

use serde::Deserialize;

use super::dialects::Fact;
use super::facts::Facts;
use super::kinds::{Class, EMBEDDINGS};
use super::usage::usage_of;
use crate::formats::fields::{List, Str, parse_or_default};
use crate::formats::recorder::TracedCall;
use crate::model::units::{MILLISECOND, SECOND};
use crate::model::{Billing, Kind, Reported, RequestId, ServiceTier};

const ID_KEY: &str = r#""id":"#;
const RESPONSE_ID_PREFIXES: [&str; 5] = ["chatcmpl", "resp_", "msg_", "gen-", "cmpl-"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    model: String,
}

/// `None` for a span that is no model call and has no usage.
pub fn call_of<'s>(facts: &Facts<'s>, class: &Class, scope: &'s str) -> Option<TracedCall<'s>> {
    let mut usage = usage_of(facts, scope);
    // No request has an empty prompt. Instrumentations write zeros for a stream with no counts.
    if class.kind == Kind::Model && usage.usage().is_some_and(|usage| usage.total() == 0) {
        usage = Reported::default();
    }
    let has_usage = usage.usage().is_some();
    let is_model_call = class.kind == Kind::Model;
    if !is_model_call && !has_usage {
        return None;
    }
    if class.label == EMBEDDINGS && has_usage {
        usage.output = usage.output.or(Some(0).into());
    }
    Some(TracedCall {
        request: if is_model_call { request(facts) } else { None },
        requested: requested_model(facts),
        answered: facts.get(Fact::Answered),
        provider: provider(facts),
        finish_reason: first_reason(facts.get(Fact::FinishReason)),
        usage,
        billing: Billing {
            tier: ServiceTier::named(facts.get(Fact::ServiceTier)),
            ..Billing::billed(facts.number(Fact::Cost).billed())
        },
        first_token: first_token(facts),
        attempt: facts.number(Fact::Attempt).ordinal() as u16,
        scope,
    })
}

/// A router that is called through another provider's client has its own prices.
fn provider<'s>(facts: &Facts<'s>) -> &'s str {
    if facts.get(Fact::Host).contains("openrouter.ai") {
        return "openrouter";
    }
    facts.get(Fact::Provider)
}

fn requested_model<'s>(facts: &Facts<'s>) -> Cow<'s, str> {
    let named = facts.get(Fact::Requested);
    let parameters = facts.get(Fact::Parameters);
    if !named.is_empty() || parameters.is_empty() {
        return Cow::Borrowed(named);
    }
    parse_or_default::<Parameters>(parameters).model.into()
}

/// There may be a list, with a reason for each choice.
fn first_reason(reasons: &str) -> Cow<'_, str> {
    if !reasons.starts_with('[') {
        return Cow::Borrowed(reasons);
    }
    let List(listed) = parse_or_default::<List<Str>>(reasons);
    let first = listed.into_iter().next().unwrap_or_default();
    first.0
}

fn first_token(facts: &Facts) -> Option<u64> {
    let seconds = facts.number(Fact::FirstTokenSeconds);
    let milliseconds = facts.number(Fact::FirstTokenMilliseconds);
    seconds
        .duration(SECOND)
        .or(milliseconds.duration(MILLISECOND))
}

fn request(facts: &Facts) -> Option<RequestId> {
    let mut id = facts.get(Fact::ResponseId);
    if id.is_empty() {
        id = response_id_in(facts.get(Fact::Result))?;
    }
    (!id.is_empty()).then(|| RequestId::of(id))
}

/// OpenInference has the provider's id only inside the JSON of the response, at a depth that each
/// framework chooses.
fn response_id_in(output: &str) -> Option<&str> {
    let keys = memchr::memmem::find_iter(output.as_bytes(), ID_KEY);
    let mut ids = keys.filter_map(|key| opening_string(&output[key + ID_KEY.len()..]));
    if output.starts_with(r#"{"id":"#) {
        return ids.next();
    }
    ids.find(|id| is_response_id(id))
}

fn opening_string(json: &str) -> Option<&str> {
    let content = json.trim_start().strip_prefix('"')?;
    content.split('"').next()
}

fn is_response_id(id: &str) -> bool {
    RESPONSE_ID_PREFIXES
        .iter()
        .any(|prefix| id.starts_with(prefix))
}
