//! The app-server's JSON-RPC output: notifications of several threads, interleaved with replies.

use serde::Deserialize;

use super::item::Item;
use super::{Error, Thread, Usage};
use crate::formats::Format;
use crate::formats::fields::{Num, Obj, Str, first};
use crate::formats::recorder::Recorder;
use crate::input::json::Json;
use crate::model::units::{MILLISECOND, SECOND};
use crate::model::{Map, RequestId, Set, hash};

pub const FORMAT: Format = Format {
    name: "Codex app-server",
    recognise: |shape| {
        ["thread/", "turn/", "item/"]
            .iter()
            .any(|family| shape.text("method").starts_with(family))
    },
    read,
};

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
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    method: Str<'a>,
    id: Str<'a>,
    #[serde(alias = "result")]
    params: Obj<Params<'a>>,
    emitted_at_ms: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Params<'a> {
    thread_id: Str<'a>,
    turn_id: Str<'a>,
    thread: Obj<ThreadInfo<'a>>,
    thread_settings: Obj<ThreadInfo<'a>>,
    #[serde(alias = "toModel")]
    model: Str<'a>,
    turn: Obj<Turn<'a>>,
    item: Obj<Item<'a>>,
    token_usage: Obj<TokenUsage>,
    error: Obj<Error<'a>>,
    #[serde(alias = "completedAtMs")]
    started_at_ms: Num,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ThreadInfo<'a> {
    id: Str<'a>,
    model: Str<'a>,
    model_provider: Str<'a>,
    cwd: Str<'a>,
    forked_from_id: Str<'a>,
    parent_thread_id: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Turn<'a> {
    id: Str<'a>,
    status: Str<'a>,
    error: Obj<Error<'a>>,
    completed_at: Num,
    duration_ms: Num,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenUsage {
    last: Obj<Usage>,
    total: Obj<Usage>,
}

#[derive(Default)]
struct Reader {
    threads: Map<u64, Thread>,
    /// The thread that each was forked or spawned from; `None` for one known to have started afresh.
    origins: Map<u64, Option<u64>>,
    /// Each pair of running total and last usage, with the threads that have shown it.
    usage_seen: Map<u64, Set<u64>>,
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut reader = Reader::default();
    json.records(|record| {
        let line: Line = record.parse()?;
        let is_reply = line.method.is_empty() && !line.id.is_empty();
        if is_reply || METHODS.contains(&&*line.method) {
            reader.notification(&line, &line.params, recorder);
        }
        Ok(())
    });
}

impl Reader {
    fn thread(&mut self, id: &str, recorder: &mut Recorder) -> &mut Thread {
        self.threads
            .entry(hash(id))
            .or_insert_with(|| Thread::new(id, recorder))
    }

    fn notification(&mut self, line: &Line, params: &Params, recorder: &mut Recorder) {
        let id = first([&params.thread_id, &params.thread.id]);
        if id.is_empty() {
            return;
        }
        let time = line.emitted_at_ms.time(MILLISECOND);
        let item_time = Some(params.started_at_ms.time(MILLISECOND))
            .filter(|&time| time > 0)
            .unwrap_or(time);
        let is_new_usage =
            params.token_usage.is_present && self.is_new_usage(id, &params.token_usage);
        let thread = self.thread(id, recorder);
        let model = first([
            &params.model,
            &params.thread.model,
            &params.thread_settings.model,
        ]);
        if !model.is_empty() {
            thread.model = recorder.name(model);
        }
        let turn_id = first([&params.turn_id, &params.turn.id]);
        let is_known_turn = thread.known.contains_key(&hash(turn_id));
        if !is_known_turn && !turn_id.is_empty() && !params.token_usage.is_present {
            thread.start_turn(turn_id, time, recorder);
        }
        match &*line.method {
            "" | "thread/started" => self.describe(&params.thread, recorder),
            "item/started" => thread.item(&params.item, item_time, None, recorder),
            "item/completed" => {
                thread.item(&params.item, item_time, Some(item_time), recorder);
                params
                    .item
                    .spawned()
                    .into_iter()
                    .for_each(|child| self.adopt(id, child, &params.item.model, recorder));
            }
            // Resume and fork send the last usage again, under a turn that this recording has not shown.
            "thread/tokenUsage/updated" if is_new_usage && is_known_turn => {
                let (last, total) = (
                    params.token_usage.last.reported(),
                    params.token_usage.total.reported(),
                );
                let call = thread.model_call(
                    Some(RequestId::of((recorder[thread.root].id.key(), total, last))),
                    time,
                    recorder,
                );
                recorder[call].call_mut().reported = last;
            }
            "error" => thread.failed_request(&params.error, time, recorder),
            "turn/completed" => {
                let (turn, at) = (&params.turn, thread.turn(0, recorder));
                // Older releases stamp no line, and give only the turn's length and whole seconds.
                let by_length = turn
                    .duration_ms
                    .whole()
                    .map(|_| recorder[at].start + turn.duration_ms.time(MILLISECOND));
                let end = if time > 0 {
                    time
                } else {
                    by_length.unwrap_or(turn.completed_at.time(SECOND))
                };
                thread.end_turn(
                    (turn.status.0 == "failed").then_some(&turn.error),
                    turn.status.0 == "interrupted",
                    end,
                    recorder,
                );
            }
            _ => {}
        }
    }

    fn describe(&mut self, info: &ThreadInfo, recorder: &mut Recorder) {
        let origin = first([&info.parent_thread_id, &info.forked_from_id]);
        self.origins
            .insert(hash(&info.id), (!origin.is_empty()).then(|| hash(origin)));
        recorder.set_folder(&info.cwd);
        let thread = self.thread(&info.id, recorder);
        thread.provider = recorder.name(&info.model_provider);
        let (parent, forked_from) = (
            recorder.id(&info.parent_thread_id),
            recorder.id(&info.forked_from_id),
        );
        let head = recorder.head(thread.root);
        (head.parent, head.about.forked_from) = (parent, forked_from);
    }

    /// A subagent's first events can come before its parent's notice of it, and so before its model is known.
    fn adopt(&mut self, parent: &str, child: &str, model: &str, recorder: &mut Recorder) {
        self.origins.insert(hash(child), Some(hash(parent)));
        let inherited = self.thread(parent, recorder).model.clone();
        let thread = self.thread(child, recorder);
        thread.model.fill(&if model.is_empty() {
            inherited
        } else {
            recorder.name(model)
        });
        let calls = recorder.threads[thread.root.thread]
            .body
            .spans
            .iter_mut()
            .filter_map(|span| span.call.as_mut());
        calls.for_each(|call| call.requested.fill(&thread.model));
    }

    /// Codex repeats the last usage on many occasions, in the thread itself and in those that descend from it.
    fn is_new_usage(&mut self, thread: &str, usage: &TokenUsage) -> bool {
        let seen = self
            .usage_seen
            .entry(hash((usage.total.reported(), usage.last.reported())))
            .or_default();
        let lineage =
            std::iter::successors(Some(hash(thread)), |thread| *self.origins.get(thread)?);
        let is_repeat = if self.origins.contains_key(&hash(thread)) {
            lineage
                .take(self.origins.len() + 1)
                .any(|thread| seen.contains(&thread))
        } else {
            !seen.is_empty()
        };
        seen.insert(hash(thread));
        !is_repeat && usage.last.is_of_a_request()
    }
}
