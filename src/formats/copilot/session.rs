//! Hands each event to the agent that it is from, and keeps what concerns the whole session.

use super::agent::Agent;
use super::records::Event;
use super::shutdowns::{Process, Shutdowns};
use crate::formats::dialogue::Dialogue;
use crate::formats::fields::{Str, first_non_empty};
use crate::formats::format::RecordsFormat;
use crate::formats::lookup::ById;
use crate::formats::recorder::{Recorder, Subagent};
use crate::formats::shape::Shape;
use crate::input::json::Json;

pub const EVENTS: RecordsFormat = RecordsFormat {
    name: "Copilot CLI",
    recognise: |shape| shape.text("type") == "session.start" && shape.has("data"),
    read: read_events,
};

pub const STREAM: RecordsFormat = RecordsFormat {
    name: "Copilot CLI stream",
    recognise: is_stream,
    read: read_stream,
};

/// A stream names its session only in its last line, which is looked for this far ahead.
const LONGEST_STREAM: usize = 64 << 20;

fn is_stream(shape: &Shape) -> bool {
    let kind = shape.text("type");
    let is_own_type = kind.starts_with("session.") || kind == "user.message";
    is_own_type && shape.has("data") && shape.has("parentId")
}

fn read_stream(json: &mut Json, recorder: &mut Recorder) {
    json.allows_other_lines = true;
    let mut session: Option<Session> = None;
    json.walk_records(|json| {
        let current = session.get_or_insert_with(|| {
            let ahead = json.look_ahead(LONGEST_STREAM);
            let id = first_string("sessionId", ahead).or_else(|| first_string("id", ahead));
            // All of it is a copy, if the session's file is there too.
            Session::new(&id.unwrap_or_default(), u64::MAX, 0, recorder)
        });
        let is_last = json.value(|record| {
            let event: Event = record.parse()?;
            current.event(&event, recorder);
            Ok(event.kind == "result")
        })?;
        if let Some(ended) = session.take_if(|_| is_last) {
            ended.finish(recorder);
        }
        Ok(())
    });
    if let Some(session) = session {
        session.finish(recorder);
    }
}

/// The first value of this key that is a string.
fn first_string(key: &str, json: &str) -> Option<String> {
    let quoted = format!("\"{key}\"");
    json.match_indices(&quoted).find_map(|(start, _)| {
        let value = json[start + quoted.len()..]
            .trim_start()
            .strip_prefix(':')?;
        let mut values = serde_json::Deserializer::from_str(value).into_iter();
        values.next()?.ok()
    })
}

fn read_events(json: &mut Json, recorder: &mut Recorder) {
    let mut session: Option<Session> = None;
    json.records(|record| {
        let event: Event = record.parse()?;
        if event.kind == "session.start" {
            let next = Session::new(&event.data.session_id, event.timestamp.time(), 1, recorder);
            if let Some(earlier) = session.replace(next) {
                earlier.finish(recorder);
            }
        }
        if let Some(session) = &mut session {
            session.event(&event, recorder);
        }
        Ok(())
    });
    if let Some(session) = session {
        session.finish(recorder);
    }
}

struct Session {
    id: String,
    created: u64,
    edition: u32,
    main: Agent,
    subagents: ById<Agent>,
    shutdowns: Shutdowns,
}

impl Session {
    fn new(id: &str, created: u64, edition: u32, recorder: &mut Recorder) -> Self {
        let root = recorder.session(id);
        recorder.thread(root).set_edition(edition);
        Self {
            id: id.to_owned(),
            created,
            edition,
            main: Agent::new(Dialogue::new(root).created_at(created), ""),
            subagents: ById::default(),
            shutdowns: Shutdowns::default(),
        }
    }

    fn event(&mut self, event: &Event, recorder: &mut Recorder) {
        let data = &event.data;
        let root = self.main.dialogue.root();
        self.count(event);
        match &*event.kind {
            "session.start" | "session.resume" => {
                recorder.set_folder(&data.context.cwd);
                self.main.use_model(&data.selected_model);
                if event.kind == "session.resume" {
                    self.main
                        .dialogue
                        .see_time(event.timestamp.time(), recorder);
                }
            }
            "session.shutdown" => {
                for total in self.shutdowns.totals(event) {
                    recorder.span(root).state_total(&total);
                }
            }
            "session.info" if data.info_type == "fork" => {
                let original = original_of_fork(&data.message, &self.id);
                recorder.thread(root).set_forked_from(original);
            }
            "subagent.started" => self.start_subagent(event, recorder),
            _ => {
                let name = first_non_empty([&event.agent_id, &data.parent_tool_call_id]);
                self.agent(name, recorder).event(event, recorder);
            }
        }
    }

    /// Notes what the next shutdown is to be read by.
    fn count(&mut self, event: &Event) {
        let process = &mut self.shutdowns.process;
        let compaction = &event.data.compaction_tokens_used;
        match &*event.kind {
            "session.resume" => {
                *process = Process {
                    start: event.timestamp.time(),
                    ..Process::default()
                };
            }
            "session.usage_record" => process.has_usage_records = true,
            "assistant.message" => process.answers += 1,
            "session.compaction_complete" if compaction.is_present => {
                let model = first_non_empty([&compaction.model, &self.main.model]);
                let sum = process.compactions.entry(model.to_owned()).or_default();
                *sum = sum.plus(compaction.reported());
            }
            _ => {}
        }
    }

    fn start_subagent(&mut self, event: &Event, recorder: &mut Recorder) {
        let data = &event.data;
        let name = first_non_empty([&event.agent_id, &data.tool_call_id]);
        if name.is_empty() {
            return;
        }
        if let Some(tool) = self.main.dialogue.open_tool(&data.tool_call_id) {
            let thread = self.thread_of(name);
            recorder.span(tool).launch(Subagent::Thread(&thread));
        }
        let subagent = self.agent(name, recorder);
        subagent.use_model(&data.model);
        let label = first_non_empty([&data.agent_name, "subagent"]);
        recorder.span(subagent.dialogue.root()).name_agent(label);
    }

    fn thread_of(&self, subagent: &str) -> String {
        format!("{}-{subagent}", self.id)
    }

    /// The main agent has no name.
    fn agent(&mut self, name: &str, recorder: &mut Recorder) -> &mut Agent {
        if name.is_empty() {
            return &mut self.main;
        }
        let id = self.thread_of(name);
        self.subagents.entry(name).or_insert_with(|| {
            let root = recorder.session(&id);
            let mut thread = recorder.thread(root);
            thread.set_parent(&self.id);
            thread.set_edition(self.edition);
            let dialogue = Dialogue::of_subagent(root).created_at(self.created);
            Agent::new(dialogue, &self.main.model)
        })
    }

    fn finish(mut self, recorder: &mut Recorder) {
        self.main.dialogue.finish(recorder);
        let mut subagents: Vec<Agent> = self.subagents.take_values().collect();
        subagents.sort_by_key(|subagent| subagent.dialogue.root());
        for mut subagent in subagents {
            subagent.dialogue.finish(recorder);
        }
    }
}

/// From `Forked from "title" (ID) as "title" (ID).`
fn original_of_fork<'t>(message: &'t Str, own_id: &str) -> &'t str {
    let mut in_brackets = message.split(['(', ')']);
    let id = in_brackets.find(|id| id.len() == own_id.len() && !id.contains(' ') && *id != own_id);
    id.unwrap_or_default()
}
