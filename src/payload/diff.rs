//! The data of a diff page.

use serde::Serialize;

use super::run::{body, chunk_list, state};
use super::table::{Table, row};
use super::{Embedded, links, micros};
use crate::analysis::diff::{Diff, Match};
use crate::analysis::summary::Analysed;
use crate::analysis::suspects::Suspect;
use crate::archive::chunk::WriteChunk;
use crate::model::{Kind, Run};

#[derive(Serialize)]
struct Page {
    kind: &'static str,
    lines: Table,
    /// The start and end of each stretch of equal lines that is long enough to fold.
    stretches: Vec<[usize; 2]>,
    /// The line to open with: the first suspect's, else the first divergence.
    lead: Option<usize>,
    pages: [String; 2],
    chunks: [Vec<(String, u32)>; 2],
}

row! {
    struct LineRow<'a> {
        kind: Match,
        same_by_index: u8,
        /// The rank of the suspect in this step of B, from 1.
        suspect: usize,
        a: Option<StepCells<'a>>,
        b: Option<StepCells<'a>>,
    }
}

/// The id, kind, label, target, state, duration and body.
type StepCells<'a> = (
    &'a str,
    Kind,
    &'a str,
    &'a str,
    String,
    Option<u64>,
    Vec<u32>,
);

pub fn page(
    diff: &Diff,
    [a, b]: [Analysed; 2],
    suspects: &[Suspect],
    write: WriteChunk,
) -> Embedded {
    const CONTEXT: usize = 2;
    let suspect_rows: Vec<_> = suspects
        .iter()
        .map(|suspect| {
            b.run
                .spans
                .iter()
                .position(|span| span.id == suspect.span_id)
        })
        .collect();
    let rank = |line: usize| {
        let holds = |step: usize, row: usize| {
            row == step
                || b.run.spans[step].kind == Kind::Tool && b.run.descendants(step).contains(&row)
        };
        suspect_rows
            .iter()
            .position(|row| {
                diff.lines[line]
                    .b
                    .zip(*row)
                    .is_some_and(|(step, row)| holds(step, row))
            })
            .map_or(0, |index| index + 1)
    };
    let count = diff.lines.len();
    let (mut stretches, mut start) = (Vec::new(), 0);
    for end in (0..=count)
        .filter(|&line| line == count || diff.lines[line].kind != Match::Same || rank(line) > 0)
    {
        let (from, to) = (
            if start == 0 { 0 } else { start + CONTEXT },
            if end == count {
                end
            } else {
                end.saturating_sub(CONTEXT)
            },
        );
        stretches.extend((to > from + CONTEXT).then_some([from, to]));
        start = end + 1;
    }
    let lines = Table::of(count, write, |index| {
        let line = &diff.lines[index];
        let (a, b) = (
            line.a.map(|row| step(a.run, row)),
            line.b.map(|row| step(b.run, row)),
        );
        LineRow {
            kind: line.kind,
            same_by_index: line.same_by_index.into(),
            suspect: rank(index),
            a,
            b,
        }
    });
    let lead = (0..count)
        .find(|&line| rank(line) == 1)
        .or(diff.first_divergence());
    let (pages, chunks) = (
        [a, b].map(|side| links::run(side.summary)),
        [a, b].map(|side| chunk_list(&side.run.chunks)),
    );
    Embedded::of(&Page {
        kind: "diff",
        lines,
        stretches,
        lead,
        pages,
        chunks,
    })
}

fn step(run: &Run, row: usize) -> StepCells<'_> {
    let span = &run.spans[row];
    (
        &span.id,
        span.kind,
        &span.label,
        span.subject(),
        state(run, row),
        run.duration(row).map(micros),
        body(span),
    )
}
