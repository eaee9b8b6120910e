//! OpenCode's sessions as JSON: an export, the older folder of files, and a stream.

use serde::Deserialize;

use super::records::{Failure, Info, Message, Part};
use super::session::{Edition, Session};
use super::{release1, release2};
use crate::formats::fields::{List, Num, Obj, Str, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::lookup::ById;
use crate::formats::recorder::Recorder;
use crate::formats::shape::Shape;
use crate::input::json::Json;

pub const EXPORT: RecordsFormat = RecordsFormat {
    name: "OpenCode",
    recognise: |shape| shape.has("info") && shape.has("messages") && shape.mentions("projectID"),
    read: read_export,
};

/// A session's file, followed by those of its messages and their parts.
pub const STORAGE: RecordsFormat = RecordsFormat {
    name: "OpenCode",
    recognise: is_session_file,
    read: read_storage,
};

pub const STREAM: RecordsFormat = RecordsFormat {
    name: "OpenCode stream",
    recognise: is_stream,
    read: read_stream,
};

fn is_session_file(shape: &Shape) -> bool {
    shape.text("id").starts_with("ses_") && shape.has("projectID")
}

fn is_stream(shape: &Shape) -> bool {
    let has_content = shape.has("part") || shape.has("error");
    shape.has("timestamp") && shape.text("sessionID").starts_with("ses_") && has_content
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Export<'a> {
    info: Obj<Info<'a>>,
    messages: List<Obj<Message<'a>>>,
}

fn read_export(json: &mut Json, recorder: &mut Recorder) {
    json.records(|record| {
        let Export { info, messages } = record.parse()?;
        if !messages.iter().any(|message| message.info.is_present()) {
            release2::record(&info, &messages, recorder);
            return Ok(());
        }
        let mut session = Session::begin(&info, Edition::Release1, recorder);
        for wrapper in messages.iter() {
            release1::message(
                &wrapper.info.parse(),
                &wrapper.parts,
                &mut session,
                recorder,
            );
        }
        session.dialogue.finish(recorder);
        Ok(())
    });
}

fn read_storage(json: &mut Json, recorder: &mut Recorder) {
    let records = json.owned_records();
    let Some((info, rest)) = records.split_first() else {
        return;
    };
    let mut messages = Vec::<Message>::new();
    let mut parts = ById::<Vec<Obj<Part>>>::default();
    for record in rest {
        let part: Obj<Part> = parse_or_default(record);
        if part.message_id.is_empty() {
            messages.push(parse_or_default(record));
        } else {
            parts.entry(&part.message_id).or_default().push(part);
        }
    }

    let mut session = Session::begin(&parse_or_default(info), Edition::Release1, recorder);
    for message in &messages {
        let parts = parts.remove(&message.id).unwrap_or_default();
        release1::message(message, &parts, &mut session, recorder);
    }
    session.dialogue.finish(recorder);
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    timestamp: Num,
    #[serde(rename = "sessionID")]
    session: Str<'a>,
    part: Obj<Part<'a>>,
    error: Obj<Failure<'a>>,
}

fn read_stream(json: &mut Json, recorder: &mut Recorder) {
    json.allows_other_lines = true;
    let records = json.owned_records();
    let mut events: Vec<Event> = records
        .iter()
        .map(|event| parse_or_default(event))
        .collect();
    events.retain(|event| event.part.is_present || event.error.is_present);

    for events in events.chunk_by_mut(|one, next| one.session == next.session) {
        let info = Info {
            id: events[0].session.clone(),
            ..Info::default()
        };
        let mut session = Session::begin(&info, Edition::Stream, recorder);
        for events in events.chunk_by_mut(is_same_message) {
            let message = message_of(events);
            release1::message(&message, &message.parts, &mut session, recorder);
        }
        session.dialogue.finish(recorder);
    }
}

/// An error belongs to the request before it, unless that was over.
fn is_same_message(one: &Event, next: &Event) -> bool {
    if next.error.is_present {
        return one.part.is_present && one.part.kind != "step-finish";
    }
    one.part.message_id == next.part.message_id
}

/// Takes the parts and the error out of one message's events.
fn message_of<'a>(events: &mut [Event<'a>]) -> Message<'a> {
    let mut message = Message {
        id: events[0].part.message_id.clone(),
        ..Message::default()
    };
    message.time.fields.created = events[0].timestamp;
    for event in events {
        message.time.fields.completed = event.timestamp;
        if event.error.is_present {
            message.error = std::mem::take(&mut event.error);
        } else {
            event.part.fields.time.fields.created = event.timestamp;
            message.parts.0.push(std::mem::take(&mut event.part));
        }
    }
    message
}
