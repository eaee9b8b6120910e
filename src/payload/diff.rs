//! The data of a diff page.

use super::common::{BodyRow, TextChunk, micros, text_chunks};
use super::embedded::Embedded;
use super::links;
use super::schema::{object, row, words};
use super::table::Table;
use crate::analysis::diff::{Diff, Line, Match};
use crate::analysis::summary::Analysed;
use crate::analysis::suspects::Suspect;
use crate::archive::chunk::WriteChunk;
use crate::model::{Kind, Run, State};
use crate::redact::Content;

/// The equal lines that stay in view on each side of a difference.
const CONTEXT_LINES: usize = 2;
const FEWEST_FOLDED_LINES: usize = 3;

words!(Match: Same, Changed, OnlyA, OnlyB);

object! {
    #[serde(tag = "kind")]
    pub struct DiffData<'a> {
        lines: Table<LineRow<'a>>,
        stretches: Vec<EqualLines>,
        /// The line to open with: the first suspect's, else the first divergence.
        lead: Option<usize>,
        a: ComparedRun,
        b: ComparedRun,
    }
}

object! {
    /// A stretch of equal lines that is long enough to fold.
    struct EqualLines {
        start: usize,
        end: usize,
    }
}

object! {
    struct ComparedRun {
        page: String,
        chunks: Vec<TextChunk>,
    }
}

row! {
    struct LineRow<'a> {
        kind: Match,
        a: Option<StepRow<'a>>,
        b: Option<StepRow<'a>>,
        /// Whether A's step equals the step of B that has the same index.
        is_same_by_index: bool,
        /// Of the suspect in B's step, counting from 1.
        suspect_rank: Option<usize>,
    }
}

row! {
    struct StepRow<'a> {
        id: &'a str,
        kind: Kind,
        label: &'a str,
        target: &'a str,
        duration: Option<u64>,
        body: Option<BodyRow>,
        state: Option<State>,
        /// `--content` has left out none of its text.
        is_whole: bool,
    }
}

pub fn page(
    diff: &Diff,
    [a, b]: [Analysed; 2],
    suspects: &[Suspect],
    write: WriteChunk,
) -> Embedded {
    let suspects = SuspectRows::find(suspects, b.run);
    let lines = Table::of(diff.lines.len(), write, |index| {
        let line = &diff.lines[index];
        LineRow {
            kind: line.kind,
            a: line.a.map(|row| step_row(a.run, row)),
            b: line.b.map(|row| step_row(b.run, row)),
            is_same_by_index: line.same_by_index,
            suspect_rank: suspects.rank_in(line),
        }
    });

    let mut ranks = diff.lines.iter().map(|line| suspects.rank_in(line));
    let likely_cause = ranks.position(|rank| rank == Some(1));
    Embedded::of(&DiffData {
        lines,
        stretches: foldable_stretches(&diff.lines, &suspects),
        lead: likely_cause.or(diff.first_divergence()),
        a: compared_run(a),
        b: compared_run(b),
    })
}

fn compared_run(side: Analysed) -> ComparedRun {
    ComparedRun {
        page: links::run(side.summary),
        chunks: text_chunks(&side.run.chunks),
    }
}

fn step_row(run: &Run, row: usize) -> StepRow<'_> {
    let span = &run.spans[row];
    StepRow {
        id: &span.id,
        kind: span.kind,
        label: &span.label,
        target: span.subject(),
        duration: run.duration(row).map(micros),
        body: BodyRow::of(span),
        state: run.state(row),
        is_whole: run.content == Content::Full,
    }
}

fn foldable_stretches(lines: &[Line], suspects: &SuspectRows) -> Vec<EqualLines> {
    let mut stretches = Vec::new();
    let mut start = 0;
    for (index, line) in lines.iter().enumerate() {
        if line.kind == Match::Same && suspects.rank_in(line).is_none() {
            continue;
        }
        let end = index.saturating_sub(CONTEXT_LINES);
        if end >= start + FEWEST_FOLDED_LINES {
            stretches.push(EqualLines { start, end });
        }
        start = index + 1 + CONTEXT_LINES;
    }

    let end = lines.len();
    if end >= start + FEWEST_FOLDED_LINES {
        stretches.push(EqualLines { start, end });
    }
    stretches
}

/// Where the suspects are in run B.
struct SuspectRows {
    /// The likeliest first.
    rows: Vec<Option<usize>>,
}

impl SuspectRows {
    fn find(suspects: &[Suspect], run: &Run) -> Self {
        let mut rows = Vec::new();
        for suspect in suspects {
            rows.push(run.spans.iter().position(|span| span.id == suspect.span_id));
        }
        Self { rows }
    }

    /// The rank of the likeliest suspect in a line, counting from 1.
    fn rank_in(&self, line: &Line) -> Option<usize> {
        let step = line.b?;
        let index = self.rows.iter().position(|&row| row == Some(step))?;
        Some(index + 1)
    }
}
