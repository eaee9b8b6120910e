//! What each line of a rollout means to its thread.

use super::header;
use super::records::{Line, Payload, TokenCount};
use super::tools::Tools;
use super::usage::Requests;
use crate::formats::codex::records::time_in_id;
use crate::formats::codex::thread::{Thread, TurnEnd};
use crate::formats::fields::first_non_empty;
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, SpanRef};
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::units::MILLISECOND;
use crate::model::{Kind, Role, ServiceTier, WarningKind};

const TYPES: &[&str] = &[
    "session_meta",
    "turn_context",
    "token_usage_record",
    "event_msg",
    "response_item",
    "compacted",
];
const BOOKKEEPING: &[&str] = &["world_state", "inter_agent_communication_metadata"];

pub const ROLLOUT: RecordsFormat = RecordsFormat {
    name: "Codex rollout",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    shape.has("payload") && TYPES.contains(&shape.text("type"))
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut current: Option<Rollout> = None;
    json.records(|record| {
        let line: Line = record.parse()?;
        if let Some(rollout) = &current
            && rollout.is_ended_by(&line)
        {
            current = None;
        }
        let rollout = current.get_or_insert_with(|| Rollout::new(&line, recorder));
        rollout.line(&line, recorder);
        Ok(())
    });
}

struct Rollout {
    thread: Thread,
    tools: Tools,
    requests: Requests,
    /// A turn older than this was copied from the thread that this one is a fork of.
    forked_at: Option<u64>,
    turn_is_inherited: bool,
    /// The latest model call, until something follows it. If that is `compacted`, the call wrote
    /// the summary.
    last_call: Option<SpanRef>,
}

impl Rollout {
    fn new(first_line: &Line, recorder: &mut Recorder) -> Self {
        let forked_at = header::forked_at(first_line);
        Self {
            thread: header::open_thread(first_line, recorder),
            tools: Tools::default(),
            requests: Requests::new(forked_at.is_some()),
            forked_at,
            turn_is_inherited: false,
            last_call: None,
        }
    }

    /// A fork repeats its parent's header. Any other header begins a file that was joined to this
    /// one.
    fn is_ended_by(&self, line: &Line) -> bool {
        if line.kind != "session_meta" {
            return false;
        }
        let Some(forked_at) = self.forked_at else {
            return true;
        };
        time_in_id(&line.payload.id).is_some_and(|began| began >= forked_at)
    }

    fn line(&mut self, line: &Line, recorder: &mut Recorder) {
        let payload = &line.payload;
        let time = line.timestamp.time();
        match line.subject() {
            "task_started" | "turn_started" => self.start_turn(line, time, recorder),
            "turn_context" => {
                payload.model.as_str().clone_into(&mut self.thread.model);
                if !payload.service_tier.is_empty() {
                    self.thread.tier = ServiceTier::named(&payload.service_tier);
                }
            }
            "thread_settings_applied" => {
                self.thread.tier = ServiceTier::named(&payload.thread_settings.service_tier);
            }
            "token_count" if payload.info.is_present => {
                self.token_count(&payload.info, time, recorder);
            }
            _ => {
                if !self.turn_is_inherited {
                    self.own_line(line, time, recorder);
                }
            }
        }
    }

    fn own_line(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let payload = &line.payload;
        match (&*line.kind, line.subject()) {
            (_, "token_usage_record") => self.usage_record(line, time, recorder),
            (_, "task_complete" | "turn_complete") => self.complete_turn(payload, time, recorder),
            (_, "turn_aborted") => self.thread.end_turn(TurnEnd::Interrupted, time, recorder),
            (_, "compacted") => self.compacted(&payload.message, time, recorder),
            ("event_msg", "user_message") => self.user_message(&payload.message, time, recorder),
            ("event_msg", "item_completed") => self.item_completed(payload, recorder),
            ("response_item", _) => self.response_item(payload, time, recorder),
            (other, _) => {
                if !TYPES.contains(&other) && !BOOKKEEPING.contains(&other) {
                    let mut thread = recorder.thread(self.thread.root);
                    thread.warn(WarningKind::UnknownRecord, other);
                }
            }
        }
    }

    fn start_turn(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let id = &line.payload.turn_id;
        self.turn_is_inherited = match (time_in_id(id), self.forked_at) {
            (Some(began), Some(forked_at)) => began < forked_at,
            _ => false,
        };
        self.requests.start_turn();
        self.last_call = None;
        if !self.turn_is_inherited {
            let id = first_non_empty([id, &line.timestamp]);
            self.thread.start_turn(id, time, recorder);
        }
    }

    fn complete_turn(&mut self, payload: &Payload, time: u64, recorder: &mut Recorder) {
        if let Some(wait) = payload.time_to_first_token_ms.duration(MILLISECOND) {
            self.first_token(wait, recorder);
        }
        let end = if payload.error.is_present {
            TurnEnd::Failed(&payload.error)
        } else {
            TurnEnd::Completed
        };
        self.thread.end_turn(end, time, recorder);
    }

    /// Codex records the wait once a turn, from the turn's start.
    fn first_token(&self, wait: u64, recorder: &mut Recorder) {
        let (Some(turn), Some(call)) = (self.thread.turn, self.thread.first_call) else {
            return;
        };
        let arrived = recorder.span(turn).start() + wait;
        if recorder.span(call).start() <= arrived {
            recorder.call(call).set_first_token(arrived);
        }
    }

    fn user_message(&mut self, text: &str, time: u64, recorder: &mut Recorder) {
        // The oldest files have no events for the start and end of a turn.
        if let Some(turn) = self.thread.turn
            && !recorder.span(turn).is_open()
        {
            self.thread.turn = None;
        }
        self.thread.add_prompt(text, time, recorder);
        self.last_call = None;
    }

    /// What the model said is read from the response items instead, which both styles have.
    fn item_completed(&mut self, payload: &Payload, recorder: &mut Recorder) {
        let item = &payload.item;
        if item.tool_name().is_some() || item.plain_type() == "usermessage" {
            let start = payload.started_at_ms.time(MILLISECOND);
            let end = payload.completed_at_ms.time(MILLISECOND).max(1);
            self.tools.has_search_items |= item.plain_type() == "websearch";
            self.thread.item_completed(item, start, end, recorder);
        }
    }

    fn response_item(&mut self, item: &Payload, time: u64, recorder: &mut Recorder) {
        let thread = &mut self.thread;
        match (&*item.kind, &*item.role) {
            ("message", "assistant") => {
                thread.add_to_answer(Role::Assistant, &item.content.text(), time, recorder);
            }
            ("message", "developer") | ("agent_message", _) => {
                let mut turn = recorder.span(thread.turn.unwrap_or(thread.root));
                turn.add_text(Role::Context, &item.content.text());
            }
            ("reasoning", _) => {
                thread.add_to_answer(Role::Reasoning, &item.summary.text(), time, recorder);
            }
            ("function_call" | "custom_tool_call" | "local_shell_call", _) => {
                self.tools.call(item, time, thread, recorder);
            }
            ("web_search_call", _) => self.tools.search(item, time, thread, recorder),
            ("function_call_output" | "custom_tool_call_output", _) => {
                self.tools.output(item, time, thread, recorder);
                self.last_call = None;
            }
            _ => {}
        }
    }

    fn usage_record(&mut self, line: &Line, time: u64, recorder: &mut Recorder) {
        let thread = &mut self.thread;
        if let Some(call) = self.requests.usage_record(line, time, thread, recorder) {
            self.last_call = Some(call);
        }
    }

    fn token_count(&mut self, count: &TokenCount, time: u64, recorder: &mut Recorder) {
        let is_request = self.requests.is_unrecorded_request(count, &self.thread);
        if is_request && !self.turn_is_inherited {
            let total = count.total_token_usage.reported();
            let last = count.last_token_usage.reported();
            self.last_call = Some(self.thread.counted_call(total, last, time, recorder));
        }
    }

    fn compacted(&mut self, summary: &str, time: u64, recorder: &mut Recorder) {
        let summary_call = self.last_call.take();
        let start = summary_call.map_or(time, |call| recorder.span(call).start());
        let id = format!("compaction-{time}");
        let thread = &mut self.thread;
        let compaction = thread.open(Kind::Group, &id, "compaction", start, recorder);
        thread.ready = time;

        let mut span = recorder.span(compaction);
        span.add_text(Role::Context, summary);
        span.close(time);
        span.mark_times_inferred();
        if let Some(call) = summary_call {
            recorder.span(call).move_under(compaction);
        }
    }
}
