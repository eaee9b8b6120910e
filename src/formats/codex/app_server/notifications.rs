//! Hands each notification to the thread that it is about.

use super::records::{Line, Params, ThreadInfo, Turn};
use super::repeats::Repeats;
use crate::formats::codex::thread::{Thread, TurnEnd};
use crate::formats::fields::first_non_empty;
use crate::formats::format::RecordsFormat;
use crate::formats::lookup::ById;
use crate::formats::recorder::Recorder;
use crate::formats::shape::Shape;
use crate::input::json::Json;
use crate::model::ServiceTier;
use crate::model::units::{MILLISECOND, SECOND};

const METHODS: &[&str] = &[
    "thread/started",
    "turn/started",
    "turn/completed",
    "item/started",
    "item/completed",
    "thread/tokenUsage/updated",
    "error",
    "model/rerouted",
    "thread/settings/updated",
    "item/commandExecution/requestApproval",
    "item/fileChange/requestApproval",
    "serverRequest/resolved",
];

pub const APP_SERVER: RecordsFormat = RecordsFormat {
    name: "Codex app-server",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    let (family, _) = shape.text("method").split_once('/').unwrap_or_default();
    matches!(family, "thread" | "turn" | "item")
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut reader = Reader::default();
    json.records(|record| {
        let line: Line = record.parse()?;
        let is_reply = line.method.is_empty() && !line.id.is_empty();
        if is_reply || METHODS.contains(&line.method.as_str()) {
            reader.line(&line, recorder);
        }
        Ok(())
    });
}

#[derive(Default)]
struct Reader {
    threads: ById<Thread>,
    repeats: Repeats,
    /// The item that each open request for the user's approval is about, by the request's id.
    approvals: ById<String>,
}

impl Reader {
    fn thread(&mut self, id: &str, recorder: &mut Recorder) -> &mut Thread {
        let entry = self.threads.entry(id);
        entry.or_insert_with(|| Thread::new(id, recorder))
    }

    fn line(&mut self, line: &Line, recorder: &mut Recorder) {
        let params = &line.params;
        let id = first_non_empty([&params.thread_id, &params.thread.id]);
        if id.is_empty() {
            return;
        }
        let time = line.emitted_at_ms.time(MILLISECOND);
        let item_time = match params.started_at_ms.time(MILLISECOND) {
            0 => time,
            own => own,
        };
        let usage = &params.token_usage;
        let is_new_usage = usage.is_present && self.repeats.is_new(id, usage);

        if line.method.ends_with("/requestApproval") {
            self.approvals.insert(&line.id, params.item_id.to_string());
        }
        let approved_item = self
            .approvals
            .remove(&params.request_id)
            .unwrap_or_default();

        let thread = self.thread(id, recorder);
        note_model(thread, params);
        // Resume and fork send the last usage again, under a turn that this recording has not
        // shown.
        let turn_id = first_non_empty([&params.turn_id, &params.turn.id]);
        let is_known_turn = thread.turns.contains(turn_id);
        if !is_known_turn && !turn_id.is_empty() && !usage.is_present {
            thread.start_turn(turn_id, time, recorder);
        }

        match &*line.method {
            "" | "thread/started" => self.describe(&params.thread, recorder),
            "item/started" => thread.item_started(&params.item, item_time, recorder),
            "item/completed" => {
                thread.item_completed(&params.item, item_time, item_time, recorder);
                for child in params.item.spawned() {
                    self.adopt(id, child, &params.item.model, recorder);
                }
            }
            "thread/tokenUsage/updated" if is_new_usage && is_known_turn => {
                let total = usage.total.reported();
                thread.counted_call(total, usage.last.reported(), time, recorder);
            }
            "serverRequest/resolved" => {
                if let Some(&tool) = thread.tools.get(&approved_item) {
                    recorder.permission_wait(tool, time);
                }
            }
            "error" => thread.failed_request(&params.error, time, recorder),
            "turn/completed" => end_turn(thread, &params.turn, time, recorder),
            _ => {}
        }
    }

    fn describe(&mut self, info: &ThreadInfo, recorder: &mut Recorder) {
        let origin = first_non_empty([&info.parent_thread_id, &info.forked_from_id]);
        self.repeats.set_origin(&info.id, origin);
        recorder.set_folder(&info.cwd);

        let thread = self.thread(&info.id, recorder);
        thread.provider = info.model_provider.to_string();
        let mut thread = recorder.thread(thread.root);
        thread.set_parent(&info.parent_thread_id);
        thread.set_forked_from(&info.forked_from_id);
    }

    /// A subagent's first events can come before its parent's notice of it, and so before its
    /// model is known.
    fn adopt(&mut self, parent: &str, child: &str, model: &str, recorder: &mut Recorder) {
        self.repeats.set_origin(child, parent);
        let inherited = &self.thread(parent, recorder).model;
        let model = first_non_empty([model, inherited]).to_owned();

        let thread = self.thread(child, recorder);
        if thread.model.is_empty() {
            thread.model = model;
        }
        recorder.thread(thread.root).assume_model(&thread.model);
    }
}

fn note_model(thread: &mut Thread, params: &Params) {
    let model = first_non_empty([
        &params.model,
        &params.thread.model,
        &params.thread_settings.model,
    ]);
    if !model.is_empty() {
        model.clone_into(&mut thread.model);
    }
    let tier = first_non_empty([&params.service_tier, &params.thread_settings.service_tier]);
    if !tier.is_empty() || params.thread_settings.is_present {
        thread.tier = ServiceTier::named(tier);
    }
}

fn end_turn(thread: &mut Thread, turn: &Turn, emitted: u64, recorder: &mut Recorder) {
    // Older releases stamp no line, and give only the turn's length and whole seconds.
    let time = if emitted > 0 {
        emitted
    } else if let Some(length) = turn.duration_ms.duration(MILLISECOND) {
        let span = thread.current_turn(0, recorder);
        recorder.span(span).start() + length
    } else {
        turn.completed_at.time(SECOND)
    };
    let end = match &*turn.status {
        "failed" => TurnEnd::Failed(&turn.error),
        "interrupted" => TurnEnd::Interrupted,
        _ => TurnEnd::Completed,
    };
    thread.end_turn(end, time, recorder);
}
