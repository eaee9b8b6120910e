//! Steps, signatures and their alignment.

use proptest::prelude::*;
use serde_json::{Value, json};
use tracesite::analysis::align::{Key, WINDOW, align};
use tracesite::hash::hash;

use crate::support::*;

fn points(a: Key, b: Key) -> u32 {
    u32::from(a.signature == b.signature) + u32::from(a == b)
}

/// `best[i][j]` is the best score of `a[i..]` against `b[j..]`.
fn best_scores(a: &[Key], b: &[Key]) -> Vec<Vec<u32>> {
    let mut best = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in (0..a.len()).rev() {
        for j in (0..b.len()).rev() {
            let paired = best[i + 1][j + 1] + points(a[i], b[j]);
            best[i][j] = paired.max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    best
}

/// A walk along the whole table that takes the earliest identical step, else the earliest alike.
fn reference(a: &[Key], b: &[Key]) -> Vec<(usize, usize)> {
    let best = best_scores(a, b);
    let mut pairs = Vec::new();
    let mut from = 0;
    for (i, &key) in a.iter().enumerate() {
        for wanted in [2, 1] {
            let partner = (from..b.len()).find(|&j| {
                points(key, b[j]) == wanted && wanted + best[i + 1][j + 1] == best[i][from]
            });
            if let Some(j) = partner {
                pairs.push((i, j));
                from = j + 1;
                break;
            }
        }
    }
    pairs
}

fn keys(longest: usize, signatures: u64) -> impl Strategy<Value = Vec<Key>> {
    let key = (0..signatures, 0..2u64).prop_map(|(signature, outcome)| Key { signature, outcome });
    prop::collection::vec(key, 0..longest)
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
    let mut a = Vec::new();
    let mut b = Vec::new();
    for n in 0..2 * WINDOW as u64 + 9 {
        let key = Key {
            signature: hash(n) % 50,
            outcome: 0,
        };
        a.push(key);
        if n % 100 != 0 {
            b.push(key);
        }
    }
    assert_eq!(align(&a, &b).len(), b.len());
}

fn diff_traces(a: String, b: String) -> Value {
    let project = Project::with(&[("a.json", a), ("b.json", b)]);
    project.json("diff traces/a.json traces/b.json --json")
}

fn diff(a: &[Value], b: &[Value]) -> Value {
    diff_traces(steps("a", json!({}), a), steps("b", json!({}), b))
}

#[test]
fn a_retry_is_an_extra_step_and_shifts_nothing() {
    let fetch = bash("curl x", "");
    let timed_out = erring(fetch.clone(), "timeout");
    let a = [fetch.clone(), chat(1, 1), bash("make", "")];
    let b = [timed_out, fetch, chat(1, 1), bash("make", "")];

    let expected = json!({
        "same": 3,
        "changed": 0,
        "only_a": 0,
        "only_b": 1,
        "first_divergence": {"position": 1, "kind": "only_b"},
        "by_index": {"positions": 4, "mismatches": 4},
    });
    assert_has(&diff(&a, &b), expected);
}

#[test]
fn another_model_and_volatile_targets_are_no_difference() {
    let command = "curl localhost:4001/0b0e8f0a-6c1d-4a57-9d1e-3f6f1c2b7a10 \
                   -o /tmp/tmpa1/x --at 2026-12-01T10:00:00Z";
    let a = [chat(1, 1), bash(command, "")];

    let other_model = merged(chat(1, 1), json!({"gen_ai.request.model": "n"}));
    let command = "curl localhost:5002/7d9c2e44-1f3b-4c88-8a02-5be0d9a4c6f3 \
                   -o /tmp/tmpb2/x --at 2026-12-02T11:30:00Z";
    let b = [other_model, bash(command, "")];

    assert_has(&diff(&a, &b), json!({"same": 2, "first_divergence": null}));
}

/// A run of one tool call, which makes a request that gets this status.
fn run_with_status(id: &str, status: u16) -> String {
    let request = json!({"http.response.status_code": status});
    let spans = [
        span("root", "", [0, 9], json!({})),
        span("t", "root", [0, 9], bash("open", "")),
        span("h", "t", [1, 2], request),
    ];
    trace(id, &spans)
}

#[test]
fn a_redirect_under_a_step_changes_its_outcome() {
    let diff = diff_traces(run_with_status("a", 200), run_with_status("b", 302));
    let expected = json!({"changed": 1, "first_divergence": {"kind": "changed"}});
    assert_has(&diff, expected);
}

/// The diff pages of this many runs of one task, of which one failed.
fn diff_pages(runs: usize, config: &str) -> Vec<String> {
    let mut text = String::new();
    for n in 0..runs {
        text += &steps(&format!("r{n}"), judged("t", n != 5), &[chat(1, 1)]);
    }
    let project = Project::with_file("t.jsonl", text);
    project.write("tracesite.toml", config);
    project.build();

    let pages = files(&project.path("site/diffs")).into_values();
    pages.map(|page| String::from_utf8(page).unwrap()).collect()
}

#[test]
fn small_groups_get_every_pair_and_large_ones_a_reference_up_to_the_cap() {
    assert_eq!(diff_pages(8, "").len(), 28);
    assert_eq!(diff_pages(9, "").len(), 8);

    let capped = diff_pages(9, "max_diffs = 1");
    assert_eq!(capped.len(), 1);
    assert!(capped[0].contains("pill failed"));
}
