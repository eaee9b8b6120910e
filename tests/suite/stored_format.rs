//! What users have stored keeps opening, and what cannot be opened says what to do.
//!
//! `tests/frozen/README.md` says how the sites here were made. They are never made again.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::*;

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen");

/// A project with a frozen site unpacked in this folder.
fn thawed(name: &str, folder: &str) -> Project {
    let project = Project::new();
    let file = std::fs::File::open(format!("{FROZEN}/{name}.zip")).unwrap();
    let mut archive = zip::ZipArchive::new(file).unwrap();
    archive.extract(project.path(folder)).unwrap();
    project
}

/// Each list of a site's packs, joined.
fn archive(project: &Project, folder: &str) -> BTreeMap<String, Vec<Value>> {
    let index = project.read(&format!("{folder}/tracesite-archive.json"));
    let index: Value = serde_json::from_str(&index).unwrap();
    let mut lists = BTreeMap::<String, Vec<Value>>::new();
    for name in index["packs"].as_array().unwrap() {
        let path = format!("{folder}/archive/{:0>16}.json.zst", name.as_str().unwrap());
        let json = zstd::decode_all(std::fs::File::open(project.path(&path)).unwrap()).unwrap();
        for (key, value) in serde_json::from_slice::<BTreeMap<String, Value>>(&json).unwrap() {
            let items = value.as_array().cloned().unwrap_or(vec![value]);
            lists.entry(key).or_default().extend(items);
        }
    }
    lists
}

#[test]
fn format_1_gives_the_runs_that_it_was_built_with() {
    let project = thawed("format-1", "old");
    let then: Value = serde_json::from_str(&project.read("old/summary.json")).unwrap();
    let now = project.summary("build old");

    assert_eq!(now["problems"], then["problems"]);
    assert_eq!(now["skipped"], then["skipped"]);
    for field in ["id", "page", "name", "files", "task", "passed", "score"] {
        assert_eq!(
            each(&now["runs"], field),
            each(&then["runs"], field),
            "{field}"
        );
    }
    // Not the cost, which follows the price list.
    let counts = [
        "input_tokens",
        "cache_read_tokens",
        "cache_write_tokens",
        "cache_write_1h_tokens",
        "output_tokens",
        "model_calls",
        "failed_model_calls",
        "tool_calls",
        "failed_tool_calls",
        "lost_records",
    ];
    for count in counts {
        let of_each_run = |summary: &Value| each(&each(&summary["runs"], "totals"), count);
        assert_eq!(of_each_run(&now), of_each_run(&then), "{count}");
    }
}

#[test]
fn format_1_is_read_whole() {
    let project = thawed("format-1", "old");
    project.ok("build old");
    let now = archive(&project, "site");
    for (list, items) in archive(&project, "old") {
        assert_eq!(now[&list].len(), items.len(), "{list}");
        for (mut then, now) in std::iter::zip(items, &now[&list]) {
            assert_eq!(parts(&project, "site", now), parts(&project, "old", &then));
            // These are hashes that a later version may well make otherwise.
            if let Some(fields) = then.as_object_mut() {
                fields.remove("input");
                fields.remove("chunks");
            }
            assert_has(now, then);
        }
    }
}

/// The parts in a fragment's chunks, without their Markdown tokens.
fn parts(project: &Project, folder: &str, fragment: &Value) -> Vec<String> {
    const FIELDS: usize = 7;

    let mut parts = Vec::new();
    for chunk in fragment["chunks"].as_array().into_iter().flatten() {
        let name = chunk[0].as_str().unwrap();
        let script = project.read(&format!("{folder}/data/{name:0>16}.js"));
        let (_, packed) = script.split_once(",\"").unwrap();
        let content = unpack(packed);
        let fields: Vec<&str> = content.split('\0').collect();
        for part in fields.chunks_exact(FIELDS) {
            parts.push(part[..FIELDS - 1].join("|"));
        }
    }
    parts
}

#[test]
fn format_1_is_read_from_its_zip() {
    let project = thawed("format-1", "old");
    std::fs::copy(format!("{FROZEN}/format-1.zip"), project.path("old.zip")).unwrap();
    assert_eq!(
        project.json("show old.zip --json"),
        project.json("show old --json")
    );
}

#[test]
fn every_name_in_format_1_is_known() {
    use tracesite::model::{Cause, Kind, Rank, Timing, WarningKind};
    use tracesite::redact::Content;

    fn all<T: serde::de::DeserializeOwned>(names: &str) -> bool {
        serde_json::from_value::<Vec<T>>(names.split_whitespace().collect()).is_ok()
    }
    assert!(all::<Kind>(
        "session agent turn step group model tool wait other"
    ));
    assert!(all::<Timing>("recorded inferred unknown"));
    assert!(all::<Cause>(
        "authentication rate_limit overflow server broken_stream timeout"
    ));
    assert!(all::<Rank>("usual preferred"));
    assert!(all::<Content>("full preview none"));
    assert!(all::<WarningKind>(
        "bad_record torn_end newer_version unknown_record partial_usage"
    ));
}

#[test]
fn a_site_of_0_1_0_is_refused_with_what_to_do() {
    let project = thawed("release-0.1.0", "old");
    let ran = project.run("build old");
    assert_eq!(ran.code, 2);
    assert_eq!(
        ran.err,
        "problem: old: is a site with no archive, as those of tracesite 0.1.0 and of `diff -o` \
         are; give its traces instead, or build it again from them\n\
         error: no readable trace in old\n"
    );
}

#[test]
fn building_over_a_site_of_0_1_0_leaves_nothing_of_it() {
    let project = thawed("release-0.1.0", "site");
    project.copy_samples("candidate", "traces");
    project.build();
    project.ok("build -o clean");
    assert!(project.site() == files(&project.path("clean")));
}

/// A project whose `old/` is the site of one run, beside `traces/` with another.
fn with_site() -> Project {
    let project = Project::new();
    project.write(
        "then/a.json",
        steps("a", json!({}), &[chat(7, 1), bash("ls", "a")]),
    );
    project.ok("build then -o old");
    project.write("traces/b.json", steps("b", json!({}), &[chat(100, 1)]));
    project
}

/// The one problem of building `old` with `traces`, and the input tokens that were read.
#[track_caller]
fn problem_and_tokens(project: &Project) -> (String, u64) {
    let summary = project.summary("build old traces");
    assert_eq!(each(&summary["problems"], "file"), json!(["old"]));
    let problem = summary["problems"][0]["message"].as_str().unwrap();
    (
        problem.into(),
        summary["totals"]["input_tokens"].as_u64().unwrap(),
    )
}

/// The path of the file of `old/` that holds this text.
fn file_with(project: &Project, folder: &str, text: &str) -> String {
    let mut site = files(&project.path("old")).into_iter();
    let found =
        site.find(|(name, bytes)| name.starts_with(folder) && decoded(name, bytes).contains(text));
    found.unwrap().0
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    let project = with_site();
    project.write(
        "old/tracesite-archive.json",
        r#"{"format":2,"packs":{"new":1}}"#,
    );
    let expected =
        "is a site in format 2, and this tracesite reads up to format 1; upgrade tracesite";
    assert_eq!(problem_and_tokens(&project), (expected.into(), 100));
}

fn damaged(what: &str) -> String {
    format!("is a damaged site: {what}; copy the site again, or build it again from its traces")
}

#[test]
fn a_damaged_or_missing_index_is_named() {
    let project = with_site();
    project.write(
        "old/tracesite-archive.json",
        r#"{"generator":"tracesite","for"#,
    );
    let expected = damaged("tracesite-archive.json is not an index");
    assert_eq!(problem_and_tokens(&project), (expected, 100));

    std::fs::remove_file(project.path("old/tracesite-archive.json")).unwrap();
    let expected = damaged("tracesite-archive.json is missing");
    assert_eq!(problem_and_tokens(&project), (expected, 100));
}

#[test]
fn a_damaged_pack_is_named() {
    let project = with_site();
    let pack = file_with(&project, "archive/", "fragments");
    let bytes = std::fs::read(project.path(&format!("old/{pack}"))).unwrap();

    let changed = decoded(&pack, &bytes).replace("\"input\":7", "\"input\":8");
    project.write(
        &format!("old/{pack}"),
        zstd::encode_all(changed.as_bytes(), 1).unwrap(),
    );
    let expected = damaged(&format!("{pack} has been changed"));
    assert_eq!(problem_and_tokens(&project), (expected, 100));

    project.write(&format!("old/{pack}"), &bytes[..bytes.len() / 2]);
    let (problem, _) = problem_and_tokens(&project);
    assert!(
        problem.starts_with(&format!("is a damaged site: {pack} ")),
        "{problem}"
    );
}

#[test]
fn a_damaged_chunk_costs_only_its_text_and_brings_no_script_along() {
    let project = with_site();
    let chunk = file_with(&project, "data/", "\0result\0");
    let script = project.read(&format!("old/{chunk}"));

    project.write(&format!("old/{chunk}"), script + "alert(1)");
    assert_eq!(project.summary("build old")["problems"], json!([]));
    assert!(!project.all_text("site").contains("alert(1)"));

    project.write(&format!("old/{chunk}"), "alert(1)");
    let expected = damaged(&format!("{chunk} is not a chunk"));
    assert_eq!(problem_and_tokens(&project), (expected, 107));
}
