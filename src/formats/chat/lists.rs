//! A file of plain messages. A conversation is a list, an object with its list in `messages`, or a
//! run of messages that are in no list.

use serde::Deserialize;

use super::conversation::{Conversation, run_id};
use super::item::Item;
use crate::formats::fields::{List, Obj, Raw, Str, parse_or_default};
use crate::formats::format::RecordsFormat;
use crate::formats::messages::Content;
use crate::formats::recorder::Recorder;
use crate::formats::shape::Shape;
use crate::input::json::{self, Json};
use crate::model::{Place, Role};

pub const LISTS: RecordsFormat = RecordsFormat {
    name: "Chat messages",
    recognise,
    read,
};

/// Other formats have messages too, so this waits until none has claimed the first record.
fn recognise(shape: &Shape) -> bool {
    if !shape.is_whole_first_record() {
        return false;
    }
    let is_message = shape.has("role") && shape.has("content");
    let is_response = matches!(shape.text("object"), "response" | "chat.completion");
    is_message || is_response || (shape.has("messages") && shape.mentions("role"))
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Wrapper<'a> {
    messages: Raw<'a>,
    model: Str<'a>,
    system: Content<'a>,
}

fn read(json: &mut Json, recorder: &mut Recorder) {
    let mut file = File::default();
    while let Some(item) = json.next_item() {
        if item != json::Item::Record {
            file.end_list(recorder);
            continue;
        }
        json.record(|record| {
            file.add(record.raw()?, recorder);
            Ok(())
        });
    }
    file.end_list(recorder);
}

#[derive(Default)]
struct File {
    conversations: usize,
    /// The messages of the list in hand.
    list: Vec<String>,
}

impl File {
    fn add(&mut self, record: &str, recorder: &mut Recorder) {
        let wrapper: Wrapper = parse_or_default(record);
        if !wrapper.messages.is_present() {
            self.list.push(record.to_owned());
            return;
        }
        self.end_list(recorder);
        self.record(&wrapper, &wrapper.messages.parse(), recorder);
    }

    fn end_list(&mut self, recorder: &mut Recorder) {
        let list = std::mem::take(&mut self.list);
        let items = list.iter().map(|json| parse_or_default(json)).collect();
        self.record(&Wrapper::default(), &List(items), recorder);
    }

    fn record(&mut self, wrapper: &Wrapper, items: &List<Obj<Item>>, recorder: &mut Recorder) {
        if !items.iter().any(|item| item.speaker() == Role::Assistant) {
            return;
        }
        self.conversations += 1;
        let name = format!("{}-{}", recorder.file_stem(), self.conversations);
        let id = run_id(&name, Item::fingerprint(items, recorder.file_name()));
        let root = recorder.session(&id);
        recorder.thread(root).set_place(Place::MayBeData);

        let mut conversation = Conversation::new(root, &wrapper.model);
        conversation
            .dialogue
            .note(Role::System, &wrapper.system.text());
        for item in items.iter() {
            conversation.add(item, recorder);
        }
        conversation.finish(recorder);
    }
}
