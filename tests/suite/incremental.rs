//! An incremental build gives what a clean one would, and does no more than it must.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

/// The cache does not trust a file that has only just changed.
fn settle() {
    std::thread::sleep(Duration::from_millis(25));
}

fn project() -> Project {
    let project = Project::new();
    project.copy_samples("candidate", "traces");
    settle();
    project.build();
    project
}

fn times(project: &Project) -> BTreeMap<String, SystemTime> {
    files(&project.path(""))
        .into_keys()
        .map(|name| {
            (
                name.clone(),
                project.path(&name).metadata().unwrap().modified().unwrap(),
            )
        })
        .collect()
}

fn changed_by_a_build(project: &Project) -> Vec<String> {
    settle();
    let before = times(project);
    project.build();
    times(project)
        .into_iter()
        .filter(|(name, time)| before.get(name) != Some(time))
        .map(|(name, _)| name)
        .collect()
}

#[test]
fn with_nothing_changed_nothing_is_written() {
    assert_eq!(changed_by_a_build(&project()), [""; 0]);
}

#[test]
fn a_new_run_writes_one_page() {
    let project = project();
    project.write(
        "traces/new.json",
        steps("new", json!({}), &[bash("ls", "a")]),
    );
    let changed = changed_by_a_build(&project);
    assert_eq!(
        ["site/runs/", "site/data/", "site/diffs/"].map(|folder| changed
            .iter()
            .filter(|name| name.starts_with(folder))
            .count()),
        [1, 2, 0]
    );
}

#[test]
fn a_change_of_prices_takes_effect() {
    let project = project();
    project.write(
        "tracesite.toml",
        "[prices.claude-sonnet-4-5]\ninput = 0\noutput = 0",
    );
    assert_eq!(project.build()["totals"]["cost_usd"], 0.0);
}

#[test]
fn a_damaged_missing_or_unwritable_cache_only_costs_time() {
    let project = project();
    project.write("tracesite.toml", "max_diffs = 5");
    project.ok("build -o clean");
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| {
            bytes
                .iter()
                .enumerate()
                .map(|(at, byte)| byte ^ u8::from(at % 5000 == 99))
                .collect()
        },
    ];
    for (damage, file) in damages
        .into_iter()
        .flat_map(|damage| ["store", "index", "prices"].map(|file| (damage, file)))
    {
        project.write("tracesite.toml", "");
        project.build();
        files(&project.path("cache"))
            .into_iter()
            .filter(|(name, _)| name.ends_with(file))
            .for_each(|(name, bytes)| project.write(&format!("cache/{name}"), damage(bytes)));
        project.write("tracesite.toml", "max_diffs = 5");
        project.build();
        assert!(project.site() == files(&project.path("clean")), "{file}");
    }
    assert_eq!(
        ran(project
            .command("build")
            .env("TRACESITE_CACHE", project.path("tracesite.toml")))
        .code,
        0
    );
    assert!(project.site() == files(&project.path("clean")));
}

#[test]
fn the_cache_is_private_and_does_not_grow_without_bound() {
    let project = Project::new();
    let size = |round: u64| {
        project.write(
            "traces/t.json",
            steps(
                "t",
                json!({}),
                &(0..1500)
                    .map(|n| chat(round * 9999 + n, 1))
                    .collect::<Vec<_>>(),
            ),
        );
        project.build();
        files(&project.path("cache"))
            .values()
            .map(Vec::len)
            .sum::<usize>()
    };
    let first = size(0);
    assert!(first > 150_000 && (1..16).map(size).all(|size| size < 3 * first + (1 << 20)));
    std::fs::remove_dir_all(project.path("site")).unwrap();
    project.ok("build -o other");
    assert_eq!(
        files(&project.path("cache"))
            .keys()
            .filter(|name| name.ends_with("/store"))
            .count(),
        1
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&project.path("cache").metadata().unwrap()) & 0o777,
        0o700
    );
}

#[test]
fn the_same_input_gives_the_same_bytes_at_any_thread_count() {
    let project = Project::with(&[(
        "long.json",
        steps(
            "long",
            json!({}),
            &(0..9000)
                .map(|n| bash(&format!("ls {n}"), "a"))
                .collect::<Vec<_>>(),
        ),
    )]);
    project.copy_samples("formats", "traces");
    let [one, five] = ["1", "5"].map(|threads| {
        assert_eq!(
            ran(project
                .command(&format!("build -o {threads}"))
                .env("RAYON_NUM_THREADS", threads))
            .code,
            0
        );
        files(&project.path(threads))
    });
    assert!(one == five);
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 20, ..seeded(6) })]

    #[test]
    fn any_edits_give_the_site_of_a_clean_build(edits in prop::collection::vec((0..6u8, any::<prop::sample::Index>(), 1..8usize), 10)) {
        let project = Project::with(&[("kept.json", steps("kept", judged("late-fees", true), &[chat(1, 1)]))]);
        project.copy_samples("formats", "traces/formats");
        project.copy_samples("candidate", "traces");
        project.copy_samples("baseline", "baseline");
        let whole = files(&project.path("traces"));
        for (round, (edit, which, eighths)) in edits.into_iter().enumerate() {
            let (name, bytes) = *which.get(&whole.iter().filter(|(name, _)| *name != "kept.json").collect::<Vec<_>>());
            let (path, moved) = (format!("traces/{name}"), format!("traces/moved-{round}"));
            match edit {
                0 => drop(std::fs::remove_file(project.path(&path))),
                1 => drop(std::fs::rename(project.path(&path), project.path(&moved))),
                2 => project.write(&moved, bytes),
                3 => project.write(&path, String::from_utf8_lossy(bytes).replace("true", "false").replace("tokens\":1", "tokens\":2")),
                // The file is seen half written, and then appended to.
                _ => {
                    project.write(&path, &bytes[..bytes.len() * eighths / 8]);
                    settle();
                    project.ok("build --baseline baseline");
                    project.write(&path, &bytes[..bytes.len() * (eighths + 1) / 8]);
                }
            }
            settle();
            project.ok("build --baseline baseline");
            project.ok(&format!("build --baseline baseline -o clean-{round}"));
            prop_assert!(project.site() == files(&project.path(&format!("clean-{round}"))), "after edit {edit} of {name}");
        }
    }
}
