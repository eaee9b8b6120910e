//! A session file is a list of edits. This finds in it the last copy of each message, in the order
//! of their first. What was rewound or removed is kept, since it was paid for.

use serde::Deserialize;

use super::records::Message;
use crate::formats::fields::{List, Obj, Raw, Str, parse_or_default};
use crate::formats::lookup::ById;
use crate::model::units::SECOND;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    session_id: Str<'a>,
    start_time: Str<'a>,
    kind: Str<'a>,
    directories: List<Str<'a>>,
    messages: List<Raw<'a>>,
    #[serde(rename = "$set")]
    update: Raw<'a>,
    #[serde(rename = "$patch")]
    patch: Raw<'a>,
    #[serde(rename = "$rewindTo")]
    rewind: Str<'a>,
    id: Str<'a>,
}

#[derive(Default)]
pub struct History {
    pub session: String,
    pub start: u64,
    pub is_subagent: bool,
    pub folder: String,
    pub entries: Vec<Entry>,
    positions: ById<usize>,
    /// The time of a compaction that is still writing the messages that it kept, under new ids.
    replaying: Option<u64>,
}

pub enum Entry {
    Message { json: String, has_tokens: bool },
    Replay,
    Rewind,
}

impl History {
    /// Files that were joined have several headers.
    pub fn is_of_other_session(&self, json: &str) -> bool {
        if self.session.is_empty() || !json.contains("\"projectHash\"") {
            return false;
        }
        let line: Line = parse_or_default(json);
        !line.session_id.is_empty() && *line.session_id != self.session
    }

    pub fn add_line(&mut self, json: &str) {
        let line: Line = parse_or_default(json);
        if self.session.is_empty() {
            self.session = line.session_id.to_string();
            self.start = line.start_time.time();
            self.is_subagent = line.kind == "subagent";
            self.folder = line
                .directories
                .first()
                .cloned()
                .unwrap_or_default()
                .0
                .into();
        }
        let update: Obj<Line> = line.update.parse();
        for message in line.messages.iter().chain(update.messages.iter()) {
            self.add_message(message.json());
        }
        if line.patch.is_present() {
            self.replaying = None;
        } else if !line.rewind.is_empty() {
            self.entries.push(Entry::Rewind);
        } else if !line.id.is_empty() {
            self.add_message(json);
        }
    }

    fn add_message(&mut self, json: &str) {
        let message: Message = parse_or_default(json);
        let has_tokens = message.tokens.is_present;
        let entry = Entry::Message {
            json: json.to_owned(),
            has_tokens,
        };
        if let Some(&position) = self.positions.get(&message.id) {
            let earlier = &mut self.entries[position];
            if has_tokens
                || matches!(
                    earlier,
                    Entry::Message {
                        has_tokens: false,
                        ..
                    }
                )
            {
                *earlier = entry;
            }
            return;
        }

        self.positions.insert(&message.id, self.entries.len());
        let time = message.timestamp.time();
        // A copy of a session has no patch to end the replay.
        self.replaying
            .take_if(|&mut since| has_tokens || time.abs_diff(since) > SECOND);
        if self.replaying.is_some() {
            self.entries.push(Entry::Replay);
            return;
        }
        if message.is_snapshot() {
            self.replaying = Some(time);
        }
        self.entries.push(entry);
    }
}
