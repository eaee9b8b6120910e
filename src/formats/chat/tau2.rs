//! τ²-bench's results. Its user is a model too, whose calls are kept aside from the agent's.

use serde::Deserialize;

use super::conversation::Conversation;
use super::item::Item;
use super::{tau, usage};
use crate::formats::dialogue::Times;
use crate::formats::fields::{List, Num, Obj, Str, first_non_empty, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Model, Recorder};
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::units::SECOND;
use crate::model::{Billing, Role};

const NAME: &str = "τ²-bench";

pub const TAU2: RecordsFormat = RecordsFormat {
    name: NAME,
    recognise: |shape| shape.has("info") && shape.has("tasks") && shape.has("simulations"),
    read: read_results,
};

/// One run in a file of its own.
pub const TAU2_SIMULATION: RecordsFormat = RecordsFormat {
    name: NAME,
    recognise: is_simulation,
    read: read_simulations,
};

fn is_simulation(shape: &Shape) -> bool {
    shape.has("task_id") && shape.has("termination_reason") && shape.has("reward_info")
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Info {
    agent_info: Obj<Participant>,
    user_info: Obj<Participant>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Participant {
    llm: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Simulation<'a> {
    id: Str<'a>,
    task_id: Str<'a>,
    trial: Str<'a>,
    termination_reason: Str<'a>,
    reward_info: Obj<Reward>,
    policy: Str<'a>,
    messages: List<Obj<Item<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reward {
    reward: Num,
}

/// The file can be larger than any record may be, so it is read a run at a time.
fn read_results(json: &mut Json, recorder: &mut Recorder) {
    json.walk_records(|json| {
        let mut info = Info::default();
        json.object(|json, key| match key {
            "info" => json.raw(|text| info = parse_or_default(text)),
            "simulations" => json.array(|json| {
                json.value(|record| {
                    record.parse::<Obj<Simulation>>()?.record(&info, recorder);
                    Ok(())
                })
            }),
            _ => json.skip(),
        })
    });
}

fn read_simulations(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let simulation: Simulation = record.parse()?;
        simulation.record(&Info::default(), recorder);
        Ok(())
    });
}

impl Participant {
    fn model(&self) -> &str {
        self.llm.as_deref().unwrap_or_default()
    }
}

impl Simulation<'_> {
    fn record(&self, info: &Info, recorder: &mut Recorder) {
        let root = recorder.session(&self.id);
        tau::describe(
            root,
            &self.task_id,
            &self.trial,
            self.reward_info.reward,
            recorder,
        );
        let mut conversation = Conversation::new(root, info.agent_info.model());
        conversation.dialogue.note(Role::System, &self.policy);

        // Without usage, as in converted files, only the greeting can be told to be scripted.
        let has_usage = self.messages.iter().any(|item| item.usage.is_present());
        for (index, item) in self.messages.iter().enumerate() {
            let is_scripted = !item.usage.is_present() && (has_usage || index == 0);
            match item.speaker() {
                Role::Assistant if is_scripted => scripted(item, &mut conversation, recorder),
                Role::Assistant => agent(item, &mut conversation, recorder),
                Role::User => user(item, info, &mut conversation, recorder),
                _ => conversation.add(item, recorder),
            }
        }
        let reason = &self.termination_reason;
        if !matches!(&**reason, "" | "user_stop" | "agent_stop") {
            conversation.dialogue.fail(reason, "", recorder);
        }
        conversation.finish(recorder);
    }
}

/// The greeting, or a message that the task starts with.
fn scripted(item: &Item, conversation: &mut Conversation, recorder: &mut Recorder) {
    conversation.dialogue.note(Role::Context, &item.text());
    conversation.dialogue.see_time(item.time(), recorder);
    for block in &item.tool_calls.blocks {
        let tool = conversation.dialogue.tool_of(block, recorder);
        recorder.span(tool).mark_aside();
    }
}

fn agent(item: &Item, conversation: &mut Conversation, recorder: &mut Recorder) {
    let whole: Obj<Item> = item.raw_data.parse();
    let response = if whole.usage.is_present() {
        &whole
    } else {
        item
    };
    let call = conversation.call(response, times_of(item), recorder);
    recorder
        .call(call)
        .add_billing(Billing::estimated(item.cost.billed()));
    conversation.add_content(item, call, recorder);
}

fn user(item: &Item, info: &Info, conversation: &mut Conversation, recorder: &mut Recorder) {
    let text = item.text();
    if !text.is_empty() {
        let ready = conversation.dialogue.latest_time();
        let start = if ready == 0 { item.time() } else { ready };
        conversation.prompt(&text, start, recorder);
    }
    let dialogue = &mut conversation.dialogue;
    if item.usage.is_present() {
        let whole: Obj<Item> = item.raw_data.parse();
        let response = if whole.usage.is_present() {
            &whole
        } else {
            item
        };
        let model = Model::named(first_non_empty([&whole.model, info.user_info.model()]));
        let id = first_non_empty([&whole.id, "user"]);
        let call = dialogue.side_call(id, "simulated user", model, times_of(item), recorder);
        usage::record(response, call, recorder);
        recorder
            .call(call)
            .add_billing(Billing::estimated(item.cost.billed()));
    }
    for block in &item.tool_calls.blocks {
        let tool = dialogue.tool_of(block, recorder);
        recorder.span(tool).mark_aside();
    }
}

fn times_of(item: &Item) -> Times {
    Times::lasting(item.generation_time_seconds.duration(SECOND), item.time())
}
