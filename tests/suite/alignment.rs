//! Steps, signatures and their alignment.

use proptest::prelude::*;
use serde_json::{Value, json};
use tracesite::analysis::align::{Key, WINDOW, align};

use crate::support::*;

/// The whole table of best scores, and a walk along it that takes the earliest identical step, else the earliest alike.
fn reference(a: &[Key], b: &[Key]) -> Vec<(usize, usize)> {
    let points =
        |i: usize, j: usize| u32::from(a[i].signature == b[j].signature) + u32::from(a[i] == b[j]);
    let mut best = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in (0..a.len()).rev() {
        for j in (0..b.len()).rev() {
            best[i][j] = (best[i + 1][j + 1] + points(i, j))
                .max(best[i + 1][j])
                .max(best[i][j + 1]);
        }
    }
    let (mut pairs, mut from) = (Vec::new(), 0);
    for i in 0..a.len() {
        let optimal = |wanted| {
            (from..b.len())
                .find(|&j| points(i, j) == wanted && wanted + best[i + 1][j + 1] == best[i][from])
        };
        if let Some(j) = optimal(2).or_else(|| optimal(1)) {
            pairs.push((i, j));
            from = j + 1;
        }
    }
    pairs
}

fn keys(longest: usize, signatures: u64) -> impl Strategy<Value = Vec<Key>> {
    prop::collection::vec(
        (0..signatures, 0..2u64).prop_map(|(signature, outcome)| Key { signature, outcome }),
        0..longest,
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn short_lists_align_as_the_plain_table_does(a in keys(12, 3), b in keys(12, 3)) {
        prop_assert_eq!(align(&a, &b), reference(&a, &b));
    }

    #[test]
    fn long_lists_align_as_the_plain_table_does(a in keys(300, 40), b in keys(700, 60)) {
        prop_assert_eq!(align(&a, &b), reference(&a, &b));
    }
}

#[test]
fn lists_longer_than_the_window_still_find_every_shared_step() {
    let a: Vec<_> = (0..2 * WINDOW as u64 + 9)
        .map(|n| Key {
            signature: tracesite::model::hash(n) % 50,
            outcome: 0,
        })
        .collect();
    let b: Vec<_> = a
        .iter()
        .enumerate()
        .filter(|(index, _)| index % 100 != 0)
        .map(|(_, key)| *key)
        .collect();
    assert_eq!(align(&a, &b).len(), b.len());
}

fn diff(a: &[Value], b: &[Value]) -> Value {
    Project::with(&[
        ("a.json", steps("a", json!({}), a)),
        ("b.json", steps("b", json!({}), b)),
    ])
    .json("diff traces/a.json traces/b.json --json")
}

#[test]
fn a_retry_is_an_extra_step_and_shifts_nothing() {
    let (fetch, rest) = (bash("curl x", ""), [chat(1, 1), bash("make", "")]);
    let compared = diff(
        &[std::slice::from_ref(&fetch), &rest[..]].concat(),
        &[&[erring(fetch.clone(), "timeout"), fetch], &rest[..]].concat(),
    );
    let by_index = json!({"positions": 4, "mismatches": 4});
    assert_has(
        &compared,
        json!({"same": 3, "changed": 0, "only_a": 0, "only_b": 1, "first_divergence": {"position": 1, "kind": "only_b"}, "by_index": by_index}),
    );
}

#[test]
fn another_model_and_volatile_targets_are_no_difference() {
    let run = |model: &str, line: &str| {
        [
            merged(chat(1, 1), json!({"gen_ai.request.model": model})),
            bash(line, ""),
        ]
    };
    let a = run(
        "m",
        "curl localhost:4001/0b0e8f0a-6c1d-4a57-9d1e-3f6f1c2b7a10 -o /tmp/tmpa1/x --at 2026-12-01T10:00:00Z",
    );
    let b = run(
        "n",
        "curl localhost:5002/7d9c2e44-1f3b-4c88-8a02-5be0d9a4c6f3 -o /tmp/tmpb2/x --at 2026-12-02T11:30:00Z",
    );
    assert_has(&diff(&a, &b), json!({"same": 2, "first_divergence": null}));
}

#[test]
fn a_redirect_under_a_step_changes_its_outcome() {
    let run = |id, status: u16| {
        trace(
            id,
            &[
                span("root", "", [0, 9], json!({})),
                span("t", "root", [0, 9], bash("open", "")),
                span(
                    "h",
                    "t",
                    [1, 2],
                    json!({"http.response.status_code": status}),
                ),
            ],
        )
    };
    let project = Project::with(&[("a.json", run("a", 200)), ("b.json", run("b", 302))]);
    assert_has(
        &project.json("diff traces/a.json traces/b.json --json"),
        json!({"changed": 1, "first_divergence": {"kind": "changed"}}),
    );
}

#[test]
fn small_groups_get_every_pair_and_large_ones_a_reference_up_to_the_cap() {
    let pages = |runs: usize, config: &str| {
        let text = (0..runs)
            .map(|n| steps(&format!("r{n}"), judged("t", n != 5), &[chat(1, 1)]))
            .collect();
        let project = Project::with(&[("t.jsonl", text)]);
        project.write("tracesite.toml", config);
        project.build();
        project
            .site()
            .into_iter()
            .filter(|(name, _)| name.starts_with("diffs/"))
            .map(|(_, page)| String::from_utf8(page).unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!((pages(8, "").len(), pages(9, "").len()), (28, 8));
    assert!(matches!(&pages(9, "max_diffs = 1")[..], [only] if only.contains("Likely cause")));
}
