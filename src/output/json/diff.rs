//! `diff --json`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::parts::write;
use crate::analysis::diff::{Diff, Match};
use crate::analysis::suspects::Suspect;
use crate::model::Run;

pub fn write_diff(
    diff: &Diff,
    runs: [&Run; 2],
    suspects: &[Suspect],
    out: &mut dyn Write,
) -> io::Result<()> {
    let value = json!({
        "same": diff.count(Match::Same),
        "changed": diff.count(Match::Changed),
        "only_a": diff.count(Match::OnlyA),
        "only_b": diff.count(Match::OnlyB),
        "first_divergence": first_divergence(diff, runs),
        "by_index": { "positions": diff.positions, "mismatches": diff.mismatches },
        "approximate": diff.is_approximate,
        "suspects": suspects,
    });
    write(out, &value)
}

fn first_divergence(diff: &Diff, [a, b]: [&Run; 2]) -> Option<Value> {
    let index = diff.first_divergence()?;
    let line = &diff.lines[index];
    Some(json!({
        "position": index + 1,
        "kind": line.kind,
        "span_id_a": line.a.map(|row| &a.spans[row].id),
        "span_id_b": line.b.map(|row| &b.spans[row].id),
    }))
}
