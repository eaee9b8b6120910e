//! `opencode.db`. Only the tables of sessions, messages and parts are read. Others hold the user's
//! credentials.

use anyhow::Result;
use rusqlite::Row;
use rusqlite::types::ValueRef;

use super::records::{Cache, Fork, Info, Message, Moments, Part, Tokens};
use super::session::{Edition, Session};
use super::{release1, release2};
use crate::formats::fields::{Num, Obj, Str, parse_or_default};
use crate::formats::format::DatabaseFormat;
use crate::formats::lookup::Seen;
use crate::formats::recorder::Recorder;
use crate::input::database::Database;

pub const DATABASE: DatabaseFormat = DatabaseFormat {
    name: "OpenCode",
    recognise: |database| database.has(RELEASE_1) || database.has(RELEASE_2),
    read,
};

const RELEASE_1: &[&str] = &["session", "message", "part"];
const RELEASE_2: &[&str] = &["session_v2", "session_message"];

/// An upgrade copies the old sessions under the same ids, and keeps their tables.
fn read(database: &Database, recorder: &mut Recorder) -> Result<()> {
    let mut seen = Seen::default();
    if database.has(RELEASE_2) {
        database.each_row("SELECT * FROM session_v2 ORDER BY id", [], |row| {
            let info = info_of(row);
            seen.is_new(&info.id);
            read_release_2(&info, database, recorder)
        })?;
    }
    if database.has(RELEASE_1) {
        database.each_row("SELECT * FROM session ORDER BY id", [], |row| {
            let info = info_of(row);
            if seen.is_new(&info.id) {
                read_release_1(&info, database, recorder)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn read_release_2(info: &Info, database: &Database, recorder: &mut Recorder) -> Result<()> {
    let query = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq";
    let rows = Stored::all(database, query, &info.id)?;
    let mut messages = Vec::new();
    for row in &rows {
        let mut message: Message = parse_or_default(&row.json);
        message.id = row.id.as_str().into();
        message.kind = row.kind.as_str().into();
        messages.push(Obj::from(message));
    }
    release2::record(info, &messages, recorder);
    Ok(())
}

fn read_release_1(info: &Info, database: &Database, recorder: &mut Recorder) -> Result<()> {
    let messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id";
    let parts = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id";
    let mut session = Session::begin(info, Edition::Release1, recorder);
    for row in Stored::all(database, messages, &info.id)? {
        let mut message: Message = parse_or_default(&row.json);
        message.id = row.id.as_str().into();
        let rows = Stored::all(database, parts, &row.id)?;
        let parts: Vec<Obj<Part>> = rows.iter().map(|row| parse_or_default(&row.json)).collect();
        release1::message(&message, &parts, &mut session, recorder);
    }
    session.dialogue.finish(recorder);
    Ok(())
}

/// A message or a part. Its JSON leaves out what the other columns have.
struct Stored {
    id: String,
    kind: String,
    json: String,
}

impl Stored {
    fn all(database: &Database, query: &str, owner: &str) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        database.each_row(query, [owner], |row| {
            let stored = Self {
                id: text(row, "id").to_string(),
                kind: text(row, "type").to_string(),
                json: text(row, "data").to_string(),
            };
            if database.is_json(&stored.id, &stored.json) {
                all.push(stored);
            }
            Ok(())
        })?;
        Ok(all)
    }
}

/// Releases differ in their columns, and one that is missing is empty.
fn text<'r>(row: &'r Row, column: &str) -> Str<'r> {
    match row.get_ref(column) {
        Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => Str(String::from_utf8_lossy(bytes)),
        _ => Str::default(),
    }
}

fn number(row: &Row, column: &str) -> Num {
    match row.get_ref(column) {
        Ok(ValueRef::Integer(whole)) => u64::try_from(whole).map_or(Num::Absent, Num::Whole),
        Ok(ValueRef::Real(number)) => Num::Other(number),
        _ => Num::Absent,
    }
}

fn info_of<'r>(row: &'r Row) -> Info<'r> {
    let cache = Cache {
        read: number(row, "tokens_cache_read"),
        write: number(row, "tokens_cache_write"),
    };
    let tokens = Tokens {
        input: number(row, "tokens_input"),
        output: number(row, "tokens_output"),
        reasoning: number(row, "tokens_reasoning"),
        cache: cache.into(),
        ..Tokens::default()
    };
    let time = Moments {
        created: number(row, "time_created"),
        ..Moments::default()
    };
    let original = text(row, "fork_session_id");
    Info {
        id: text(row, "id"),
        parent: text(row, "parent_id"),
        title: text(row, "title"),
        version: text(row, "version"),
        directory: text(row, "directory"),
        fork: Obj {
            is_present: !original.is_empty(),
            fields: Fork { original },
        },
        time: time.into(),
        tokens: tokens.into(),
        cost: number(row, "cost"),
        ..Info::default()
    }
}
