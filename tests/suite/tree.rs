//! Tree repair, self time and recovered errors, by example and against plain reference versions.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use serde_json::{Value, json};
use tracesite::analysis::analyse;
use tracesite::analysis::prices::Prices;
use tracesite::model::{Kind, Run, Span, WarningKind};
use tracesite::payload::subtotals::Subtotals;
use tracesite::redact::{Id, Redactor};

use crate::support::*;

fn plain(id: &str, parent: &str, times: [u64; 2]) -> Value {
    span(id, parent, times, json!({}))
}

#[test]
fn a_broken_tree_is_shown_whole_with_a_warning_for_each_fault() {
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
    let text = r#"{"trace_id": "t", "spans": [{
        "span_id": "a",
        "start_time_unix_nano": 1796000000000000123,
        "end_time_unix_nano": "1796000000000000124"
    }]}"#;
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

#[derive(Clone, Copy, Debug)]
struct LooseSpan {
    id: u8,
    parent: Option<u8>,
    start: u64,
    end: u64,
}

/// Few ids make for many repeats, orphans and cycles.
fn loose_spans() -> impl Strategy<Value = Vec<LooseSpan>> {
    let parent = prop::option::weighted(0.9, 0..14u8);
    let fields = (0..12u8, parent, 1..40u64, 1..40u64);
    let span = fields.prop_map(|(id, parent, start, end)| LooseSpan {
        id,
        parent,
        start,
        end,
    });
    prop::collection::vec(span, 1..14)
}

fn span_id(id: u8) -> Id {
    Redactor::default().id(&id.to_string())
}

fn analysed(loose: &[LooseSpan]) -> Run {
    let mut run = Run::default();
    for span in loose {
        run.spans.push(Span {
            id: span_id(span.id),
            parent: span.parent.map(span_id),
            start: span.start,
            end: span.end,
            ..Span::default()
        });
    }
    analyse(run, &Prices::default())
}

/// The rows of all but the root that the repair may add.
fn real_rows(run: &Run) -> impl Iterator<Item = usize> {
    run.rows()
        .filter(|&row| run.spans[row].kind != Kind::Virtual)
}

fn warning_count(run: &Run, kind: WarningKind) -> usize {
    let warnings = run.warnings.list();
    let warning = warnings.iter().find(|warning| warning.kind == kind);
    warning.map_or(0, |warning| warning.count as usize)
}

/// What the loose spans say, worked out the slow way.
struct Reference {
    first_by_id: BTreeMap<u8, LooseSpan>,
}

impl Reference {
    fn of(loose: &[LooseSpan]) -> Self {
        let mut first_by_id = BTreeMap::new();
        for &span in loose {
            first_by_id.entry(span.id).or_insert(span);
        }
        Self { first_by_id }
    }

    fn ids(&self) -> BTreeSet<u8> {
        self.first_by_id.keys().copied().collect()
    }

    fn parent(&self, id: u8) -> Option<u8> {
        let parent = self.first_by_id[&id].parent?;
        self.first_by_id.contains_key(&parent).then_some(parent)
    }

    /// The members of the cycle that a span is in.
    fn cycle(&self, id: u8) -> Option<BTreeSet<u8>> {
        let ancestors = std::iter::successors(self.parent(id), |&id| self.parent(id));
        let ancestors: BTreeSet<u8> = ancestors.take(self.first_by_id.len()).collect();
        ancestors.contains(&id).then_some(ancestors)
    }

    fn cycles(&self) -> BTreeSet<BTreeSet<u8>> {
        self.ids()
            .into_iter()
            .filter_map(|id| self.cycle(id))
            .collect()
    }

    fn orphans(&self) -> usize {
        self.first_by_id
            .values()
            .filter(|span| span.parent.is_some() && self.parent(span.id).is_none())
            .count()
    }
}

/// The id of the span that a row was put under, unless that is none of the loose ones.
fn placed_under(run: &Run, row: usize) -> Option<u8> {
    if row == 0 {
        return None;
    }
    let parent = run.nodes[row].parent as usize;
    assert!(run.descendants(parent).contains(&row));
    assert_eq!(run.nodes[row].depth, run.nodes[parent].depth + 1);
    run.spans[parent].id.parse().ok()
}

fn check_tree(loose: &[LooseSpan]) {
    let reference = Reference::of(loose);
    let run = analysed(loose);
    let mut seen = BTreeSet::new();
    let mut cut = BTreeSet::new();
    for row in real_rows(&run) {
        let id: u8 = run.spans[row].id.parse().unwrap();
        assert!(seen.insert(id));
        assert_eq!(run.spans[row].start, reference.first_by_id[&id].start);
        assert!(
            run.children(row)
                .map(|child| run.spans[child].start)
                .is_sorted()
        );

        let parent = placed_under(&run, row);
        if parent != reference.parent(id) {
            assert_eq!(parent, None);
            let cycle = reference.cycle(id).expect("only cycles are cut");
            assert!(cut.insert(cycle), "a cycle is cut once");
        }
    }
    assert_eq!(seen, reference.ids());
    assert_eq!(cut, reference.cycles());
    assert_eq!(warning_count(&run, WarningKind::Cycle), cut.len());
    assert_eq!(
        warning_count(&run, WarningKind::Orphan),
        reference.orphans()
    );
}

fn check_self_times(loose: &[LooseSpan]) {
    let run = analysed(loose);
    for row in real_rows(&run) {
        let span = &run.spans[row];
        let mut moments: Vec<u64> = (span.start..span.end).collect();
        for (child, node) in run.spans.iter().zip(&run.nodes).skip(1) {
            if node.parent as usize == row {
                moments.retain(|moment| !(child.start..child.end).contains(moment));
            }
        }
        assert_eq!(run.nodes[row].self_time, moments.len() as u64);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_tree_keeps_every_edge_but_one_of_each_cycle(loose in loose_spans()) {
        check_tree(&loose);
    }

    #[test]
    fn self_time_is_the_moments_that_no_child_covers(loose in loose_spans()) {
        check_self_times(&loose);
    }
}

#[test]
fn the_tokens_of_any_stretch_of_rows_are_the_sum_of_its_calls() {
    let tokens_at = |row: usize| (!row.is_multiple_of(3)).then_some(row as u64);
    let mut run = Run::default();
    for row in 0..64 {
        let mut span = Span::default();
        if let Some(tokens) = tokens_at(row) {
            span.call_mut().reported.input = Some(tokens).into();
        }
        run.spans.push(span);
    }

    let subtotals = Subtotals::of(&run);
    for end in 0..=64 {
        for start in 0..end {
            let expected = (start..end)
                .filter_map(tokens_at)
                .reduce(|sum, next| sum + next);
            assert_eq!(subtotals.within(start..end).known_tokens(), expected);
        }
    }
}
