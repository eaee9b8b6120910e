//! The counting traps of OpenCode, and what is done to its database.

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::support::*;

fn tokens(calls: u64) -> Value {
    let cache = json!({"read": 90 * calls, "write": 9 * calls});
    json!({"input": calls, "output": 6 * calls, "reasoning": 4 * calls, "cache": cache})
}

fn answer(id: &str, ms: u64) -> Value {
    let time = json!({"created": EPOCH_MS + ms, "streamed": EPOCH_MS + ms + 5});
    json!({"id": id, "type": "assistant", "model": {"id": "m"}, "time": time, "tokens": tokens(1)})
}

fn info(id: &str, ms: u64, more: Value) -> Value {
    merged(
        json!({"id": id, "projectID": "p", "time": {"created": EPOCH_MS + ms}}),
        more,
    )
}

fn export(info: Value, messages: &[Value]) -> String {
    json!({"info": info, "messages": messages}).to_string()
}

#[test]
fn what_a_session_has_above_its_messages_is_one_more_call() {
    let file = export(
        info("ses_a", 0, json!({"tokens": tokens(2)})),
        &[answer("msg_1", 1)],
    );
    assert_eq!(counted(&[("a.json", file)]), [200, 20, 2, 0]);
}

#[test]
fn a_forks_copies_have_new_ids_and_count_once() {
    let original = export(
        info("ses_a", 0, json!({"tokens": tokens(1)})),
        &[answer("msg_1", 1)],
    );
    let marked = json!({"tokens": tokens(1), "fork": {"sessionID": "ses_a"}});
    let fork = export(
        info("ses_b", 50, marked),
        &[answer("msg_2", 1), answer("msg_3", 60)],
    );
    assert_eq!(
        counted(&[("a.json", original), ("b.json", fork)]),
        [200, 20, 2, 0]
    );
}

#[test]
fn a_command_that_fails_is_completed_and_an_error_after_the_usage_fails_no_request() {
    let state = json!({"status": "completed", "metadata": {"exit": 1}});
    let tool = json!({"type": "tool", "id": "t", "name": "shell", "state": state});
    let aborted = json!({"content": [tool], "error": {"type": "aborted"}});
    let refused = json!({"tokens": null, "error": {"type": "provider", "status": 400}});
    let messages = [
        merged(answer("msg_1", 1), aborted),
        merged(answer("msg_2", 20), refused),
    ];

    let totals = totals_of(&[("a.json", export(info("ses_a", 0, json!({})), &messages))]);
    assert_has(
        &totals,
        json!({"failed_tool_calls": 1, "model_calls": 2, "failed_model_calls": 1}),
    );
}

/// A session of release 1 as a folder of files.
fn storage(version: &str) -> Vec<(&'static str, String)> {
    let message = json!({"id": "msg_1", "role": "assistant", "modelID": "m", "tokens": tokens(1)});
    let start = json!({"messageID": "msg_1", "type": "step-start"});
    let finish = json!({"messageID": "msg_1", "type": "step-finish", "tokens": tokens(1)});
    vec![
        (
            "session/p/ses_a.json",
            info("ses_a", 0, json!({"version": version})).to_string(),
        ),
        ("message/ses_a/msg_1.json", message.to_string()),
        ("part/msg_1/prt_1.json", start.to_string()),
        ("part/msg_1/prt_2.json", start.to_string()),
        ("part/msg_1/prt_3.json", finish.to_string()),
    ]
}

#[test]
fn an_old_releases_output_includes_the_reasoning_and_a_step_that_starts_again_failed() {
    assert_eq!(counted(&storage("1.1.53")), [100, 6, 2, 1]);
    assert_eq!(counted(&storage("1.3.16")), [100, 10, 2, 1]);
}

#[test]
fn a_broken_file_of_a_session_is_named_and_a_changed_one_is_read_again() {
    let project = Project::with(&storage("1.19.5"));
    assert_eq!(project.build()["totals"]["model_calls"], 2);

    project.write("traces/part/msg_1/prt_1.json", "{\"type\": ");
    let summary = project.build();
    assert_eq!(
        each(&summary["problems"], "file"),
        json!(["part/msg_1/prt_1.json"])
    );
    assert_has(
        &summary["totals"],
        json!({"model_calls": 1, "input_tokens": 100}),
    );
}

/// A database whose program is still running, with one session.
pub fn live_database(project: &Project, path: &str) -> Connection {
    project.write(path, "");
    let database = Connection::open(project.path(path)).unwrap();
    let schema = "
        PRAGMA journal_mode = WAL;
        CREATE TABLE session_v2 (id, title);
        CREATE TABLE session_message (id, session_id, type, seq, data);
        CREATE TABLE credential (value);
        INSERT INTO session_v2 VALUES ('ses_a', 'a title');
        INSERT INTO credential VALUES ('words that must stay private');
        PRAGMA wal_checkpoint(TRUNCATE);";
    database.execute_batch(schema).unwrap();
    database
}

pub fn add_answer(database: &Connection, number: u32) {
    let data = answer("", u64::from(number) * 10).to_string();
    let insert = "INSERT INTO session_message VALUES (?, 'ses_a', 'assistant', ?, ?)";
    database
        .execute(insert, params![format!("msg_{number}"), number, data])
        .unwrap();
}

#[test]
fn a_live_database_is_read_with_its_log_and_left_as_it_was() {
    let project = Project::new();
    let database = live_database(&project, "traces/open?code #1.db");
    add_answer(&database, 1);
    let before = files(&project.path("traces"));

    assert_eq!(project.build()["totals"]["model_calls"], 1);
    assert_eq!(files(&project.path("traces")), before);
    assert!(!project.all_text("site").contains("must stay private"));

    add_answer(&database, 2);
    assert_eq!(project.build()["totals"]["model_calls"], 2);

    drop(database);
    let closed = files(&project.path("traces"));
    assert_eq!(project.build()["totals"]["model_calls"], 2);
    assert_eq!(files(&project.path("traces")), closed);
}

#[test]
fn a_database_that_is_given_alone_or_in_a_zip_has_its_log_too() {
    let project = Project::new();
    let database = live_database(&project, "live/opencode.db");
    add_answer(&database, 1);
    let summary = project.summary("build live/opencode.db");
    assert_eq!(summary["totals"]["model_calls"], 1);

    let live = files(&project.path("live"));
    let members: Vec<_> = live
        .iter()
        .map(|(name, bytes)| (&**name, &**bytes))
        .collect();
    project.write(
        "traces/all.zip",
        zip(&members, zip::CompressionMethod::Deflated),
    );
    assert_eq!(project.build()["totals"]["model_calls"], 1);
}

#[test]
fn an_upgraded_database_has_its_old_sessions_twice() {
    let project = Project::new();
    let database = live_database(&project, "traces/opencode.db");
    add_answer(&database, 1);
    let finish = json!({"type": "step-finish", "tokens": tokens(1)});
    let old_tables = format!(
        r#"CREATE TABLE session (id);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, data);
        INSERT INTO session VALUES ('ses_a'), ('ses_old');
        INSERT INTO message VALUES ('1', 'ses_a', 1, '{{}}'), ('2', 'ses_old', 2, '{{}}');
        INSERT INTO part VALUES ('p1', '1', '{finish}'), ('p2', '2', '{finish}');"#
    );
    database.execute_batch(&old_tables).unwrap();

    let summary = project.build();
    assert_eq!(each(&summary["runs"], "id"), json!(["ses_a", "ses_old"]));
    assert_eq!(summary["totals"]["input_tokens"], 200);
}

#[test]
fn a_bad_row_and_a_cut_database_are_problems_and_another_programs_is_skipped() {
    let project = Project::new();
    let database = live_database(&project, "traces/opencode.db");
    add_answer(&database, 1);
    let bad_row = "INSERT INTO session_message VALUES ('msg_bad', 'ses_a', 'user', 2, '{')";
    database.execute_batch(bad_row).unwrap();
    drop(database);
    let bytes = std::fs::read(project.path("traces/opencode.db")).unwrap();
    project.write("traces/cut.db", &bytes[..bytes.len() / 2]);
    let other = Connection::open(project.path("traces/other.db")).unwrap();
    other.execute_batch("CREATE TABLE books (title)").unwrap();

    let summary = project.build();
    assert_eq!(summary["totals"]["model_calls"], 1);
    let problems = json!([
        {"file": "cut.db", "message": "database disk image is malformed"},
        {"file": "opencode.db", "message": "invalid JSON in 1 row, first in msg_bad"},
    ]);
    assert_eq!(summary["problems"], problems);
    assert_eq!(each(&summary["skipped"], "file"), json!(["other.db"]));
}

#[cfg(unix)]
#[test]
fn a_linked_database_has_its_log_where_it_really_is() {
    let project = Project::with_file("notes.txt", "");
    let database = live_database(&project, "live/opencode.db");
    add_answer(&database, 1);
    let link = project.path("traces/linked.db");
    std::os::unix::fs::symlink(project.path("live/opencode.db"), link).unwrap();
    assert_eq!(project.build()["totals"]["model_calls"], 1);
}
