//! Tree repair, self time and recovered errors, by example and against plain reference versions.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::json;
use tracesite::analysis::analyse;
use tracesite::analysis::prices::Prices;
use tracesite::model::{Kind, Run, Span, WarningKind};
use tracesite::redact::Redactor;

use crate::support::*;

#[test]
fn a_broken_tree_is_shown_whole_with_a_warning_for_each_fault() {
    let plain = |id, parent, times| span(id, parent, times, json!({}));
    let open = merged(
        plain("open", "one", [50, 0]),
        json!({"end_time_unix_nano": null}),
    );
    let spans = [
        plain("one", "", [0, 100]),
        plain("lost", "gone", [1, 200]),
        plain("x", "y", [2, 3]),
        plain("y", "x", [3, 4]),
        plain("one", "x", [9, 9]),
        plain("back", "one", [20, 10]),
        open,
    ];
    let project = Project::with(&[("t.json", trace("t", &spans))]);
    assert_eq!(
        project.outline(),
        ["(root)", " one", "  back", "  open", " lost", " x", "  y"]
    );
    assert_eq!(
        each(&json!(project.spans()[2..4]), "duration_ms"),
        json!([0.0, 150.0])
    );
    assert_eq!(
        each(&project.build()["runs"][0]["warnings"], "kind"),
        json!([
            "orphan",
            "cycle",
            "duplicate_span_id",
            "negative_duration",
            "unfinished"
        ])
    );
}

#[test]
fn nanoseconds_are_kept_digit_for_digit() {
    let text = r#"{"trace_id":"t","spans":[{"span_id":"a","start_time_unix_nano":1796000000000000123,"end_time_unix_nano":"1796000000000000124"}]}"#;
    assert_has(
        &Project::with(&[("t.json", text.into())]).spans()[0],
        json!({"start_time_unix_nano": "1796000000000000123", "duration_ms": 1e-6}),
    );
}

#[test]
fn an_error_is_recovered_only_by_a_later_call_with_its_signature() {
    let run = [
        bash("b", ""),
        erring(bash("a", ""), "timeout"),
        erring(bash("b", ""), "timeout"),
        bash("a", ""),
    ];
    let spans = Project::with(&[("t.json", steps("t", json!({}), &run))]).spans();
    assert_eq!(
        each(&json!(spans[1..]), "recovered"),
        json!([false, true, false, false])
    );
}

/// Each span's id, its parent's, and its start and end. Few ids make for many repeats, orphans and cycles.
type Loose = Vec<(u8, Option<u8>, u64, u64)>;

fn loose() -> impl Strategy<Value = Loose> {
    prop::collection::vec(
        (
            0..12u8,
            prop::option::weighted(0.9, 0..14u8),
            1..40u64,
            1..40u64,
        ),
        1..14,
    )
}

fn analysed(loose: &Loose) -> Run {
    let name = |id: u8| Redactor::default().id(&id.to_string());
    let spans = loose.iter().map(|&(id, parent, start, end)| Span {
        id: name(id),
        parent: parent.map(name),
        start,
        end,
        ..Span::default()
    });
    analyse(
        Run {
            spans: spans.collect(),
            ..Run::default()
        },
        &Prices::default(),
    )
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_tree_keeps_every_edge_but_one_of_each_cycle(loose in loose()) {
        let first = |id: u8| loose.iter().find(|span| span.0 == id);
        let parent = |id: u8| first(id)?.1.filter(|&parent| first(parent).is_some());
        let lineage = |id: u8| std::iter::successors(parent(id), |&id| parent(id)).take(20).collect::<BTreeSet<_>>();
        let ids: BTreeSet<u8> = loose.iter().map(|span| span.0).collect();
        let cycles: BTreeSet<_> = ids.iter().filter(|id| lineage(**id).contains(id)).map(|&id| lineage(id)).collect();

        let run = analysed(&loose);
        let (mut seen, mut cut) = (BTreeSet::new(), BTreeSet::new());
        for (row, span) in run.spans.iter().enumerate().filter(|(_, span)| span.kind != Kind::Virtual) {
            let (id, above) = (span.id.parse::<u8>().unwrap(), run.nodes[row].parent as usize);
            prop_assert!(seen.insert(id) && span.start == first(id).unwrap().2);
            prop_assert!(row == 0 || run.descendants(above).contains(&row) && run.nodes[row].depth == run.nodes[above].depth + 1);
            prop_assert!(run.children(row).map(|child| run.spans[child].start).is_sorted());
            let placed = run.spans[above].id.parse::<u8>().ok().filter(|_| row > 0);
            if placed != parent(id) {
                prop_assert!(placed.is_none() && lineage(id).contains(&id) && cut.insert(lineage(id)));
            }
        }
        let count = |kind| run.warnings.list().iter().find(|warning| warning.kind == kind).map_or(0, |warning| warning.count as usize);
        let orphans = ids.iter().filter(|&&id| first(id).unwrap().1.is_some() && parent(id).is_none()).count();
        prop_assert_eq!((count(WarningKind::Cycle), count(WarningKind::Orphan)), (cycles.len(), orphans));
        prop_assert_eq!((seen, cut), (ids, cycles));
    }

    #[test]
    fn self_time_is_the_moments_that_no_child_covers(loose in loose()) {
        let run = analysed(&loose);
        for (row, span) in run.spans.iter().enumerate().filter(|(_, span)| span.kind != Kind::Virtual) {
            let children = || run.rows().skip(1).filter(|&child| run.nodes[child].parent as usize == row).map(|child| &run.spans[child]);
            let alone = (span.start..span.end).filter(|moment| !children().any(|child| (child.start..child.end).contains(moment)));
            prop_assert_eq!(run.nodes[row].self_time, alone.count() as u64);
        }
    }
}
