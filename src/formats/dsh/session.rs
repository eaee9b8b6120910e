//! A session's header, and which of the events after it are its own.

use super::activity::Activity;
use super::event::Event;
use super::records::{Header, Line};
use crate::formats::format::RecordsFormat;
use crate::formats::recorder::{Recorder, SpanRef};
use crate::formats::shape::Shape;
use crate::hash::hash;
use crate::input::json::Json;
use crate::layout::split_folder;
use crate::model::units::MILLISECOND;
use crate::model::{Place, Role, WarningKind};

const NEWEST_VERSION: u32 = 4;

pub const SESSION: RecordsFormat = RecordsFormat {
    name: "DeepSeek Harness",
    recognise,
    read,
};

fn recognise(shape: &Shape) -> bool {
    let kind = shape.text("type");
    let is_header = kind == "session" && shape.has("createdAt");
    let is_event = kind.contains('/') && shape.has("seq") && shape.has("data");
    is_header || is_event
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut current: Option<Session> = None;
    json.records(|record| {
        let line: Line = record.parse()?;
        if line.kind == "session" {
            let next = Session::new(&line, recorder);
            if let Some(ended) = current.replace(next) {
                ended.activity.end(recorder);
            }
        } else {
            let session = current.get_or_insert_with(|| Session::new(&line, recorder));
            session.event(&line, recorder);
        }
        Ok(())
    });
    if let Some(last) = current {
        last.activity.end(recorder);
    }
}

struct Session {
    root: SpanRef,
    id_prefix: String,
    inherited: Inherited,
    /// A hash of the latest, which every request repeats.
    system_prompt: Option<u64>,
    activity: Activity,
}

/// A fork starts with its parent's events.
enum Inherited {
    /// Those with a lower `seq`.
    Before(u64),
    UntilMarker,
}

impl Session {
    /// From the header or, in a log that has lost it, from the first event.
    fn new(header: &Line, recorder: &mut Recorder) -> Self {
        let created = header.time.time(MILLISECOND);
        let root = if header.id.is_empty() {
            let made_up = hash((created, header.seq.whole()));
            recorder.session(&format!("session-{made_up:016x}"))
        } else {
            recorder.session(&header.id)
        };
        recorder.span(root).place_at(created);
        recorder.set_folder(&header.cwd);
        describe(header, root, recorder);

        let mut id_prefix = String::new();
        if header.origin == "subagent" {
            id_prefix = format!("{:08x}-", hash(&header.id) as u32);
        }
        let inherited = if header.is_seeded.is_true() {
            Inherited::UntilMarker
        } else {
            Inherited::Before(header.seed_length.whole().unwrap_or(0))
        };
        Self {
            root,
            id_prefix,
            inherited,
            system_prompt: None,
            activity: Activity::new(root),
        }
    }

    fn event(&mut self, line: &Line, recorder: &mut Recorder) {
        let event = Event {
            kind: &line.event(),
            seq: line.seq.whole().unwrap_or(0),
            time: line.time.time(MILLISECOND),
            data: &line.data,
            id_prefix: &self.id_prefix,
        };
        let is_own = match self.inherited {
            Inherited::Before(first_own) => event.seq >= first_own,
            Inherited::UntilMarker => false,
        };
        // A replacement rewrites history for the model; nothing new happened.
        let is_replacement = line.surface_op.json().contains("replace");

        if event.kind == "request/header" {
            self.request_header(&line.data.header, is_own, recorder);
        } else if event.kind == "session/end-seed" && line.data.inherited.is_true() {
            // A fork of a fork has several of these markers, and the last one counts.
            self.inherited = Inherited::Before(0);
            self.activity.restart(recorder);
        } else if is_own && !is_replacement {
            self.activity.event(&event, recorder);
        }
    }

    /// An inherited header still names the model of the requests that follow.
    fn request_header(&mut self, header: &Header, is_own: bool, recorder: &mut Recorder) {
        self.activity.route_to(&header.config);
        let system_prompt = Some(hash(&header.system));
        if is_own && system_prompt != self.system_prompt {
            let mut session = recorder.span(self.root);
            session.add_text(Role::System, &header.system);
        }
        self.system_prompt = system_prompt;
    }
}

fn describe(header: &Line, root: SpanRef, recorder: &mut Recorder) {
    let place = place_of(recorder.file_name());
    let mut thread = recorder.thread(root);
    thread.set_place(place);

    let version = header.version.ordinal();
    thread.set_edition(version);
    if version > NEWEST_VERSION {
        thread.warn(WarningKind::NewerVersion, &format!("v{version}"));
    }

    if header.origin == "subagent" {
        thread.set_parent(&header.parent_session);
    } else {
        thread.set_forked_from(&header.parent_session);
    }
}

/// The harness gives each session a folder, with `session.jsonl` or `session.v4.jsonl` in it.
fn place_of(path: &str) -> Place {
    let (_, name) = split_folder(path);
    let name = name.strip_suffix(".zstd").unwrap_or(name);
    let stem = name.strip_suffix(".jsonl").unwrap_or_default();
    let version = stem.strip_prefix("session.v").unwrap_or_default();
    if stem == "session" || version.parse::<u32>().is_ok() {
        Place::SessionFolder
    } else {
        Place::Anywhere
    }
}
