//! An incremental build gives what a clean one would, and does no more than it must.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::Config;
use serde_json::{Value, json};

use crate::support::*;

/// The cache does not trust a file that has only just changed.
fn settle() {
    std::thread::sleep(Duration::from_millis(25));
}

/// A project whose sample batch has been built once.
fn built() -> Project {
    let project = Project::new();
    project.copy_samples("candidate", "traces");
    settle();
    project.build();
    project
}

/// A run with this many model calls. Runs with other numbers have other calls.
fn long_run(number: u64, calls: u64) -> String {
    let first = number * calls;
    let calls: Vec<Value> = (first..first + calls).map(|input| chat(input, 1)).collect();
    steps(&format!("r{number}"), json!({}), &calls)
}

fn modification_times(project: &Project) -> BTreeMap<String, SystemTime> {
    let mut times = BTreeMap::new();
    for name in files(&project.path("")).into_keys() {
        let metadata = project.path(&name).metadata().unwrap();
        times.insert(name, metadata.modified().unwrap());
    }
    times
}

/// Builds, and returns the files that were written, in the site or anywhere else.
fn written_by_a_build(project: &Project) -> Vec<String> {
    settle();
    let before = modification_times(project);
    project.build();

    let mut written = Vec::new();
    for (name, time) in modification_times(project) {
        if before.get(&name) != Some(&time) {
            written.push(name);
        }
    }
    written
}

fn count_in(folder: &str, names: &[String]) -> usize {
    names.iter().filter(|name| name.starts_with(folder)).count()
}

fn site_equals(project: &Project, folder: &str) -> bool {
    project.site() == files(&project.path(folder))
}

#[test]
fn with_nothing_changed_nothing_is_written() {
    let written = written_by_a_build(&built());
    assert!(written.is_empty(), "{written:?}");
}

#[test]
fn a_new_run_writes_one_page() {
    let project = built();
    let run = steps("new", json!({}), &[bash("ls", "a")]);
    project.write("traces/new.json", run);

    let written = written_by_a_build(&project);
    assert_eq!(count_in("site/runs/", &written), 1);
    assert_eq!(count_in("site/data/", &written), 2);
    assert_eq!(count_in("site/diffs/", &written), 0);
}

#[test]
fn a_new_run_leaves_all_packs_but_its_own_as_they_are() {
    let project = Project::new();
    for number in 1..=50 {
        project.write(&format!("traces/{number}.json"), long_run(number, 1000));
    }
    settle();
    project.build();
    let packs = files(&project.path("site/archive")).len();
    assert!(packs >= 6, "only {packs} packs");

    // It sorts first, so it would move every end of a pack that depended on what comes before.
    project.write("traces/0.json", long_run(0, 1000));
    let written = written_by_a_build(&project);

    // The run joins one pack, which it may split in two.
    let new_packs = count_in("site/archive/", &written);
    assert!(matches!(new_packs, 1 | 2), "{new_packs} of {packs} packs");
}

#[test]
fn a_site_that_is_an_input_is_read_again_once_it_has_another_run() {
    let project = Project::new();
    project.copy_samples("candidate", "traces");
    project.ok("build -o first");
    settle();
    let before = project.summary("build first");

    let run = steps("new", judged("late-fees", true), &[bash("ls", "a")]);
    project.write("traces/new.json", run);
    project.ok("build -o first");
    settle();
    let after = project.summary("build first");

    let runs_before = before["runs"].as_array().unwrap().len();
    assert_eq!(after["runs"].as_array().unwrap().len(), runs_before + 1);
    project.ok("build first -o clean");
    assert!(site_equals(&project, "clean"));
}

#[test]
fn a_change_of_prices_takes_effect() {
    let project = built();
    let free = "[prices.claude-sonnet-4-5]\ninput = 0\noutput = 0";
    project.write("tracesite.toml", free);
    assert_eq!(project.build()["totals"]["cost_usd"], 0.0);
}

fn cut_in_half(bytes: &mut Vec<u8>) {
    bytes.truncate(bytes.len() / 2);
}

fn flip_some_bits(bytes: &mut [u8]) {
    for byte in bytes.iter_mut().skip(99).step_by(5000) {
        *byte ^= 1;
    }
}

/// Damages each of the cache's files in turn, between two builds with different settings.
#[track_caller]
fn assert_survives(damage: impl Fn(&mut Vec<u8>)) {
    let project = built();
    project.write("tracesite.toml", "max_diffs = 5");
    project.ok("build -o clean");

    for file in ["store", "index", "prices"] {
        project.write("tracesite.toml", "");
        project.build();
        for (name, mut bytes) in files(&project.path("cache")) {
            if name.ends_with(file) {
                damage(&mut bytes);
                project.write(&format!("cache/{name}"), bytes);
            }
        }

        project.write("tracesite.toml", "max_diffs = 5");
        project.build();
        assert!(site_equals(&project, "clean"), "{file}");
    }
}

#[test]
fn an_emptied_or_damaged_cache_only_costs_time() {
    assert_survives(Vec::clear);
    assert_survives(cut_in_half);
    assert_survives(|bytes| flip_some_bits(bytes));
}

#[test]
fn a_cache_that_turns_out_damaged_after_new_files_were_written_only_costs_time() {
    let project = Project::with_file("a.json", long_run(1, 9));
    settle();
    project.build();
    let store = files(&project.path("cache"))
        .into_iter()
        .find(|(name, _)| name.ends_with("store"));
    let (name, bytes) = store.unwrap();
    project.write(&format!("cache/{name}"), vec![0; bytes.len()]);

    project.write("traces/b.json", steps("b", json!({}), &[reply("new text")]));
    project.build();
    project.ok("build -o clean");
    assert!(site_equals(&project, "clean"));
}

#[test]
fn an_error_of_the_machine_is_not_remembered() {
    let run = long_run(1, 1);
    let archive = zip(
        &[("a.json", run.as_bytes())],
        zip::CompressionMethod::Stored,
    );
    let project = Project::with_file("a.zip.zst", zstd(archive));
    project.write("traces/b.json", long_run(2, 1));
    settle();

    // A ZIP inside another layer is unpacked to the temp folder.
    let failed = ran(project.command("build").env("TMPDIR", project.path("gone")));
    assert!(failed.err.contains("problem: a.zip.zst"), "{failed:?}");
    assert_eq!(each(&project.build()["runs"], "id"), json!(["r1", "r2"]));
}

#[test]
fn an_unwritable_cache_only_costs_time() {
    let project = built();
    project.write("tracesite.toml", "max_diffs = 5");
    project.ok("build -o clean");

    let not_a_folder = project.path("tracesite.toml");
    let mut build = project.command("build");
    assert_succeeds(build.env("TRACESITE_CACHE", not_a_folder));
    assert!(site_equals(&project, "clean"));
}

/// Replaces the project's only run and builds. Returns the size of the cache in bytes.
fn cache_size_with_run(project: &Project, number: u64) -> usize {
    project.write("traces/t.json", long_run(number, 1500));
    project.build();
    files(&project.path("cache")).values().map(Vec::len).sum()
}

#[test]
fn the_cache_does_not_grow_without_bound() {
    let project = Project::new();
    let first = cache_size_with_run(&project, 0);
    assert!(first > 150_000, "{first}");

    for number in 1..16 {
        let size = cache_size_with_run(&project, number);
        assert!(size < 3 * first + (1 << 20), "{size} after {first}");
    }
}

#[test]
fn the_cache_of_a_deleted_site_is_removed() {
    let project = built();
    fs::remove_dir_all(project.path("site")).unwrap();
    project.ok("build -o other");

    let cache = files(&project.path("cache"));
    let stores = cache.keys().filter(|name| name.ends_with("/store"));
    assert_eq!(stores.count(), 1);
}

#[cfg(unix)]
#[test]
fn the_cache_is_private() {
    use std::os::unix::fs::MetadataExt;

    let project = built();
    let mode = project.path("cache").metadata().unwrap().mode();
    assert_eq!(mode & 0o777, 0o700);
}

#[test]
fn the_same_input_gives_the_same_bytes_at_any_thread_count() {
    let calls: Vec<Value> = (0..9000)
        .map(|number| bash(&format!("ls {number}"), "a"))
        .collect();
    let project = Project::with_file("long.json", steps("long", json!({}), &calls));
    project.copy_samples("formats", "traces");

    assert_succeeds(project.command("build").env("RAYON_NUM_THREADS", "1"));
    let mut parallel = project.command("build -o parallel");
    assert_succeeds(parallel.env("RAYON_NUM_THREADS", "5"));
    assert!(site_equals(&project, "parallel"));
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    Remove,
    Move,
    Copy,
    ChangeValues,
    /// A build sees this many eighths of the file, and then one more is appended.
    Append {
        eighths: usize,
    },
}

fn any_edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        1 => Just(Edit::Remove),
        1 => Just(Edit::Move),
        1 => Just(Edit::Copy),
        1 => Just(Edit::ChangeValues),
        2 => (1..8usize).prop_map(|eighths| Edit::Append { eighths }),
    ]
}

/// `bytes` are what the file had before any edit. An earlier one may have removed or moved it.
fn apply(project: &Project, edit: Edit, path: &str, bytes: &[u8], new_path: &str) {
    match edit {
        Edit::Remove => {
            let _ = fs::remove_file(project.path(path));
        }
        Edit::Move => {
            let _ = fs::rename(project.path(path), project.path(new_path));
        }
        Edit::Copy => project.write(new_path, bytes),
        Edit::ChangeValues => {
            let changed = String::from_utf8_lossy(bytes)
                .replace("true", "false")
                .replace("tokens\":1", "tokens\":2");
            project.write(path, changed);
        }
        Edit::Append { eighths } => {
            project.write(path, &bytes[..bytes.len() * eighths / 8]);
            settle();
            project.ok("build --baseline baseline");
            project.write(path, &bytes[..bytes.len() * (eighths + 1) / 8]);
        }
    }
}

/// Each edit comes with the choice of a file.
fn assert_each_edit_builds_as_clean(edits: &[(Edit, Index)]) {
    let project = Project::new();
    project.copy_samples("formats", "traces/formats");
    project.copy_samples("candidate", "traces");
    project.copy_samples("baseline", "baseline");
    let originals = Vec::from_iter(files(&project.path("traces")));
    // No edit touches this run, so there is always something to build.
    let kept = steps("kept", judged("late-fees", true), &[chat(1, 1)]);
    project.write("traces/kept.json", kept);

    for (round, &(edit, file)) in edits.iter().enumerate() {
        let (name, bytes) = file.get(&originals);
        let new_path = format!("traces/moved-{round}");
        apply(&project, edit, &format!("traces/{name}"), bytes, &new_path);
        settle();
        project.ok("build --baseline baseline");

        let clean = format!("clean-{round}");
        project.ok(&format!("build --baseline baseline -o {clean}"));
        assert!(site_equals(&project, &clean), "after {edit:?} of {name}");
    }
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 20, ..seeded(6) })]

    #[test]
    fn any_edits_give_the_site_of_a_clean_build(
        edits in prop::collection::vec((any_edit(), any::<Index>()), 10),
    ) {
        assert_each_edit_builds_as_clean(&edits);
    }
}
