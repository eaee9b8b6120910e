//! Goes through a file's entries, on every branch, or through a stream's events.

use super::agent::Agent;
use super::records::Entry;
use crate::formats::dialogue::Times;
use crate::formats::fields::first_non_empty;
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Model, Recorder};
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::{RequestId, Role};

pub const SESSION: RecordsFormat = RecordsFormat {
    name: "pi",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    shape.text("type") == "session" && shape.has("id") && shape.has("timestamp") && shape.has("cwd")
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut session: Option<Agent> = None;
    json.records(|record| {
        let entry: Entry = record.parse()?;
        if entry.kind == "session" {
            if let Some(mut earlier) = session.replace(begin(&entry, recorder)) {
                earlier.dialogue.finish(recorder);
            }
        } else if let Some(agent) = &mut session {
            record_entry(&entry, agent, recorder);
        }
        Ok(())
    });
    if let Some(mut agent) = session {
        agent.dialogue.finish(recorder);
    }
}

fn begin(header: &Entry, recorder: &mut Recorder) -> Agent {
    recorder.set_folder(&header.cwd);
    let mut agent = Agent::main(&header.id, header.timestamp.time(), recorder);
    agent.use_model(&header.provider, &header.model_id);

    // The original's file is named `<time>_<id>.jsonl`.
    let original = first_non_empty([&header.parent_session, &header.branched_from]);
    let id = original.trim_end_matches(".jsonl").rsplit_once('_');
    let mut thread = recorder.thread(agent.dialogue.root());
    thread.set_forked_from(id.map_or("", |(_, id)| id));
    thread.set_edition(1);
    agent
}

fn record_entry(entry: &Entry, agent: &mut Agent, recorder: &mut Recorder) {
    let root = agent.dialogue.root();
    let time = entry.timestamp.time();
    match &*entry.kind {
        "message" | "message_end" => agent.message(&entry.message.parse(), time, recorder),
        "agent_start" => agent.mark_as_stream(recorder),
        "model_change" => agent.use_model(&entry.provider, &entry.model_id),
        "session_info" => recorder.thread(root).set_title(&entry.name),
        "custom_message" => agent.dialogue.note(Role::Context, &entry.content.text()),
        "compaction" => side_call(entry, "compaction", agent, recorder),
        "compaction_end" if entry.result.is_present() => {
            side_call(&entry.result.parse(), "compaction", agent, recorder);
        }
        "branch_summary" => side_call(entry, "branch summary", agent, recorder),
        "usage" => side_call(entry, "side call", agent, recorder),
        _ => {}
    }
}

fn side_call(entry: &Entry, label: &'static str, agent: &mut Agent, recorder: &mut Recorder) {
    let times = Times::until(entry.timestamp.time());
    let dialogue = &mut agent.dialogue;
    let id = first_non_empty([&entry.id, label]);
    if !entry.usage.is_present {
        if label == "compaction" && !entry.from_hook.is_true() {
            dialogue.unlogged_compaction(id, &entry.summary, times, recorder);
        } else {
            dialogue.note(Role::Context, &entry.summary);
        }
        return;
    }

    let model = Model {
        name: first_non_empty([&entry.model, &agent.model]),
        provider: first_non_empty([&entry.provider, &agent.provider]),
    };
    let usage = entry.usage.reported();
    let call = dialogue.side_call(id, label, model, times, recorder);
    recorder.call(call).set_usage(usage);
    recorder.call(call).add_billing(entry.usage.billing());
    let mut span = recorder.span(call);
    span.identify(RequestId::of((
        "pi",
        &entry.timestamp,
        &entry.summary,
        usage,
    )));
    span.add_text(Role::Assistant, &entry.summary);
}
