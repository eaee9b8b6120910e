//! Inspect AI logs: a run for each sample and epoch, from a `.json` log or the members of an `.eval` archive.

mod records;

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

use super::Format;
use super::fields::{List, Num, Obj, Str, first, parse};
use super::messages::{Message, Piece};
use super::recorder::{At, Recorder};
use crate::input::container::{Archive, Opened};
use crate::input::json::{Fault, Json};
use crate::model::{Kind, Map, Role, Timing, WarningKind};
use records::{Error, Event, HeaderPart, Sample};

const NEWEST_VERSION: u32 = 2;
const ATTACHMENT: &str = "attachment://";

pub const LOG: Format = Format {
    name: "Inspect",
    recognise: |shape| {
        shape.has("eval")
            && ["version", "plan", "samples"]
                .iter()
                .any(|key| shape.has(key))
    },
    read: read_log,
};

pub const SAMPLE: Format = Format {
    name: "Inspect",
    recognise: |shape| {
        shape.has("epoch") && shape.has("input") && shape.has("target") && shape.mentions("events")
    },
    read: read_samples,
};

/// What a log's header says about all of its samples.
#[derive(Default)]
pub struct Suite {
    version: u32,
    task: String,
    first_scorer: String,
    headline_scorer: String,
}

impl Suite {
    /// If the archive is an `.eval` log, reads its header and leaves only the samples among its members.
    pub fn of_archive(archive: &Archive, members: &mut Vec<(String, usize)>) -> Option<Self> {
        // The header is written last, so an interrupted run has only its journal.
        let find = |wanted: &str| members.iter().find(|(name, _)| name == wanted);
        let (_, header) = find("header.json").or(find("_journal/start.json"))?;
        let mut suite = Self::default();
        let read = |opened: Opened| {
            if let Opened::Stream(stream) = opened {
                Json::new(stream.reader)
                    .walk_records(|json| json.object(|json, key| suite.read_key(json, key)));
            }
        };
        archive
            .open(*header, read)
            .ok()
            .filter(|()| !suite.task.is_empty())?;
        members.retain(|(name, _)| name.starts_with("samples/"));
        Some(suite)
    }

    fn read_key(&mut self, json: &mut Json, key: &str) -> Result<(), Fault> {
        json.raw(|text| match key {
            "version" => self.version = parse::<Num>(text).ordinal(),
            "eval" => {
                let eval: HeaderPart = parse(text);
                self.task = eval.task.to_string();
                self.first_scorer = eval
                    .scorers
                    .first()
                    .map(|scorer| scorer.name.to_string())
                    .unwrap_or_default();
            }
            "results" => self.headline_scorer = parse::<HeaderPart>(text).headline.name.to_string(),
            _ => {}
        })
    }

    fn judge(&self, sample: &Judged, recorder: &mut Recorder) {
        if self.version > NEWEST_VERSION {
            recorder.warn(
                sample.root,
                WarningKind::NewerVersion,
                &format!("v{}", self.version),
            );
        }
        let leading = [&self.headline_scorer, &self.first_scorer]
            .into_iter()
            .find_map(|name| sample.scores.get(name));
        let score = *leading.or(sample.scores.values().next()).unwrap_or(&None);
        let task = if self.task.is_empty() {
            sample.id.clone()
        } else {
            format!("{}/{}", self.task, sample.id)
        };
        let (title, task) = (
            recorder.name(&format!("{task}, epoch {}", sample.epoch)),
            recorder.id(&task),
        );
        let passed = score.map(|score| recorder.source.reading.verdicts.passes(score));
        let about = &mut recorder.head(sample.root).about;
        about.title_is_name = true;
        (about.title, about.task, about.score, about.passed) = (title, task, score, passed);
    }
}

/// A sample that waits for the header, which may come after it.
struct Judged {
    root: At,
    id: String,
    epoch: u32,
    scores: BTreeMap<String, Option<f64>>,
}

fn read_log(json: &mut Json, recorder: &mut Recorder) {
    json.walk_records(|json| {
        let (mut suite, mut samples) = (Suite::default(), Vec::new());
        let read = json.object(|json, key| match key {
            "samples" => json.array(|json| {
                json.value(|record| {
                    let _: () = samples.push(record.parse::<Obj<Sample>>()?.record(recorder));
                    Ok(())
                })
            }),
            _ => suite.read_key(json, key),
        });
        samples
            .iter()
            .for_each(|sample| suite.judge(sample, recorder));
        read
    });
}

fn read_samples(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let sample = record.parse::<Sample>()?.record(recorder);
        recorder
            .source
            .suite
            .unwrap_or(&Suite::default())
            .judge(&sample, recorder);
        Ok(())
    });
}

/// The spans of a sample that are known so far.
struct Tree<'s> {
    root: At,
    spans: Map<&'s str, At>,
    /// A tool has both a span and an event. These spans wait for theirs.
    waiting_tools: VecDeque<(&'s str, At)>,
    /// The messages that `input_refs` point into.
    pool: Vec<Vec<Piece<'s>>>,
}

impl Sample<'_> {
    fn record(&self, recorder: &mut Recorder) -> Judged {
        let first_time = self.events.first().map_or("", |event| &event.timestamp);
        let without_uuid = format!(
            "{}-{}-{}",
            self.id,
            self.epoch.ordinal(),
            first([&self.started_at, first_time])
        );
        let root = recorder.session(first([&self.uuid, &without_uuid]));
        recorder[root].label = "sample".into();
        recorder.prompt(root, &self.resolve(self.input.text()));
        let pool = self
            .events_data
            .messages
            .iter()
            .map(|message| self.pieces(message, Role::User).collect())
            .collect();
        let mut tree = Tree {
            root,
            spans: Map::default(),
            waiting_tools: VecDeque::new(),
            pool,
        };
        for (index, event) in self.events.iter().enumerate() {
            self.event(event, index, &mut tree, recorder);
        }
        if !self.events.iter().any(|event| event.event.0 == "model") {
            for (model, usage) in self.model_usage.iter() {
                let total = recorder.open(root, Kind::Other, model, model, self.started_at.time());
                recorder[total].call_mut().reported = usage.reported();
                recorder.close(total, self.completed_at.time());
            }
        }
        if !self.error.json().is_empty() {
            recorder.fail_with_text(root, "", &parse::<Obj<Error>>(self.error.json()).message);
        }
        let scores = self
            .scores
            .iter()
            .map(|(scorer, score)| (scorer.to_string(), score.number()))
            .collect();
        Judged {
            root,
            id: self.id.to_string(),
            epoch: self.epoch.ordinal(),
            scores,
        }
    }

    /// Puts back the long strings that Inspect moved to `attachments`, in plain text or inside JSON.
    fn resolve<'s>(&'s self, text: Cow<'s, str>) -> Cow<'s, str> {
        let attached = |key: &str| self.attachments.get(&Str(key.to_owned().into()));
        if let Some(whole) = text.strip_prefix(ATTACHMENT).and_then(attached) {
            return Cow::Borrowed(whole);
        }
        let Some((before, rest)) = text.split_once(ATTACHMENT) else {
            return text;
        };
        let mut resolved = before.to_owned();
        for piece in rest.split(ATTACHMENT) {
            let (key, after) = piece.split_at(
                piece
                    .find(|c: char| !c.is_ascii_alphanumeric())
                    .unwrap_or(piece.len()),
            );
            let quoted = attached(key).map(|value| serde_json::Value::from(&**value).to_string());
            match (attached(key), quoted) {
                (_, Some(quoted)) if after.starts_with('"') => {
                    resolved.push_str(&quoted[1..quoted.len() - 1])
                }
                (Some(value), _) => resolved.push_str(value),
                (None, _) => resolved.extend([ATTACHMENT, key]),
            }
            resolved.push_str(after);
        }
        resolved.into()
    }

    fn pieces<'s>(&'s self, message: &'s Message, role: Role) -> impl Iterator<Item = Piece<'s>> {
        message.pieces(role).map(|piece| Piece {
            text: self.resolve(piece.text),
            ..piece
        })
    }

    fn event<'s>(
        &'s self,
        event: &'s Event,
        index: usize,
        tree: &mut Tree<'s>,
        recorder: &mut Recorder,
    ) {
        let time = event.timestamp.time();
        let named = |id: &str| tree.spans.get(id).copied();
        let parent = named(&event.span_id).unwrap_or(tree.root);
        match &*event.event {
            "span_begin" => {
                let parent = named(&event.parent_id).unwrap_or(tree.root);
                let kind = match &*event.kind {
                    "tool" => Kind::Tool,
                    "agent" | "handoff" => Kind::Agent,
                    _ => Kind::Group,
                };
                let at = recorder.open(parent, kind, &event.id, &event.name, time);
                recorder[at].aside = recorder[parent].aside || event.kind.starts_with("scorer");
                tree.spans.insert(&event.id, at);
                tree.waiting_tools
                    .extend((kind == Kind::Tool).then_some((&*event.name, at)));
            }
            "span_end" => named(&event.id)
                .into_iter()
                .for_each(|at| recorder.close(at, time)),
            "tool" => {
                let waiting = tree
                    .waiting_tools
                    .iter()
                    .position(|(name, _)| *name == &*event.function);
                let tool = waiting
                    .and_then(|index| tree.waiting_tools.remove(index))
                    .map(|(_, at)| at);
                let tool = tool.unwrap_or_else(|| {
                    recorder.open(parent, Kind::Tool, &event.id, &event.function, time)
                });
                let error: Obj<Error> = parse(event.error.json());
                recorder.arguments(tool, &self.resolve(event.arguments.json().into()));
                recorder.result(
                    tool,
                    first([&self.resolve(event.result.text()), &error.message]),
                );
                recorder.close(tool, event.completed.time());
                if error.is_present {
                    recorder.fail(
                        tool,
                        if error.kind.0 == "unknown" {
                            ""
                        } else {
                            &error.kind
                        },
                        &error.message,
                    );
                }
            }
            "model" => self.model_call(
                event,
                first([&event.uuid, &format!("event-{index}")]),
                parent,
                tree,
                recorder,
            ),
            "score" => recorder.say(
                parent,
                Role::Result,
                &format!(
                    "{}\n\n{}",
                    event.score.value.text(),
                    self.resolve((&*event.score.explanation).into())
                ),
            ),
            _ => {}
        }
    }

    fn model_call(
        &self,
        event: &Event,
        id: &str,
        parent: At,
        tree: &Tree,
        recorder: &mut Recorder,
    ) {
        const MOST_RETRIES: u32 = 1000;
        let (start, model) = (event.timestamp.time(), recorder.name(&event.model));
        let aside = recorder[parent].aside || event.origin.0 == "scorer";
        // A retried request has no event, only a count on the one that followed it.
        for retry in 1..=event.retries.ordinal().min(MOST_RETRIES) {
            let failed = recorder.model_call(parent, &format!("{id}-retry-{retry}"), &model, start);
            recorder.fail(failed, "", "");
            (
                recorder[failed].timing,
                recorder[failed].unfinished,
                recorder[failed].aside,
            ) = (Timing::Unknown, false, aside);
        }
        let at = recorder.model_call(parent, id, &model, start);
        recorder[at].aside = aside;
        let choice = event.output.choices.first();
        let (answered, finish_reason) = (
            recorder.name(&event.output.model),
            recorder.name(choice.map_or("", |c| &c.stop_reason)),
        );
        if event.cache.0 == "read" {
            (recorder[at].kind, recorder[at].label, recorder[at].call) =
                (Kind::Other, "cached answer".into(), None);
        } else if event.error.json().is_empty() {
            let call = recorder[at].call_mut();
            (call.answered, call.finish_reason, call.reported) =
                (answered, finish_reason, event.output.usage.reported());
        } else {
            recorder.fail_with_text(at, "", &event.error.text());
        }
        if !event.completed.is_empty() || recorder[at].failed() {
            recorder.close(at, event.completed.time());
        }
        let bound = |range: &List<Num>, side: usize| {
            range.get(side).map_or(0, |bound| bound.ordinal() as usize)
        };
        let pooled = event
            .input_refs
            .iter()
            .filter_map(|range| tree.pool.get(bound(range, 0)..bound(range, 1)))
            .flatten()
            .flatten();
        let pooled = pooled.map(|piece| Piece {
            role: piece.role,
            label: (&*piece.label).into(),
            text: (&*piece.text).into(),
        });
        let history: Vec<_> = pooled
            .chain(
                event
                    .input
                    .iter()
                    .flat_map(|message| self.pieces(message, Role::User)),
            )
            .collect();
        recorder.history(at, &history);
        choice
            .into_iter()
            .flat_map(|c| self.pieces(&c.message, Role::Assistant))
            .for_each(|piece| recorder.answer(at, &piece));
    }
}
