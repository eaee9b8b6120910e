//! Made-up formats, for what the table offers but no shipped format uses yet.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::fields::Str;
use super::file::read_input;
use super::format::{FileFormat, Format, RecordsFormat};
use super::reading::Reading;
use super::recorder::{Recorder, SpanRef};
use crate::archive::{Contents, Writer};
use crate::config::Verdicts;
use crate::input::discover;
use crate::input::json::{Item, Json};
use crate::model::{Blob, Kind};
use crate::redact::{Content, Redactor};

const TABLE: &[Format] = &[
    Format::File(FileFormat {
        name: "Database",
        recognise: |opening| opening.starts_with(b"DB "),
        read: read_database,
    }),
    Format::Records(RecordsFormat {
        name: "Chat",
        recognise: |shape| shape.has("role"),
        read: read_chats,
    }),
];

/// Names a session after the file's content, and after whether it is the user's own file.
fn read_database(path: &Path, recorder: &mut Recorder) -> Result<()> {
    let text = std::fs::read_to_string(path)?;
    if text == "DB locked" {
        bail!("the database is locked");
    }
    let whose = if path.ends_with("log") { "own" } else { "copy" };
    let root = recorder.session(&format!("{text} ({whose})"));
    recorder.open(root, Kind::Turn, "turn", "turn", 1);
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Str<'a>,
}

/// A session for each list, with a turn for each message in it.
fn read_chats(json: &mut Json, recorder: &mut Recorder) {
    let mut chat: Option<SpanRef> = None;
    while let Some(item) = json.next_item() {
        match item {
            Item::ListStart => chat = Some(recorder.session(&format!("line {}", json.line()))),
            Item::ListEnd => chat = None,
            Item::Record => json.record(|record| {
                let message: Message = record.parse()?;
                let root = chat.unwrap_or_else(|| recorder.session("in no list"));
                recorder.open(root, Kind::Turn, "turn", &message.role, 1);
                Ok(())
            }),
        }
    }
}

fn read(bytes: &[u8]) -> Contents {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("log"), bytes).unwrap();
    let listing = discover::list(&[folder.path().to_owned()], &[]).unwrap();
    let reading = Reading {
        redactor: &Redactor::default(),
        verdicts: &Verdicts::default(),
        writer: Writer {
            content: Content::Full,
            write_chunk: None,
            store_body: &|_| Blob::default(),
        },
    };
    read_input(&listing.files[0], TABLE, &reading)
}

/// Each thread's id and its number of turns.
fn threads(contents: &Contents) -> Vec<String> {
    let mut threads = Vec::new();
    for fragment in &contents.fragments {
        let turns = fragment.outline.spans - 1;
        threads.push(format!("{}: {turns}", fragment.head.thread));
    }
    threads
}

fn zipped(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    zip.start_file(name, options).unwrap();
    zip.write_all(bytes).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_file_format_is_given_the_file_itself() {
    assert_eq!(threads(&read(b"DB one")), ["DB one (own): 1"]);
}

#[test]
fn a_file_format_is_given_a_copy_of_a_packed_file() {
    let compressed = zstd::encode_all(&b"DB one"[..], 1).unwrap();
    assert_eq!(threads(&read(&compressed)), ["DB one (copy): 1"]);

    let archived = zipped("log", b"DB two");
    assert_eq!(threads(&read(&archived)), ["DB two (copy): 1"]);
}

#[test]
fn the_error_of_a_file_format_is_a_problem_of_that_file() {
    let problems = read(b"DB locked").notices.problems;
    assert_eq!(&*problems[0].file, "log");
    assert_eq!(problems[0].message(), "the database is locked");
}

#[test]
fn a_records_format_sees_where_each_list_opens_and_closes() {
    let lines = [
        r#"[{"role": "user"}, {"role": "assistant", "content": [{"text": "]"}]}]"#,
        r#"{"role": "user"}"#,
        r#"[{"role": "user"}]"#,
    ];
    let contents = read(lines.join("\n").as_bytes());
    assert_eq!(
        threads(&contents),
        ["line 1: 2", "in no list: 1", "line 3: 1"]
    );
}

#[test]
fn a_broken_record_loses_only_the_rest_of_its_list() {
    let lines = [
        r#"[{"role": "user"}, {"role": oops}, {"role": "user"}]"#,
        r#"[{"role": "user"}, {"role": "assistant"}]"#,
    ];
    let contents = read(lines.join("\n").as_bytes());
    assert_eq!(threads(&contents), ["line 1: 1", "line 2: 2"]);
    assert_eq!(
        contents.notices.problems[0].message(),
        "line 1: invalid JSON: expected value"
    );
}
