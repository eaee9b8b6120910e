//! Hands each record to the agent that it is from, and ends a turn at each `result`.

use super::records::Record;
use crate::formats::claude_code::agent::{Agent, FailedAttempt};
use crate::formats::claude_code::records::{Line, Message};
use crate::formats::claude_code::totals;
use crate::formats::fields::first_non_empty;
use crate::formats::format::RecordsFormat;
use crate::formats::lookup::ById;
use crate::formats::recorder::{Recorder, SpanRef};
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::{Place, Role};

pub const STREAM: RecordsFormat = RecordsFormat {
    name: "Claude Code stream",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    let has_own_key = match shape.text("type") {
        "system" => shape.has("subtype"),
        "assistant" | "user" => shape.has("message") && shape.has("parent_tool_use_id"),
        "result" => shape.has("total_cost_usd"),
        _ => false,
    };
    has_own_key && shape.has("session_id")
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    // Harbor mixes stderr in.
    json.allows_other_lines = true;
    let mut sessions = ById::<Session>::default();
    json.records(|record| {
        let record: Record = record.parse()?;
        if !record.session_id.is_empty() {
            let entry = sessions.entry(&record.session_id);
            let session = entry.or_insert_with(|| Session::new(&record.session_id, recorder));
            session.record(record, recorder);
        }
        Ok(())
    });
}

struct Session {
    root: SpanRef,
    main: Agent,
    /// By the id of the tool call that started each.
    subagents: ById<Agent>,
    /// The start of the calls that its results have counted, or 0 before the first time.
    counted_from: u64,
    /// Stands in for the time of a record that has none.
    latest_time: u64,
}

impl Session {
    fn new(id: &str, recorder: &mut Recorder) -> Self {
        let root = recorder.session(id);
        let mut thread = recorder.thread(root);
        thread.set_edition(0);
        thread.set_place(Place::Original);
        Self {
            root,
            main: Agent::main(root),
            subagents: ById::default(),
            counted_from: 0,
            latest_time: 0,
        }
    }

    fn record(&mut self, record: Record, recorder: &mut Recorder) {
        let time = self.time_of(&record, recorder);
        match (&*record.kind, &*record.subtype) {
            ("system", "init") => {
                // A process that was killed has no result, and the next does not count its calls.
                if self.main.is_in_turn() {
                    self.latest_time += u64::from(self.latest_time > 0);
                    self.counted_from = self.latest_time;
                }
                recorder.set_folder(&record.cwd);
                let time = time.max(self.counted_from);
                self.main.expect_turn(&record.uuid, &record.model, time);
            }
            ("system", "api_retry") => self.retry(record, time, recorder),
            ("stream_event", _) if record.event.kind == "message_delta" => {
                let event = &record.event;
                let agent = self.agent(&record, recorder);
                agent.finish_response(
                    &record.api_message_id,
                    &event.usage,
                    &event.delta.stop_reason,
                    recorder,
                );
            }
            ("result", _) => self.result(record, time, recorder),
            ("user" | "assistant", _) | ("system", "compact_boundary") => {
                self.message(record, time, recorder);
            }
            _ => {}
        }
    }

    fn time_of(&mut self, record: &Record, recorder: &mut Recorder) -> u64 {
        let time = record.time();
        if self.counted_from == 0 && time > 0 {
            self.counted_from = time;
            recorder.thread(self.root).place_untimed_at(time);
        }
        self.latest_time = self.latest_time.max(time);
        if time == 0 { self.latest_time } else { time }
    }

    fn agent(&mut self, record: &Record, recorder: &mut Recorder) -> &mut Agent {
        let launcher = &record.parent_tool_use_id;
        if launcher.is_empty() {
            return &mut self.main;
        }
        self.subagents.entry(launcher).or_insert_with(|| {
            let name = first_non_empty([&record.agent_id, launcher]);
            let agent = Agent::subagent(&record.session_id, name, recorder);
            let mut thread = recorder.thread(agent.root());
            thread.set_edition(0);
            thread.set_place(Place::Original);
            agent
        })
    }

    fn message(&mut self, mut record: Record, time: u64, recorder: &mut Recorder) {
        if record.tool_use_result.usage.is_present {
            self.last_response_of_subagent(&mut record, time, recorder);
        }
        let agent = self.agent(&record, recorder);
        agent.line(&record.into_line(), time, recorder);
    }

    fn last_response_of_subagent(
        &mut self,
        record: &mut Record,
        time: u64,
        recorder: &mut Recorder,
    ) {
        let Some(block) = record.message.content.blocks_of_type("tool_result").next() else {
            return;
        };
        let Some(agent) = self.subagents.get_mut(&block.tool_use_id) else {
            return;
        };
        let result = &mut record.tool_use_result.fields;
        if agent.has_just_answered(&result.usage, recorder) {
            return;
        }
        // Older releases do not say which model it was, and only the totals can tell.
        if result.resolved_model.is_empty() {
            return agent.add_reply(&record.uuid, &result.content.text(), time, recorder);
        }
        let message = Message {
            id: record.uuid.clone(),
            model: result.resolved_model.clone(),
            content: std::mem::take(&mut result.content),
            usage: std::mem::take(&mut result.usage),
            stop_reason: "end_turn".into(),
        };
        let line = Line {
            kind: "assistant".into(),
            message: message.into(),
            ..Line::default()
        };
        agent.line(&line, time, recorder);
    }

    fn retry(&mut self, record: Record, time: u64, recorder: &mut Recorder) {
        let status = record.error_status.to_string();
        let text = record.error.to_string();
        let attempt = FailedAttempt {
            code: &status,
            text: &text,
            may_have_answered: status.is_empty(),
            may_be_unsent: status.is_empty() && text == "unknown",
        };
        let agent = self.agent(&record, recorder);
        agent.retried(&record.into_line(), &attempt, time, recorder);
    }

    fn result(&mut self, record: Record, time: u64, recorder: &mut Recorder) {
        let is_alone = !self.main.is_in_turn();
        let turn = self.main.end_turn(&record.uuid, time, recorder);
        let mut span = recorder.span(turn);
        let text = record.result.text();
        if record.is_error.is_true() {
            let code = first_non_empty([&record.terminal_reason, &record.subtype]);
            let error = record.errors.first().map_or(&*text, |error| error);
            span.fail(code, error);
        } else if is_alone {
            span.add_text(Role::Assistant, &text);
        }

        // What comes without a time from here on is no longer within this total.
        self.latest_time += u64::from(self.latest_time > 0);
        let new_work = &record.model_usage_since_last_result;
        let (stated, from) = if new_work.is_present {
            (
                totals::of_each_model(&record.uuid, new_work),
                self.counted_from,
            )
        } else {
            (totals::of_each_model("session", &record.model_usage), 0)
        };
        for mut total in stated {
            total.from = from;
            total.until = Some(self.latest_time).filter(|&time| time > 0);
            span.state_total(&total);
        }
    }
}
