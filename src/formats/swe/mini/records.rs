//! The fields that mini-swe-agent adds to a list of chat messages.

use std::borrow::Cow;

use serde::Deserialize;

use crate::formats::chat::Item;
use crate::formats::fields::{List, Num, Obj, Str};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Trajectory<'a> {
    pub trajectory_format: Str<'a>,
    pub instance_id: Str<'a>,
    pub info: Obj<Info<'a>>,
    pub messages: List<Obj<Item<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Info<'a> {
    pub exit_status: Str<'a>,
    pub submission: Str<'a>,
    pub model_stats: Obj<Stats>,
    pub config: Obj<Config<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stats {
    pub api_calls: Num,
    pub instance_cost: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Config<'a> {
    pub agent: Obj<Settings<'a>>,
    pub model: Obj<Settings<'a>>,
    pub environment: Obj<Settings<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Settings<'a> {
    pub action_regex: Str<'a>,
    pub model_name: Str<'a>,
    pub cwd: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Extra<'a> {
    pub response: Obj<Item<'a>>,
    pub actions: List<Obj<Action<'a>>>,
    pub interrupt_type: Str<'a>,
    pub cost: Num,
    pub timestamp: Num,
    pub returncode: Num,
    pub raw_output: Str<'a>,
    pub exception_info: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Action<'a> {
    pub command: Str<'a>,
    pub tool_call_id: Str<'a>,
}

impl<'a> Trajectory<'a> {
    pub fn was_submitted(&self) -> bool {
        self.info.exit_status == "Submitted"
    }

    /// All but those that close the run. The last repeats the submission or the error, and the
    /// command that submits is falsely said not to have run.
    pub fn messages_of_steps(&self) -> &[Obj<Item<'a>>] {
        let has_ended = !self.info.exit_status.is_empty();
        let mut messages = match self.messages.split_last() {
            Some((last, before)) if has_ended && self.is_closing(last) => before,
            _ => &self.messages[..],
        };
        while let Some((last, before)) = messages.split_last()
            && self.was_submitted()
            && last.extra.parse::<Obj<Extra>>().exception_info == "action was not executed"
        {
            messages = before;
        }
        messages
    }

    /// Release 1 closes a run with a message from the user.
    fn is_closing(&self, last: &Item) -> bool {
        let is_result = last.text().starts_with("<returncode>");
        let follows_answer = self.info.model_stats.api_calls.whole() != Some(0);
        last.role == "exit"
            || (self.is_release_1() && last.role == "user" && follows_answer && !is_result)
    }

    pub fn is_release_1(&self) -> bool {
        matches!(&*self.trajectory_format, "" | "mini-swe-agent-1")
    }

    /// What its closing message says.
    pub fn last_words(&self) -> Cow<'_, str> {
        match self.messages.last() {
            Some(last) if self.is_closing(last) => last.text(),
            _ => "".into(),
        }
    }
}

impl<'a> Extra<'a> {
    /// In the Responses API, the message is the response.
    pub fn response_of<'m>(&'m self, message: &'m Item<'a>) -> &'m Item<'a> {
        if self.response.is_present {
            &self.response
        } else {
            message
        }
    }
}
